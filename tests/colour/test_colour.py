"""The one conversion from HDR and wide gamuts to sRGB."""

import numpy as np
import pytest

from filmstrip.colour import needs_conversion, to_srgb

PQ, HLG, SRGB = 16, 18, 13


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("bit_count", [8, 10, 12, 16])
def test_a_rising_grey_ramp_stays_grey_and_never_falls(transfer, bit_count):
    ramp = np.arange(1 << bit_count, dtype=np.uint16)[None, :, None].repeat(3, axis=2)
    [shown] = to_srgb(ramp, 9, transfer, bit_count=bit_count).astype(int)
    assert (np.diff(shown, axis=0) >= 0).all()
    assert np.ptp(shown, axis=1).max() <= 1
    assert (shown[0] == 0).all()
    assert (shown[-1] == 255).all()


# sRGB (200, 40, 40) in each gamut, by the matrices of ITU-R BT.2087 and CSS Color 4.
@pytest.mark.parametrize(("primaries", "stored"), [(9, (164, 69, 48)), (12, (184, 56, 49))])
def test_a_wide_gamut_colour_comes_back(primaries, stored):
    assert needs_conversion(primaries, SRGB)
    shown = to_srgb(np.array([[stored]], np.uint8), primaries, SRGB)
    assert tuple(shown[0, 0]) == pytest.approx((200, 40, 40), abs=2)


def test_srgb_comes_back_unchanged_at_either_depth():
    pixels = np.random.default_rng(0).integers(0, 256, (300, 70, 3), np.uint8)[:, ::-1]
    assert not needs_conversion(1, SRGB)
    assert (to_srgb(pixels, 1, SRGB) == pixels).all()
    deep = to_srgb(pixels * np.uint16(257), 1, SRGB, dtype=np.uint16)
    assert np.abs(deep / 257 - pixels).max() < 0.02
