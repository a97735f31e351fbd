"""Options and results to protocol messages and back."""

import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from google.protobuf.duration_pb2 import Duration
from PIL import Image

from filmstrip.export.picture import encode_picture
from filmstrip.options import DEFAULT_FRAME_COUNT, Effort, StillFormat, SummaryOptions
from filmstrip.results import (
    Pick,
    Picked,
    RankedPhoto,
    Ranking,
    ScoredPhoto,
    Scores,
    StripLayout,
    Thumbnail,
)
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import OptionError

CHUNK_BYTES = 1 << 20

_EFFORTS: dict[Any, Effort] = {
    pb.EFFORT_FAST: "fast",
    pb.EFFORT_BALANCED: "balanced",
    pb.EFFORT_THOROUGH: "thorough",
}
_FORMATS: dict[Any, StillFormat | None] = {
    pb.PICTURE_FORMAT_NONE: None,
    pb.PICTURE_FORMAT_JPEG: "jpg",
    pb.PICTURE_FORMAT_PNG: "png",
}
_MAX_DURATION_S = 10**9


def options_to_message(options: SummaryOptions, video: pb.Source) -> pb.SummarizeOptions:
    """Asks for lossless tiles and no strip, so that the client draws a local run's very strip."""
    return pb.SummarizeOptions(
        video=video,
        frame_count=options.frame_count,
        effort={name: number for number, name in _EFFORTS.items()}[options.effort],
        start_offset=None if options.start_s is None else _duration(options.start_s),
        end_offset=None if options.end_s is None else _duration(options.end_s),
        width_pixels=options.width_px,
        compare=options.compare,
        still_format={name: number for number, name in _FORMATS.items()}[options.still_format],
        thumbnail_format=pb.PICTURE_FORMAT_PNG,
        strip_format=pb.PICTURE_FORMAT_NONE,
    )


def options_from_message(message: pb.SummarizeOptions) -> SummaryOptions:
    if message.effort and message.effort not in _EFFORTS:
        raise OptionError(f"effort is {message.effort}, which this server does not know")
    for number in (message.strip_format, message.thumbnail_format):
        picture_format(number, None)
    return SummaryOptions(
        frame_count=message.frame_count if message.HasField("frame_count") else DEFAULT_FRAME_COUNT,
        effort=_EFFORTS.get(message.effort, "balanced"),
        start_s=_seconds(message.start_offset) if message.HasField("start_offset") else None,
        end_s=_seconds(message.end_offset) if message.HasField("end_offset") else None,
        width_px=message.width_pixels if message.HasField("width_pixels") else None,
        compare=message.compare,
        still_format=picture_format(message.still_format, None),
    )


def picture_format(number: int, default: StillFormat | None) -> StillFormat | None:
    if number and number not in _FORMATS:
        raise OptionError(f"a picture format is {number}, which this server does not know")
    return _FORMATS.get(number, default)


def picked_to_messages(
    picked: Picked, thumbnail_format: StillFormat | None
) -> Iterator[pb.SummarizeResponse]:
    pick, layout, sample = picked.pick, picked.layout, picked.uniform_sample
    yield pb.SummarizeResponse(
        pick=pb.Pick(
            time=_position(pick.time_s),
            timecode=pick.timecode,
            window_start=_position(pick.window_start_s),
            window_end=_position(pick.window_end_s),
            candidate_count=pick.candidate_count,
            score=pick.score,
            reasons=pick.reasons,
            uniform_sample_time=_position(sample.time_s) if sample else None,
            layout=pb.StripLayout(
                column_count=layout.column_count,
                tile_width_pixels=layout.tile_size[0],
                tile_height_pixels=layout.tile_size[1],
                gap_pixels=layout.gap_px,
                width_pixels=layout.width_px,
            ),
        )
    )
    if picked.still is not None:
        yield from file_to_messages(pb.FILE_ROLE_STILL, picked.still)
    if thumbnail_format and sample:
        yield from file_to_messages(
            pb.FILE_ROLE_UNIFORM_SAMPLE, encode_picture(sample.picture, thumbnail_format)
        )
    if thumbnail_format:
        yield from file_to_messages(
            pb.FILE_ROLE_THUMBNAIL, encode_picture(pick.thumbnail, thumbnail_format)
        )


def picked_from_messages(message: pb.Pick, files: dict[int, bytearray]) -> Picked:
    def picture(role: int) -> Image.Image:
        return Image.open(io.BytesIO(files[role]), formats=["PNG"]).convert("RGB")

    pick = Pick(
        time_s=message.time.seconds,
        timecode=message.timecode,
        window_start_s=message.window_start.seconds,
        window_end_s=message.window_end.seconds,
        candidate_count=message.candidate_count,
        score=message.score,
        reasons=tuple(message.reasons),
        thumbnail=picture(pb.FILE_ROLE_THUMBNAIL),
    )
    layout = message.layout
    tile_size = (layout.tile_width_pixels, layout.tile_height_pixels)
    has_sample = message.HasField("uniform_sample_time")
    return Picked(
        pick,
        StripLayout(layout.column_count, tile_size, layout.gap_pixels, layout.width_pixels),
        bytes(files[pb.FILE_ROLE_STILL]) if pb.FILE_ROLE_STILL in files else None,
        Thumbnail(message.uniform_sample_time.seconds, picture(pb.FILE_ROLE_UNIFORM_SAMPLE))
        if has_sample
        else None,
    )


def file_to_messages(role: pb.FileRole, data: bytes) -> Iterator[pb.SummarizeResponse]:
    for start in range(0, len(data), CHUNK_BYTES):
        end = start + CHUNK_BYTES
        yield pb.SummarizeResponse(
            file=pb.FileChunk(role=role, data=data[start:end], last=end >= len(data))
        )


def ranking_to_message(
    ranking: Ranking, order: Iterable[int], names: Sequence[str]
) -> pb.RankSeriesResponse:
    return pb.RankSeriesResponse(
        photos=[
            pb.RankedPhoto(
                name=names[row],
                rank=p.rank,
                score=p.score,
                win_probability=p.win_probability,
                reasons=p.reasons,
                request_index=row,
            )
            for p, row in zip(ranking.photos, order, strict=True)
        ]
    )


def ranking_from_message(message: pb.RankSeriesResponse, paths: Sequence[Path]) -> Ranking:
    return Ranking(
        tuple(
            RankedPhoto(
                paths[p.request_index], p.rank, p.score, p.win_probability, tuple(p.reasons)
            )
            for p in message.photos
        )
    )


def scores_to_message(scores: Scores, names: Sequence[str]) -> pb.ScorePhotosResponse:
    return pb.ScorePhotosResponse(
        photos=[
            pb.ScoredPhoto(
                name=name,
                score=p.score,
                features=p.features,
                tags=p.tags,
                attractiveness=p.attractiveness,
                attractive=p.is_attractive,
            )
            for p, name in zip(scores.photos, names, strict=True)
        ]
    )


def scores_from_message(message: pb.ScorePhotosResponse, paths: Sequence[Path]) -> Scores:
    return Scores(
        tuple(
            ScoredPhoto(
                path,
                p.score,
                dict(sorted(p.features.items())),
                tuple(p.tags),
                p.attractiveness if p.HasField("attractiveness") else None,
                p.attractive if p.HasField("attractive") else None,
            )
            for p, path in zip(message.photos, paths, strict=True)
        )
    )


def _position(time_s: float) -> pb.Position:
    return pb.Position(start_offset=_duration(time_s), seconds=time_s)


def _duration(time_s: float) -> Duration:
    duration = Duration()
    duration.FromNanoseconds(round(min(time_s, _MAX_DURATION_S) * 1e9))
    return duration


def _seconds(duration: Duration) -> float:
    return (duration.seconds * 10**9 + duration.nanos) / 10**9
