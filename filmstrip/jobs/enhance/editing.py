"""From a photo file to an enhanced one in memory."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from PIL import Image

from filmstrip.export.before_after import draw_before_after
from filmstrip.export.photo import encode_photo
from filmstrip.export.picture import encode_picture
from filmstrip.options import PHOTO_EXTENSIONS, EnhanceOptions
from filmstrip.photos.examine import WORKING_PIXELS
from filmstrip.photos.master import load_master
from filmstrip.results.enhancement import CropBox, Enhancement
from filmstrip.sources.given import as_source
from filmstrip.sources.source import Source
from triage_model.enhance.bank import Bank
from triage_model.enhance.colour_search import choose_grade, describe_grade
from triage_model.enhance.crop import Crop, Size
from triage_model.enhance.crop_search import choose_crop, describe_crop
from triage_model.enhance.jury import leads_over
from triage_model.enhance.look import Look
from triage_model.enhance.networks import prepare_network
from triage_model.enhance.tilt import tilt_degrees
from triage_model.measure.faces.detect import FaceBox
from triage_model.measure.faces.measure import locate_faces
from triage_model.measure.faces.networks import load_network
from triage_model.pictures import SOURCE_PIXELS, quick_pixels, shrink
from triage_model.ranking.bradley_terry import sigmoid
from triage_model.runtime.judge import Judge

_REMEDY = "; --pad keeps all, and --keep X,Y chooses what stays"


def edit_photo(
    path: Path | Source,
    options: EnhanceOptions,
    judge: Judge,
    bank: Bank,
    label: str | None = None,
    *,
    look: Look | None = None,
) -> Enhancement:
    """The search runs on a small copy, and its result is applied at full size.

    With a `look`, the colour is that of the photo's series.
    """
    source = as_source(path, label)
    warnings, grade, crop = [], None, None
    with ThreadPoolExecutor(1) as beside:
        beside.submit(_prepare_networks, options)
        master = load_master(source)
        before, size = master.as_seen(WORKING_PIXELS), master.picture.size
        aspect = _aspect_of_copy(options.aspect, size, before.size)
        tilt = beside.submit(tilt_degrees, shrink(before, SOURCE_PIXELS)) if options.crop else None
        faces = find_faces(before)
        if options.color and master.picture.mode == "CMYK":
            warnings.append("the photo is in CMYK, ready for print, so its colour is left alone")
        elif options.color and options.strength:
            grade = look.grade_for(before) if look else choose_grade(before, faces, judge, bank)
    grade = grade and grade.at_strength(options.strength)
    changes = list(describe_grade(before, grade)) if grade else []
    after = grade.apply(before) if grade else before
    if options.crop or aspect:
        reframing = choose_crop(
            after,
            faces,
            judge,
            bank if options.crop else None,
            aspect=aspect,
            tilt_degrees=tilt.result() if tilt else 0,
            keep=options.keep,
            pad=options.pad,
        )
        warnings += [warning + _REMEDY * (not options.keep) for warning in reframing.warnings]
        crop = None if reframing.crop == Crop() else reframing.crop
    if crop:
        changes += describe_crop(crop)
        after = crop.apply(after)

    master = master.edited(grade, crop)
    own_format = master.format_name if master.format_name in PHOTO_EXTENSIONS.values() else "JPEG"
    format_name = PHOTO_EXTENSIONS.get(options.extension or "", own_format or "JPEG")
    if not changes and format_name == master.format_name:
        data, preference = source.read_bytes(), 0.5
    else:
        with ThreadPoolExecutor(1) as beside:
            encoded = beside.submit(encode_photo, master, format_name, options.quality)
            preference = _preference(judge, before, after) if changes else 0.5
        data, lost = encoded.result()
        warnings += [f"not carried over: {name}" for name in lost]
    comparison = options.comparison_format
    return Enhancement(
        changes=tuple(changes),
        preference=preference,
        crop=_in_pixels(crop, size) if crop else None,
        size_px=master.picture.size,
        warnings=tuple(warnings),
        data=data,
        comparison=encode_picture(draw_before_after(before, after), comparison)
        if comparison
        else None,
    )


def find_faces(photo: Image.Image) -> list[FaceBox]:
    """A small photo is enlarged, so that its small faces are found too."""
    factor = 2 if photo.width * photo.height <= 2 * SOURCE_PIXELS else 1
    large = photo.resize((factor * photo.width, factor * photo.height)) if factor > 1 else photo
    return [
        replace(
            box,
            centre=(box.centre[0] / factor, box.centre[1] / factor),
            side_px=box.side_px / factor,
        )
        for box in locate_faces(large)
    ]


def _prepare_networks(options: EnhanceOptions) -> None:
    """They take as long to load as a large photo takes to decode."""
    load_network("detector")
    if options.crop or options.aspect:
        prepare_network("scenery")
        prepare_network("crop_rating")


def _aspect_of_copy(aspect: float | None, size: Size, copy: Size) -> float | None:
    """The copy's sides are rounded. None if the photo has that shape already, to within a pixel."""
    if aspect is None or abs(size[0] - aspect * size[1]) < max(aspect, 1):
        return None
    return aspect * (copy[0] / copy[1]) / (size[0] / size[1])


def _preference(judge: Judge, before: Image.Image, after: Image.Image) -> float:
    original, result = (quick_pixels(photo) for photo in (before, after))
    return float(sigmoid(leads_over(judge, judge.assess(original).result(), [result]))[0])


def _in_pixels(crop: Crop, size: Size) -> CropBox:
    return CropBox(*crop.corner_px(size), *crop.size_px(size), crop.rotation_degrees)
