"""Encode an edited photo with the metadata, colour profile and bit depth that it came with."""

import io
import struct
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from filmstrip.export import ultra_hdr
from filmstrip.export.carried import carry_over
from filmstrip.photos.colour_space import to_srgb
from filmstrip.photos.master import Master
from filmstrip.photos.metadata import IPTC_RESOURCE
from triage_model.errors import OutputError

_DEEP_FORMATS = ("PNG", "TIFF", "HEIF")
_Tag = ExifTags.Base
_PNG_HEADER_BYTES = 33
_APP13 = 0xED


def encode_photo(master: Master, format_name: str, quality: int) -> tuple[bytes, list[str]]:
    """The file, and names for what it could not take over from the original."""
    metadata, lost = carry_over(master, format_name)
    master = replace(master, metadata=metadata)
    if master.gain_map and format_name != "JPEG":
        lost.append("the gain map (.jpg would keep it)")
    try:
        if master.deep is not None:
            if format_name in _DEEP_FORMATS:
                return _encode_deep(master, master.deep, format_name, quality), lost
            lost.append("the depth of over 8 bits (.png, .tif and .heic would keep it)")
        return _encode(master, format_name, quality), lost
    except (OSError, ValueError, struct.error) as error:
        raise OutputError(f"the photo cannot be saved as {format_name}: {error}") from error


def _encode(master: Master, format_name: str, quality: int) -> bytes:
    picture, settings = master.with_alpha(), _settings(master)
    if format_name == "JPEG" and master.alpha is not None:
        picture = Image.new(master.picture.mode, picture.size, "white")
        picture.paste(master.picture, mask=master.alpha)
    fitting = {"CMYK": ("JPEG", "TIFF"), "L": ("JPEG", "TIFF", "PNG")}.get(master.picture.mode)
    if fitting and format_name not in fitting:
        picture = to_srgb(picture, settings.pop("icc_profile", None), None)
    if format_name == "PNG":
        settings |= {"compress_level": 3, "pnginfo": _png_texts(master)}
    elif format_name == "TIFF":
        return _tiff(master, np.atleast_3d(np.asarray(picture)), is_cmyk=picture.mode == "CMYK")
    else:
        settings["quality"] = quality
    if format_name == "JPEG":
        return _jpeg(master, picture, settings)
    if format_name == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    return _save(picture, format_name, settings)


def _encode_deep(master: Master, pixels: np.ndarray, format_name: str, quality: int) -> bytes:
    if format_name == "TIFF":
        return _tiff(master, pixels, is_cmyk=False)
    if format_name == "PNG":
        return _deep_png(master, pixels)
    import pillow_heif

    encoded, mode = io.BytesIO(), {1: "L;16", 3: "RGB;16", 4: "RGBA;16"}[pixels.shape[2]]
    heif = pillow_heif.from_bytes(mode, master.picture.size, pixels.tobytes())
    heif.info.update(_settings(master))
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
    for kind, content, _ in _png_texts(master).chunks:
        PngImagePlugin.putchunk(chunks, kind, content)
    exif = master.metadata.exif.tobytes().removeprefix(b"Exif\0\0")
    PngImagePlugin.putchunk(chunks, b"eXIf", exif)
    return png[:_PNG_HEADER_BYTES] + chunks.getvalue() + png[_PNG_HEADER_BYTES:]


def _tiff(master: Master, pixels: np.ndarray, *, is_cmyk: bool) -> bytes:
    """EXIF is a TIFF directory, so with a few more tags it is the whole header, at any depth."""
    height, width, channel_count = pixels.shape
    tags = master.metadata.exif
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
        _Tag.XMLPacket: master.metadata.xmp,
        _Tag.IPTCNAA: master.metadata.iptc or None,
    }
    tags.update({tag: value for tag, value in layout.items() if value is not None})
    # Pillow counts this offset from the end of the directory.
    tags[_Tag.StripOffsets] = 0
    return tags.tobytes().removeprefix(b"Exif\0\0") + pixels.tobytes()


def _jpeg(master: Master, picture: Image.Image, settings: dict[str, Any]) -> bytes:
    settings["comment"] = master.metadata.texts.get("Comment", "").encode("latin-1", "replace")
    if iptc := master.metadata.iptc:
        resource = struct.pack(">4sH2xI", b"8BIM", IPTC_RESOURCE, len(iptc)) + iptc
        padding = bytes(len(iptc) % 2)
        settings["extra"] = ultra_hdr.segment(_APP13, b"Photoshop 3.0\0" + resource + padding)
    if not (gain_map := master.gain_map):
        return _save(picture, "JPEG", settings)
    encoded_map = ultra_hdr.encode_gain_map(gain_map)
    if gain_map.xmp:
        settings["xmp"] = ultra_hdr.announce_gain_map(master.metadata.xmp, len(encoded_map))
    jpeg = _save(picture, "JPEG", settings)
    return ultra_hdr.append_gain_map(jpeg, encoded_map, is_iso=bool(gain_map.iso_segment))


def _save(picture: Image.Image, format_name: str, settings: dict[str, Any]) -> bytes:
    # Encoders fall back on what the picture remembers of its old file.
    picture.info = {}
    encoded = io.BytesIO()
    picture.save(encoded, format_name, **settings)
    return encoded.getvalue()


def _png_texts(master: Master) -> PngImagePlugin.PngInfo:
    chunks = PngImagePlugin.PngInfo()
    for name, text in master.metadata.texts.items():
        chunks.add_text(name, text)
    if master.metadata.xmp:
        chunks.add_itxt("XML:com.adobe.xmp", master.metadata.xmp)
    return chunks


def _settings(master: Master) -> dict[str, Any]:
    metadata = master.metadata
    found = {"icc_profile": master.icc_profile, "xmp": metadata.xmp, "dpi": metadata.dpi}
    found["exif"] = metadata.exif.tobytes() if len(metadata.exif) else None
    return {name: value for name, value in found.items() if value}
