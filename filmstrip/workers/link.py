"""Messages over a worker's standard streams: a JSON header and raw bytes, never a pickle."""

import json
import struct
import threading
from typing import IO, Any

type Header = dict[str, Any]

_SIZES = struct.Struct("<IQ")


class Link:
    """Any thread may send; one receives."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self._incoming, self._outgoing = incoming, outgoing
        self._sending = threading.Lock()

    def send(self, header: Header, payload: bytes = b"") -> None:
        """Blocks while the other side does not read, and raises OSError once it has gone."""
        text = json.dumps(header).encode()
        with self._sending:
            self._outgoing.write(_SIZES.pack(len(text), len(payload)) + text)
            self._outgoing.write(payload)
            self._outgoing.flush()

    def receive(self) -> tuple[Header, bytes]:
        """Raises EOFError or OSError once the other side has gone."""
        header_size, payload_size = _SIZES.unpack(self._read(_SIZES.size))
        return json.loads(self._read(header_size)), self._read(payload_size)

    def _read(self, size_bytes: int) -> bytes:
        if len(data := self._incoming.read(size_bytes)) < size_bytes:
            raise EOFError
        return data
