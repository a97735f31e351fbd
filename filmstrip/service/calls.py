"""What every call goes through: the token, the limits, the status, the log and the metrics."""

import asyncio
import hmac
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from typing import Any

import grpc
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from filmstrip.service import status
from filmstrip.service.intake import Intake
from filmstrip.service.settings import Settings

type Context = grpc.aio.ServicerContext

_log = logging.getLogger(__name__)

_DURATION_BUCKETS_S = (0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_HEALTH_PREFIX = "/grpc.health.v1.Health/"


class Call:
    """The stream and the files of one call."""

    def __init__(self, context: Context, settings: Settings) -> None:
        self._context, self._idle_seconds = context, settings.limits.idle_seconds
        self.intake = Intake(settings)

    async def read(self) -> Any:
        """The next request, or None after the last."""
        request = await self._promptly(self._context.read(), "sent")
        return None if request is grpc.aio.EOF else request

    async def write(self, response: object) -> None:
        await self._promptly(self._context.write(response), "read")

    async def _promptly(self, step: Awaitable[Any], verb: str) -> Any:
        try:
            async with asyncio.timeout(self._idle_seconds):
                return await step
        except TimeoutError:
            raise status.TimeLimitError(
                f"the client {verb} nothing for {self._idle_seconds:g} s, which is the limit"
            ) from None


class CallKeeper(grpc.aio.ServerInterceptor):  # type: ignore[misc]
    """Intercepts every method but health checks, which load balancers send without a token."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._in_flight_count = 0
        self.metrics = CollectorRegistry()
        ProcessCollector(registry=self.metrics)
        common: dict[str, Any] = {"namespace": "filmstrip", "registry": self.metrics}
        self._calls = Counter("calls", "Finished calls", ["method", "code"], **common)
        self._durations = Histogram(
            "call_seconds", "Time per call", ["method"], buckets=_DURATION_BUCKETS_S, **common
        )
        self._uploads = Counter("uploaded_bytes", "Bytes received as uploads", **common)
        Gauge("calls_in_flight", "Calls uploading, queued or running", **common).set_function(
            lambda: self._in_flight_count
        )

    async def intercept_service(
        self, continuation: Callable[[Any], Awaitable[Any]], details: Any
    ) -> Any:
        handler = await continuation(details)
        if (
            handler is None
            or self._settings.token is None
            or details.method.startswith(_HEALTH_PREFIX)
        ):
            return handler
        offered = dict(details.invocation_metadata).get("authorization", "")
        if hmac.compare_digest(offered.encode(), f"Bearer {self._settings.token}".encode()):
            return handler

        async def refuse(_: object, context: Context) -> None:
            async with self.call(details.method.rpartition("/")[2], context):
                raise status.TokenError(
                    "this server needs a token, and the call has none or the wrong one"
                )

        return grpc.stream_stream_rpc_method_handler(refuse)

    async def wait_until_idle(self) -> None:
        while self._in_flight_count:
            await asyncio.sleep(0.01)

    @asynccontextmanager
    async def call(self, method: str, context: Context) -> AsyncIterator[Call]:
        limits, call = self._settings.limits, Call(context, self._settings)
        started, code = time.monotonic(), grpc.StatusCode.CANCELLED
        self._in_flight_count += 1
        try:
            if self._in_flight_count > limits.calls_in_flight:
                raise status.BusyError(
                    f"the server is at its limit of {limits.calls_in_flight} calls in flight"
                )
            with closing(call.intake):
                try:
                    async with asyncio.timeout(limits.call_seconds):
                        yield call
                except TimeoutError:
                    raise status.TimeLimitError(
                        f"the call is over the limit of {limits.call_seconds:g} s"
                    ) from None
            code = grpc.StatusCode.OK
        except Exception as error:
            if not context.done():
                code, reason, message = status.classify(error)
                if not status.is_expected(error):
                    _log.exception("%s failed", method)
                await context.abort(code, message, (status.details_trailer(code, reason, message),))
        finally:
            self._in_flight_count -= 1
            duration_s, uploaded_bytes = time.monotonic() - started, call.intake.uploaded_bytes
            self._calls.labels(method, code.name).inc()
            self._durations.labels(method).observe(duration_s)
            self._uploads.inc(uploaded_bytes)
            _log.info(
                "%s %s seconds=%.3f uploaded_bytes=%d peer=%s",
                method,
                code.name,
                duration_s,
                uploaded_bytes,
                context.peer(),
            )
