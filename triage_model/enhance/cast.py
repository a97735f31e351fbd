"""Find a colour cast: light that the camera took for white, and was not."""

from dataclasses import replace

import numpy as np

from triage_model.colour import LUMA_WEIGHTS, to_lab
from triage_model.enhance.grade import Grade
from triage_model.enhance.networks import run_network
from triage_model.enhance.skin import SKIN_CHROMA, skin_oddness
from triage_model.pictures import Floats, Pixels

DESCRIPTOR_WIDTH = 1632
"""Of the shipped model. It tells a sunset from a lamp-lit room."""

GAMMA = 2.2
CAST_AXES = np.array([[1, 0, -1], [-0.5, 1, -0.5]], np.float32)
"""Warmth and greenness, as logarithms of the gains of red, green and blue light."""

_SHARES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
_DARK_LEVELS = 6
# The features of skin, less these, are 0 where there is no face.
_USUAL_SKIN = (0, 0.5, -0.1, 0.6, 0.16, 0.18)
# Log-odds. The correction fades in between them, so that like photos get like colours.
_DOUBTFUL, _CERTAIN = 1.5, 3.0
# Odd skin is evidence of its own, so with it the network need only be undecided.
_MIN_LOG_ODDS_WITH_ODD_SKIN = -1
_ODD_SKIN = 3
_HEALTHY_CHROMA = (18, 30)
_TRIED_SHARES = np.linspace(0, 1.3, 14)
_TRIED_GREENS = (0, 0.06, 0.12, 0.18, 0.24)
_MIN_CAST = 0.1
_MIN_SATURATION = 0.75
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
    [[verdict]] = run_network("cast", features=cast_features(pixels, descriptor, skins)[None])
    log_odds, cast = verdict[0], verdict[1:]
    has_odd_skin = skins.size and np.median(skin_oddness(skins)) > _ODD_SKIN
    if log_odds < (_MIN_LOG_ODDS_WITH_ODD_SKIN if has_odd_skin else _DOUBTFUL) or _is_toned(pixels):
        return None
    light = ((pixels[::6, ::6] / 255) ** GAMMA).mean(axis=(0, 1)) * LUMA_WEIGHTS + 1e-6

    def undone(taken: np.ndarray) -> Grade:
        """At the brightness that the photo had."""
        gains = np.exp(-taken @ CAST_AXES)
        stops = np.log2(gains.mean() * light.sum() / (gains @ light))
        return tint(-taken, _USUAL_SHOULDER, stops)

    trials = [undone(share * cast) for share in _TRIED_SHARES]
    whites = _tints_of_whites(pixels, trials)
    share = _share_for_whites(whites) * np.interp(log_odds, (_DOUBTFUL, _CERTAIN), (0, 1))
    if skins.size:
        good = _TRIED_SHARES[_suit_skin(trials, skins)]
        share = np.clip(share, good[0] if has_odd_skin else 0, good[-1])
        # Skin that is odd beside white whites is tanned or made up, and the light was sound.
        share = min(share, np.interp(0, -whites, _TRIED_SHARES))
    if share * np.hypot(*cast) < _MIN_CAST:
        return None
    if not skins.size:
        return undone(share * cast)
    # Skin shows a little too much green long before whites do.
    trials = [undone(share * cast + (0, share * green)) for green in _TRIED_GREENS]
    return _calmed(trials[_suit_skin(trials, skins).argmax()], skins)


def tint(cast: np.ndarray, shoulder: float, stops: float = 0) -> Grade:
    """A cast comes before the camera's tone curve. With a `shoulder` near 1, white stays white."""
    gains = np.exp(cast @ CAST_AXES)
    gains *= 2**stops / gains.mean()
    shown = np.linspace(0, 1, 256) ** GAMMA
    light = gains[:, None] * shown / (1 - shoulder * shown)
    return Grade(np.minimum(light / (1 + shoulder * light), 1) ** (1 / GAMMA), 1)


def _suit_skin(trials: list[Grade], skins: Pixels) -> np.ndarray:
    """Which leave it about as healthy as the best does."""
    tried = np.concatenate([trial.apply_to_pixels(skins) for trial in trials])
    oddness = np.median(skin_oddness(tried, _HEALTHY_CHROMA), axis=1)
    return np.asarray(oddness <= oddness.min() + 1)


def _calmed(balance: Grade, skins: Pixels) -> Grade:
    """A lamp can leave skin with no blue for a gain to bring back. Only less colour helps then."""
    _, a, b = np.median(to_lab(balance.apply_to_pixels(skins))[0], axis=0)
    wanted = SKIN_CHROMA[1] / max(float(np.hypot(a, b)), SKIN_CHROMA[1])
    return replace(balance, saturation=max(wanted, _MIN_SATURATION))


def _tints_of_whites(pixels: Pixels, trials: list[Grade]) -> np.ndarray:
    """How much of the cast each trial leaves in the least tinted of the light parts, in CIELAB."""
    colours = pixels[::6, ::6].reshape(-1, 3)
    colours = colours[colours.min(axis=1) < _BURNT_LEVEL]
    if not len(colours):
        return np.zeros(len(trials))
    lit = colours[None, colours.sum(axis=1) >= np.median(colours.sum(axis=1))]
    tints = np.stack([to_lab(trial.apply_to_pixels(lit))[0, :, 1:] for trial in trials])
    way = (tints[0] - tints[-1]).mean(axis=0)
    return np.asarray(np.quantile(tints @ way / (np.hypot(*way) + 1e-6), 0.2, axis=1))


def _share_for_whites(tints: np.ndarray) -> float:
    """How far until whites are neutral. 0 if they never come near.

    That spares a sunset, which has either some grey sky or no white at all.
    """
    left = tints[_TRIED_SHARES < 1.01]
    if left[-1] > _MAX_LEFT_TINT:
        return 0
    return float(np.interp(-_LEFT_TINT, -left, _TRIED_SHARES[: len(left)]))


def _is_toned(pixels: Pixels) -> bool:
    """Black and white, or sepia: lightness alone decides the colour."""
    lab = to_lab(pixels[::4, ::4]).reshape(-1, 3)
    powers = np.vander(lab[:, 0] / 100, 5)
    misfits = lab[:, 1:] - powers @ np.linalg.lstsq(powers, lab[:, 1:])[0]
    return bool(np.quantile(np.linalg.norm(misfits, axis=1), 0.95) < _TONED_SPREAD)


def cast_features(pixels: Pixels, descriptor: Floats, skins: Pixels) -> Floats:
    """The classic guesses at the light's colour, the spread of hues, skin, and the descriptor."""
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
    skin = np.zeros(6)
    if skins.size:
        levels = np.median(skins[0], axis=0) + _DARK_LEVELS
        lab = np.median(to_lab(skins)[0], axis=0)
        skin = np.concatenate([[1], np.log(levels) @ to_axes, lab / 100]) - _USUAL_SKIN
    parts = [np.log(guesses) @ to_axes, spread, tones, skin, np.tanh(descriptor)]
    return np.concatenate([part.ravel() for part in parts], dtype=np.float32)
