"""The jobs, run on a server, for asyncio."""

import asyncio
import contextlib
import functools
from collections.abc import Callable, Coroutine
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Concatenate, Self

from filmstrip.service.client import Client

_MAX_CALL_COUNT = 1024


def _with_arguments_of[**P](
    model: Callable[P, object],
) -> Callable[[Callable[..., None]], Callable[Concatenate[AsyncClient, P], None]]:
    return lambda method: functools.update_wrapper(method, model.__init__, ())


def _awaitable[**P, Result](
    method: Callable[Concatenate[Client, P], Result],
) -> Callable[Concatenate[AsyncClient, P], Coroutine[Any, Any, Result]]:
    """A method of `Client`, with the same arguments for type checkers and for `help`."""

    @functools.wraps(method)
    async def call(self: AsyncClient, /, *arguments: P.args, **keywords: P.kwargs) -> Result:
        if callable(on_progress := keywords.get("on_progress")):
            loop = asyncio.get_running_loop()
            keywords["on_progress"] = functools.partial(loop.call_soon_threadsafe, on_progress)
        client, stop = self._client.stoppable()
        running = asyncio.wrap_future(self._threads.submit(method, client, *arguments, **keywords))
        try:
            return await asyncio.shield(running)
        except asyncio.CancelledError:
            stop()
            with contextlib.suppress(Exception):
                await running  # It is removing its unfinished files.
            raise

    return call


class AsyncClient:
    """As `Client`. Cancelling a task stops its call on the server, and leaves no file.

    `on_progress` is called on the event loop. Each call has a thread, since reading uploads and
    drawing strips would hold up the loop.
    """

    @_with_arguments_of(Client)
    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self._client = Client(*arguments, **keywords)
        self._threads = ThreadPoolExecutor(_MAX_CALL_COUNT, "call")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        await asyncio.to_thread(self._client.close)
        await asyncio.to_thread(self._threads.shutdown)

    summarize = _awaitable(Client.summarize)
    enhance = _awaitable(Client.enhance)
    rank_series = _awaitable(Client.rank_series)
    score_photos = _awaitable(Client.score_photos)
    model_info = _awaitable(Client.model_info)
