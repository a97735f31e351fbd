"""Read photos of more than 8 bits, which Pillow would cut down to 8."""

import numpy as np
from PIL import ExifTags, Image

from filmstrip.photos.jxl import JxlImage
from filmstrip.sources.source import Source

_PNG_DEPTH_OFFSET = 24
# For each EXIF orientation: swap the axes, then flip up and down, then flip left and right.
_TURNS = {2: "x", 3: "yx", 4: "y", 5: "s", 6: "sx", 7: "syx", 8: "sy"}


def read_deep(source: Source, photo: Image.Image) -> np.ndarray | None:
    """Upright 16-bit pixels shaped (height, width, channels), or None if the file has only 8.

    `photo` is the same file, opened and not yet decoded.
    """
    if photo.mode == "CMYK" or _bit_count(source, photo) <= 8:
        return None
    if photo.format == "HEIF":
        import pillow_heif

        heif = pillow_heif.open_heif(source.read_bytes(), convert_hdr_to_8bit=False)
        return np.atleast_3d(np.array(heif))
    if isinstance(photo, JxlImage):
        return photo.deep_pixels()
    import av

    is_grey = photo.mode.startswith(("I", "F"))
    layout = "gray16le" if is_grey else "rgba64le" if photo.has_transparency_data else "rgb48le"
    with (
        source.open() as file,
        av.open(file, "r", options={"protocol_whitelist": "none"}) as movie,
    ):
        pixels = np.atleast_3d(next(movie.decode(video=0)).to_ndarray(format=layout))
    turn = _TURNS.get(photo.getexif().get(ExifTags.Base.Orientation, 1), "")
    pixels = pixels.swapaxes(0, 1) if "s" in turn else pixels
    return np.array(pixels[:: -1 if "y" in turn else 1, :: -1 if "x" in turn else 1])


def _bit_count(source: Source, photo: Image.Image) -> int:
    if photo.format == "TIFF":
        return int(np.max(photo.getexif().get(ExifTags.Base.BitsPerSample, 8)))
    with source.open() as file:
        head = file.read(4096)
    if photo.format == "PNG":
        return head[_PNG_DEPTH_OFFSET]
    if photo.format == "AVIF" and b"grid" not in head and not photo.has_transparency_data:
        # The `pixi` box gives its version, the number of channels, and then their depths.
        return max(head.partition(b"pixi")[2][5:6], default=8)
    return int(photo.info.get("bit_depth", 8))
