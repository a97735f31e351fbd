"""The jobs, run on a server."""

import copy
import itertools
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self, Unpack

import grpc

from filmstrip.disk.files import StrPath, read_bytes
from filmstrip.jobs.enhance.delivery import EnhanceKeywords, deliver
from filmstrip.jobs.summarize.delivery import DeliveryKeywords, plan_delivery
from filmstrip.options import EnhanceOptions, SummaryOptions
from filmstrip.options.limits import MAX_SERIES_SIZE, check_series_size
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
from filmstrip.sources.given import PhotoInput, VideoInput, as_source, photo_source, photo_sources
from filmstrip.sources.source import Source
from filmstrip.v1 import filmstrip_pb2 as pb
from filmstrip.v1.filmstrip_pb2_grpc import FilmstripServiceStub
from triage_model.errors import InputError, OptionError


class Client:
    """Runs jobs on a Filmstrip server, with the results and the errors of a local run.

    Files and bytes are uploaded, and a URL is fetched by the server. With `on_server=True` a
    path names a file in the server's media root.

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
        self._stopping: Future[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def stoppable(self) -> tuple[Self, Callable[[], object]]:
        """A client on the same connection, and a function for any thread that cancels its calls."""
        client = copy.copy(self)
        stopping = client._stopping = Future[None]()
        return client, stopping.cancel

    def summarize(
        self,
        video: VideoInput,
        n: int | None = None,
        *,
        on_server: bool = False,
        on_progress: Callable[[float], None] | None = None,
        **settings: Unpack[DeliveryKeywords],
    ) -> Summary:
        """As `filmstrip.summarize`, with all its options except `bank`, `model` and `device`."""

        def responses(source: Source, options: SummaryOptions) -> Generator[pb.SummarizeResponse]:
            sent = options_to_message(options, _describe(source, on_server))
            table = chunks_of(options.lut.data if options.lut else b"")
            with self._calling(
                self._stub.Summarize,
                [(pb.SummarizeRequest(options=sent), _upload(source, on_server))],
                (pb.SummarizeRequest(lut_chunk=chunk) for chunk in table),
            ) as call:
                yield from call

        with as_source(video) as source:
            delivery = plan_delivery(source, n, is_local=not on_server, **settings)
            return delivery.carry_out(PickReader(responses(source, delivery.options), on_progress))

    def enhance(
        self,
        photo: PhotoInput,
        output: StrPath | None = None,
        *,
        on_server: bool = False,
        **settings: Unpack[EnhanceKeywords],
    ) -> Enhancement:
        """As `filmstrip.enhance`, with all its options except `bank`, `model` and `device`."""

        def edit(options: EnhanceOptions) -> Enhancement:
            sent = messages.enhance_options_to_message(options, _describe(source, on_server))
            parts = [(pb.EnhanceRequest(options=sent), _upload(source, on_server))]
            with self._calling(self._stub.Enhance, parts) as call:
                return messages.enhancement_from_messages(call)

        with photo_source(photo) as source:
            return deliver(edit, source, output, **settings)

    def rank_series(self, photos: Iterable[PhotoInput], *, on_server: bool = False) -> Ranking:
        """As `filmstrip.rank_series`."""
        sources = photo_sources(photos)
        check_series_size(len(sources))
        parts = [
            (pb.RankSeriesRequest(photo=_describe(one, on_server)), _upload(one, on_server))
            for one in sources
        ]
        with self._calling(self._stub.RankSeries.future, parts) as call:
            return messages.ranking_from_message(call.result(), [s.identity for s in sources])

    def score_photos(
        self, photos: Iterable[PhotoInput], *, tags: Iterable[str] = (), on_server: bool = False
    ) -> Scores:
        """As `filmstrip.score_photos`, with the server's scorer."""
        sources = photo_sources(photos)
        each_tags = tags_for(sources, tags, sidecars=not on_server)
        parts = [
            (
                pb.ScorePhotosRequest(photo=_describe(one, on_server), tags=given),
                _upload(one, on_server),
            )
            for one, given in zip(sources, each_tags, strict=True)
        ]
        response = pb.ScorePhotosResponse()
        for some in itertools.batched(parts, MAX_SERIES_SIZE, strict=False):
            with self._calling(self._stub.ScorePhotos.future, some) as call:
                response.MergeFrom(call.result())
        return messages.scores_from_message(response, [source.identity for source in sources])

    def model_info(self) -> pb.GetModelInfoResponse:
        """The server's version, model, device and limits."""

        def ask(_: object, **options: Any) -> Any:
            return self._stub.GetModelInfo.future(pb.GetModelInfoRequest(), **options)

        with self._calling(ask, []) as call:
            info: pb.GetModelInfoResponse = call.result()
            return info

    @contextmanager
    def _calling(
        self,
        start: Callable[..., Any],
        parts: Sequence[tuple[Any, Source | None]],
        last_requests: Iterable[Any] = (),
    ) -> Iterator[Any]:
        """Sends each part's message followed by its upload's chunks, and translates a failure."""
        read_errors: list[InputError] = []

        def requests() -> Iterator[Any]:
            for message, upload in parts:
                yield message
                try:
                    yield from (type(message)(chunk=chunk) for chunk in _chunks(upload))
                except InputError as error:
                    # The server refuses the short upload, and then this is the cause to report.
                    read_errors.append(error)
                    return
            yield from last_requests

        call = start(requests(), **self._call_options)
        if self._stopping:
            self._stopping.add_done_callback(lambda _: call.cancel())
        try:
            yield call
        except grpc.RpcError as error:
            raise next(iter(read_errors), error_from_call(error, str(self._address))) from None
        finally:
            call.cancel()


def _describe(source: Source, on_server: bool) -> pb.Source:
    if source.url:
        return pb.Source(url=source.url.whole)
    if on_server and not source.path:
        raise OptionError("on_server takes a path or a URL")
    # A server may run on another system, and all of them take forward slashes.
    name = source.path.as_posix() if source.path and on_server else source.label
    name = os.fsencode(name).decode(errors="replace")
    if on_server:
        return pb.Source(path=name)
    return pb.Source(upload_name=name, size_bytes=source.size_bytes)


def _upload(source: Source, on_server: bool) -> Source | None:
    return None if on_server or source.url else source


def _chunks(upload: Source | None) -> Iterator[bytes]:
    if upload:
        try:
            with upload.open() as file:
                while chunk := file.read(CHUNK_BYTES):
                    yield chunk
        except OSError as error:
            raise InputError(f"{upload}: cannot be read: {error.strerror}") from error
        upload.check()
