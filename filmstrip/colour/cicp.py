"""What the code points of ITU-T H.273 mean. Video streams and `nclx` boxes both use them."""

import numpy as np

BT709_PRIMARIES, UNSPECIFIED, BT2020_PRIMARIES = 1, 2, 9
LINEAR_TRANSFER, PQ_TRANSFER, HLG_TRANSFER = 8, 16, 18
PEAK_NITS = 1000
"""HLG's nominal display, and where PQ's highlights reach white."""

_D65 = (0.3127, 0.3290)
_BT709 = ((0.640, 0.330), (0.300, 0.600), (0.150, 0.060))
_P3 = ((0.680, 0.320), (0.265, 0.690), (0.150, 0.060))
# Standard definition's gamuts are so near BT.709 that players show them unchanged.
_WIDE_GAMUTS = {
    BT2020_PRIMARIES: ((0.708, 0.292), (0.170, 0.797), (0.131, 0.046)),
    11: _P3,  # The cinema's greenish white is shown as white.
    12: _P3,
}


def is_hdr(transfer: int) -> bool:
    return transfer in (PQ_TRANSFER, HLG_TRANSFER)


def needs_conversion(primaries: int, transfer: int) -> bool:
    """Whether the values would look wrong if they were shown as sRGB."""
    return is_hdr(transfer) or transfer == LINEAR_TRANSFER or primaries in _WIDE_GAMUTS


def to_xyz(primaries: int) -> np.ndarray:
    """The matrix from linear RGB. Its middle row gives luminance."""
    *corners, white = ((x, y, 1 - x - y) for x, y in (*_WIDE_GAMUTS.get(primaries, _BT709), _D65))
    columns = np.transpose(corners)
    return np.asarray(columns * np.linalg.solve(columns, np.divide(white, white[1])))


def to_light(signal: np.ndarray, transfer: int) -> np.ndarray:
    """Linear light from values of 0 to 1. It is 1 at SDR's white and at HDR's `PEAK_NITS`.

    For HLG this is the scene's light, to which a display still applies its own gamma.
    """
    if transfer == PQ_TRANSFER:
        power = signal ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        return np.asarray(10_000 / PEAK_NITS * ratio ** (1 / 0.1593017578125))
    if transfer == HLG_TRANSFER:
        bright = (np.exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12
        return np.asarray(np.where(signal <= 0.5, signal**2 / 3, bright))
    if transfer == LINEAR_TRANSFER:
        return signal
    # BT.709 footage is shown with sRGB's curve, so every other SDR curve is too.
    bright = ((signal + 0.055) / 1.055) ** 2.4
    return np.asarray(np.where(signal <= 0.04045, signal / 12.92, bright))
