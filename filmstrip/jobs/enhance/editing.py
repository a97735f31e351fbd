"""From a photo file to an enhanced one in memory."""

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
from triage_model.enhance.crop import Crop
from triage_model.enhance.crop_search import choose_crop, describe_crop
from triage_model.enhance.jury import leads_over
from triage_model.measure.faces.compare import examine_faces
from triage_model.measure.faces.detect import FaceBox
from triage_model.pictures import SOURCE_PIXELS, quick_pixels
from triage_model.ranking.bradley_terry import sigmoid
from triage_model.runtime.judge import Judge


def edit_photo(
    path: Path | Source, options: EnhanceOptions, judge: Judge, bank: Bank, label: str | None = None
) -> Enhancement:
    """The search runs on a small copy, and its result is applied at full size."""
    source = as_source(path, label)
    master = load_master(source)
    before = after = master.as_seen(WORKING_PIXELS)
    faces = _find_faces(before)
    changes: list[str] = []
    warnings = []
    if options.color and master.picture.mode == "CMYK":
        warnings.append("the photo is in CMYK, ready for print, so its colour is left alone")
    elif options.color and (grade := choose_grade(before, faces, judge, bank)):
        changes += describe_grade(before, grade)
        master, after = master.graded(grade), grade.apply(before)

    size, crop = master.picture.size, None
    aspect = _aspect_of_copy(options.aspect, size, before.size)
    if options.crop or aspect:
        crop = choose_crop(after, faces, judge, bank, aspect, by_analogy=options.crop)
    if crop:
        changes += describe_crop(crop)
        master, after = master.cropped(crop), crop.apply(after)

    own_format = master.format_name if master.format_name in PHOTO_EXTENSIONS.values() else "JPEG"
    format_name = PHOTO_EXTENSIONS.get(options.extension or "", own_format or "JPEG")
    if not changes and format_name == master.format_name:
        data = source.read_bytes()
    else:
        data, lost = encode_photo(master, format_name, options.quality)
        warnings += [f"not carried over: {name}" for name in lost]
    comparison = options.comparison_format
    return Enhancement(
        changes=tuple(changes),
        preference=_preference(judge, before, after) if changes else 0.5,
        crop=_in_pixels(crop, size) if crop else None,
        size_px=master.picture.size,
        warnings=tuple(warnings),
        data=data,
        comparison=encode_picture(draw_before_after(before, after), comparison)
        if comparison
        else None,
    )


def _find_faces(photo: Image.Image) -> list[FaceBox]:
    """A small photo is enlarged, so that its small faces are found too."""
    factor = 2 if photo.width * photo.height <= 2 * SOURCE_PIXELS else 1
    large = photo.resize((factor * photo.width, factor * photo.height))
    return [
        FaceBox((box.centre[0] / factor, box.centre[1] / factor), box.side_px / factor, 0)
        for box in (face.box for face in examine_faces(large))
    ]


def _aspect_of_copy(
    aspect: float | None, size: tuple[int, int], copy: tuple[int, int]
) -> float | None:
    """The copy's sides are rounded. None if the photo has that shape already, to within a pixel."""
    if aspect is None or abs(size[0] - aspect * size[1]) < max(aspect, 1):
        return None
    return aspect * (copy[0] / copy[1]) / (size[0] / size[1])


def _preference(judge: Judge, before: Image.Image, after: Image.Image) -> float:
    original, result = (quick_pixels(photo) for photo in (before, after))
    return float(sigmoid(leads_over(judge, judge.assess(original).result(), [result]))[0])


def _in_pixels(crop: Crop, size: tuple[int, int]) -> CropBox:
    return CropBox(*crop.corner_px(size), *crop.size_px(size), crop.rotation_degrees)
