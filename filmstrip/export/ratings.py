"""A culled photo's stars, label and series, as XMP. What the user set always stays."""

import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec
from PIL import ExifTags, Image

from filmstrip.photos.choices import Decision
from filmstrip.photos.damage import DAMAGE_ERRORS
from filmstrip.photos.identity import Identity
from filmstrip.photos.load import open_photo
from filmstrip.photos.xmp import Packet
from filmstrip.results.culling import CulledPhoto, Verdict
from triage_model.errors import InputError

_LABELS: dict[Verdict, str] = {
    "keeper": "Green",
    "repeat": "Blue",
    "passed_over": "Blue",
    "copy": "Purple",
    "faulty": "Red",
    "rejected": "Red",
}
# The values that mean "not set".
_UNSET = {"Rating": ("0", ""), "Label": ("",)}
_DARKTABLE_COLOURS = {"0": "Red", "1": "Yellow", "2": "Green", "3": "Blue", "4": "Purple"}
_COLOUR_LIST = "darktable:colorlabels"
_CHOICE = "filmstrip:Choice"


@dataclass(frozen=True)
class Marks:
    """What to write for one shot."""

    ours: Mapping[str, str]
    users: Mapping[str, str]
    """The rating and label that the user gave, in a sidecar, in a file or in the camera."""
    last_written: Mapping[str, str]
    series_name: str

    def apply(self, packet: Packet) -> Packet:
        kept = _user_values(packet, self.last_written)
        our_label = packet.text("filmstrip:Label")
        if "Label" in kept and our_label and packet.text("xmp:Label") == our_label:
            # darktable leaves our label behind when it is given another, and then obeys ours.
            packet.remove("xmp:Label")
            packet.set_text("filmstrip:Label", "user")
        for name in (name for name in self.ours if name not in kept):
            value = self.users.get(name, self.ours[name])
            packet.set_text(f"xmp:{name}", value)
            # A copy of our own value tells a later run whether the user has changed it.
            packet.set_text(f"filmstrip:{name}", "user" if name in self.users else value)
            if name == "Label" and _colours(packet):
                _set_colour(packet, value)
        old = packet.text("filmstrip:Series")
        packet.set_text("filmstrip:Series", self.series_name)
        packet.swap_item("dc:subject", old, self.series_name)
        packet.swap_item(
            "lr:hierarchicalSubject", f"Filmstrip|{old}", f"Filmstrip|{self.series_name}"
        )
        return packet


def marks_for(photo: CulledPhoto, series_name: str, sidecars: Iterable[Packet]) -> Marks:
    packets = [*sidecars, *map(embedded_packet, (photo.path, *photo.twins))]
    last_written, users = last_written_in(packets), dict[str, str]()
    for packet in packets:
        users = _user_values(packet, last_written) | users
    label = "Yellow" if photo.is_keeper and photo.is_poor else _LABELS[photo.verdict]
    return Marks({"Rating": str(photo.stars), "Label": label}, users, last_written, series_name)


def has_marks(packet: Packet) -> bool:
    return packet.text("filmstrip:Series") is not None


def note_decision(packet: Packet, identity: Identity, decision: Decision | None) -> Packet:
    """With the photo's identity, since a sidecar can outlive its photo and meet another."""
    noted = noted_decision(packet, identity)
    if decision and not (noted and noted.outcome == decision.outcome):
        packet.set_text(_CHOICE, msgspec.json.encode((identity, decision)).decode())
    return packet


def without_decision(packet: Packet) -> Packet:
    packet.remove(_CHOICE)
    return packet


def noted_decision(packet: Packet, identity: Identity) -> Decision | None:
    with contextlib.suppress(msgspec.DecodeError):
        noted = packet.text(_CHOICE) or ""
        seen, decision = msgspec.json.decode(noted, type=tuple[Identity, Decision])
        return decision if seen.matches(identity) else None
    return None


def embedded_packet(path: Path) -> Packet:
    """With the camera's rating, where that is in EXIF alone. Empty if it cannot be read."""
    with contextlib.suppress(InputError, *DAMAGE_ERRORS):
        if path.suffix.lower() == ".dng" and path.is_file():
            # Its packet can lie anywhere in the file.
            with path.open("rb") as file:
                (tags := Image.Exif()).load_from_fp(file)
                return _with_rating(Packet(tags.get(ExifTags.Base.XMLPacket)), tags)
        with open_photo(path) as photo:
            return _with_rating(Packet(photo.info.get("xmp")), photo.getexif())
    return Packet()


def _with_rating(packet: Packet, tags: Image.Exif) -> Packet:
    if packet.text("xmp:Rating") is None and (stars := tags.get(ExifTags.Base.Rating)):
        packet.set_text("xmp:Rating", str(stars))
    return packet


def last_written_in(packets: Iterable[Packet]) -> dict[str, str]:
    """By us. The first packet that says counts."""
    written: dict[str, str] = {}
    for packet in packets:
        for name in _UNSET:
            if (value := packet.text(f"filmstrip:{name}")) is not None:
                written.setdefault(name, value)
    return written


def _user_values(packet: Packet, written_beside: Mapping[str, str]) -> dict[str, str]:
    """A value is the user's if it differs from what we last wrote, even if they cleared it.

    darktable starts its own sidecar with our values from the one beside it, or else with one star.
    """
    written = last_written_in([packet])
    is_darktables = packet.text("darktable:xmp_version") is not None
    values = {}
    for name, unset in _UNSET.items():
        given = _colours(packet) if name == "Label" else []
        if (text := packet.text(f"xmp:{name}")) is not None or not given:
            given.append(text or unset[0])
        not_users = {written[name]} if name in written else set(unset)
        if is_darktables and name not in written:
            not_users.add(written_beside.get(name, "1"))
        if (value := next((one for one in given if one not in not_users), None)) is not None:
            values[name] = value
    return values


def _colours(packet: Packet) -> list[str]:
    return [_DARKTABLE_COLOURS.get(number, number) for number in packet.items(_COLOUR_LIST)]


def _set_colour(packet: Packet, label: str) -> None:
    for number, colour in _DARKTABLE_COLOURS.items():
        if colour == label:
            return packet.swap_item(_COLOUR_LIST, packet.items(_COLOUR_LIST)[0], number)
    return packet.remove(_COLOUR_LIST)
