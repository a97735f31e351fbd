"""Convert pixels to sRGB. Each is worked out, since a 3D table makes stripes in highlights."""

import functools

import numpy as np

from filmstrip.colour import cicp

# Few enough to stay in the processor's cache from one step to the next.
_BAND_PIXELS = 16_384
_ENCODING_STEPS = 65_535
_SDR_WHITE_NITS = 100
_HLG_DISPLAY_GAMMA = 1.2
_FAINTEST = np.float32(1e-9)


def to_srgb(
    pixels: np.ndarray,
    primaries: int,
    transfer: int,
    *,
    bit_count: int | None = None,
    dtype: type[np.uint8 | np.uint16] = np.uint8,
) -> np.ndarray:
    """sRGB over the whole range of `dtype`, from full-range RGB shaped (height, width, 3).

    `bit_count` is how many of each value's low bits are in use, if not all of them. HDR highlights
    roll off along Hable's curve, and each pixel keeps its hue.
    """
    is_hdr = cicp.is_hdr(transfer)
    if is_hdr and primaries == cicp.UNSPECIFIED:
        primaries = cicp.BT2020_PRIMARIES
    decoding = _decoding_table(transfer, bit_count or 8 * pixels.itemsize)
    encoding = _encoding_table(is_hdr, np.dtype(dtype))
    matrix = _matrix(primaries)
    result = np.empty(pixels.shape, dtype)
    row_count = max(_BAND_PIXELS // max(pixels.shape[1], 1), 1)
    for top in range(0, len(pixels), row_count):
        band = decoding.take(pixels[top : top + row_count], mode="clip").reshape(-1, 3)
        planes = matrix @ band.T
        light, luminance = planes[:3], planes[3]
        if transfer == cicp.HLG_TRANSFER:
            light *= np.exp((_HLG_DISPLAY_GAMMA - 1) * np.log(luminance + _FAINTEST))
        if is_hdr:
            light *= _roll_off_gain(light.max(axis=0))
        # Steps in the square root of light are fine enough even in the shadows.
        np.sqrt(np.clip(light, 0, 1, out=light), out=light)
        steps = (light * _ENCODING_STEPS + 0.5).astype(np.intp)
        written = result[top : top + row_count].reshape(-1, 3)
        for channel in range(3):
            written[:, channel] = encoding.take(steps[channel], mode="clip")
    return result


@functools.cache
def _matrix(primaries: int) -> np.ndarray:
    """From linear RGB to linear sRGB and, fourth, luminance."""
    to_xyz = cicp.to_xyz(primaries)
    to_bt709 = np.linalg.solve(cicp.to_xyz(cicp.BT709_PRIMARIES), to_xyz)
    return np.vstack([to_bt709, to_xyz[1]], dtype=np.float32)


@functools.cache
def _decoding_table(transfer: int, bit_count: int) -> np.ndarray:
    return cicp.to_light(np.linspace(0, 1, 1 << bit_count), transfer).astype(np.float32)


@functools.cache
def _encoding_table(is_hdr: bool, dtype: np.dtype) -> np.ndarray:
    light = np.linspace(0, 1, _ENCODING_STEPS + 1) ** 2
    if is_hdr:
        signal = light ** (1 / 2.4)  # BT.1886, so that it looks like SDR footage beside it.
    else:
        signal = np.where(light <= 0.0031308, 12.92 * light, 1.055 * light ** (1 / 2.4) - 0.055)
    return np.asarray(np.rint(signal * np.iinfo(dtype).max), dtype)


def _roll_off_gain(brightest: np.ndarray) -> np.ndarray:
    peak = cicp.PEAK_NITS / _SDR_WHITE_NITS
    gain = _hable_gain(peak * brightest) / _hable_gain(np.array(peak, np.float32))
    return np.asarray(np.minimum(gain, 1 / (brightest + _FAINTEST)))


def _hable_gain(light: np.ndarray) -> np.ndarray:
    """Hable's curve over its input, in a form that loses no precision near black."""
    return np.asarray((0.14 * light + 1 / 60) / (light * (0.15 * light + 0.5) + 0.06))
