"""Read people's judgements of photos."""

import re
import unicodedata
from collections import defaultdict
from pathlib import Path

import numpy as np
from PIL import Image

from filmstrip.disk.table import Row, read_table, read_text
from filmstrip.options.limits import check_series_size
from filmstrip.photos.choices import locate_photos, read_choices
from filmstrip.photos.load import load_photo
from triage_model.errors import InputError, MissingInputError
from triage_model.pictures import SOURCE_PIXELS
from triage_model.ranking.bradley_terry import fit_strengths, sigmoid
from triage_model.training.judgements import Series, preferences_from_ratings

_SYNONYMS = {"mos": "rating", "count": "votes"}
# One person's choice is strong evidence, but not certain.
_KEEPER_PREFERENCE = 0.95
_SPLITS = {"": "train", "train": "train", "val": "val", "validation": "val", "test": "test"}


def load_for_model(path: Path) -> Image.Image:
    return load_photo(path, min_pixels=SOURCE_PIXELS)


def read_judgements(path: Path) -> list[Series]:
    """Read ratings or votes as CSV, saved choices, or a folder in the Photo Triage layout."""
    if path.suffix.lower() == ".json":
        return _read_choices(path)
    if path.is_dir():
        if pair_lists := sorted(path.glob("*_pairlist.txt")) or sorted(
            path.glob("train_val/*_pairlist.txt")
        ):
            return [series for pair_list in pair_lists for series in _read_pair_list(pair_list)]
        if not (path / "labels.csv").exists():
            raise MissingInputError(f"{path}: holds neither labels.csv nor train_pairlist.txt")
        path /= "labels.csv"
    table = read_table(path, _SYNONYMS)
    if "winner" in table.columns or "loser" in table.columns:
        return _read_votes(table.rows_with("winner", "loser"))
    return _read_ratings(table.rows_with("file", "rating"))


class _Names:
    """A column's names, as first spelt. Case, spacing and how an accent is stored do not count."""

    def __init__(self, column: str) -> None:
        self._column = column
        self._spellings: dict[str, str] = {}

    def of(self, row: Row) -> str:
        name = row.text(self._column)
        bare = re.sub(r"^\W+|\W+$", "", _plain(name)) or name
        if _plain(first := self._spellings.setdefault(bare, name)) != _plain(name):
            raise row.error(
                f"{self._column} is {name!r}, and {first!r} above; "
                "spell them alike, or let them differ in more than punctuation"
            )
        return first


def _plain(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _read_ratings(rows: list[Row]) -> list[Series]:
    members: dict[tuple[str, str, str | Path], list[tuple[Path, float]]] = defaultdict(list)
    seen: set[Path] = set()
    series_names, subset_names = _Names("series"), _Names("subset")
    for row in rows:
        photo, rating = row.photo("file"), row.number("rating")
        if not 0 <= rating <= 1:
            raise row.error(f"rating is {rating:g}; scale ratings to lie from 0 to 1")
        if photo in seen:
            raise row.error(f"{row.text('file')} is rated twice")
        seen.add(photo)
        name = series_names.of(row) or photo
        members[subset_names.of(row), _split(row), name].append((photo, rating))
    series = []
    for (subset, split, _), photos in members.items():
        check_series_size(len(photos))
        ratings = np.array([rating for _, rating in photos], np.float32)
        paths = tuple(photo for photo, _ in photos)
        series.append(Series(paths, ratings, preferences_from_ratings(ratings), subset, split))
    return series


def _read_votes(rows: list[Row]) -> list[Series]:
    """Photos that a chain of votes links form a series."""
    votes: dict[tuple[Path, Path], int] = defaultdict(int)
    rivals: dict[Path, set[Path]] = defaultdict(set)
    splits: dict[Path, str] = {}
    has_counts = any(row.text("votes") for row in rows)
    for row in rows:
        winner, loser = row.photo("winner"), row.photo("loser")
        if winner == loser:
            raise row.error("the winner and the loser are the same photo")
        votes[winner, loser] += row.count("votes") if has_counts else 1
        for photo, rival in ((winner, loser), (loser, winner)):
            rivals[photo].add(rival)
            if splits.setdefault(photo, _split(row)) != _split(row):
                raise row.error(f"{photo.name} is in both {splits[photo]} and {_split(row)}")
    series = []
    while rivals:
        paths = _take_linked(rivals)
        check_series_size(len(paths))
        wins = np.array([[votes.get((a, b), 0) for b in paths] for a in paths], float)
        # Half a vote each way keeps a pair that was voted on once from looking certain.
        strengths = fit_strengths(wins + 0.5 * (wins + wins.T > 0))
        series.append(
            _voted_series(paths, sigmoid(strengths[:, None] - strengths[None]), splits[paths[0]])
        )
    return series


def _read_choices(path: Path) -> list[Series]:
    """Each keeper beats each other photo of its series."""
    choices, series = read_choices(path), []
    album = path.parent / choices.album
    photos = locate_photos(choices, album)
    if choices.choices and not photos:
        raise MissingInputError(f"{path}: none of the photos that it is about is in {album}")
    for choice in choices.choices:
        keepers, others = (
            [photos[name] for name in names if name in photos]
            for names in (choice.keepers, choice.others)
        )
        if keepers and others:
            check_series_size(len(paths := keepers + others))
            preferences, count = np.full((len(paths),) * 2, np.nan), len(keepers)
            preferences[:count, count:] = _KEEPER_PREFERENCE
            preferences[count:, :count] = 1 - _KEEPER_PREFERENCE
            series.append(_voted_series(paths, preferences, "train"))
    if not series:
        raise InputError(f"{path}: has no series with both a keeper and another photo")
    return series


def _take_linked(rivals: dict[Path, set[Path]]) -> list[Path]:
    linked, frontier = [], [next(iter(rivals))]
    while frontier:
        if (photo := frontier.pop()) in rivals:
            linked.append(photo)
            frontier += rivals.pop(photo)
    return sorted(linked)


def _read_pair_list(path: Path) -> list[Series]:
    """Each line is: series, photo 1, photo 2, P(photo 1 preferred), rank 1, rank 2."""
    pairs: dict[int, list[tuple[int, int, float]]] = defaultdict(list)
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if fields := line.split():
            try:
                pair = int(fields[1]), int(fields[2]), float(fields[3])
                if not 0 <= pair[2] <= 1:
                    raise ValueError
                pairs[int(fields[0])].append(pair)
            except (ValueError, IndexError) as error:
                raise InputError(
                    f"{path}, line {number}: needs a series, two photo numbers and a probability"
                ) from error
    series = []
    for number, compared in pairs.items():
        photos = sorted({photo for first, second, _ in compared for photo in (first, second)})
        check_series_size(len(photos))
        preferences = np.full((len(photos), len(photos)), np.nan)
        for first, second, share in compared:
            i, j = photos.index(first), photos.index(second)
            preferences[i, j], preferences[j, i] = share, 1 - share
        paths = [path.parent / "train_val_imgs" / f"{number:06}-{photo:02}.JPG" for photo in photos]
        series.append(_voted_series(paths, preferences, path.name.removesuffix("_pairlist.txt")))
    return series


def _voted_series(paths: list[Path], preferences: np.ndarray, split: str) -> Series:
    return Series(
        tuple(paths),
        np.full(len(paths), np.nan, np.float32),
        preferences.astype(np.float32),
        split=split,
    )


def _split(row: Row) -> str:
    if (split := _SPLITS.get(row.text("split").lower())) is None:
        raise row.error(f"split is {row.text('split')!r}; use train, val or test")
    return split
