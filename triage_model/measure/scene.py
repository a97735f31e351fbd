"""Whether two photos show the same scene and the same people."""

import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from triage_model.colour import LUMA_WEIGHTS, to_lab
from triage_model.measure.faces.measure import Face
from triage_model.measure.likeness import unit_vector
from triage_model.pictures import Floats, Pixels, resize_for_model
from triage_model.runtime.judge import Assessment, Judge

MATCHER_PATH = Path(__file__).with_name("scene_matcher.npz")
"""Made by scripts/fit_scene_matcher.py, for the shipped model."""

_LAYOUT_SIDE_PX = 16
_SMALL_SIDE_PX = 48
_COLOUR_BINS = (5, 9, 9)
_COLOUR_RANGES = ((0, 100), (-45, 45), (-45, 45))
_EDGE_CELL_COUNT = 6
_EDGE_DIRECTIONS = np.linspace(0, 2 * np.pi, 8, endpoint=False)
# Added before the logarithm, so that noise in the shadows makes no edges.
_BLACK_LEVEL = 8

_SOUND_DAMAGE = 0.3
_MAX_PEOPLE = 4
# Of the largest face, and of the picture's shorter side.
_MIN_FACE_SHARES = (0.6, 0.08)
_PORTRAIT_MARGIN = 2.2
# In flawless photos. A face looks less like itself by about as much as its photo is damaged.
_SAME_PERSON_COSINE = 0.7


@dataclass(frozen=True)
class Scene:
    content: Floats
    """What it shows, by the layout tower. Different takes of one subject agree in this."""
    texture: Floats
    """How it looks up close, by the first tower. This tells apart two subjects of a kind."""
    edges: Floats
    """Which way they run in each part of the picture. This survives blur and a wrong exposure."""
    colours: Floats
    """Square roots of a Lab histogram, so that a dot product measures overlap."""
    layout: Pixels
    """The whole picture, tiny."""
    damage: float
    people: Floats
    """The texture of the head and shoulders of each main person, one a row."""


@functools.cache
def load_matcher() -> dict[str, np.ndarray]:
    with np.load(MATCHER_PATH) as stored:
        return dict(stored)


def texture_of(embedding: Floats) -> Floats:
    """The embedding, with what framing and faults add to it projected away."""
    matcher = load_matcher()
    known = np.tanh(embedding[: len(matcher["mean"])])
    return unit_vector((known - matcher["mean"]) @ matcher["projection"])


def describe_scene(model_pixels: Pixels, assessment: Assessment, people: Floats) -> Scene:
    """`assessment` is the shipped model's, whichever model ranks."""
    small = Image.fromarray(model_pixels).resize((_SMALL_SIDE_PX,) * 2, Image.Resampling.BOX)
    lab = np.clip(to_lab(np.asarray(small)).reshape(-1, 3), *np.transpose(_COLOUR_RANGES))
    counts, _ = np.histogramdd(lab, _COLOUR_BINS, _COLOUR_RANGES)
    return Scene(
        content=np.zeros(1, np.float32) if assessment.content is None else assessment.content,
        texture=texture_of(assessment.embedding),
        edges=_edges(np.asarray(small)),
        colours=unit_vector(np.sqrt(counts.ravel())),
        layout=np.asarray(small.reduce(_SMALL_SIDE_PX // _LAYOUT_SIDE_PX)),
        damage=assessment.damage,
        people=people,
    )


def describe_people(photo: Image.Image, faces: Sequence[Face], judge: Judge) -> Floats:
    """Passers-by are left out."""
    largest = sorted(faces, key=lambda face: -face.size_share)[:_MAX_PEOPLE]
    boxes = [face.box_in(photo.size) for face in largest]
    portraits = []
    for box in boxes:
        if box.side_px >= max(np.multiply(_MIN_FACE_SHARES, (boxes[0].side_px, min(photo.size)))):
            (x, y), reach = box.centre, _PORTRAIT_MARGIN * box.side_px / 2
            crop = photo.crop((x - reach, y - 0.8 * reach, x + reach, y + 1.2 * reach))
            portraits.append(judge.assess(resize_for_model(crop)))
    rows = [texture_of(portrait.result().embedding) for portrait in portraits]
    return np.array(rows, np.float32)


class SceneTable:
    """Scenes stacked, so that one can be compared with many at once."""

    def __init__(self, scenes: Sequence[Scene]) -> None:
        self._views = [
            np.stack(rows)
            for rows in (
                [scene.content for scene in scenes],
                [scene.texture for scene in scenes],
                [scene.edges for scene in scenes],
                [scene.colours for scene in scenes],
            )
        ]
        self._damages = np.array([scene.damage for scene in scenes])

    def evidence(self, row: int, others: slice) -> np.ndarray:
        """Likeness of content, texture, edges and colour, and terms for a spoiled picture.

        Blur hides content and texture, so through those terms edges and colour count for more.
        """
        likeness = np.stack([view[others] @ view[row] for view in self._views], axis=1)
        damage = np.maximum(self._damages[others], self._damages[row])
        return np.concatenate([likeness, damage[:, None] * likeness], axis=1)

    def log_odds(self, row: int, others: slice) -> np.ndarray:
        """That each of the others shows the same scene, from a camera that held still or moved."""
        either = self.evidence(row, others) @ load_matcher()["weights"] + load_matcher()["bias"]
        return np.asarray(np.logaddexp.reduce(either, axis=1))


def people_differ(first: Sequence[Scene], second: Sequence[Scene]) -> bool:
    """Between two runs of photos. Every pair that can tell must say so, since heads turn."""
    # Blur hides a face.
    runs = [[scene for scene in run if scene.damage <= _SOUND_DAMAGE] for run in (first, second)]
    witnesses = [[scene for scene in run if len(scene.people)] for run in runs]
    # Where most photos show no face, how many turn up is a matter of chance.
    can_count = all(2 * len(some) >= len(run) for some, run in zip(witnesses, runs, strict=True))

    def differ(one: Scene, other: Scene) -> bool:
        fewer, more = sorted((one.people, other.people), key=len)
        needed = _SAME_PERSON_COSINE - max(one.damage, other.damage)
        has_stranger = (fewer @ more.T).max(axis=1).min() < needed
        return bool(has_stranger or (can_count and len(more) >= 2 * len(fewer)))

    return all(witnesses) and all(itertools.starmap(differ, itertools.product(*witnesses)))


def _edges(small: Pixels) -> Floats:
    down, across = np.gradient(np.log(small @ LUMA_WEIGHTS + _BLACK_LEVEL))
    agreement = np.maximum(np.cos(np.arctan2(down, across)[..., None] - _EDGE_DIRECTIONS), 0) ** 4
    votes = np.sqrt(np.hypot(down, across))[..., None] * agreement
    cell_px = _SMALL_SIDE_PX // _EDGE_CELL_COUNT
    cells = votes.reshape(_EDGE_CELL_COUNT, cell_px, _EDGE_CELL_COUNT, cell_px, -1).mean((1, 3))
    return unit_vector((cells - cells.mean(axis=2, keepdims=True)).ravel())
