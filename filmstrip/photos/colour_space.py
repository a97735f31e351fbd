"""What a photo's values mean, and their conversion to sRGB."""

import io
import re
from contextlib import suppress
from typing import BinaryIO

import numpy as np
from PIL import Image

from filmstrip import colour
from filmstrip.photos.damage import DAMAGE_ERRORS
from triage_model.pictures import shrink

type CodePoints = tuple[int, int]
"""Primaries and transfer, as ITU-T H.273 numbers them."""

_PNG_HEAD_BYTES = 1 << 16
_PNG_CODE_POINTS = re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL)
_ICC_CODE_POINTS = re.compile(rb"cicp\0\0\0\0([^\0])([^\0])\0")


def read_code_points(photo: Image.Image, file: BinaryIO) -> CodePoints | None:
    """None where the values are sRGB, or where a colour profile says all that is needed."""
    found: CodePoints | None = None
    profile, nclx = photo.info.get("icc_profile"), photo.info.get("nclx_profile")
    position = file.tell()
    file.seek(0)
    if photo.format == "AVIF":
        import pillow_heif

        # Pillow does not tell. libheif reads the boxes, though it cannot decode the pixels.
        with suppress(*DAMAGE_ERRORS):
            nclx = pillow_heif.open_heif(file.read()).info.get("nclx_profile")
    if nclx:
        found = nclx["color_primaries"], nclx["transfer_characteristics"]
    elif match := (
        photo.format == "PNG" and _PNG_CODE_POINTS.search(file.read(_PNG_HEAD_BYTES))
    ) or _ICC_CODE_POINTS.search(profile or b""):
        found = ord(match[1]), ord(match[2])
    file.seek(position)
    if found and (colour.is_hdr(found[1]) or (not profile and colour.needs_conversion(*found))):
        return found
    return None


def to_eight_bits(photo: Image.Image) -> Image.Image:
    """Pillow's own conversion clips deep grey to white."""
    if not photo.mode.startswith(("I", "F")):
        return photo
    levels = np.asarray(photo) * np.float32(255 if photo.mode == "F" else 255 / 65535)
    return Image.fromarray(np.clip(levels + 0.5, 0, 255).astype(np.uint8))


def to_srgb(
    photo: Image.Image, space: bytes | CodePoints | None, min_pixels: int | None
) -> Image.Image:
    """`space` is an ICC profile or code points. Transparency comes out on white."""
    photo = to_eight_bits(photo)
    if photo.has_transparency_data:
        photo = Image.alpha_composite(Image.new("RGBA", photo.size, "white"), photo.convert("RGBA"))
    if photo.mode not in ("RGB", "CMYK", "L"):
        photo = photo.convert("RGB")
    if min_pixels is not None:
        photo = shrink(photo, min_pixels)
    if isinstance(space, tuple):
        return Image.fromarray(colour.to_srgb(np.asarray(photo.convert("RGB")), *space))
    return _apply_profile(photo, space) if space else photo.convert("RGB")


def _apply_profile(photo: Image.Image, profile: bytes) -> Image.Image:
    from PIL import ImageCms

    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if not (photo.mode == "RGB" and ImageCms.getProfileDescription(source).startswith("sRGB")):
            transform = ImageCms.buildTransform(
                source, ImageCms.createProfile("sRGB"), photo.mode, "RGB"
            )
            return transform.apply(photo)
    except OSError, ImageCms.PyCMSError:
        pass  # Viewers ignore a broken profile too.
    return photo.convert("RGB")
