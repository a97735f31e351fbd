"""JPEG XL, through libjxl in the `jxl` extra."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from PIL import ExifTags, Image

from triage_model.errors import needs_extra

_CONTAINER_SIGNATURE = b"\0\0\0\x0cJXL \r\n\x87\n"
_MAX_METADATA_BYTES = 4_000_000


def is_jxl(head: bytes) -> bool:
    return head.startswith((b"\xff\x0a", _CONTAINER_SIGNATURE))


class JxlImage(Image.Image):
    """The first frame, upright. Like Pillow's own files, it is decoded only when it is needed."""

    format = "JXL"

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        with needs_extra("jxl", "JPEG XL"):
            import imagecodecs
        self._data = file.read()
        facts = imagecodecs.jpegxl_info(self._data)
        self._has_alpha = imagecodecs.JPEGXL.CHANNEL.ALPHA in facts["extrachannels"][:1]
        height, width = facts["shape"][facts["frames"] > 1 :][:2]
        is_grey = facts["colorspace"] == imagecodecs.JPEGXL.COLOR_SPACE.GRAY
        self._size = (width, height)
        self._mode = ("L" if is_grey else "RGB") + "A" * self._has_alpha
        self.info = {"icc_profile": facts["iccprofile"], "bit_depth": facts["bitspersample"]}
        for kind, content in _boxes(self._data):
            if kind == b"brob" and content[:4] in (b"Exif", b"xml "):
                kind = content[:4]
                content = bytes(imagecodecs.brotli_decode(content[4:], out=_MAX_METADATA_BYTES))
            if kind == b"Exif":
                self.info["exif"] = content[4 + int.from_bytes(content[:4]) :]
            elif kind == b"xml ":
                self.info["xmp"] = content
        # The codestream's own orientation is the one that counts, and the decoder applies it.
        self.getexif()[ExifTags.Base.Orientation] = 1

    def deep_pixels(self) -> np.ndarray:
        """16 bits, shaped (height, width, channels)."""
        import imagecodecs

        pixels = np.atleast_3d(imagecodecs.jpegxl_decode(self._data, 0))[..., : len(self.mode)]
        white = 1 if pixels.dtype.kind == "f" else 2 ** self.info["bit_depth"] - 1
        return np.asarray(np.clip(pixels * np.float32(65535 / white) + 0.5, 0, 65535), np.uint16)

    def load(self) -> Any:
        if self._im is None:
            levels = (self.deep_pixels() >> 8).astype(np.uint8)
            self.im = Image.frombytes(self.mode, self.size, levels.tobytes()).im
        return super().load()


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    start = 0 if data.startswith(_CONTAINER_SIGNATURE) else len(data)
    while start + 8 <= len(data):
        size, header_size = int.from_bytes(data[start : start + 4]), 8
        if size == 1:
            size, header_size = int.from_bytes(data[start + 8 : start + 16]), 16
        end = start + size if size >= header_size else len(data)
        yield data[start + 4 : start + 8], data[start + header_size : end]
        start = end
