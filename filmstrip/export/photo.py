"""Encode an edited photo with the EXIF, the colour profile and the bit depth that it came with."""

import io
import struct
import zlib
from typing import Any

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from filmstrip.photos.colour_space import to_srgb
from filmstrip.photos.master import Master
from triage_model.errors import OutputError

DEEP_FORMATS = ("PNG", "TIFF", "HEIF")

_Tag = ExifTags.Base
# These describe how the old file was laid out, and would be false of the new one.
_LAYOUT_TAGS = {*range(254, 269), 273, *range(277, 282), 284, *range(317, 348), *range(512, 533)}
_LAYOUT_TAGS |= {_Tag.Orientation, _Tag.XMLPacket, _Tag.InterColorProfile}
_PNG_HEADER_BYTES = 33


def encode_photo(master: Master, format_name: str, quality: int) -> bytes:
    try:
        if master.deep is not None and format_name in DEEP_FORMATS:
            return _encode_deep(master, master.deep, format_name, quality)
        return _encode(master, format_name, quality)
    except (OSError, ValueError, struct.error) as error:
        raise OutputError(f"the photo cannot be saved as {format_name}: {error}") from error


def _encode(master: Master, format_name: str, quality: int) -> bytes:
    picture, settings = master.with_alpha(), _metadata(master)
    if format_name == "JPEG" and master.alpha is not None:
        picture = Image.new(master.picture.mode, picture.size, "white")
        picture.paste(master.picture, mask=master.alpha)
    fitting = {"CMYK": ("JPEG", "TIFF"), "L": ("JPEG", "TIFF", "PNG")}.get(master.picture.mode)
    if fitting and format_name not in fitting:
        picture = to_srgb(picture, settings.pop("icc_profile", None), None)
    if format_name == "PNG":
        settings |= {"compress_level": 3, "pnginfo": PngImagePlugin.PngInfo()}
        if master.xmp:
            settings["pnginfo"].add_itxt("XML:com.adobe.xmp", master.xmp)
    elif format_name == "TIFF":
        return _tiff(master, np.atleast_3d(np.asarray(picture)), is_cmyk=picture.mode == "CMYK")
    else:
        settings["quality"] = quality
    if format_name == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    encoded = io.BytesIO()
    picture.save(encoded, format_name, **settings)
    return encoded.getvalue()


def _encode_deep(master: Master, pixels: np.ndarray, format_name: str, quality: int) -> bytes:
    if format_name == "TIFF":
        return _tiff(master, pixels, is_cmyk=False)
    if format_name == "PNG":
        return _deep_png(master, pixels)
    import pillow_heif

    encoded, mode = io.BytesIO(), {1: "L;16", 3: "RGB;16", 4: "RGBA;16"}[pixels.shape[2]]
    heif = pillow_heif.from_bytes(mode, master.picture.size, pixels.tobytes())
    heif.info.update(_metadata(master))
    heif.save(encoded, quality=quality)
    return encoded.getvalue()


def _deep_png(master: Master, pixels: np.ndarray) -> bytes:
    """FFmpeg encodes the pixels, and the other chunks go in after its header."""
    import av

    layout = {1: "gray16be", 3: "rgb48be", 4: "rgba64be"}[pixels.shape[2]]
    codec = av.VideoCodecContext.create("png", "w")
    (codec.width, codec.height), codec.pix_fmt = master.picture.size, layout
    codec.options = {"pred": "paeth", "compression_level": "3"}
    frame = av.VideoFrame.from_ndarray(pixels[..., 0] if layout == "gray16be" else pixels, layout)
    png = b"".join(bytes(packet) for given in (frame, None) for packet in codec.encode(given))
    chunks = io.BytesIO()
    if master.icc_profile:
        PngImagePlugin.putchunk(chunks, b"iCCP", b"profile\0\0", zlib.compress(master.icc_profile))
    if master.xmp:
        PngImagePlugin.putchunk(chunks, b"iTXt", b"XML:com.adobe.xmp\0\0\0\0\0", master.xmp)
    PngImagePlugin.putchunk(chunks, b"eXIf", _exif(master).tobytes().removeprefix(b"Exif\0\0"))
    return png[:_PNG_HEADER_BYTES] + chunks.getvalue() + png[_PNG_HEADER_BYTES:]


def _tiff(master: Master, pixels: np.ndarray, *, is_cmyk: bool) -> bytes:
    """EXIF is a TIFF directory, so with a few more tags it is the whole header, at any depth."""
    height, width, channel_count = pixels.shape
    tags = _exif(master)
    tags.endian = "<"
    has_alpha = not is_cmyk and channel_count % 2 == 0
    layout = {
        _Tag.ImageWidth: width,
        _Tag.ImageLength: height,
        _Tag.BitsPerSample: (8 * pixels.itemsize,) * channel_count,
        _Tag.Compression: 1,
        _Tag.PhotometricInterpretation: 5 if is_cmyk else 2 if channel_count > 2 else 1,
        _Tag.SamplesPerPixel: channel_count,
        _Tag.RowsPerStrip: height,
        _Tag.StripByteCounts: pixels.nbytes,
        _Tag.ExtraSamples: 2 if has_alpha else None,
        _Tag.InterColorProfile: master.icc_profile,
        _Tag.XMLPacket: master.xmp,
    }
    tags.update({tag: value for tag, value in layout.items() if value is not None})
    # Pillow counts this offset from the end of the directory.
    tags[_Tag.StripOffsets] = 0
    return tags.tobytes().removeprefix(b"Exif\0\0") + pixels.tobytes()


def _metadata(master: Master) -> dict[str, Any]:
    found = {"icc_profile": master.icc_profile, "xmp": master.xmp, "dpi": master.dpi}
    found["exif"] = _exif(master).tobytes() if len(master.exif) else None
    return {name: value for name, value in found.items() if value}


def _exif(master: Master) -> Image.Exif:
    exif = Image.Exif()
    exif.endian = master.exif.endian
    exif.update({tag: value for tag, value in master.exif.items() if tag not in _LAYOUT_TAGS})
    if shot := dict(master.exif.get(ExifTags.IFD.Exif, {})):
        shot[_Tag.ExifImageWidth], shot[_Tag.ExifImageHeight] = master.picture.size
        exif[ExifTags.IFD.Exif] = shot
    return exif
