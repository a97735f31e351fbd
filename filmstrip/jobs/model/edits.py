"""Read pairs of photos from before and after an edit."""

from pathlib import Path

from filmstrip.disk.table import read_table
from filmstrip.photos.album import find_shots
from triage_model.errors import InputError


def read_edits(path: Path) -> list[tuple[Path, Path]] | None:
    """Before and after, from a CSV with those columns or a folder with those subfolders.

    None if `path` is neither.
    """
    if path.is_dir():
        if not (path / "before").is_dir():
            return None
        befores, afters = (_photos_by_stem(path / side) for side in ("before", "after"))
        if not (pairs := [(befores[stem], afters[stem]) for stem in befores if stem in afters]):
            raise InputError(f"{path}: no photo in before has a namesake in after")
        return pairs
    if path.suffix.lower() == ".json" or "before" not in (table := read_table(path, {})).columns:
        return None
    return [(row.photo("before"), row.photo("after")) for row in table.rows_with("before", "after")]


def _photos_by_stem(folder: Path) -> dict[Path, Path]:
    paths = (shot.files[0] for shot in find_shots(folder, (), {}))
    return {path.relative_to(folder).with_suffix(""): path for path in paths}
