"""The RPCs."""

from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing
from dataclasses import asdict
from typing import Any

import filmstrip
from filmstrip.options.limits import (
    MAX_FRAME_COUNT,
    MAX_FRAME_PIXELS,
    MAX_PHOTO_PIXELS,
    MAX_SERIES_SIZE,
    check_lut_size,
    check_series_size,
)
from filmstrip.service.calls import Call, CallKeeper, Context
from filmstrip.service.messages.photos import enhance_options_from_message
from filmstrip.service.messages.summary_options import (
    export_options_from_message,
    options_from_message,
)
from filmstrip.service.pool import WorkerPool
from filmstrip.service.settings import Settings
from filmstrip.v1 import filmstrip_pb2 as pb
from triage_model.errors import LimitError, OptionError
from triage_model.runtime.model_folder import open_model_folder

_MAX_TAG_CHARACTERS = 2000


class Servicer:
    def __init__(
        self, settings: Settings, keeper: CallKeeper, pool: WorkerPool, device: str
    ) -> None:
        self._settings, self._keeper, self._pool, self._device = settings, keeper, pool, device
        self._model = open_model_folder(settings.model)

    async def Summarize(self, _: object, context: Context) -> None:
        async with self._keeper.call("Summarize", context) as call:
            options, lut = await _read_options(call), bytearray()
            options_from_message(options, b"")
            export_options_from_message(options)
            call.intake.begin(options.video)
            async for request in _chunks(call):
                lut += request.lut_chunk
                check_lut_size(len(lut))
                if request.chunk:
                    await call.intake.add(request.chunk)
            payload = bytes(lut) + options.SerializeToString()
            async with self._run("summarize", call, payload, lut_size_bytes=len(lut)) as events:
                async for event in events:
                    if isinstance(event, bytes):
                        await call.write(pb.SummarizeResponse.FromString(event))
                    else:
                        await call.write(
                            pb.SummarizeResponse(progress=pb.Progress(share_done=event))
                        )

    async def RankSeries(self, _: object, context: Context) -> pb.RankSeriesResponse:
        response = pb.RankSeriesResponse()
        async with self._keeper.call("RankSeries", context) as call:
            response.ParseFromString(await self._judge_photos("rank", call))
        return response

    async def ScorePhotos(self, _: object, context: Context) -> pb.ScorePhotosResponse:
        response = pb.ScorePhotosResponse()
        async with self._keeper.call("ScorePhotos", context) as call:
            response.ParseFromString(await self._judge_photos("score", call))
        return response

    async def Enhance(self, _: object, context: Context) -> None:
        async with self._keeper.call("Enhance", context) as call:
            options = await _read_options(call)
            enhance_options_from_message(options)
            call.intake.begin(options.photo)
            async for request in _chunks(call):
                await call.intake.add(request.chunk)
            async with self._run("enhance", call, options.SerializeToString()) as events:
                async for event in events:
                    if isinstance(event, bytes):
                        await call.write(pb.EnhanceResponse.FromString(event))

    async def GetModelInfo(self, _: object, context: Context) -> pb.GetModelInfoResponse:
        fixed_limits = {
            "frame_count": MAX_FRAME_COUNT,
            "frame_pixels": MAX_FRAME_PIXELS,
            "photo_pixels": MAX_PHOTO_PIXELS,
            "photo_count": MAX_SERIES_SIZE,
        }
        async with self._keeper.call("GetModelInfo", context):
            return pb.GetModelInfoResponse(
                version=filmstrip.__version__,
                model_fingerprint=self._model.fingerprint,
                encoder=self._model.encoder_name,
                device=self._device,
                scorer_loaded=self._settings.scorer is not None,
                limits=asdict(self._settings.limits) | fixed_limits,
            )

    async def _judge_photos(self, kind: str, call: Call) -> bytes:
        tags: list[list[str]] = []
        while request := await call.read():
            if request.HasField("photo"):
                tags.append(list(getattr(request, "tags", ())))
                check_series_size(len(tags))
                if len(" ".join(tags[-1])) > _MAX_TAG_CHARACTERS:
                    raise LimitError(
                        f"a photo's tags are over the limit of {_MAX_TAG_CHARACTERS:,} characters"
                    )
                call.intake.begin(request.photo)
            else:
                await call.intake.add(request.chunk)
        if not tags:
            raise OptionError("there must be at least one photo")
        async with self._run(kind, call, tags=tags) as events:
            return b"".join([event async for event in events if isinstance(event, bytes)])

    def _run(
        self,
        kind: str,
        call: Call,
        payload: bytes = b"",
        *,
        tags: Sequence[Sequence[str]] = (),
        lut_size_bytes: int = 0,
    ) -> aclosing[AsyncGenerator[bytes | float]]:
        call.intake.finish()
        files = {name: getattr(self._settings, name) for name in ("scorer", "model", "bank")}
        task = {name: path and str(path) for name, path in files.items()} | {
            "kind": kind,
            "places": call.intake.places,
            "allowed_urls": self._settings.allowed_urls,
            "max_fetched_bytes": self._settings.limits.upload_bytes,
            "names": call.intake.names,
            "tags": tags,
            "lut_size_bytes": lut_size_bytes,
        }
        return aclosing(self._pool.run(task, payload, call.record))


async def _read_options(call: Call) -> Any:
    first = await call.read()
    if first is None or not first.HasField("options"):
        raise OptionError("the first message must hold the options")
    return first.options


async def _chunks(call: Call) -> AsyncIterator[Any]:
    while request := await call.read():
        if request.HasField("options"):
            raise OptionError("only the first message may hold options")
        yield request
