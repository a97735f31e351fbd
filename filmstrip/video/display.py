"""A decoded frame as a player shows it: upright, with square pixels, in SDR RGB."""

import threading
from fractions import Fraction

import av
import numpy as np
from av.filter import Graph
from av.video.reformatter import Interpolation, VideoReformatter
from PIL import Image, ImageFilter

from filmstrip import colour
from filmstrip.video import rgb
from triage_model.pictures import QUICK_AREA_PX, Pixels, model_size

_MAX_PIXEL_STRETCH = 4
_FINE_SCALING = Interpolation.BICUBIC | Interpolation.ACCURATE_RND | Interpolation.FULL_CHR_H_INT
_Turn = Image.Transpose
# Keyed by the signs of a, b, c and d in the display matrix.
_TURNS = {
    (0, 1, -1, 0): _Turn.ROTATE_270,
    (0, -1, 1, 0): _Turn.ROTATE_90,
    (-1, 0, 0, -1): _Turn.ROTATE_180,
    (-1, 0, 0, 1): _Turn.FLIP_LEFT_RIGHT,
    (1, 0, 0, -1): _Turn.FLIP_TOP_BOTTOM,
    (0, 1, 1, 0): _Turn.TRANSPOSE,
    (0, -1, -1, 0): _Turn.TRANSVERSE,
}
_SIDEWAYS_TURNS = {_Turn.ROTATE_90, _Turn.ROTATE_270, _Turn.TRANSPOSE, _Turn.TRANSVERSE}
_FACE_AREA_PX = 1280 * 720


class Display:
    """Converts the frames of one video. Threads may share it, but not a frame."""

    def __init__(
        self,
        pixel_aspect: Fraction,
        first_frame: av.VideoFrame,
        lut: ImageFilter.Color3DLUT | None,
        label: str,
    ) -> None:
        """A `lut` takes the place of the conversion to sRGB. `label` names the file in errors."""
        is_plausible = 1 / _MAX_PIXEL_STRETCH <= pixel_aspect <= _MAX_PIXEL_STRETCH
        self._pixel_aspect = pixel_aspect if is_plausible else Fraction(1)
        self._turn = read_turn(first_frame)
        self._lut, self._label = lut, label
        self._scalers = threading.local()
        self.first_size = self.size(first_frame)

    def size(self, frame: av.VideoFrame) -> tuple[int, int]:
        """Width and height as shown."""
        return self._turned((max(round(frame.width * self._pixel_aspect), 1), frame.height))

    def for_model(self, frame: av.VideoFrame, area_px: int = QUICK_AREA_PX) -> Pixels:
        width, height = self.size(frame)
        size = model_size(width / height, area_px)
        return np.asarray(self._graded(frame, size, Interpolation.BILINEAR))

    def tiny(self, frame: av.VideoFrame, size: tuple[int, int]) -> Image.Image:
        """Samples of the frame, ungraded, for telling one shot from another."""
        return self._convert(frame, size, Interpolation.POINT)

    def for_faces(self, frame: av.VideoFrame) -> Image.Image:
        """No larger than 720p, the quick way. Faces show well enough with no colour table."""
        size = _at_most_face_area(*self.size(frame))
        return self._convert(frame, size, Interpolation.FAST_BILINEAR, "RGBX")

    def enough_for_faces(self, frame: av.VideoFrame) -> av.VideoFrame:
        """A copy that serves `for_faces` as well, in a small part of the memory."""
        size, scaling = _at_most_face_area(frame.width, frame.height), Interpolation.AREA
        layout = "yuv420p" if frame.format.name.startswith("yuv4") else None
        return self._scaler(scaling).reformat(
            frame, *size, layout, interpolation=scaling, threads=1
        )

    def picture(self, frame: av.VideoFrame, size: tuple[int, int] | None = None) -> Image.Image:
        """The frame for people to look at, at `size` or at full size."""
        if frame.interlaced_frame:
            frame = _deinterlace(frame)
        return self._graded(frame, size or self.size(frame), _FINE_SCALING)

    def _graded(
        self, frame: av.VideoFrame, size: tuple[int, int], scaling: Interpolation
    ) -> Image.Image:
        primaries, transfer = frame.color_primaries, frame.color_trc
        if self._lut or not colour.needs_conversion(primaries, transfer):
            picture = self._convert(frame, size, scaling)
            return picture.filter(self._lut) if self._lut else picture
        # Eight bits of HDR show bands, which only people mind.
        pixels = self._pixels(frame, size, scaling, is_deep=scaling == _FINE_SCALING)
        return self._upright(Image.fromarray(colour.to_srgb(pixels, primaries, transfer)))

    def _convert(
        self, frame: av.VideoFrame, size: tuple[int, int], scaling: Interpolation, mode: str = "RGB"
    ) -> Image.Image:
        """Pillow takes RGBX with no copy."""
        if rgb.has_alpha(frame) or not rgb.has_usual_matrix(frame):
            return self._upright(Image.fromarray(self._pixels(frame, size, scaling)).convert(mode))
        size, layout = self._turned(size), {"RGB": "rgb24", "RGBX": "rgb0"}[mode]
        plane = rgb.scale(self._scaler(scaling), frame, size, layout, scaling).planes[0]
        data = np.frombuffer(memoryview(plane), np.uint8)
        return self._upright(Image.frombuffer(mode, size, data, "raw", mode, plane.line_size, 1))

    def _pixels(
        self,
        frame: av.VideoFrame,
        size: tuple[int, int],
        scaling: Interpolation,
        *,
        is_deep: bool = False,
    ) -> np.ndarray:
        rgb.check_matrix(frame, self._label)
        return rgb.pixels(self._scaler(scaling), frame, self._turned(size), scaling, is_deep)

    def _scaler(self, scaling: Interpolation) -> VideoReformatter:
        """Setting one up costs more than using it, so each thread keeps one of each kind."""
        scalers: dict[str, VideoReformatter] = vars(self._scalers)
        return scalers.setdefault(str(scaling), VideoReformatter())

    def _upright(self, picture: Image.Image) -> Image.Image:
        return picture if self._turn is None else picture.transpose(self._turn)

    def _turned(self, size: tuple[int, int]) -> tuple[int, int]:
        return size[::-1] if self._turn in _SIDEWAYS_TURNS else size


def _at_most_face_area(width: int, height: int) -> tuple[int, int]:
    scale = min((_FACE_AREA_PX / (width * height)) ** 0.5, 1)
    return max(round(width * scale), 1), max(round(height * scale), 1)


def read_turn(frame: av.VideoFrame) -> Image.Transpose | None:
    side_data = frame.side_data.get("DISPLAYMATRIX")
    if side_data is None:
        return None
    entries = np.frombuffer(bytes(side_data), np.int32)[[0, 1, 3, 4]].astype(float)
    is_sideways = abs(entries[1]) > abs(entries[0])
    a, b, c, d = (int(sign) for sign in np.sign(entries))
    return _TURNS.get((0, b, c, 0) if is_sideways else (a, 0, 0, d))


def _deinterlace(frame: av.VideoFrame) -> av.VideoFrame:
    """Rebuild the picture from its first field."""
    graph = Graph()
    source = graph.add_buffer(
        width=frame.width, height=frame.height, format=frame.format, time_base=Fraction(1, 1000)
    )
    graph.link_nodes(source, graph.add("estdif", "mode=frame"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    graph.vpush(None)
    return graph.vpull()
