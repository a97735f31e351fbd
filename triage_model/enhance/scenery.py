"""What is where in a photo, as the networks for crops and tilts read it."""

from typing import NamedTuple

from triage_model.enhance.networks import run_network
from triage_model.pictures import Floats, Pixels

CELL_PX = 16
"""The side of a cell of the fine maps."""


class Scenery(NamedTuple):
    """Feature maps, shaped (1, row, column, feature)."""

    fine: Floats
    coarse: Floats


def see_scenery(pixels: Pixels) -> Scenery:
    return Scenery(*run_network("scenery", picture=pixels[None]))
