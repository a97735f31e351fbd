"""Servers of files on free loopback ports: rclone's, and one that is slow or fails on request."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from tests.serving import wait_for

S3_KEY, S3_SECRET = "test-key", "test-secret-sesame"
_CHUNK_BYTES = 1 << 15


class WebServer(ThreadingHTTPServer):
    """Each request takes the next of `faults`, or the fault that its query names.

    A fault is a status, `drop`, `stall`, `trickle`, `change`, or `to URL` for a redirect.
    `answers` has JSON for the paths that start in some way, as a server for signing in does.
    """

    daemon_threads, request_queue_size = True, 128

    def __init__(self, folder, *, delay_s=0, bits_per_s=None, has_ranges=True, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.folder, self.delay_s, self.bits_per_s = folder, delay_s, bits_per_s
        self.has_ranges, self.states_length, self.answers = has_ranges, True, {}
        self.faults, self.requests, self.sent_spans = deque(), [], []
        self.ending, self._lock, self._free_at = threading.Event(), threading.Lock(), 0
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.ending.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, *request):
        if not isinstance(sys.exception(), OSError):  # Clients hang up.
            super().handle_error(*request)

    @property
    def sent_bytes(self):
        return sum(map(len, self.sent_spans))

    def take_turn(self, size_bytes):
        """All connections share one line."""
        if self.bits_per_s:
            with self._lock:
                # A few milliseconds of slack make up for sleeps that run over.
                start = max(self._free_at, time.monotonic() - 0.005)
                due = self._free_at = start + 8 * size_bytes / self.bits_per_s
            time.sleep(max(due - time.monotonic(), 0))


class _Handler(BaseHTTPRequestHandler):
    protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

    def log_message(self, *_):
        pass

    def do_GET(self):
        server, target = self.server, urlsplit(self.path)
        server.requests.append((self.path, self.headers))
        time.sleep(server.delay_s)
        fault = parse_qs(target.query).get("fault", [""])[0]
        with contextlib.suppress(IndexError):
            fault = str(server.faults.popleft())
        path = server.folder / unquote(target.path).lstrip("/")
        answers = [one for start, one in server.answers.items() if self.path.startswith(start)]
        if answers:
            data = json.dumps(answers[0]).encode()
            self._head(200, {"Content-Length": len(data), "Content-Type": "application/json"})
            self.wfile.write(data)
        elif fault.startswith("to "):
            self._head(302, {"Location": fault[3:], "Content-Length": 0})
        elif fault.isdigit() or not path.is_file():
            self._head(int(fault) if fault.isdigit() else 404, {"Content-Length": 0})
        else:
            self._send_file(path, fault)

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.do_GET()

    def _send_file(self, path, fault):
        server, status = self.server, path.stat()
        span, tag = (
            range(status.st_size),
            time.time_ns() if fault == "change" else status.st_mtime_ns,
        )
        headers = {"ETag": f'"{tag}"', "Last-Modified": self.date_time_string(status.st_mtime)}
        asked = server.has_ranges and re.match(r"bytes=(\d+)-(\d*)", self.headers["Range"] or "")
        if asked:
            span = span[int(asked[1]) : int(asked[2]) + 1 if asked[2] else None]
            if not span:
                return self._head(416, {"Content-Length": 0})
            headers["Content-Range"] = f"bytes {span[0]}-{span[-1]}/{status.st_size}"
        headers |= (
            {"Content-Length": len(span)} if server.states_length else {"Connection": "close"}
        )
        self._head(206 if asked else 200, headers)
        if fault in ("drop", "stall"):
            span, self.close_connection = span[: min(len(span) // 2, 1000)], True
        step = 1 if fault == "trickle" else _CHUNK_BYTES
        with path.open("rb") as file:
            file.seek(span.start)
            for start in span[::step]:
                data = file.read(min(step, span.stop - start))
                server.take_turn(len(data))
                self.wfile.write(data)
                server.sent_spans.append(range(start, start + len(data)))
                if fault == "trickle" and server.ending.wait(0.05):
                    break
        if fault == "stall":
            self.rfile.read(1)  # Until the client hangs up.
        return None

    def _head(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()


@contextlib.contextmanager
def rclone(protocol, folder, log, *, has_keys=True):
    """The address of `rclone serve http` or `s3`. For S3, each subfolder is a bucket."""
    if not shutil.which("rclone"):
        pytest.skip("needs the rclone program")
    command = ["rclone", "serve", protocol, folder, "--addr", "127.0.0.1:0", "--config", os.devnull]
    command += ["--dir-cache-time", "0s"]
    command += ["--auth-key", f"{S3_KEY},{S3_SECRET}"] if protocol == "s3" and has_keys else []
    with listening(command, log) as address:
        yield address


@contextlib.contextmanager
def listening(command, log, env=None):
    """The address that a server program announces."""
    with (
        log.open("w") as file,
        subprocess.Popen(command, stdout=file, stderr=file, env=env) as process,
    ):
        try:
            yield wait_for(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text()))[0]
        finally:
            process.kill()


def confine_stores(patch, endpoint):
    """Every store, and every address that hands out credentials, is this loopback server."""
    for name in list(os.environ):
        if name.upper().startswith(("AWS_", "GOOGLE_", "AZURE_", "MSI_", "FILMSTRIP_MACHINE")):
            patch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG"):
        patch.setenv(name, os.devnull)
    for name in ("AWS_ENDPOINT_URL", "GOOGLE_BASE_URL", "AZURE_STORAGE_ENDPOINT"):
        patch.setenv(name, endpoint)
    for name in ("AWS_METADATA_ENDPOINT", "AZURE_MSI_ENDPOINT", "IDENTITY_ENDPOINT"):
        patch.setenv(name, f"{endpoint}/metadata")
    patch.setenv("IDENTITY_HEADER", "none")
    patch.setenv("AZURE_POD_IDENTITY_AUTHORITY_HOST", endpoint)
    for name in ("GCE_METADATA_HOST", "GCE_METADATA_ROOT", "GCE_METADATA_IP"):
        patch.setenv(name, urlsplit(endpoint).netloc)
    patch.setenv("AZURE_STORAGE_ACCOUNT_NAME", "account")
    patch.setenv("NO_PROXY", "127.0.0.1")


def sign_in_to_s3(patch, endpoint):
    confine_stores(patch, endpoint)
    patch.setenv("AWS_ACCESS_KEY_ID", S3_KEY)
    patch.setenv("AWS_SECRET_ACCESS_KEY", S3_SECRET)
