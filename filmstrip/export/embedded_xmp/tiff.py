"""XMP in a TIFF or DNG file: a tag of the first directory.

A new packet and a new directory go at the end, so that no offset in the file changes.
"""

import struct
from collections.abc import Callable

_XMP_TAG, _BYTE_TYPE = 700, 1
# By signature: the byte order, the forms of an entry count and of an offset, and the header's size.
_LAYOUTS = {
    b"II*\0": ("<", "H", "I", 4),
    b"MM\0*": (">", "H", "I", 4),
    b"II+\0": ("<", "Q", "Q", 8),
    b"MM\0+": (">", "Q", "Q", 8),
}


def change_packet(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    order, count_form, offset_form, header_size = _LAYOUTS[data[:4]]
    count, offset = struct.Struct(order + count_form), struct.Struct(order + offset_form)
    entry = struct.Struct(f"{order}HH{offset_form * 2}")
    [start] = offset.unpack_from(data, header_size)
    end = start + count.size + entry.size * count.unpack_from(data, start)[0]
    [next_directory] = offset.unpack_from(data, end)
    entries = list(entry.iter_unpack(data[start + count.size : end]))
    at, size = next(((at, size) for tag, _, size, at in entries if tag == _XMP_TAG), (len(data), 0))
    old = data[at : at + size]
    if (packet := change(old)) == old:
        return data
    # Both must start on a word.
    padding, packet = bytes(len(data) % 2), packet + b" " * (len(packet) % 2)
    packet_at = len(data) + len(padding)
    entries = [one for one in entries if one[0] != _XMP_TAG]
    entries.append((_XMP_TAG, _BYTE_TYPE, len(packet), packet_at))
    header = data[:header_size] + offset.pack(packet_at + len(packet))
    directory = (
        count.pack(len(entries)),
        *(entry.pack(*one) for one in sorted(entries)),
        offset.pack(next_directory),
    )
    # Some programs search for a packet, so the old one is blanked.
    body = (data[len(header) : at], bytes(len(old)), data[at + size :])
    return b"".join((header, *body, padding, packet, *directory))
