"""XMP in a HEIC or AVIF file: an item of the `meta` box that describes the primary picture.

The packet goes into a new `mdat` box just after `meta`, and the items behind it move up.
"""

import dataclasses
import io
import struct
from collections.abc import Callable, Iterator
from dataclasses import dataclass

_XMP_ITEM = b"mime%b\0application/rdf+xml\0"
_IN_FILE, _IN_META = 0, 1
_BOX_HEADER_BYTES = 8

type _Box = tuple[bytes, bytes]
"""Its kind and its content."""


@dataclass(frozen=True)
class _Location:
    method: int
    extents: tuple[tuple[int, int], ...]
    """Offsets and lengths."""


def change_packet(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    spans = {kind: (start, body, end) for kind, start, body, end in _spans(data)}
    if b"moov" in spans:
        raise ValueError("a sequence has offsets of its own")
    start, body, end = spans[b"meta"]
    meta = dict(children := _boxes(data[body + 4 : end]))
    if len(meta) < len(children):
        raise ValueError("has two boxes of one kind")
    meta.setdefault(b"iref", bytes(4))
    locations = _read_locations(meta[b"iloc"])
    if item := _find_xmp_item(meta):
        store = {_IN_FILE: data, _IN_META: meta.get(b"idat", b"")}[locations[item].method]
        old = b"".join(store[at : at + size] for at, size in locations[item].extents)
    else:
        item, old = _add_xmp_item(meta), b""
    if (packet := change(old)) == old:
        return data

    def meta_box(shift: int, packet_at: int) -> bytes:
        moved = {number: _shifted(one, end, shift) for number, one in locations.items()}
        moved[item] = _Location(_IN_FILE, ((packet_at, len(packet)),))
        boxes = meta | {b"iloc": _write_locations(moved)}
        return _box(b"meta", bytes(4) + b"".join(_box(*one) for one in boxes.items()))

    new_end, store = start + len(meta_box(0, 0)), _box(b"mdat", packet)
    new_meta = meta_box(new_end + len(store) - end, new_end + _BOX_HEADER_BYTES)
    return b"".join((data[:start], new_meta, store, memoryview(data)[end:]))


def _find_xmp_item(meta: dict[bytes, bytes]) -> int | None:
    """A gain map or a depth map has XMP too, so the item must refer to the primary picture."""
    describes = {
        int.from_bytes(content[:2])
        for kind, content in _boxes(meta[b"iref"][4:])
        if kind == b"cdsc" and (_primary(meta),) in struct.iter_unpack("2s", content[4:])
    }
    for item, info in _items(meta).items():
        name = info[4:].partition(b"\0")[0]
        if item in describes and info.startswith(_XMP_ITEM % name):
            return item
    return None


def _add_xmp_item(meta: dict[bytes, bytes]) -> int:
    items = _items(meta)
    # Groups of items draw on the same numbers.
    groups = (int.from_bytes(content[4:8]) for _, content in _boxes(meta.get(b"grpl", b"")))
    item = max(*items, *groups, 0) + 1
    info = _box(b"infe", struct.pack(">BxxBHH", 2, 1, item, 0) + _XMP_ITEM % b"")
    meta[b"iinf"] = struct.pack(">4xH", len(items) + 1) + meta[b"iinf"][6:] + info
    meta[b"iref"] += _box(b"cdsc", struct.pack(">HH", item, 1) + _primary(meta))
    return item


def _items(meta: dict[bytes, bytes]) -> dict[int, bytes]:
    """By number: each one's type, name and content type."""
    infos = [content for _, content in _boxes(meta[b"iinf"][6:])]
    if any(meta[kind][0] for kind in (b"iinf", b"iref", b"pitm")) or any(i[0] != 2 for i in infos):
        raise ValueError("has item numbers of over 16 bits")
    return {int.from_bytes(info[4:6]): info[8:] for info in infos}


def _primary(meta: dict[bytes, bytes]) -> bytes:
    return meta[b"pitm"][4:6]


def _read_locations(content: bytes) -> dict[int, _Location]:
    stream, version = io.BytesIO(content[6:]), content[0]

    def take(size: int) -> int:
        if len(field := stream.read(size)) < size:
            raise ValueError("is cut off")
        return int.from_bytes(field)

    offset_size, length_size, base_size, index_size = (int(d, 16) for d in content[4:6].hex())
    number_size, locations = 4 if version == 2 else 2, {}
    for _ in range(take(number_size)):
        item, method, other_file = take(number_size), take(2) if version else 0, take(2)
        if other_file or (version and index_size) or not length_size:
            raise ValueError("has an item that cannot be moved")
        base = take(base_size)
        extents = tuple((base + take(offset_size), take(length_size)) for _ in range(take(2)))
        locations[item] = _Location(method, extents)
    return locations


def _write_locations(locations: dict[int, _Location]) -> bytes:
    parts = [struct.pack(">B3xBBH", 1, 0x44, 0, len(locations))]
    for item, location in locations.items():
        parts.append(struct.pack(">HHHH", item, location.method, 0, len(location.extents)))
        parts += (struct.pack(">II", *extent) for extent in location.extents)
    return b"".join(parts)


def _shifted(location: _Location, first_moved: int, shift: int) -> _Location:
    if location.method != _IN_FILE:
        return location
    extents = tuple((at + shift * (at >= first_moved), size) for at, size in location.extents)
    return dataclasses.replace(location, extents=extents)


def _spans(data: bytes) -> Iterator[tuple[bytes, int, int, int]]:
    """Each box's kind, and where it starts, where its content starts and where it ends."""
    start = 0
    while start + _BOX_HEADER_BYTES <= len(data):
        (size, kind), body = struct.unpack_from(">I4s", data, start), start + _BOX_HEADER_BYTES
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        end = max(start + size, body) if size else len(data)
        yield kind, start, body, end
        start = end


def _boxes(data: bytes) -> list[_Box]:
    return [(kind, data[body:end]) for kind, _, body, end in _spans(data)]


def _box(kind: bytes, content: bytes) -> bytes:
    return struct.pack(">I4s", _BOX_HEADER_BYTES + len(content), kind) + content
