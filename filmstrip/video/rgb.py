"""A frame's planes as RGB: by the right matrix, and laid over black where it is transparent."""

import av
import numpy as np
from av.video.reformatter import ColorRange, Interpolation, VideoReformatter

from filmstrip import colour
from triage_model.errors import InputError

_YCGCO, _BT2020_CONSTANT = 8, 10
# Those that FFmpeg's scaler knows. A number that is in neither table counts as no tag.
_USUAL_MATRICES = {1, 4, 5, 6, 7, 9}
_RARE_MATRICES = {
    _YCGCO: "YCgCo",
    _BT2020_CONSTANT: "BT.2020 constant luminance",
    11: "SMPTE ST 2085",
    12: "chromaticity-derived",
    13: "chromaticity-derived constant luminance",
    14: "ICtCp",
    15: "IPT-C2 (Dolby Vision)",
    16: "YCgCo-Re",
    17: "YCgCo-Ro",
}
_BT2020_LUMA = (0.2627, 0.6780, 0.0593)


def has_usual_matrix(frame: av.VideoFrame) -> bool:
    return frame.colorspace not in _RARE_MATRICES or frame.format.is_rgb


def has_alpha(frame: av.VideoFrame) -> bool:
    return frame.format.components[-1].is_alpha


def is_plain(frame: av.VideoFrame) -> bool:
    """Whether a scaler alone gives its picture."""
    is_srgb = not colour.needs_conversion(frame.color_primaries, frame.color_trc)
    return is_srgb and has_usual_matrix(frame) and not has_alpha(frame)


def is_untagged_hd(frame: av.VideoFrame | av.VideoCodecContext) -> bool:
    """Players take such footage to be BT.709; FFmpeg's scaler would assume BT.601."""
    is_hd = max(frame.width, frame.height) >= 1280 or min(frame.width, frame.height) > 576
    layout = frame.format.name if frame.format else ""
    is_video_yuv = layout.startswith(("yuv", "nv")) and not layout.startswith("yuvj")
    return frame.colorspace not in _USUAL_MATRICES and is_hd and is_video_yuv


def check_matrix(frame: av.VideoFrame, label: str) -> None:
    if not (has_usual_matrix(frame) or frame.colorspace in (_YCGCO, _BT2020_CONSTANT)):
        raise InputError(
            f"{label}: its colours use the {_RARE_MATRICES[frame.colorspace]} matrix, which "
            "Filmstrip cannot convert; export it as BT.709 or BT.2020 first"
        )


def scale(
    scaler: VideoReformatter,
    frame: av.VideoFrame,
    size: tuple[int, int],
    layout: str,
    scaling: Interpolation,
) -> av.VideoFrame:
    matrix = None
    if frame.colorspace not in _USUAL_MATRICES and not frame.format.is_rgb:
        matrix = "ITU709" if is_untagged_hd(frame) else "ITU601"
    return scaler.reformat(
        frame, *size, layout, src_colorspace=matrix, interpolation=scaling, threads=1
    )


def pixels(
    scaler: VideoReformatter,
    frame: av.VideoFrame,
    size: tuple[int, int],
    scaling: Interpolation,
    is_deep: bool,
) -> np.ndarray:
    """Shaped (height, width, 3), in 16 bits if `is_deep` and otherwise in 8."""
    top = np.uint16(65535) if is_deep else np.uint8(255)
    if not has_usual_matrix(frame):
        values = _from_rare_matrix(scaler, frame, size, scaling)
        return np.asarray(np.rint(top * np.clip(values, 0, 1)), top.dtype)
    if not has_alpha(frame):
        return scale(scaler, frame, size, "rgb48le" if is_deep else "rgb24", scaling).to_ndarray()
    rgba = scale(scaler, frame, size, "rgba64le" if is_deep else "rgba", scaling).to_ndarray()
    colours, alpha = rgba[..., :3], rgba[..., 3:]
    # Screen recorders write 32-bit RGB and leave the fourth byte at zero.
    if alpha.min() == top or (frame.format.is_rgb and not alpha.any()):
        return colours
    return np.asarray(np.rint(colours * (alpha / np.float32(top))), top.dtype)


def _from_rare_matrix(
    scaler: VideoReformatter, frame: av.VideoFrame, size: tuple[int, int], scaling: Interpolation
) -> np.ndarray:
    # Told that the matrix stays the same, the scaler only scales.
    scaled = scaler.reformat(
        frame,
        *size,
        "yuv444p16le",
        src_colorspace="ITU709",
        dst_colorspace="ITU709",
        interpolation=scaling,
        dst_color_range=ColorRange.MPEG,
        threads=1,
    )
    levels = scaled.to_ndarray().astype(np.float32) / 256
    luma, (first, second) = (levels[..., 0] - 16) / 219, (np.moveaxis(levels, 2, 0)[1:] - 128) / 224
    if frame.colorspace == _YCGCO:
        return np.dstack([luma - first + second, luma + first, luma - first - second])
    # ITU-R BT.2020, table 4. Green is what is left of the luminance, in linear light.
    blue = luma + first * np.where(first > 0, np.float32(1.5816), np.float32(1.9404))
    red = luma + second * np.where(second > 0, np.float32(0.9936), np.float32(1.7184))
    red_share, green_share, blue_share = _BT2020_LUMA
    green = (_light(luma) - red_share * _light(red) - blue_share * _light(blue)) / green_share
    green = np.where(green < 0.018, 4.5 * green, 1.099 * np.abs(green) ** 0.45 - 0.099)
    return np.dstack([red, green, blue])


def _light(signal: np.ndarray) -> np.ndarray:
    curve = (np.abs(signal + 0.099) / 1.099) ** (1 / 0.45)
    return np.asarray(np.where(signal < 0.081, signal / 4.5, curve))
