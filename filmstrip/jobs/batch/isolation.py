"""Run tasks in a child process, so that a crash or a hang costs one video.

Each thread keeps its child, and so its loaded model. The threads are a local pool's, or those of
a Dask worker.
"""

import contextlib
import json
import os
import queue
import subprocess
import threading
from typing import Any

from filmstrip.child_process import python_command

_EXIT_WAIT_S = 5


class Children:
    def __init__(self) -> None:
        self._by_thread: dict[int, _Child] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, task: dict[str, Any]) -> dict[str, Any]:
        with self._lock:
            if self._is_closed:
                return {"cause": "the batch was stopped"}
            child = self._by_thread.get(threading.get_ident())
            if child is None or not child.is_alive:
                child = self._by_thread[threading.get_ident()] = _Child()
        return child.ask(task)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
        for child in self._by_thread.values():
            child.dismiss()
        for child in self._by_thread.values():
            child.end()


_cluster_children = Children()


def run_on_cluster(task: dict[str, Any]) -> dict[str, Any]:
    """A worker's children end when it does."""
    return _cluster_children.run(task)


class _Child:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            python_command("filmstrip.jobs.batch.child"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1"} | os.environ,
            # Ctrl-C is for the batch, which then dismisses its children in good order.
            start_new_session=True,
        )
        self._lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, task: dict[str, Any]) -> dict[str, Any]:
        assert self._process.stdin
        # If the child is dead, the end of its output says so.
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write(json.dumps(task).encode() + b"\n")
            self._process.stdin.flush()
        try:
            while (line := self._lines.get(timeout=task["stall_s"])) == b"\n":
                pass
        except queue.Empty:
            line, cause = b"", f"made no progress for {task['stall_s']:g} s, and was given up"
        else:
            cause = "the process that decoded it crashed or was killed"
        if line.endswith(b"\n"):
            return dict(json.loads(line))
        self.dismiss()
        self.end(0)
        return {"cause": cause}

    def dismiss(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def end(self, wait_s: float = _EXIT_WAIT_S) -> None:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(wait_s)
        self._process.kill()
        self._process.wait()

    def _listen(self) -> None:
        assert self._process.stdout
        with self._process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")
