"""A photo at full size and depth, in its own colour space, for editing."""

import dataclasses
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import ExifTags, Image

from filmstrip import colour
from filmstrip.photos.colour_space import CodePoints, to_eight_bits, to_srgb
from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.deep import read_deep
from filmstrip.photos.load import open_photo, turn_upright
from filmstrip.sources.source import Source
from triage_model.enhance.crop import Crop
from triage_model.enhance.grade import Grade
from triage_model.runtime.judge import core_count

_STRIPE_PIXELS = 500_000


@dataclass(frozen=True)
class Master:
    """Upright. Its EXIF no longer asks for a turn."""

    picture: Image.Image
    """8 bits: RGB, grey or CMYK."""
    alpha: Image.Image | None
    deep: np.ndarray | None
    """If the file has over 8 bits: 16, shaped (height, width, colours and any alpha)."""
    format_name: str | None
    """None for RAW."""
    exif: Image.Exif
    icc_profile: bytes | None
    xmp: bytes | None
    dpi: tuple[float, float] | None

    def as_seen(self, min_pixels: int) -> Image.Image:
        """A small sRGB copy."""
        return to_srgb(self.with_alpha(), self.icc_profile, min_pixels)

    def with_alpha(self) -> Image.Image:
        if self.alpha is None:
            return self.picture
        return Image.merge(f"{self.picture.mode}A", (*self.picture.split(), self.alpha))

    def graded(self, grade: Grade) -> Master:
        """`grade` is for sRGB. An 8-bit picture is changed in place, to spare a second copy."""
        if self.icc_profile:
            greys = Image.linear_gradient("L").resize((1, 256)).convert(self.picture.mode)
            srgb = np.asarray(to_srgb(greys, self.icc_profile, None))[:, 0, 1] / 255
            grade = grade.for_encoding(srgb)
        width, height = self.picture.size
        row_count, colour_count = max(_STRIPE_PIXELS // width, 1), len(self.picture.getbands())

        def grade_stripe(top: int) -> None:
            box = (0, top, width, min(top + row_count, height))
            self.picture.paste(grade.apply(self.picture.crop(box)), box)
            if self.deep is not None:
                stripe = self.deep[top : top + row_count, :, :colour_count]
                stripe[:] = grade.apply_deep(stripe)

        with ThreadPoolExecutor(core_count()) as pool:
            list(pool.map(grade_stripe, range(0, height, row_count)))
        return self

    def cropped(self, crop: Crop) -> Master:
        deep = None
        if self.deep is not None:
            planes = (Image.fromarray(p.astype(np.float32)) for p in np.moveaxis(self.deep, 2, 0))
            deep = np.dstack(
                [
                    np.clip(np.asarray(crop.apply(p)) + 0.5, 0, 65535).astype(np.uint16)
                    for p in planes
                ]
            )
        alpha = None if self.alpha is None else crop.apply(self.alpha)
        return dataclasses.replace(self, picture=crop.apply(self.picture), alpha=alpha, deep=deep)


def load_master(source: Source) -> Master:
    with open_photo(source, for_editing=True) as photo:
        format_name = None if photo.format == "RAW" else photo.format
        deep = read_deep(source, photo) if format_name else None
        turn_upright(photo)
        exif, info = _read_exif(photo), photo.info
        picture, alpha = to_eight_bits(photo), None
        if picture.has_transparency_data:
            picture = picture.convert("LA" if picture.mode in ("L", "LA") else "RGBA")
            picture, alpha = picture.convert(picture.mode[:-1]), picture.getchannel("A")
        elif picture.mode not in ("RGB", "L", "CMYK"):
            picture = picture.convert("RGB")
        if code_points := info["code_points"]:
            picture, deep = _in_srgb(picture, deep, code_points)
        xmp = info.get("xmp")
        return Master(
            picture.copy() if picture.readonly else picture,
            alpha,
            deep,
            "JPEG" if format_name == "MPO" else format_name,
            exif,
            None if code_points else info.get("icc_profile"),
            xmp.encode() if isinstance(xmp, str) else xmp,
            info.get("dpi"),
        )


def _in_srgb(
    picture: Image.Image, deep: np.ndarray | None, code_points: CodePoints
) -> tuple[Image.Image, np.ndarray | None]:
    """A grade is meant for sRGB's tones, and few formats can be tagged with code points."""
    if deep is None or deep.shape[2] < 3:
        return to_srgb(picture, code_points, None), None
    deep[..., :3] = colour.to_srgb(deep[..., :3], *code_points, dtype=np.uint16)
    return Image.fromarray((deep[..., :3] >> 8).astype(np.uint8)), deep


def _read_exif(photo: Image.Image) -> Image.Exif:
    """A copy that outlives the file, less any tag that is too damaged to be written again."""
    exif = Image.Exif()
    with suppress(*DAMAGE_ERRORS):
        source = photo.getexif()
        exif.endian = source.endian
        for tag in source:
            with suppress(*DAMAGE_ERRORS):
                if tag in (ExifTags.IFD.Exif, ExifTags.IFD.GPSInfo):
                    entries = source.get_ifd(tag).items()
                    exif[tag] = {
                        name: value
                        for name, value in entries
                        if name != ExifTags.IFD.Interop and _is_writable(tag, {name: value})
                    }
                elif _is_writable(tag, source[tag]):
                    exif[tag] = source[tag]
    return exif


def _is_writable(tag: int, value: object) -> bool:
    trial = Image.Exif()
    trial[tag] = value
    with suppress(*DAMAGE_ERRORS):
        return bool(trial.tobytes())
    return False
