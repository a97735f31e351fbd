"""Whether two photos show the same scene and the same people."""

import functools
import itertools
import math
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
_SAME_PLACE_SHARE = 0.1
# Of the edges around a place. One in twenty places of two different scenes agrees as well.
_UNCHANGED_COSINE = 0.7


@dataclass(frozen=True)
class Portrait:
    texture: Floats
    """Of the head and shoulders."""
    place: tuple[float, float]
    """Of the face, in shares of the picture's width and height."""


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
    people: tuple[Portrait, ...]
    """The main ones."""


@functools.cache
def load_matcher() -> dict[str, np.ndarray]:
    with np.load(MATCHER_PATH) as stored:
        return dict(stored)


def texture_of(embedding: Floats) -> Floats:
    """The embedding, with what framing and faults add to it projected away."""
    matcher = load_matcher()
    known = np.tanh(embedding[: len(matcher["mean"])])
    return unit_vector((known - matcher["mean"]) @ matcher["projection"])


def describe_scene(
    model_pixels: Pixels, assessment: Assessment, people: tuple[Portrait, ...]
) -> Scene:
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


def describe_people(
    photo: Image.Image, faces: Sequence[Face], judge: Judge
) -> tuple[Portrait, ...]:
    """Passers-by are left out."""
    largest = sorted(faces, key=lambda face: -face.size_share)[:_MAX_PEOPLE]
    boxes = [face.box_in(photo.size) for face in largest]
    portraits = []
    for face, box in zip(largest, boxes, strict=True):
        if box.side_px >= max(np.multiply(_MIN_FACE_SHARES, (boxes[0].side_px, min(photo.size)))):
            (x, y), reach = box.centre, _PORTRAIT_MARGIN * box.side_px / 2
            crop = photo.crop((x - reach, y - 0.8 * reach, x + reach, y + 1.2 * reach))
            portraits.append((judge.assess(resize_for_model(crop)), face.place))
    return tuple(Portrait(texture_of(seen.result().embedding), place) for seen, place in portraits)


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
        """Likeness of content, texture, edges and colour: for a sound pair, then a spoiled one.

        Blur and darkness hide texture, so in a spoiled pair the others count for more.
        """
        likeness = np.stack([view[others] @ view[row] for view in self._views], axis=1)
        damage = np.maximum(self._damages[others], self._damages[row])[:, None]
        return np.concatenate([(1 - damage) * likeness, damage * likeness], axis=1)

    def log_odds(self, row: int, others: slice) -> np.ndarray:
        """That each of the others shows the same scene, from a camera that held still or moved."""
        either = self.evidence(row, others) @ load_matcher()["weights"] + load_matcher()["bias"]
        return np.asarray(np.logaddexp.reduce(either, axis=1))


def people_differ(first: Sequence[Scene], second: Sequence[Scene]) -> bool:
    """Between two runs of photos. Every pair that can tell must say so, since heads turn."""
    # Blur hides a face.
    runs = [[scene for scene in run if scene.damage <= _SOUND_DAMAGE] for run in (first, second)]
    witnesses = [[scene for scene in run if scene.people] for run in runs]
    # Where most photos show no face, how many turn up is a matter of chance.
    can_count = all(2 * len(some) >= len(run) for some, run in zip(witnesses, runs, strict=True))

    def differ(one: Scene, other: Scene) -> bool:
        fewer, more = sorted((_to_account_for(one, other), _to_account_for(other, one)), key=len)
        if not fewer:
            return False
        needed = _SAME_PERSON_COSINE - max(one.damage, other.damage)
        has_stranger = np.inner(fewer, more).max(axis=1).min() < needed
        return bool(has_stranger or (can_count and len(more) >= 2 * len(fewer)))

    return all(witnesses) and all(itertools.starmap(differ, itertools.product(*witnesses)))


def _to_account_for(scene: Scene, other: Scene) -> list[Floats]:
    """Its people, less those whose face the other only missed, as their place is unchanged."""

    def is_missed(person: Portrait) -> bool:
        if any(math.dist(person.place, one.place) < _SAME_PLACE_SHARE for one in other.people):
            return False
        ours, theirs = (_edges_around(person.place, one.edges) for one in (scene, other))
        return bool(ours @ theirs >= _UNCHANGED_COSINE)

    return [person.texture for person in scene.people if not is_missed(person)]


def _edges_around(place: tuple[float, float], edges: Floats) -> Floats:
    """In the four nearest cells."""
    left, top = (
        min(max(round(at * _EDGE_CELL_COUNT) - 1, 0), _EDGE_CELL_COUNT - 2) for at in place
    )
    cells = edges.reshape(_EDGE_CELL_COUNT, _EDGE_CELL_COUNT, -1)
    return unit_vector(cells[top : top + 2, left : left + 2].ravel())


def _edges(small: Pixels) -> Floats:
    down, across = np.gradient(np.log(small @ LUMA_WEIGHTS + _BLACK_LEVEL))
    agreement = np.maximum(np.cos(np.arctan2(down, across)[..., None] - _EDGE_DIRECTIONS), 0) ** 4
    votes = np.sqrt(np.hypot(down, across))[..., None] * agreement
    cell_px = _SMALL_SIDE_PX // _EDGE_CELL_COUNT
    cells = votes.reshape(_EDGE_CELL_COUNT, cell_px, _EDGE_CELL_COUNT, cell_px, -1).mean((1, 3))
    return unit_vector((cells - cells.mean(axis=2, keepdims=True)).ravel())
