"""What the log and the metrics say of each call."""

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from prometheus_client.core import CounterMetricFamily
from prometheus_client.registry import Collector

_log = logging.getLogger(__name__)

_BUCKETS_S = (0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_MAX_LOGGED_NAMES = 5


@dataclass
class CallRecord:
    """Filled in as the call goes on."""

    method: str
    request_id: str
    peer: str
    code: str = "CANCELLED"
    seconds: float = 0
    queue_seconds: float | None = None
    uploaded_bytes: int = 0
    fetched_bytes: int = 0
    files: list[str] = field(default_factory=list)
    reason: str | None = None
    error: str | None = None


def log_call(record: CallRecord, unexpected: Exception | None) -> None:
    leading = ("method", "code", "seconds", "uploaded_bytes", "peer")
    known = dict.fromkeys(leading) | vars(record) | {"files": record.files[:_MAX_LOGGED_NAMES]}
    fields = {
        name: round(value, 3) if isinstance(value, float) else value
        for name, value in known.items()
        if value not in (None, [])
    }
    level = logging.ERROR if unexpected else logging.INFO
    _log.log(
        level, "%s %s", record.method, record.code, exc_info=unexpected, extra={"call": fields}
    )


class TextFormatter(logging.Formatter):
    """A client's text is quoted, so that it cannot pass for another field or line."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        pairs = (
            f"{name}={json.dumps(value) if name in ('files', 'error') else value}"
            for name, value in getattr(record, "call", {}).items()
            if name not in ("method", "code")
        )
        return " ".join((self.formatTime(record), record.message, *pairs))


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "message": record.getMessage(),
            **getattr(record, "call", {}),
        }
        if record.exc_info:
            line["traceback"] = self.formatException(record.exc_info)
        return json.dumps(line)


def start_logging(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter() if log_format == "json" else TextFormatter())
    logging.basicConfig(level=logging.INFO, handlers=[handler])
    logging.captureWarnings(True)


class Metrics(Collector):
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        self.count_restarts: Callable[[], int] = lambda: 0
        ProcessCollector(registry=self.registry)
        self.registry.register(self)
        common: dict[str, Any] = {"namespace": "filmstrip", "registry": self.registry}
        timed: dict[str, Any] = common | {"buckets": _BUCKETS_S}
        self.in_flight = Gauge("calls_in_flight", "Calls uploading, queued or running", **common)
        self._calls = Counter("calls", "Finished calls", ["method", "code"], **common)
        self._durations = Histogram("call_seconds", "Time per call", ["method"], **timed)
        self._waits = Histogram("queue_seconds", "Time that a call waited for a worker", **timed)
        self._uploads = Counter("uploaded_bytes", "Bytes received as uploads", **common)
        self._fetches = Counter("fetched_bytes", "Bytes fetched from URLs", **common)

    def count(self, record: CallRecord) -> None:
        self._calls.labels(record.method, record.code).inc()
        self._durations.labels(record.method).observe(record.seconds)
        self._uploads.inc(record.uploaded_bytes)
        self._fetches.inc(record.fetched_bytes)
        if record.queue_seconds is not None:
            self._waits.observe(record.queue_seconds)

    def collect(self) -> Iterator[CounterMetricFamily]:
        explanation = "Workers replaced after a crash, a stall or an abandoned call"
        yield CounterMetricFamily("filmstrip_worker_restarts", explanation, self.count_restarts())
