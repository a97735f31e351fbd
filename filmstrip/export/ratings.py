"""A culled photo's stars, label and series, as XMP. What the user set always stays."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from PIL import ExifTags

from filmstrip.files import read_bytes
from filmstrip.outputs import write_atomically
from filmstrip.photos.keywords import existing_sidecars
from filmstrip.photos.load import open_photo
from filmstrip.photos.raw import RAW_EXTENSIONS
from filmstrip.photos.xmp import Packet
from filmstrip.results.culling import CulledPhoto
from triage_model.errors import InputError

# The values that mean "not set".
_UNSET: dict[str, tuple[str | None, ...]] = {"Rating": (None, "", "0"), "Label": (None, "")}


@dataclass(frozen=True)
class Marks:
    """What to write for one shot."""

    ours: dict[str, str]
    users: dict[str, str]
    """The rating and label that the user gave, in a sidecar, in a file or in the camera."""
    series_name: str

    def apply(self, packet: Packet) -> Packet:
        kept = _user_values(packet)
        for name, value in self.ours.items():
            if name in kept:
                continue
            packet.set_text(f"xmp:{name}", self.users.get(name, value))
            # A copy of our own value tells a later run whether the user has changed it.
            packet.set_text(f"filmstrip:{name}", "user" if name in self.users else value)
        old = packet.text("filmstrip:Series")
        packet.set_text("filmstrip:Series", self.series_name)
        packet.swap_item("dc:subject", old, self.series_name)
        packet.swap_item(
            "lr:hierarchicalSubject", f"Filmstrip|{old}", f"Filmstrip|{self.series_name}"
        )
        return packet


def marks_for(photo: CulledPhoto, series_name: str) -> Marks:
    files = (photo.path, *photo.twins)
    users: dict[str, str] = {}
    for packet in (*map(read_sidecar, sidecars_of(files)), *map(_embedded_packet, files)):
        users = _user_values(packet) | users
    label = "Red" if not photo.is_keeper else "Yellow" if photo.is_poor else "Green"
    return Marks({"Rating": str(photo.stars), "Label": label}, users, series_name)


def write_sidecars(files: Iterable[Path], marks: Marks) -> None:
    """Merge into the sidecars that these files of one shot have, and make the one that is due."""
    files = list(files)
    sidecars = sidecars_of(files)
    if raw := next((path for path in files if path.suffix.lower() in RAW_EXTENSIONS), None):
        # The only name that Lightroom reads. The others fall back on it.
        if not any(sidecar.stem == raw.stem for sidecar in sidecars):
            sidecars.append(raw.with_suffix(".xmp"))
    elif not sidecars:
        sidecars.append(files[0].with_name(f"{files[0].name}.xmp"))
    for path in sidecars:
        packet = read_sidecar(path)
        before = packet.to_bytes()
        if (after := marks.apply(packet).to_bytes()) != before:
            write_atomically(path, after)


def sidecars_of(files: Iterable[Path]) -> list[Path]:
    files = list(files)
    found = dict.fromkeys(sidecar for path in files for sidecar in existing_sidecars(path))
    if any(path.suffix.lower() in RAW_EXTENSIONS for path in files):
        return list(found)
    # `IMG.xmp` belongs to a RAW file of that name, not to a TIFF or PNG made from it.
    return [path for path in found if path.stem == files[0].name or not _has_raw_namesake(path)]


def read_sidecar(path: Path) -> Packet:
    try:
        return Packet(read_bytes(path) if path.exists() and path.stat().st_size else None)
    except ValueError as error:
        raise InputError(f"{path}: {error}") from error


def _has_raw_namesake(path: Path) -> bool:
    spellings = (case(suffix) for suffix in RAW_EXTENSIONS for case in (str.lower, str.upper))
    return any(path.with_suffix(suffix).exists() for suffix in spellings)


def _embedded_packet(path: Path) -> Packet:
    with contextlib.suppress(InputError), open_photo(path) as photo:
        packet = Packet(photo.info.get("xmp"))
        if packet.text("xmp:Rating") is None and (
            stars := photo.getexif().get(ExifTags.Base.Rating)
        ):
            packet.set_text("xmp:Rating", str(stars))
        return packet
    return Packet()


def _user_values(packet: Packet) -> dict[str, str]:
    """A value is the user's if it differs from what we last wrote, even if they cleared it."""
    values = {}
    for name, unset in _UNSET.items():
        value, ours = packet.text(f"xmp:{name}"), packet.text(f"filmstrip:{name}")
        if value not in (unset if ours is None else (ours,)):
            values[name] = value or unset[-1] or ""
    return values
