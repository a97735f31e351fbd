"""The jobs, run on a server, for asyncio."""

import asyncio
import contextlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Self, Unpack

from filmstrip.files import StrPath
from filmstrip.jobs.enhance.delivery import EnhanceKeywords
from filmstrip.jobs.summarize.delivery import DeliveryKeywords
from filmstrip.results.enhancement import Enhancement
from filmstrip.results.photos import Ranking, Scores
from filmstrip.results.summary import Summary
from filmstrip.service.address import DEFAULT_ADDRESS
from filmstrip.service.client import Client
from filmstrip.sources.given import PhotoInput, VideoInput
from filmstrip.v1 import filmstrip_pb2 as pb

_MAX_CALL_COUNT = 1024


class AsyncClient:
    """As `Client`. Cancelling a task stops its call on the server, and leaves no file.

    Each call has a thread, since reading uploads and drawing strips would hold up the loop.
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
        self._client = Client(address, token=token, tls=tls, tls_ca=tls_ca, timeout_s=timeout_s)
        self._threads = ThreadPoolExecutor(_MAX_CALL_COUNT, "call")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._client.close)
        await asyncio.to_thread(self._threads.shutdown)

    async def summarize(
        self,
        video: VideoInput,
        n: int | None = None,
        *,
        on_server: bool = False,
        on_progress: Callable[[float], None] | None = None,
        **settings: Unpack[DeliveryKeywords],
    ) -> Summary:
        """`on_progress` is called on the event loop."""
        loop = asyncio.get_running_loop()

        def relay(share: float) -> None:
            if on_progress:
                loop.call_soon_threadsafe(on_progress, share)

        return await self._run(
            lambda client: client.summarize(
                video, n, on_server=on_server, on_progress=relay, **settings
            )
        )

    async def enhance(
        self,
        photo: PhotoInput,
        output: StrPath | None = None,
        *,
        on_server: bool = False,
        **settings: Unpack[EnhanceKeywords],
    ) -> Enhancement:
        return await self._run(
            lambda client: client.enhance(photo, output, on_server=on_server, **settings)
        )

    async def rank_series(
        self, photos: Iterable[PhotoInput], *, on_server: bool = False
    ) -> Ranking:
        return await self._run(lambda client: client.rank_series(photos, on_server=on_server))

    async def score_photos(
        self, photos: Iterable[PhotoInput], *, tags: Iterable[str] = (), on_server: bool = False
    ) -> Scores:
        return await self._run(
            lambda client: client.score_photos(photos, tags=tags, on_server=on_server)
        )

    async def model_info(self) -> pb.GetModelInfoResponse:
        return await self._run(Client.model_info)

    async def _run[Result](self, job: Callable[[Client], Result]) -> Result:
        client, stop = self._client.stoppable()
        running = asyncio.wrap_future(self._threads.submit(job, client))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            stop()
            with contextlib.suppress(Exception):
                await running  # It is removing its unfinished files.
            raise
