"""What every call goes through: the token, the limits, the status, the log and the metrics."""

import asyncio
import hmac
import re
import secrets
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing
from typing import Any

import grpc

from filmstrip.service import status
from filmstrip.service.call_log import CallRecord, Metrics, log_call
from filmstrip.service.intake import Intake
from filmstrip.service.settings import Settings
from filmstrip.service.spool import Disk

type Context = grpc.aio.ServicerContext

_REQUEST_ID_KEY = "x-request-id"
_HEALTH_PREFIX = "/grpc.health.v1.Health/"


class Call:
    """The stream and the files of one call."""

    def __init__(self, method: str, context: Context, settings: Settings, disk: Disk) -> None:
        self._context, self._idle_seconds = context, settings.limits.idle_seconds
        self.intake = Intake(settings, disk)
        self.record = CallRecord(
            method, _request_id(context), context.peer(), files=self.intake.names
        )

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
        self._in_flight_count = self._unanswered_count = 0
        self._disk, self.metrics = Disk(), Metrics()
        self.metrics.in_flight.set_function(lambda: self._in_flight_count)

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
        """Until every call has removed its files, and its last response has left."""
        while self._in_flight_count or self._unanswered_count:
            await asyncio.sleep(0.01)

    def _note_answered(self, _: Context) -> None:
        self._unanswered_count -= 1

    @asynccontextmanager
    async def call(self, method: str, context: Context) -> AsyncIterator[Call]:
        limits, call = self._settings.limits, Call(method, context, self._settings, self._disk)
        started, record, unexpected = time.monotonic(), call.record, None
        identified = (_REQUEST_ID_KEY, record.request_id)
        context.set_trailing_metadata((identified,))
        context.add_done_callback(self._note_answered)
        self._unanswered_count += 1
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
            record.code = "OK"
        except Exception as error:
            if not context.done():
                code, reason, message = status.classify(error)
                record.code, record.reason, record.error = code.name, reason, message
                unexpected = None if status.is_expected(error) else error
                details = status.details_trailer(code, reason, message)
                await context.abort(code, message, (details, identified))
        finally:
            self._in_flight_count -= 1
            record.seconds = time.monotonic() - started
            record.uploaded_bytes = call.intake.uploaded_bytes
            self.metrics.count(record)
            log_call(record, unexpected)


def _request_id(context: Context) -> str:
    """The client's own, if it is a plain word."""
    offered = dict(context.invocation_metadata() or ()).get(_REQUEST_ID_KEY, "")
    return str(offered) if re.fullmatch(r"[\w.:/+=-]{1,128}", offered) else secrets.token_hex(8)
