"""The responses of Summarize."""

import io
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from dataclasses import replace
from fractions import Fraction

from PIL import Image

from filmstrip.export.picture import encode_picture
from filmstrip.jobs.summarize.unfolding import File, PickSource, unfold
from filmstrip.options import ExportOptions, StillFormat
from filmstrip.results.summary import (
    Pick,
    Picked,
    Report,
    RunnerUp,
    StripLayout,
    Summary,
    Thumbnail,
    VideoInfo,
)
from filmstrip.results.timecode import Timecode
from filmstrip.service.messages.common import file_chunks
from filmstrip.service.messages.summary_options import picture_format, to_duration
from filmstrip.v1 import filmstrip_pb2 as pb


class PickReader:
    """The picks and the report in a call's responses."""

    def __init__(
        self,
        responses: Generator[pb.SummarizeResponse],
        on_progress: Callable[[float], None] | None,
    ) -> None:
        self._responses, self._on_progress, self._report = responses, on_progress, pb.Report()

    def picks(self) -> Generator[Picked]:
        pick, files, part = pb.Pick(), defaultdict[int, list[bytes]](list), bytearray()
        with closing(self._responses):
            for response in self._responses:
                if response.HasField("pick"):
                    pick = response.pick
                    files.clear()
                elif response.HasField("file"):
                    part += response.file.data
                    if response.file.last:
                        files[response.file.role].append(bytes(part))
                        part.clear()
                        # The thumbnail is the last of a pick's files.
                        if response.file.role == pb.FILE_ROLE_THUMBNAIL:
                            yield _picked_from_messages(pick, files)
                elif response.HasField("report"):
                    self._report = response.report
                elif self._on_progress:
                    self._on_progress(response.progress.share_done)

    def report(self) -> Report:
        return _report_from_message(self._report)


def summary_responses(
    source: PickSource, sent: pb.SummarizeOptions, export: ExportOptions
) -> Iterator[pb.SummarizeResponse]:
    """All that answers a call, besides its progress."""
    outputs = {(pb.FILE_ROLE_EXPORT, name): (name, export) for name in sent.export_names}
    if strip_format := picture_format(sent, "strip_format", "jpg"):
        outputs[pb.FILE_ROLE_STRIP, ""] = (f"strip.{strip_format}", export)
    with closing(unfold(source, outputs)) as events:
        for event in events:
            match event:
                case Picked():
                    thumbnail_format = picture_format(sent, "thumbnail_format", None)
                    # Clips that only an export needs stay here.
                    pick = event.pick if sent.clips else replace(event.pick, clip=())
                    yield from _picked_to_messages(replace(event, pick=pick), thumbnail_format)
                case Summary():
                    yield _report_to_message(source.report())
                case File((role, asked_name), name, data):
                    yield from _file_to_messages(role, data, name if asked_name else "")


def _picked_to_messages(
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
            enhancements=pick.enhancements,
            preview=pick.preview,
            rank=pick.rank,
            runners_up=[
                pb.RunnerUp(
                    time=_position(r.time_s), timecode=r.timecode, score=r.score, preview=r.preview
                )
                for r in pick.runners_up
            ],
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
    for role, pictures in ((pb.FILE_ROLE_STILL, pick.stills), (pb.FILE_ROLE_CLIP_FRAME, pick.clip)):
        for picture in pictures:
            yield from _file_to_messages(role, picture)
    if thumbnail_format and sample:
        yield from _file_to_messages(
            pb.FILE_ROLE_UNIFORM_SAMPLE, encode_picture(sample.picture, thumbnail_format)
        )
    if thumbnail_format:
        yield from _file_to_messages(
            pb.FILE_ROLE_THUMBNAIL, encode_picture(pick.thumbnail, thumbnail_format)
        )


def _picked_from_messages(message: pb.Pick, files: dict[int, list[bytes]]) -> Picked:
    def picture(role: int) -> Image.Image:
        return Image.open(io.BytesIO(files[role][0]), formats=["PNG"]).convert("RGB")

    pick = Pick(
        time_s=message.time.seconds,
        timecode=message.timecode,
        window_start_s=message.window_start.seconds,
        window_end_s=message.window_end.seconds,
        candidate_count=message.candidate_count,
        score=message.score,
        reasons=tuple(message.reasons),
        thumbnail=picture(pb.FILE_ROLE_THUMBNAIL),
        enhancements=tuple(message.enhancements),
        preview=message.preview or None,
        runners_up=tuple(
            RunnerUp(r.time.seconds, r.timecode, r.score, r.preview) for r in message.runners_up
        ),
        rank=message.rank or None,
        stills=tuple(files[pb.FILE_ROLE_STILL]),
        clip=tuple(files[pb.FILE_ROLE_CLIP_FRAME]),
    )
    layout = message.layout
    tile_size = (layout.tile_width_pixels, layout.tile_height_pixels)
    has_sample = message.HasField("uniform_sample_time")
    return Picked(
        pick,
        StripLayout(layout.column_count, tile_size, layout.gap_pixels, layout.width_pixels),
        Thumbnail(message.uniform_sample_time.seconds, picture(pb.FILE_ROLE_UNIFORM_SAMPLE))
        if has_sample
        else None,
    )


def _report_to_message(report: Report) -> pb.SummarizeResponse:
    video = report.video
    info = pb.VideoInfo(
        width_pixels=video.size_px[0],
        height_pixels=video.size_px[1],
        frame_rate=str(video.frame_rate),
        timecode_rate=str(video.timecode.rate),
        start_timecode=video.timecode.label(video.timecode.start_frame),
        origin=_position(video.origin_s),
        end=_position(video.end_s),
        has_audio=video.has_audio,
        audio_channel_count=video.audio_channel_count,
        audio_rate_hertz=video.audio_rate_hz,
        colour_primaries=video.colour_codes[0],
        colour_transfer=video.colour_codes[1],
        colour_matrix=video.colour_codes[2],
        has_private_timecode=video.has_private_timecode,
        size_bytes=video.size_bytes,
        container_start_seconds=video.container_start_s,
    )
    return pb.SummarizeResponse(report=pb.Report(warnings=report.warnings, video=info))


def _report_from_message(message: pb.Report) -> Report:
    video = message.video
    info = VideoInfo(
        size_px=(video.width_pixels, video.height_pixels),
        frame_rate=Fraction(video.frame_rate),
        timecode=Timecode.starting_at(video.start_timecode, Fraction(video.timecode_rate)),
        origin_s=video.origin.seconds,
        end_s=video.end.seconds,
        has_audio=video.has_audio,
        audio_channel_count=video.audio_channel_count,
        audio_rate_hz=video.audio_rate_hertz,
        colour_codes=(video.colour_primaries, video.colour_transfer, video.colour_matrix),
        has_private_timecode=video.has_private_timecode,
        size_bytes=video.size_bytes,
        container_start_s=video.container_start_seconds,
    )
    return Report(info, tuple(message.warnings))


def _file_to_messages(
    role: pb.FileRole, data: bytes, name: str = ""
) -> Iterator[pb.SummarizeResponse]:
    return (pb.SummarizeResponse(file=chunk) for chunk in file_chunks(role, data, name))


def _position(time_s: float) -> pb.Position:
    return pb.Position(start_offset=to_duration(time_s), seconds=time_s)
