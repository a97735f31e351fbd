"""Write the viewer: one page, and a folder of small pictures beside it."""

import contextlib
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filmstrip.choices import FORMAT_VERSION
from filmstrip.export.viewer.pictures import FACE, PREVIEW, THUMBNAIL
from filmstrip.export.web_page import link_from, quote_path, web_page
from filmstrip.folders import VIEWER_PICTURES_SUFFIX
from filmstrip.outputs import Outputs, write_atomically
from filmstrip.results.culling import CulledPhoto, Culling

_OUR_PICTURE = re.compile(r"[0-9a-f]{24}-[a-z0-9]+\.jpg")


@dataclass(frozen=True)
class Artwork:
    """The pictures of one photo."""

    key: str
    """Changes whenever they do."""
    names: Sequence[str]
    load: Callable[[str, str], bytes | None]


def write_viewer(
    culling: Culling, artworks: Mapping[Path, Artwork], path: Path, outputs: Outputs
) -> None:
    folder = path.with_name(path.stem.removesuffix(".filmstrip") + VIEWER_PICTURES_SUFFIX)
    _write_pictures(artworks, folder)

    def describe(photo: CulledPhoto) -> dict[str, Any]:
        artwork, name = artworks[photo.path], photo.path.relative_to(culling.album)
        files = {one: f"{artwork.key}-{one}.jpg" for one in artwork.names}
        return {
            "name": name.as_posix(),
            "address": quote_path(name),
            "twins": [twin.suffix[1:].upper() for twin in photo.twins],
            "thumbnail": files[THUMBNAIL],
            "preview": files.get(PREVIEW),
            "faces": [file for one, file in files.items() if one.startswith(FACE)],
            "chance": round(photo.win_probability, 3),
            "score": round(photo.score, 2),
            "reasons": photo.reasons,
            "isKeeper": photo.is_keeper,
            "isDuplicate": photo.duplicate_of is not None,
        }

    data = {
        "formatVersion": FORMAT_VERSION,
        "album": str(culling.album.resolve()),
        "title": culling.album.resolve().name,
        "albumAddress": link_from(path, culling.album),
        "picturesAddress": link_from(path, folder),
        "unreadable": [f"{failure.path}: {failure.cause}" for failure in culling.unreadable],
        "series": [
            {
                "name": series.name,
                "isPoor": series.is_poor,
                "isChosen": series.is_chosen,
                "photos": [describe(photo) for photo in series.photos],
            }
            for series in culling.series
        ],
    }
    outputs.write(path, web_page(Path(__file__).with_name("viewer.html"), data))


def _write_pictures(artworks: Mapping[Path, Artwork], folder: Path) -> None:
    stale = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 (names suffice)
    for artwork in artworks.values():
        for name in artwork.names:
            if (file := f"{artwork.key}-{name}.jpg") in stale:
                stale.remove(file)
            else:
                write_atomically(folder / file, artwork.load(artwork.key, name) or b"")
    for file in filter(_OUR_PICTURE.fullmatch, stale):
        with contextlib.suppress(OSError):
            (folder / file).unlink()
