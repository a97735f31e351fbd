"""The jobs, run on a server."""

import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, Unpack

import grpc

from filmstrip.files import StrPath, check_readable, photo_paths, read_bytes
from filmstrip.jobs.enhance.delivery import deliver
from filmstrip.jobs.summarize.delivery import DeliveryKeywords, plan_delivery
from filmstrip.limits import MAX_SERIES_SIZE, check_series_size
from filmstrip.options import EnhanceOptions, SummaryOptions
from filmstrip.photos.keywords import tags_for
from filmstrip.results.enhancement import Enhancement
from filmstrip.results.photos import Ranking, Scores
from filmstrip.results.summary import Summary
from filmstrip.service.address import DEFAULT_ADDRESS, Address
from filmstrip.service.messages import photos as messages
from filmstrip.service.messages.common import CHUNK_BYTES, chunks_of
from filmstrip.service.messages.summary import PickReader
from filmstrip.service.messages.summary_options import options_to_message
from filmstrip.service.status import error_from_call
from filmstrip.service.token import check_token
from filmstrip.v1 import filmstrip_pb2 as pb
from filmstrip.v1.filmstrip_pb2_grpc import FilmstripServiceStub
from triage_model.errors import InputError, OptionError


class Client:
    """Runs jobs on a Filmstrip server, with the results and the errors of a local run.

    Files are uploaded. With `on_server=True` a path names a file in the server's media root.

    Args:
        address: HOST:PORT.
        token: For a server that has one.
        tls: By default on, except for a loopback address with no `tls_ca`.
        tls_ca: A PEM file of certificates to trust in place of the public authorities.
        timeout_s: The deadline for each call.
    """

    def __init__(
        self,
        address: str = DEFAULT_ADDRESS,
        *,
        token: str | None = None,
        tls: bool | None = None,
        tls_ca: StrPath | None = None,
        timeout_s: float | None = None,
    ) -> None:
        self._address = Address.parse(address)
        if tls is None:
            tls = tls_ca is not None or not self._address.is_loopback
        if token and not (tls or self._address.is_loopback):
            raise OptionError(f"the token would travel to {address} unencrypted; use TLS")
        metadata = [("authorization", f"Bearer {check_token(token)}")] if token else []
        self._call_options: dict[str, Any] = {"metadata": metadata, "timeout": timeout_s}
        options = [
            ("grpc.enable_http_proxy", not self._address.is_loopback),
            ("grpc.enable_retries", 0),
        ]
        if tls:
            credentials = grpc.ssl_channel_credentials(read_bytes(Path(tls_ca)) if tls_ca else None)
            self._channel = grpc.secure_channel(address, credentials, options)
        else:
            self._channel = grpc.insecure_channel(address, options)
        self._stub = FilmstripServiceStub(self._channel)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def summarize(
        self,
        video: StrPath,
        n: int | None = None,
        *,
        on_server: bool = False,
        on_progress: Callable[[float], None] | None = None,
        **settings: Unpack[DeliveryKeywords],
    ) -> Summary:
        """As `filmstrip.summarize`, with all its options except `bank`, `model` and `device`."""
        path = Path(video)

        def responses(options: SummaryOptions) -> Generator[pb.SummarizeResponse]:
            first = pb.SummarizeRequest(
                options=options_to_message(options, _source(path, on_server))
            )
            table = chunks_of(options.lut.data if options.lut else b"")
            with self._calling([(first, path)], on_server) as requests:
                requests = itertools.chain(
                    requests, (pb.SummarizeRequest(lut_chunk=c) for c in table)
                )
                call = self._stub.Summarize(requests, **self._call_options)
                try:
                    yield from call
                finally:
                    call.cancel()

        delivery = plan_delivery(path, n, is_local=not on_server, **settings)
        return delivery.carry_out(PickReader(responses(delivery.options), on_progress))

    def enhance(
        self,
        photo: StrPath,
        output: StrPath | None = None,
        *,
        on_server: bool = False,
        **settings: Any,
    ) -> Enhancement:
        """As `filmstrip.enhance`, with all its options except `bank`, `model` and `device`."""
        path = Path(photo)

        def edit(options: EnhanceOptions) -> Enhancement:
            sent = messages.enhance_options_to_message(options, _source(path, on_server))
            with self._calling([(pb.EnhanceRequest(options=sent), path)], on_server) as requests:
                return messages.enhancement_from_messages(
                    self._stub.Enhance(requests, **self._call_options)
                )

        return deliver(edit, path, output, **settings)

    def rank_series(self, photos: Iterable[StrPath], *, on_server: bool = False) -> Ranking:
        """As `filmstrip.rank_series`."""
        paths = photo_paths(photos)
        check_series_size(len(paths))
        parts = [(pb.RankSeriesRequest(photo=_source(path, on_server)), path) for path in paths]
        with self._calling(parts, on_server) as requests:
            return messages.ranking_from_message(
                self._stub.RankSeries(requests, **self._call_options), paths
            )

    def score_photos(
        self, photos: Iterable[StrPath], *, tags: Iterable[str] = (), on_server: bool = False
    ) -> Scores:
        """As `filmstrip.score_photos`, with the server's scorer."""
        paths = photo_paths(photos)
        parts = [
            (pb.ScorePhotosRequest(photo=_source(path, on_server), tags=given), path)
            for path, given in zip(
                paths, tags_for(paths, tags, sidecars=not on_server), strict=True
            )
        ]
        response = pb.ScorePhotosResponse()
        for start in range(0, len(parts), MAX_SERIES_SIZE):
            with self._calling(parts[start : start + MAX_SERIES_SIZE], on_server) as requests:
                response.MergeFrom(self._stub.ScorePhotos(requests, **self._call_options))
        return messages.scores_from_message(response, paths)

    def model_info(self) -> pb.GetModelInfoResponse:
        """The server's version, model, device and limits."""
        with self._calling([], on_server=True):
            info: pb.GetModelInfoResponse = self._stub.GetModelInfo(
                pb.GetModelInfoRequest(), **self._call_options
            )
            return info

    @contextmanager
    def _calling(self, parts: list[tuple[Any, Path]], on_server: bool) -> Iterator[Iterator[Any]]:
        """Gives each part's message followed by its file's chunks, and translates a failure."""
        read_errors = []

        def requests() -> Iterator[Any]:
            for message, path in parts:
                yield message
                if on_server:
                    continue
                try:
                    with path.open("rb", buffering=0) as file:
                        while chunk := file.read(CHUNK_BYTES):
                            yield type(message)(chunk=chunk)
                except OSError as error:
                    # The server refuses the short upload, and then this is the cause to report.
                    read_errors.append(InputError(f"{path}: cannot be read: {error.strerror}"))
                    return

        try:
            yield requests()
        except grpc.RpcError as error:
            raise next(iter(read_errors), error_from_call(error, str(self._address))) from None


def _source(path: Path, on_server: bool) -> pb.Source:
    # A server may run on another system, and all of them take forward slashes.
    name = os.fsencode(path.as_posix() if on_server else path).decode(errors="replace")
    if on_server:
        return pb.Source(path=name)
    check_readable(path)
    return pb.Source(upload_name=name, size_bytes=path.stat().st_size)
