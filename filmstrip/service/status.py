"""Errors to gRPC statuses and back."""

from collections.abc import Iterable

import grpc
from google.protobuf import any_pb2
from google.rpc import error_details_pb2, status_pb2
from grpc import StatusCode

from filmstrip.sources.url import ForbiddenUrlError, UnavailableUrlError
from triage_model.errors import (
    FilmstripError,
    InputError,
    LimitError,
    MissingExtraError,
    MissingInputError,
    OptionError,
    OutputError,
    ServerError,
)

_DOMAIN = "filmstrip"
_DETAILS_TRAILER = "grpc-status-details-bin"
# Clients drop a trailer much over 8 KiB, and a message may quote a long name.
_MAX_MESSAGE_CHARACTERS = 500


class TokenError(ServerError):
    """The call has no token, or the wrong one."""


class ForbiddenPathError(InputError):
    """A path is not inside the media root."""


class TimeLimitError(LimitError):
    """A call, a client or a worker took too long."""


class BusyError(ServerError):
    """The server has no room for another call now."""


class WorkerError(ServerError):
    """The worker crashed on this call."""


# The most specific come first.
_KINDS: tuple[tuple[type[FilmstripError], StatusCode, str], ...] = (
    (TokenError, StatusCode.UNAUTHENTICATED, "TOKEN_INVALID"),
    (ForbiddenPathError, StatusCode.PERMISSION_DENIED, "PATH_FORBIDDEN"),
    (ForbiddenUrlError, StatusCode.PERMISSION_DENIED, "URL_FORBIDDEN"),
    (UnavailableUrlError, StatusCode.UNAVAILABLE, "URL_UNAVAILABLE"),
    (TimeLimitError, StatusCode.DEADLINE_EXCEEDED, "TIME_LIMIT_EXCEEDED"),
    (BusyError, StatusCode.RESOURCE_EXHAUSTED, "SERVER_BUSY"),
    (WorkerError, StatusCode.INTERNAL, "WORKER_CRASHED"),
    (LimitError, StatusCode.RESOURCE_EXHAUSTED, "LIMIT_EXCEEDED"),
    (MissingInputError, StatusCode.NOT_FOUND, "INPUT_MISSING"),
    (InputError, StatusCode.INVALID_ARGUMENT, "INPUT_UNREADABLE"),
    (OptionError, StatusCode.INVALID_ARGUMENT, "OPTION_INVALID"),
    (OutputError, StatusCode.INVALID_ARGUMENT, "OUTPUT_IMPOSSIBLE"),
    (MissingExtraError, StatusCode.FAILED_PRECONDITION, "EXTRA_MISSING"),
)
_INTERNAL = (StatusCode.INTERNAL, "INTERNAL", "the server failed; its log has the cause")


def classify(error: BaseException) -> tuple[StatusCode, str, str]:
    """The code, reason and message. An unexpected error's text is hidden: it could hold paths."""
    for kind, code, reason in _KINDS:
        if isinstance(error, kind):
            return code, reason, str(error)[-_MAX_MESSAGE_CHARACTERS:]
    return _INTERNAL


def is_expected(error: BaseException) -> bool:
    return classify(error) is not _INTERNAL


def details_trailer(code: StatusCode, reason: str, message: str) -> tuple[str, bytes]:
    detail = any_pb2.Any()
    detail.Pack(error_details_pb2.ErrorInfo(reason=reason, domain=_DOMAIN))
    return _DETAILS_TRAILER, status_pb2.Status(
        code=code.value[0], message=message, details=[detail]
    ).SerializeToString()


def error_for(reason: str, message: str) -> FilmstripError:
    return next((kind for kind, _, known in _KINDS if known == reason), ServerError)(message)


def error_from_call(error: grpc.RpcError, address: str) -> FilmstripError:
    """The error that the same job would raise locally, where there is one."""
    trailers: Iterable[tuple[str, bytes]] = error.trailing_metadata() or ()
    for key, value in trailers:
        if key == _DETAILS_TRAILER:
            status, info = status_pb2.Status.FromString(value), error_details_pb2.ErrorInfo()
            if any(detail.Unpack(info) for detail in status.details):
                return error_for(info.reason, status.message)
    if error.code() == StatusCode.UNAVAILABLE:
        return ServerError(f"the server at {address} cannot be reached: {error.details()}")
    return ServerError(f"the call to {address} ended with {error.code().name}: {error.details()}")
