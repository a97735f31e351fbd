"""A photo at full size and depth, in its own colour space, for editing."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from PIL import ExifTags, Image

from filmstrip import colour
from filmstrip.photos.colour_space import CodePoints, to_eight_bits, to_srgb
from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.deep import read_deep
from filmstrip.photos.gain_map import GainMap, read_gain_map
from filmstrip.photos.load import open_photo, turn_upright
from filmstrip.photos.metadata import Metadata, read_metadata
from filmstrip.sources.source import Source
from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import Grade
from triage_model.runtime.devices import core_count

MOTION_VIDEO = "the Motion Photo's video"

_STRIPE_PIXELS = 500_000
_HEAD_BYTES = 1 << 16


@dataclass(frozen=True)
class Master:
    """Upright. Its EXIF no longer asks for a turn."""

    picture: Image.Image
    """8 bits: RGB, grey or CMYK."""
    alpha: Image.Image | None
    deep: np.ndarray | None
    """If the file has over 8 bits: 16, shaped (height, width, colours and any alpha)."""
    gain_map: GainMap | None
    format_name: str | None
    """None for RAW."""
    icc_profile: bytes | None
    metadata: Metadata
    left_in_file: tuple[str, ...]
    """What else the file holds, in words."""
    was_turned: bool
    is_cropped: bool = False

    def with_alpha(self) -> Image.Image:
        if self.alpha is None:
            return self.picture
        return Image.merge(f"{self.picture.mode}A", (*self.picture.split(), self.alpha))

    def as_seen(self, min_pixels: int) -> Image.Image:
        """A small sRGB copy."""
        return to_srgb(self.with_alpha(), self.icc_profile, min_pixels)

    def edited(self, grade: Grade | None, crop: Crop | None) -> Master:
        """`grade` is for sRGB. This master may be changed too, to spare a second copy."""
        if grade and self.icc_profile:
            greys = Image.linear_gradient("L").resize((1, 256)).convert(self.picture.mode)
            srgb = np.asarray(to_srgb(greys, self.icc_profile, None))[:, 0, 1] / 255
            grade = grade.for_encoding(srgb)
        # Grading while it is cut takes one pass, but bars must stay black.
        if crop and max(crop.width, crop.height) <= 1 and self.deep is None:
            return self._cropped(crop, grade)
        if grade:
            _in_stripes(lambda rows: self._grade_rows(grade, rows), self.picture.size)
        return self._cropped(crop) if crop else self

    def _grade_rows(self, grade: Grade, rows: range) -> None:
        box = (0, rows.start, self.picture.width, rows.stop)
        self.picture.paste(grade.apply(self.picture.crop(box)), box)
        if self.deep is not None:
            stripe = self.deep[rows.start : rows.stop, :, : len(self.picture.getbands())]
            stripe[:] = grade.apply_deep(stripe)

    def _cropped(self, crop: Crop, grade: Grade | None = None) -> Master:
        deep, gain_map = None, self.gain_map
        if self.deep is not None:
            planes = (Image.fromarray(p.astype(np.float32)) for p in np.moveaxis(self.deep, 2, 0))
            deep = np.dstack(
                [
                    np.clip(np.asarray(_cut(p, crop)) + 0.5, 0, 65535).astype(np.uint16)
                    for p in planes
                ]
            )
        return replace(
            self,
            picture=_cut(self.picture, crop, grade),
            alpha=None if self.alpha is None else _cut(self.alpha, crop),
            deep=deep,
            gain_map=gain_map and replace(gain_map, picture=_cut(gain_map.picture, crop)),
            is_cropped=True,
        )


def _cut(picture: Image.Image, crop: Crop, grade: Grade | None = None) -> Image.Image:
    if not crop.rotation_degrees and not grade:
        return crop.apply(picture)
    result = Image.new(picture.mode, crop.size_px(picture.size), None)

    def fill(rows: range) -> None:
        stripe = crop.apply(picture, rows)
        result.paste(grade.apply(stripe) if grade else stripe, (0, rows.start))

    _in_stripes(fill, result.size)
    return result


def _in_stripes(work: Callable[[range], None], size: tuple[int, int]) -> None:
    rows, count = range(size[1]), max(_STRIPE_PIXELS // size[0], 1)
    with ThreadPoolExecutor(core_count()) as pool:
        list(pool.map(work, (rows[top : top + count] for top in rows[::count])))


def load_master(source: Source) -> Master:
    with open_photo(source, for_editing=True) as photo:
        format_name = None if photo.format == "RAW" else photo.format
        deep = read_deep(source, photo) if format_name else None
        data = source.read_bytes() if format_name else b""
        gain_map, left_in_file = _read_extras(photo, data) if format_name else (None, [])
        orientation = photo.info.get("original_orientation")
        with suppress(*DAMAGE_ERRORS):
            orientation = orientation or photo.getexif().get(ExifTags.Base.Orientation)
        turn_upright(photo)
        metadata, info = read_metadata(photo, data), photo.info
        picture, alpha = to_eight_bits(photo), None
        if picture.has_transparency_data:
            picture = picture.convert("LA" if picture.mode in ("L", "LA") else "RGBA")
            picture, alpha = picture.convert(picture.mode[:-1]), picture.getchannel("A")
        elif picture.mode not in ("RGB", "L", "CMYK"):
            picture = picture.convert("RGB")
        if code_points := info["code_points"]:
            picture, deep = _in_srgb(picture, deep, code_points)
            left_in_file.append("the HDR range" if colour.is_hdr(code_points[1]) else "the gamut")
        return Master(
            picture.copy() if picture.readonly else picture,
            alpha,
            deep,
            gain_map,
            "JPEG" if format_name == "MPO" else format_name,
            None if code_points else info.get("icc_profile"),
            metadata,
            tuple(left_in_file),
            was_turned=orientation in range(2, 9),
        )


def _read_extras(photo: Image.Image, data: bytes) -> tuple[GainMap | None, list[str]]:
    """The upright gain map, and names for the other things that a file can hold."""
    gain_map, picture_count = None, 1
    with suppress(*DAMAGE_ERRORS):
        picture_count = getattr(photo, "n_frames", 1)
    with suppress(*DAMAGE_ERRORS):
        if gain_map := read_gain_map(photo, data):
            turn = photo.getexif().get(ExifTags.Base.Orientation, 1)
            gain_map.picture.getexif()[ExifTags.Base.Orientation] = turn
            turn_upright(gain_map.picture)
    head = data[:_HEAD_BYTES]
    has_gain_map = b"hdrgm:" in head or (head[4:8] == b"ftyp" and b"tmap" in head[:64])
    found = {
        "the gain map": (has_gain_map or b"hdrgainmap" in head) and not gain_map,
        "the depth map": photo.info.get("depth_images"),
        "further pictures": picture_count > (2 if gain_map and photo.format == "MPO" else 1),
        # Samsung lists what it appended at the file's end.
        MOTION_VIDEO: data.endswith(b"SEFT") and b"MotionPhoto_Data" in data,
    }
    return gain_map, [name for name, is_there in found.items() if is_there]


def _in_srgb(
    picture: Image.Image, deep: np.ndarray | None, code_points: CodePoints
) -> tuple[Image.Image, np.ndarray | None]:
    """A grade is meant for sRGB's tones, and few formats can be tagged with code points."""
    if deep is None or deep.shape[2] < 3:
        return to_srgb(picture, code_points, None), None
    deep[..., :3] = colour.to_srgb(deep[..., :3], *code_points, dtype=np.uint16)
    return Image.fromarray((deep[..., :3] >> 8).astype(np.uint8)), deep
