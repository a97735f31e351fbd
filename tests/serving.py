"""A real server process on a free loopback port."""

import contextlib
import os
import re
import subprocess
import time

import grpc
import psutil

from filmstrip.v1 import filmstrip_pb2 as pb
from filmstrip.v1.filmstrip_pb2_grpc import FilmstripServiceStub
from tests.conftest import FILMSTRIP


def wait_for(condition, timeout_s=60):
    deadline = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


class Server:
    def __init__(self, process, folder):
        self.process, self.folder = process, folder
        self.address = wait_for(self._announced_address)
        self.channel = grpc.insecure_channel(self.address)
        self.stub = FilmstripServiceStub(self.channel)

    def _announced_address(self):
        assert self.process.poll() is None, self.log
        return (found := re.search(r"serving on (\S+)", self.log)) and found[1]

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def spooled(self):
        return list((self.folder / "spool").glob("filmstrip-*"))

    @property
    def workers(self):
        return psutil.Process(self.process.pid).children()


@contextlib.contextmanager
def running_server(folder, *options, command=(*FILMSTRIP, "serve"), env=()):
    (folder / "spool").mkdir(parents=True, exist_ok=True)
    with (folder / "log").open("w") as log:
        arguments = [*command, "--listen", "127.0.0.1:0", *map(str, options)]
        process = subprocess.Popen(
            arguments, stderr=log, env=os.environ | dict(env) | {"TMPDIR": str(folder / "spool")}
        )
    try:
        server = Server(process, folder)
        with server.channel:
            yield server
    finally:
        process.terminate()
        try:
            process.wait(30)
        finally:
            process.kill()


def upload(data, name="upload.mp4", **options):
    """The requests of a Summarize call."""
    yield pb.SummarizeRequest(
        options=pb.SummarizeOptions(video=pb.Source(upload_name=name), **options)
    )
    for start in range(0, len(data), 1 << 20):
        yield pb.SummarizeRequest(chunk=data[start : start + (1 << 20)])


def by_path(path, **options):
    return iter(
        [
            pb.SummarizeRequest(
                options=pb.SummarizeOptions(video=pb.Source(path=str(path)), **options)
            )
        ]
    )


def picks_of(responses):
    return [response.pick for response in responses if response.HasField("pick")]
