"""Messages between the server and a worker: a JSON header and raw bytes, never a pickle."""

import json
import threading
from multiprocessing.connection import Connection
from typing import Any

type Header = dict[str, Any]


class Link:
    """Any thread may send; one receives."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._sending = threading.Lock()

    def send(self, kind: str, payload: bytes = b"", **fields: object) -> None:
        with self._sending:
            self._connection.send_bytes(json.dumps({"kind": kind, **fields}).encode())
            self._connection.send_bytes(payload)

    def receive(self) -> tuple[Header, bytes]:
        """Raises EOFError or OSError once the other side has gone."""
        return json.loads(self._connection.recv_bytes()), self._connection.recv_bytes()

    def close(self) -> None:
        with self._sending:
            self._connection.close()
