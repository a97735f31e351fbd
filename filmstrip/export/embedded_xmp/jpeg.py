"""XMP in a JPEG file: a segment after JFIF and EXIF, which must come first."""

import struct
from collections.abc import Callable

_SIGNATURE = b"http://ns.adobe.com/xap/1.0/\0"
_APP0, _APP1, _APP2, _APP15, _START_OF_SCAN = 0xE0, 0xE1, 0xE2, 0xEF, 0xDA


def change_packet(data: bytes, change: Callable[[bytes], bytes]) -> bytes:
    if not data.startswith(b"\xff\xd8"):
        raise ValueError("is no JPEG")
    head, tail, packet, position = [data[:2]], list[bytes](), b"", 2
    has_offsets = False
    while True:
        lead, marker, length = struct.unpack_from(">BBH", data, position)
        if lead != 0xFF:
            raise ValueError("the segments are not in order")
        if marker == _START_OF_SCAN:
            break
        segment = data[position : position + 2 + length]
        position += 2 + length
        has_offsets |= marker == _APP2 and segment[4:8] == b"MPF\0"
        if marker == _APP1 and segment.startswith(_SIGNATURE, 4):
            packet = packet or segment[4 + len(_SIGNATURE) :]
            if has_offsets:
                # A gain map or second picture is found by its distance from the MPF segment.
                tail.append(_segment(_APP15, bytes(length - 2)))
        elif not tail and (marker == _APP0 or (marker == _APP1 and segment[4:8] == b"Exif")):
            head.append(segment)
        else:
            tail.append(segment)
    return b"".join((*head, _segment(_APP1, _SIGNATURE + change(packet)), *tail, data[position:]))


def _segment(marker: int, content: bytes) -> bytes:
    return struct.pack(">BBH", 0xFF, marker, 2 + len(content)) + content
