"""The messages of RankSeries, ScorePhotos and Enhance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import astuple
from pathlib import Path

from filmstrip.options import DEFAULT_QUALITY, EnhanceOptions
from filmstrip.results.enhancement import CropBox, Enhancement
from filmstrip.results.photos import RankedPhoto, Ranking, ScoredPhoto, Scores
from filmstrip.service.messages.common import PICTURE_FORMATS, file_chunks
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import OptionError

_CROP_FIELDS = [field.name for field in pb.CropBox.DESCRIPTOR.fields]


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


def ranking_from_message(message: pb.RankSeriesResponse, paths: Sequence[Path | str]) -> Ranking:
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


def scores_from_message(message: pb.ScorePhotosResponse, paths: Sequence[Path | str]) -> Scores:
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


def enhance_options_to_message(options: EnhanceOptions, photo: pb.Source) -> pb.EnhanceOptions:
    return pb.EnhanceOptions(
        photo=photo,
        no_crop=not options.crop,
        no_color=not options.color,
        strength=options.strength,
        aspect=options.aspect,
        pad=options.pad,
        keep_x=options.keep[0] if options.keep else None,
        keep_y=options.keep[1] if options.keep else None,
        extension=options.extension,
        quality=options.quality,
        comparison_format=PICTURE_FORMATS.number(options.comparison_format),
    )


def enhance_options_from_message(message: pb.EnhanceOptions) -> EnhanceOptions:
    if message.HasField("keep_x") != message.HasField("keep_y"):
        raise OptionError("the point to keep needs both keep_x and keep_y")
    return EnhanceOptions(
        crop=not message.no_crop,
        color=not message.no_color,
        aspect=message.aspect if message.HasField("aspect") else None,
        strength=message.strength if message.HasField("strength") else 1,
        pad=message.pad,
        keep=(message.keep_x, message.keep_y) if message.HasField("keep_x") else None,
        extension=message.extension.lower() or None,
        quality=message.quality if message.HasField("quality") else DEFAULT_QUALITY,
        comparison_format=PICTURE_FORMATS.value(message.comparison_format, None),
    )


def enhancement_to_messages(enhancement: Enhancement) -> Iterator[pb.EnhanceResponse]:
    crop = enhancement.crop
    yield pb.EnhanceResponse(
        result=pb.Enhancement(
            changes=enhancement.changes,
            preference=enhancement.preference,
            crop=dict(zip(_CROP_FIELDS, astuple(crop), strict=True)) if crop else None,
            width_pixels=enhancement.size_px[0],
            height_pixels=enhancement.size_px[1],
            warnings=enhancement.warnings,
        )
    )
    files = {pb.FILE_ROLE_PHOTO: enhancement.data, pb.FILE_ROLE_COMPARISON: enhancement.comparison}
    for role, data in files.items():
        yield from (pb.EnhanceResponse(file=chunk) for chunk in file_chunks(role, data or b""))


def enhancement_from_messages(responses: Iterable[pb.EnhanceResponse]) -> Enhancement:
    first, *others = responses
    result = first.result
    photo, comparison = (
        b"".join(response.file.data for response in others if response.file.role == role)
        for role in (pb.FILE_ROLE_PHOTO, pb.FILE_ROLE_COMPARISON)
    )
    crop = CropBox(*(getattr(result.crop, name) for name in _CROP_FIELDS))
    return Enhancement(
        tuple(result.changes),
        result.preference,
        crop if result.HasField("crop") else None,
        (result.width_pixels, result.height_pixels),
        tuple(result.warnings),
        photo,
        comparison or None,
    )
