"""Find a colour cast: light that the camera took for white, and was not."""

import numpy as np

from triage_model.colour import LUMA_WEIGHTS, to_lab
from triage_model.enhance.grade import Grade
from triage_model.enhance.networks import run_network
from triage_model.enhance.skin import skin_oddness
from triage_model.pictures import Floats, Pixels

DESCRIPTOR_WIDTH = 1632
"""Of the shipped model. It tells a sunset from a lamp-lit room."""

GAMMA = 2.2
CAST_AXES = np.array([[1, 0, -1], [-0.5, 1, -0.5]], np.float32)
"""Warmth and greenness, as logarithms of the gains of red, green and blue light."""

_SHARES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
_DARK_LEVELS = 6
# Log-odds. The correction fades in between them, so that like photos get like colours.
_DOUBTFUL, _CERTAIN = 1.5, 3.0
# Odd skin is evidence of its own, so with it the network need only be undecided.
_MIN_LOG_ODDS_WITH_ODD_SKIN = -1
_ODD_SKIN = 3
_HEALTHY_CHROMA = (18, 30)
_TRIED_SHARES = np.linspace(0, 1.3, 14)
_MIN_CAST = 0.1
_USUAL_SHOULDER = 0.6
_BURNT_LEVEL = 250
# In CIELAB: the tint that a retoucher leaves in whites, and the most that may be left after a cast.
_LEFT_TINT, _MAX_LEFT_TINT = 2, 15
# In CIELAB, about the tint that its lightness predicts for a pixel.
_TONED_SPREAD = 1.8


def correct_cast(pixels: Pixels, descriptor: Floats, skins: Pixels) -> Grade | None:
    """The white balance that the photo lacks. None if its colour belongs to the scene.

    The network says which way to go. The photo's whites and `skins` say how far.
    """
    [verdict] = run_network("cast", features=cast_features(pixels, descriptor)[None])
    log_odds, cast = verdict[0], verdict[1:]
    has_odd_skin = skins.size and np.median(skin_oddness(skins)) > _ODD_SKIN
    if log_odds < (_MIN_LOG_ODDS_WITH_ODD_SKIN if has_odd_skin else _DOUBTFUL) or _is_toned(pixels):
        return None
    light = ((pixels[::6, ::6] / 255) ** GAMMA).mean(axis=(0, 1)) * LUMA_WEIGHTS + 1e-6

    def undone(share: float) -> Grade:
        """At the brightness that the photo had."""
        gains = np.exp(-share * cast @ CAST_AXES)
        stops = np.log2(gains.mean() * light.sum() / (gains @ light))
        return tint(-share * cast, _USUAL_SHOULDER, stops)

    trials = [undone(share) for share in _TRIED_SHARES]
    share = _share_for_whites(pixels, trials) * np.interp(log_odds, (_DOUBTFUL, _CERTAIN), (0, 1))
    if skins.size:
        tried = np.concatenate([trial.apply_to_pixels(skins) for trial in trials])
        oddness = np.median(skin_oddness(tried, _HEALTHY_CHROMA), axis=1)
        good = _TRIED_SHARES[oddness <= oddness.min() + 1]
        share = np.clip(share, good[0] if has_odd_skin else 0, good[-1])
    return undone(share) if share * np.hypot(*cast) >= _MIN_CAST else None


def tint(cast: np.ndarray, shoulder: float, stops: float = 0) -> Grade:
    """A cast comes before the camera's tone curve. With a `shoulder` near 1, white stays white."""
    gains = np.exp(cast @ CAST_AXES)
    gains *= 2**stops / gains.mean()
    shown = np.linspace(0, 1, 256) ** GAMMA
    light = gains[:, None] * shown / (1 - shoulder * shown)
    return Grade(np.minimum(light / (1 + shoulder * light), 1) ** (1 / GAMMA), 1)


def _share_for_whites(pixels: Pixels, trials: list[Grade]) -> float:
    """How far until the least tinted of the light parts are neutral. 0 if they never come near.

    That spares a sunset, which has either some grey sky or no white at all.
    """
    colours = pixels[::6, ::6].reshape(-1, 3)
    colours = colours[colours.min(axis=1) < _BURNT_LEVEL]
    if not len(colours):
        return 0
    lit = colours[None, colours.sum(axis=1) >= np.median(colours.sum(axis=1))]
    tints = np.stack([to_lab(trial.apply_to_pixels(lit))[0, :, 1:] for trial in trials])
    way = (tints[0] - tints[-1]).mean(axis=0)
    left = np.quantile(tints @ way / (np.hypot(*way) + 1e-6), 0.2, axis=1)[_TRIED_SHARES < 1.01]
    if left[-1] > _MAX_LEFT_TINT:
        return 0
    return float(np.interp(-_LEFT_TINT, -left, _TRIED_SHARES[: len(left)]))


def _is_toned(pixels: Pixels) -> bool:
    """Black and white, or sepia: lightness alone decides the colour."""
    lab = to_lab(pixels[::4, ::4]).reshape(-1, 3)
    powers = np.vander(lab[:, 0] / 100, 5)
    misfits = lab[:, 1:] - powers @ np.linalg.lstsq(powers, lab[:, 1:])[0]
    return bool(np.quantile(np.linalg.norm(misfits, axis=1), 0.95) < _TONED_SPREAD)


def cast_features(pixels: Pixels, descriptor: Floats) -> Floats:
    """The classic guesses at the light's colour, the spread of hues, and then the descriptor."""
    levels = pixels[::3, ::3].astype(np.float32) + _DARK_LEVELS
    edges = (np.abs(np.diff(levels, axis=0))[:, 1:] + np.abs(np.diff(levels, axis=1))[1:]) + 0.5
    levels, edges = levels.reshape(-1, 3), edges.reshape(-1, 3)
    brightness = levels.sum(axis=1)
    order = np.argsort(brightness, kind="stable")
    lit = levels[order[len(order) // 5 :]]
    bands = np.split(
        levels[order], (np.array([0.2, 0.5, 0.8, 0.95, 0.99]) * len(order)).astype(int)
    )
    guesses = [
        *(band.mean(axis=0) for band in bands),
        *np.quantile(levels, (0.9, 0.99), axis=0),
        *((v**power).mean(axis=0) ** (1 / power) for v in (levels, edges) for power in (1, 4)),
    ]
    to_axes = GAMMA * np.linalg.pinv(CAST_AXES)
    spread = np.quantile(np.log(lit) @ to_axes, _SHARES, axis=0)
    tones = np.quantile(brightness, _SHARES) / 765
    parts = [np.log(guesses) @ to_axes, spread, tones, np.tanh(descriptor)]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)
