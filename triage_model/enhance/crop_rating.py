"""Rate crops as people do, by a network that sees the whole photo and so what a crop cuts away."""

import numpy as np

from triage_model.enhance.networks import run_network
from triage_model.enhance.scenery import Scenery
from triage_model.pictures import Floats

# In shares of a crop's side. The outer bands lie astride its edges, to see what they cut through.
_BAND_EDGES = np.array([-0.04, 0.04, 0.2, 0.4, 0.6, 0.8, 0.96, 1.04])
BAND_COUNT = len(_BAND_EDGES) + 1
GEOMETRY_COUNT = 8
# No rated crop reaches nearer to the edge of its photo.
_RATED_MARGIN = 1 / 24


def rate_boxes(scenery: Scenery, boxes: np.ndarray) -> Floats:
    """The expected rating, 1 to 5, of each box: left, top, right and bottom, in shares."""
    return run_network("crop_rating", **describe_boxes(scenery, boxes))[0]


def describe_boxes(scenery: Scenery, boxes: np.ndarray) -> dict[str, Floats]:
    """The network's inputs."""
    _, row_count, column_count, _ = scenery.fine.shape
    left, top, right, bottom = np.clip(boxes, _RATED_MARGIN, 1 - _RATED_MARGIN).T
    width, height = np.maximum((right - left, bottom - top), _RATED_MARGIN)
    shape = np.log(column_count / row_count)
    geometry = [left, top, 1 - right, 1 - bottom, width * height - 0.6, np.full_like(left, shape)]
    own_shape = np.log(width / height) + shape
    return {
        **scenery._asdict(),
        "rows": _bands(top, bottom, row_count),
        "columns": _bands(left, right, column_count),
        "geometry": np.stack([*geometry, own_shape, abs(own_shape)], axis=1, dtype=np.float32),
    }


def _bands(starts: np.ndarray, ends: np.ndarray, cell_count: int) -> Floats:
    """How much of each cell lies in each band, shaped (box, band, cell).

    The first and last bands are all that is cut away, so they are sums and the others are means.
    """
    edges = starts[:, None] + (ends - starts)[:, None] * _BAND_EDGES
    edges = np.pad(edges.clip(0, 1), ((0, 0), (1, 1)), constant_values=(0, 1))
    covered = np.diff(np.clip(cell_count * edges[..., None] - np.arange(cell_count), 0, 1), axis=1)
    totals = covered.sum(axis=2, keepdims=True)
    totals[:, [0, -1]] = cell_count / 6
    return np.asarray(covered / np.maximum(totals, 1e-6), np.float32)
