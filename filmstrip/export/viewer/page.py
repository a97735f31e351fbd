"""Write the viewer: one page, and a folder of small pictures beside it."""

import contextlib
import dataclasses
import os
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filmstrip.disk.folders import VIEWER_PICTURES_SUFFIX
from filmstrip.disk.outputs import write_atomically, writing
from filmstrip.export.privacy import guards_of
from filmstrip.export.web_page import link_from, quote_path, web_page
from filmstrip.photos.choices import FORMAT_VERSION, Decision
from filmstrip.photos.identity import Identity
from filmstrip.results.culling import CulledPhoto, Culling

_OUR_PICTURE = re.compile(r"[0-9a-f]{24}-[a-z0-9]+\.jpg")


@dataclass(frozen=True)
class Artwork:
    """What the viewer needs of a photo, besides its verdict."""

    key: str
    """Changes whenever its pictures do."""
    names: Sequence[str]
    load: Callable[[str, str], bytes]
    identity: Identity
    size_px: tuple[int, int]
    decision: Decision | None

    @property
    def files(self) -> dict[str, str]:
        return {name: f"{self.key}-{name}.jpg" for name in self.names}


def write_viewer(culling: Culling, artwork_of: Callable[[Path], Artwork], path: Path) -> bytes:
    """Write the pictures for a page at `path`, and return the page."""
    photos = [photo for series in culling.series for photo in series.photos]
    artworks = {photo.path: artwork_of(photo.path) for photo in photos}
    # From the whole name, so that no two pages share one.
    folder = path.with_name(path.name + VIEWER_PICTURES_SUFFIX)
    _write_pictures(artworks, culling.album, folder)
    ids = _browser_ids(photos, artworks)
    data = {
        "formatVersion": FORMAT_VERSION,
        "path": str(culling.album.resolve()),
        "title": culling.album.resolve().name,
        "albumAddress": link_from(path, culling.album),
        "picturesAddress": link_from(path, folder),
        "picturesName": folder.name,
        "leftOut": [
            *(f"{failure.path}: {failure.cause}" for failure in culling.unreadable),
            *(f"{video}: is a video" for video in culling.videos),
        ],
        "series": [
            {
                "name": series.name,
                "isPoor": series.photos[0].is_poor,
                "isCloseCall": series.is_close_call,
                "photos": [
                    {"id": ids[photo.path], **_describe(photo, artworks[photo.path], culling.album)}
                    for photo in series.photos
                ],
            }
            for series in culling.series
        ],
    }
    here = Path(__file__).parent
    return web_page(here / "viewer.html", data, parts=here / "parts")


def _describe(photo: CulledPhoto, artwork: Artwork, album: Path) -> dict[str, Any]:
    name, decision = photo.path.relative_to(album), artwork.decision
    return {
        "name": name.as_posix(),
        "address": quote_path(name),
        "identity": dataclasses.asdict(artwork.identity),
        "pictures": artwork.files,
        "sizePx": artwork.size_px,
        "twins": [twin.suffix[1:].upper() for twin in photo.twins],
        "chance": round(photo.win_probability, 3),
        "score": round(photo.score, 2),
        "reasons": photo.reasons,
        "isFaulty": photo.is_poor or bool(photo.faults),
        "isSuggested": photo.is_suggested,
        "original": photo.duplicate_of and photo.duplicate_of.relative_to(album).as_posix(),
        "applied": decision and {"outcome": decision.outcome, "atMs": 1000 * decision.applied_s},
        "faces": [dataclasses.asdict(face) for face in photo.faces],
        "smallFaceCount": photo.small_face_count,
    }


def _browser_ids(photos: list[CulledPhoto], artworks: Mapping[Path, Artwork]) -> dict[Path, str]:
    """What the browser files choices under: the content, and a number among equal pictures."""
    ids, counts = {}, Counter[str]()
    for photo in sorted(photos, key=lambda one: (one.duplicate_of is not None, one.path)):
        picture = artworks[photo.path].identity.picture
        ids[photo.path] = f"{picture}{counts[picture] or ''}"
        counts[picture] += 1
    return ids


def _write_pictures(artworks: Mapping[Path, Artwork], album: Path, folder: Path) -> None:
    with writing(folder):
        stale = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 (names suffice)
    for path, artwork in artworks.items():
        for name, file in artwork.files.items():
            if file in stale:
                stale.remove(file)
            else:
                picture = artwork.load(artwork.key, name)
                write_atomically(folder / file, picture, private_as=guards_of(path, album))
    for file in filter(_OUR_PICTURE.fullmatch, stale):
        with contextlib.suppress(OSError):
            (folder / file).unlink()
