"""The colour of skin, which people notice before any other."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from triage_model.colour import to_lab
from triage_model.measure.faces.detect import FaceBox
from triage_model.pictures import Pixels

_SKIN_HUE_DEGREES = (30, 65)
SKIN_CHROMA = (10, 36)


def skin_colours(photo: Image.Image, faces: Sequence[FaceBox]) -> Pixels:
    """The middle of each face, as one row of pixels."""
    colours = []
    for face in faces:
        (x, y), reach = face.centre, face.side_px / 4
        middle = np.asarray(photo.crop((x - reach, y - reach, x + reach, y + reach)))
        colours.append(np.median(middle, (0, 1)))
    return np.array(colours, np.uint8).reshape(1, -1, 3)


def skin_oddness(colours: Pixels, chromas: tuple[int, int] = SKIN_CHROMA) -> np.ndarray:
    """The distance in Lab from the colours that skin of any shade has."""
    lab = to_lab(colours)
    chroma, hue = (
        np.hypot(lab[..., 1], lab[..., 2]),
        np.degrees(np.arctan2(lab[..., 2], lab[..., 1])),
    )
    off_hue = chroma * np.radians(hue - np.clip(hue, *_SKIN_HUE_DEGREES))
    return np.asarray(np.hypot(off_hue, chroma - np.clip(chroma, *chromas)))
