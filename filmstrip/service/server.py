"""Start, warm, run and drain the server."""

import asyncio
import logging
import signal

import grpc
import numpy as np
import prometheus_client
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from filmstrip.disk.files import read_bytes
from filmstrip.service.address import Address
from filmstrip.service.calls import CallKeeper
from filmstrip.service.pool import WorkerPool
from filmstrip.service.servicer import Servicer
from filmstrip.service.settings import Settings
from filmstrip.service.spool import remove_abandoned_uploads
from filmstrip.v1 import filmstrip_pb2, filmstrip_pb2_grpc
from triage_model.errors import SetupError
from triage_model.runtime.devices import default_worker_count
from triage_model.runtime.judge import Judge

_log = logging.getLogger(__name__)

_SERVICE_NAME = filmstrip_pb2.DESCRIPTOR.services_by_name["FilmstripService"].full_name
# SIGBREAK is how Windows asks a service to stop.
_STOP_SIGNALS = [s for s in signal.Signals if s.name in ("SIGTERM", "SIGINT", "SIGBREAK")]
_SIGNAL_POLL_S = 0.1
_FAREWELL_S = 0.2
_SERVER_OPTIONS = (
    # Otherwise a second server would silently share the port.
    ("grpc.so_reuseport", 0),
    # Frames of a whole chunk make uploads quicker.
    ("grpc.http2.max_frame_size", 1 << 22),
)


def serve(settings: Settings, judge: Judge) -> None:
    """Serve until SIGTERM or SIGINT, then let running calls finish."""
    asyncio.run(_serve(settings, judge))


async def _serve(settings: Settings, judge: Judge) -> None:
    stops: list[int] = []
    for stop in _STOP_SIGNALS:
        signal.signal(stop, lambda number, _: stops.append(number))
    remove_abandoned_uploads()
    keeper = CallKeeper(settings)
    server = grpc.aio.server(interceptors=[keeper], options=_SERVER_OPTIONS)
    address = _bind(server, settings)
    worker_count = settings.worker_count or default_worker_count()
    pool = WorkerPool(judge, worker_count, settings.limits.stall_seconds)
    keeper.metrics.count_restarts = lambda: pool.supervisor.restart_count
    try:
        filmstrip_pb2_grpc.add_FilmstripServiceServicer_to_server(
            Servicer(settings, keeper, pool, judge.device), server
        )
        checks = health.aio.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(checks, server)
        reflection.enable_server_reflection(
            (_SERVICE_NAME, health.SERVICE_NAME, reflection.SERVICE_NAME), server
        )
        await _set_health(checks, health_pb2.HealthCheckResponse.NOT_SERVING)
        if settings.metrics:
            _serve_metrics(settings.metrics, keeper)
        await server.start()
        warm_model = asyncio.wrap_future(judge.assess(np.zeros((224, 384, 3), np.uint8)))
        await asyncio.gather(warm_model, pool.warm_up())
        await _set_health(checks, health_pb2.HealthCheckResponse.SERVING)
        _log.info("serving on %s with %d workers, model on %s", address, worker_count, judge.device)
        # A signal that reaches another thread does not wake the loop.
        while not stops:
            await asyncio.sleep(_SIGNAL_POLL_S)
        _log.info("draining")
        await checks.enter_graceful_shutdown()
    finally:
        await _drain(server, keeper, settings.drain_seconds)
        await pool.close()


async def _drain(server: grpc.aio.Server, keeper: CallKeeper, drain_seconds: float) -> None:
    """Only jobs are waited for: a health watch or a reflection stream would never end."""
    stopping = asyncio.create_task(server.stop(drain_seconds))
    await asyncio.wait([stopping], timeout=_FAREWELL_S)
    await keeper.wait_until_idle()
    await server.stop(_FAREWELL_S)
    await stopping


def _bind(server: grpc.aio.Server, settings: Settings) -> Address:
    try:
        if settings.tls_cert and settings.tls_key:
            credentials = grpc.ssl_server_credentials(
                [(read_bytes(settings.tls_key), read_bytes(settings.tls_cert))]
            )
            return Address(
                settings.listen.host, server.add_secure_port(str(settings.listen), credentials)
            )
        return Address(settings.listen.host, server.add_insecure_port(str(settings.listen)))
    except RuntimeError as error:
        certificate = ", or the certificate and key do not match" if settings.tls_cert else ""
        raise SetupError(
            f"cannot listen on {settings.listen}: it is in use or not this machine's{certificate}"
        ) from error


def _serve_metrics(address: Address, keeper: CallKeeper) -> None:
    try:
        http, _ = prometheus_client.start_http_server(
            address.port, address.bare_host, keeper.metrics.registry
        )
    except OSError as error:
        raise SetupError(f"cannot serve metrics on {address}: {error.strerror}") from error
    _log.info("metrics on http://%s:%d/metrics", address.host, http.server_port)


async def _set_health(checks: health.aio.HealthServicer, state: int) -> None:
    for name in ("", _SERVICE_NAME):
        await checks.set(name, state)
