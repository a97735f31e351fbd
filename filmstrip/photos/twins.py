"""Pair each RAW file with what was developed from it. Camera and capture time decide."""

import contextlib
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Protocol

import numpy as np
from PIL import Image

from filmstrip.photos.capture import Capture, capture_of
from filmstrip.photos.load import load_photo
from filmstrip.photos.raw import RAW_EXTENSIONS
from triage_model.errors import InputError
from triage_model.pictures import Floats

# What a camera writes beside a RAW file, in the order in which they are best read.
_DEVELOPED_EXTENSIONS = (".jpg", ".jpeg", ".heic", ".heif", ".hif")
# As in `PXL_123.RAW-01.MP.COVER.jpg` and `PXL_123.RAW-02.ORIGINAL.dng`.
_PIXEL_ROLE = re.compile(r"\.([a-z_]+-\d\d|night|portrait|mp)(\.[a-z]+)*$")
# A phone stamps its two files apart.
_MAX_TWIN_GAP_S = 2
_OUTLINE_SIDE_PX = 16
_SAME_OUTLINE_COSINE = 0.85


class Recall(Protocol):
    """Gives `read(path)`, perhaps from an earlier run."""

    def __call__[Fact](self, read: Callable[[Path], Fact], path: Path, /) -> Fact: ...


def is_raw_file(path: Path) -> bool:
    return path.suffix.lower() in RAW_EXTENSIONS


def group_twins(photos: Sequence[Path], recall: Recall) -> list[tuple[Path, ...]]:
    """Each photo in one group, with the files that are quickest to read first."""
    groups = {path: [path] for path in photos}
    if any(map(is_raw_file, photos)):
        _join_namesakes(groups, recall)
        _join_renamed(groups, recall)
    return [tuple(sorted(group, key=_reading_order)) for group in groups.values()]


def _join_namesakes(groups: dict[Path, list[Path]], recall: Recall) -> None:
    namesakes: dict[str, list[Path]] = defaultdict(list)
    for path in filter(_can_be_twin, groups):
        namesakes[_PIXEL_ROLE.sub("", path.stem.casefold())].append(path)
    for paths in namesakes.values():
        raws = list(filter(is_raw_file, paths))
        pairs = [(raw, other) for raw in raws for other in paths if other != raw]
        for raw, other in sorted(pairs, key=lambda pair: _distance(*pair)):
            # A second file of one kind is a copy, such as a backup, and no twin.
            kinds = {path.suffix.lower() for path in groups.get(raw, ())}
            is_free = len(groups.get(other, ())) == 1 and other.suffix.lower() not in kinds
            if kinds and is_free and _are_twins(raw, other, recall):
                groups[raw] += groups.pop(other)


def _join_renamed(groups: dict[Path, list[Path]], recall: Recall) -> None:
    """Files of unlike names are twins only if nothing else was shot at their very time."""
    singles = [path for path, group in groups.items() if len(group) == 1 and _can_be_twin(path)]
    if len(set(map(is_raw_file, singles))) < 2:
        return
    by_moment: dict[Capture, list[Path]] = defaultdict(list)
    for path in singles:
        by_moment[recall(capture_of, path)].append(path)
    for capture, paths in by_moment.items():
        if capture.camera and capture.time_s and sorted(map(is_raw_file, paths)) == [False, True]:
            groups[paths[0]] += groups.pop(paths[1])


def _are_twins(raw: Path, other: Path, recall: Recall) -> bool:
    first, second = (recall(capture_of, path) for path in (raw, other))
    if first.time_s is not None and second.time_s is not None:
        # One of the two may lack the make or the serial number.
        is_one_camera = first.camera in second.camera or second.camera in first.camera
        return is_one_camera and abs(first.time_s - second.time_s) <= _MAX_TWIN_GAP_S
    outlines = [recall(_outline, path) for path in (raw, other)]
    if all(map(len, outlines)):
        return bool(outlines[0] @ outlines[1] >= _SAME_OUTLINE_COSINE)
    return raw.parent == other.parent  # One is damaged, and the other will stand in for it.


def _outline(path: Path) -> Floats:
    """A unit vector of where the picture is light and dark. Empty if it cannot be read."""
    with contextlib.suppress(InputError):
        photo = load_photo(path, min_pixels=100**2).convert("L")
        tiny = np.asarray(photo.resize((_OUTLINE_SIDE_PX,) * 2, Image.Resampling.BOX), np.float32)
        centred = tiny.ravel() - tiny.mean()
        return np.asarray(centred / (np.linalg.norm(centred) + 1e-6), np.float32)
    return np.zeros(0, np.float32)


def _can_be_twin(path: Path) -> bool:
    return is_raw_file(path) or path.suffix.lower() in _DEVELOPED_EXTENSIONS


def _distance(first: Path, second: Path) -> int:
    return len(set(first.parents) ^ set(second.parents))


def _reading_order(path: Path) -> int:
    extension = path.suffix.lower()
    return (*_DEVELOPED_EXTENSIONS, extension).index(extension)
