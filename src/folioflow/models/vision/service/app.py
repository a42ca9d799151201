"""The service's routes, and the queue in front of its models."""

import asyncio
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from folioflow.core.errors import describe
from folioflow.core.raster import Image
from folioflow.models.gpu.batcher import Batcher
from folioflow.models.vision import wire
from folioflow.models.vision.engines import Engines
from folioflow.models.vision.seam import LINE_HEIGHT
from folioflow.models.vision.service.metrics import Metrics

QUEUE = 128
_OCR_REQUESTS = 8
# The recogniser is the busiest model. While the device runs one of its batches, the host prepares or decodes another.
_BATCHES_AT_ONCE = {"layout": 1, "line-map": 1, "lines": 2}
_MAX_OCR_SIDE = 8192


class VisionService:
    """The service's routes and batch queues. The models load on `load`, or else on the first request."""

    def __init__(self, models: wire.Models, load: Callable[[], Engines], queue: int = QUEUE) -> None:
        self._models, self._load, self._queue = models, load, queue
        self._engines: Engines | None = None
        self._loading: asyncio.Future[None] | None = None
        self._queued = 0
        self._metrics = Metrics()
        self._metrics.queued.set_function(lambda: self._queued)
        # Each batch has a thread, so that the CPU work of one overlaps with the GPU work of another.
        self._device = ThreadPoolExecutor(sum(_BATCHES_AT_ONCE.values()), "folioflow-model")
        self._codecs = ThreadPoolExecutor(4, "folioflow-codec")
        self._batchers = {
            job: Batcher(partial(self._timed, job), partial(self._limit, job), self._device, at_once=at_once)
            for job, at_once in _BATCHES_AT_ONCE.items()
            if models.ocr or job == "layout"
        }

    def app(self) -> web.Application:
        app = web.Application(client_max_size=wire.MAX_BYTES)
        app.router.add_get("/health", self._health)
        app.router.add_get("/ready", self._ready)
        app.router.add_get("/metrics", self._report)
        app.router.add_get("/v1/models", self._identify)
        for job in self._batchers:
            app.router.add_post(f"/v1/{job}", partial(self._serve, job))
        return app

    async def load(self) -> None:
        def load() -> None:
            self._engines = self._load()

        self._loading = self._loading or asyncio.wrap_future(self._device.submit(load))
        await asyncio.shield(self._loading)

    async def _health(self, _: web.Request) -> web.Response:
        return web.Response(text="ok")

    async def _ready(self, _: web.Request) -> web.Response:
        return web.Response(text="ready") if self._engines else web.Response(status=503, text="the models are loading")

    async def _report(self, _: web.Request) -> web.Response:
        return web.Response(body=generate_latest(self._metrics.registry), headers={"Content-Type": CONTENT_TYPE_LATEST})

    async def _identify(self, _: web.Request) -> web.Response:
        return web.json_response(self._models.model_dump())

    async def _serve(self, job: str, request: web.Request) -> web.Response:
        started = time.monotonic()
        if request.headers.get(wire.IDENTITY_HEADER) not in (None, "", self._models.identity):
            response = web.Response(status=409, text="its models changed since this run began; start the run again")
        elif self._queued >= self._queue:
            # Reject it before the body is read, so that a full queue takes no more memory.
            response = web.Response(status=503, text="its queue is full", headers={"Retry-After": "1"})
        else:
            self._queued += 1
            try:
                response = await self._answer(job, await request.read())
            finally:
                self._queued -= 1
            self._metrics.seconds.labels(job).observe(time.monotonic() - started)
        self._metrics.requests.labels(job, response.status).inc()
        return response

    async def _answer(self, job: str, body: bytes) -> web.Response:
        loop = asyncio.get_running_loop()
        try:
            images = await loop.run_in_executor(self._codecs, _decode, job, body)
        except ValueError as error:
            return web.Response(status=400, text=describe(error))
        try:
            await self.load()
            result = await self._batchers[job].submit(images)
        except Exception as error:
            return web.Response(status=500, text=describe(error))
        return web.Response(body=await loop.run_in_executor(self._codecs, _encode, job, result))

    def _limit(self, job: str) -> int:
        return self._engines.layout.batch if job == "layout" and self._engines else _OCR_REQUESTS

    def _timed(self, job: str, requests: list[list[Image]]) -> Sequence[Any]:
        assert self._engines
        with self._metrics.running(job, len(requests)):
            return _run(self._engines, job, requests)


def _run(engines: Engines, job: str, requests: list[list[Image]]) -> Sequence[Any]:
    images = [image for request in requests for image in request]
    if job == "layout":
        return engines.layout.detect(images)
    assert engines.ocr
    if job == "line-map":
        return engines.ocr.line_maps(images)
    readings = iter(engines.ocr.read_lines(images))
    return [list(islice(readings, len(strips))) for strips in requests]


def _decode(job: str, body: bytes) -> list[Image]:
    images = wire.unpack(body)
    if any(image.shape[2:] != (3,) for image in images):
        raise ValueError("images are height × width × 3")
    if job != "lines" and len(images) != 1:
        raise ValueError("a request holds one page")
    if job != "layout" and any(max(image.shape) > _MAX_OCR_SIDE for image in images):
        raise ValueError(f"OCR takes sides of at most {_MAX_OCR_SIDE} pixels")
    if job == "lines" and any(len(image) != LINE_HEIGHT for image in images):
        raise ValueError(f"lines are {LINE_HEIGHT} pixels high")
    if job == "line-map" and any(side % 32 for side in images[0].shape[:2]):
        raise ValueError("the detector takes sides that are multiples of 32")
    return images


def _encode(job: str, result: Any) -> bytes:
    if job == "layout":
        return wire.LAYOUT.dump_json(result)
    return wire.READINGS.dump_json(result) if job == "lines" else wire.pack([result])
