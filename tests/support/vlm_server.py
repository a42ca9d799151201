"""A stand-in for vLLM. It copies the wire behaviour of vLLM 0.32, answers from a script, and misbehaves on demand."""

import asyncio
import base64
import binascii
import io
import threading
from dataclasses import dataclass

import PIL.Image
from aiohttp import web


@dataclass
class Seen:
    body: dict
    prompt: str
    image: PIL.Image.Image


@dataclass
class Cut:
    """A reply that ends otherwise than on "stop"."""

    text: str
    finish_reason: str = "length"


RESET, HANG = object(), object()


def _error(status, kind, message, param=None):
    return web.json_response(
        {"error": {"message": message, "type": kind, "param": param, "code": status}}, status=status
    )


class StandInVlm:
    """`answer(seen)` gives a text, a `Cut`, an HTTP status, `RESET` or `HANG`. Entries of `script` come first.

    A reply waits for as long as `hold(seen)` is true.
    """

    def __init__(self, model="PaddlePaddle/PaddleOCR-VL-1.6", max_model_len=8192):
        self.model, self.max_model_len = model, max_model_len
        self.api_key = None
        self.answer = lambda seen: ""
        self.script = []
        self.delay = 0.0
        self.hold = lambda seen: False
        self.seen = []
        self.running = self.most_running = self.dropped = 0
        self.connections = set()

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self.port = 0
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}/v1"

    def start(self):
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()

    def stop(self):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()

    async def _start(self):
        app = web.Application(client_max_size=1 << 26, middlewares=[self._authenticate])
        app.router.add_get("/health", self._health)
        app.router.add_get("/metrics", self._metrics)
        app.router.add_get("/v1/models", self._models)
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self.port, backlog=1024).start()
        self.port = self._runner.addresses[0][1]

    @web.middleware
    async def _authenticate(self, request, handler):
        guarded = self.api_key and request.path.startswith("/v1")
        if guarded and request.headers.get("Authorization") != f"Bearer {self.api_key}":
            return web.json_response({"error": "Unauthorized"}, status=401)
        return await handler(request)

    async def _health(self, _):
        return web.Response()

    async def _metrics(self, _):
        gauges = {"num_requests_running": self.running, "num_requests_waiting": 0, "kv_cache_usage_perc": 0}
        labels = f'{{engine="0",model_name="{self.model}"}}'
        return web.Response(text="".join(f"vllm:{name}{labels} {value}\n" for name, value in gauges.items()))

    async def _models(self, _):
        return web.json_response(
            {"data": [{"id": self.model, "root": self.model, "max_model_len": self.max_model_len}]}
        )

    async def _complete(self, request):
        self.connections.add(request.transport.get_extra_info("peername"))
        body = await request.json()
        if body["model"] != self.model:
            return _error(404, "NotFoundError", f"The model `{body['model']}` does not exist.", "model")
        if "mm_processor_kwargs" in body:
            return _error(400, "BadRequestError", "mm_processor_kwargs is not allowed", "mm_processor_kwargs")
        if body.get("max_completion_tokens", 0) > self.max_model_len:
            return _error(400, "BadRequestError", "max_tokens is above the context length", "max_tokens")
        picture, words = body["messages"][0]["content"]
        try:
            image = PIL.Image.open(
                io.BytesIO(base64.b64decode(picture["image_url"]["url"].split(",")[1], validate=True))
            )
        except (binascii.Error, OSError) as error:
            return _error(400, "BadRequestError", f"Failed to load image: {error}")
        if max(image.size) > 200 * min(image.size):
            return _error(400, "BadRequestError", "absolute aspect ratio must be smaller than 200")
        self.seen.append(seen := Seen(body, words["text"], image))
        reply = self.script.pop(0) if self.script else self.answer(seen)
        self.running += 1
        self.most_running = max(self.most_running, self.running)
        try:
            await asyncio.sleep(3600 if reply is HANG else self.delay)
            while self.hold(seen):  # noqa: ASYNC110  (the test's thread changes the answer)
                await asyncio.sleep(0.02)
        except asyncio.CancelledError:
            self.dropped += 1
            raise
        finally:
            self.running -= 1
        if reply is RESET:
            request.transport.abort()
            return web.Response()
        if isinstance(reply, int):
            return _error(reply, "Error", "as scripted")
        reply = reply if isinstance(reply, Cut) else Cut(reply, "stop")
        choice = {"message": {"role": "assistant", "content": reply.text}, "finish_reason": reply.finish_reason}
        return web.json_response({"choices": [choice], "usage": None, "prompt_logprobs": None})
