"""A VLM behind an OpenAI-compatible server, such as vLLM."""

import asyncio
import base64
import json
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
import cv2
from pydantic import BaseModel, Field, ValidationError

from folioflow.errors import ServiceError, describe
from folioflow.raster import Image
from folioflow.settings import Settings
from folioflow.vlm.checks import token_budget
from folioflow.vlm.dialects import Task, dialect_for
from folioflow.vlm.seam import Model, Reply

FIRST_DELAY, LONGEST_DELAY = 0.5, 30.0
# What the largest crop and its prompt take of the context.
_PROMPT_TOKENS = 1400


class _Served(BaseModel):
    id: str
    root: str | None = None
    max_model_len: int | None = None


class _Models(BaseModel):
    data: list[_Served] = Field(min_length=1)


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)


class _Server:
    """Pooled connections, bounded requests in flight, and retries of what may pass."""

    def __init__(self, settings: Settings, session: aiohttp.ClientSession) -> None:
        assert settings.vlm_url
        self._url = str(settings.vlm_url).rstrip("/")
        self.label = f"the VLM server at {settings.vlm_url.host}:{settings.vlm_url.port}"
        self._session = session
        self._slots = asyncio.Semaphore(settings.vlm_concurrency)
        self._given_up = False

    async def call(self, path: str, body: dict[str, Any] | None, retries: int) -> bytes:
        attempt = 0
        while True:
            delay = min(LONGEST_DELAY, FIRST_DELAY * 2**attempt) * random.uniform(0.75, 1.25)
            try:
                method = "POST" if body else "GET"
                async with self._slots, self._session.request(method, self._url + path, json=body) as response:
                    content = await response.read()
            except (aiohttp.ClientError, TimeoutError) as error:
                problem = f"{self.label} did not answer ({describe(error)})"
                # Once one request has waited out a dead server, the thousands behind it need not each do so.
                if isinstance(error, aiohttp.ClientConnectorError) and (self._given_up or attempt >= retries):
                    self._given_up = True
                    raise ServiceError(problem) from error
            else:
                self._given_up = False
                if response.ok:
                    return content
                problem = f"{self.label} answered {response.status}: {_explain(response.status, content)}"
                if response.status != 429 and response.status < 500:
                    raise ServiceError(problem)
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    delay = max(delay, min(LONGEST_DELAY, int(asked)))
            if attempt >= retries:
                raise ServiceError(problem)
            attempt += 1
            await asyncio.sleep(delay)


class ServedVlm:
    def __init__(self, server: _Server, model: Model, retries: int) -> None:
        self._server = server
        self._retries = retries
        self.model = model
        self.requests = 0

    async def complete(self, crop: Image, task: Task) -> Reply:
        url, budget = await asyncio.to_thread(lambda: (_data_url(crop), token_budget(crop, task)))
        content = [
            {"type": "image_url", "image_url": {"url": url}},
            {"type": "text", "text": self.model.dialect.prompts[task]},
        ]
        body = {
            "model": self.model.name,
            "messages": [{"role": "user", "content": content}],
            "temperature": 0,
            "max_completion_tokens": min(self.model.max_tokens, budget),
            "skip_special_tokens": self.model.dialect.skip_special_tokens,
        }
        self.requests += 1
        reply = await self._server.call("/chat/completions", body, self._retries)
        try:
            choice = _Completion.model_validate_json(reply).choices[0]
        except ValidationError:
            raise ServiceError(f"{self._server.label} sent something other than a chat completion") from None
        return Reply(choice.message.content or "", choice.finish_reason)


@asynccontextmanager
async def connect(settings: Settings) -> AsyncIterator[ServedVlm]:
    """Ask the server what it serves, so that a wrong address, key or name stops a run before it starts."""
    key = settings.vlm_api_key
    async with aiohttp.ClientSession(
        # vLLM closes idle connections after 5 s; letting go sooner avoids most resets.
        connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
        timeout=aiohttp.ClientTimeout(total=settings.vlm_timeout, sock_connect=10),
        headers={"Authorization": f"Bearer {key.get_secret_value()}"} if key else None,
    ) as session:
        server = _Server(settings, session)
        listing = await server.call("/models", None, min(settings.vlm_retries, 3))
        yield ServedVlm(server, _choose_model(listing, settings, server.label), settings.vlm_retries)


def _choose_model(listing: bytes, settings: Settings, label: str) -> Model:
    try:
        models = _Models.model_validate_json(listing).data
    except ValidationError:
        raise ServiceError(f"{label} lists no models; FOLIOFLOW_VLM_URL should end in /v1") from None
    matches = [model for model in models if settings.vlm_model in (None, model.id)]
    if len(matches) != 1:
        names = ", ".join(model.id for model in models)
        raise ServiceError(f"{label} serves {names}; set FOLIOFLOW_VLM_MODEL to the one to use")
    served = matches[0]
    dialect = dialect_for(f"{served.id} {served.root}", settings.vlm_dialect)
    context = served.max_model_len or dialect.max_tokens + _PROMPT_TOKENS
    return Model(served.id, dialect, min(dialect.max_tokens, max(context - _PROMPT_TOKENS, context // 4)))


def _data_url(crop: Image) -> str:
    _, jpeg = cv2.imencode(".jpg", cv2.cvtColor(crop, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 90])
    return "data:image/jpeg;base64," + base64.b64encode(jpeg.tobytes()).decode()


def _explain(status: int, content: bytes) -> str:
    if status in (401, 403):
        return "the key is missing or wrong; check FOLIOFLOW_VLM_API_KEY"
    try:
        return str(json.loads(content)["error"]["message"])[:300]
    except (ValueError, KeyError, TypeError):
        text = " ".join(content.decode(errors="replace").split())[:200]
        return f"{text} (FOLIOFLOW_VLM_URL should end in /v1)" if status == 404 else text
