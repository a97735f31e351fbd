"""Take the XMP out of a JPEG file and put it back, leaving every other byte alone."""

import struct
from dataclasses import dataclass

_SIGNATURE = b"http://ns.adobe.com/xap/1.0/\0"
_APP0, _APP1, _APP2, _APP15, _START_OF_SCAN = 0xE0, 0xE1, 0xE2, 0xEF, 0xDA
MAX_PACKET_BYTES = 0xFFFF - 2 - len(_SIGNATURE)


@dataclass(frozen=True)
class SplitJpeg:
    head: bytes
    """JFIF and EXIF, which must come first."""
    packet: bytes
    tail: bytes

    def joined(self, packet: bytes) -> bytes:
        header = struct.pack(">BBH", 0xFF, _APP1, 2 + len(_SIGNATURE) + len(packet))
        return b"".join((self.head, header, _SIGNATURE, packet, self.tail))


def split_jpeg(data: bytes) -> SplitJpeg | None:
    """None unless the data is a JPEG with orderly segments."""
    if not data.startswith(b"\xff\xd8"):
        return None
    head, tail, packet, position = [data[:2]], list[bytes](), b"", 2
    has_offsets = False
    while len(header := data[position : position + 4]) == 4 and header[0] == 0xFF:
        marker, length = struct.unpack(">xBH", header)
        if marker == _START_OF_SCAN:
            return SplitJpeg(b"".join(head), packet, b"".join([*tail, data[position:]]))
        segment = data[position : position + 2 + length]
        position += 2 + length
        has_offsets |= marker == _APP2 and segment[4:8] == b"MPF\0"
        if marker == _APP1 and segment.startswith(_SIGNATURE, 4):
            packet = packet or segment[4 + len(_SIGNATURE) :]
            if has_offsets:
                # A gain map or second picture is found by its distance from the MPF segment.
                tail.append(struct.pack(">BBH", 0xFF, _APP15, length) + bytes(length - 2))
        elif not tail and (marker == _APP0 or (marker == _APP1 and segment[4:8] == b"Exif")):
            head.append(segment)
        else:
            tail.append(segment)
    return None
