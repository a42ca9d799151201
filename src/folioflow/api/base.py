"""What `folioflow serve` and `folioflow view` share: the web page, the docs, and the handling of every request."""

import logging
import mimetypes
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from folioflow.api.bodies import BoundedBodies
from folioflow.api.headers import SecurityHeaders
from folioflow.core.errors import FolioflowError, describe
from folioflow.store.locations import Location

_WEB = Path(__file__).with_name("web")
_BOX = "Left, top, right and bottom, each from 0 to 1, measured from the top left of the page's image."
_NO_ANSWER = "the store did not answer; try again"
_log = logging.getLogger(__name__)


class _Application(FastAPI):
    def openapi(self) -> dict[str, Any]:
        schema = super().openapi()
        # Pydantic takes no description from a named tuple.
        schema["components"]["schemas"]["Box"]["description"] = _BOX
        return schema


def base_app(
    title: str, out: Location, max_bytes: int, lifespan: Callable[[FastAPI], AbstractAsyncContextManager[None]]
) -> FastAPI:
    # FastAPI's own docs pages are turned off, because they load their scripts from a CDN.
    app = _Application(title=title, version=version("folioflow"), lifespan=lifespan, docs_url=None, redoc_url=None)
    _add_web_page(app)
    for failure in _store_errors(out):
        app.add_exception_handler(failure, _store_failed)
    app.add_middleware(SecurityHeaders)
    app.add_middleware(BoundedBodies, max_bytes=max_bytes)
    return app


def _store_errors(out: Location) -> tuple[type[Exception], ...]:
    if out.is_local:
        return OSError, FolioflowError
    # These are slow to import, and a folder needs neither.
    from aiohttp import ClientError
    from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped,unused-ignore]

    return OSError, FolioflowError, BotoCoreError, ClientError


def _add_web_page(app: FastAPI) -> None:
    # Some systems map .js to another MIME type, and browsers then refuse to load the modules.
    mimetypes.add_type("text/javascript", ".js")
    app.add_api_route("/", lambda: FileResponse(_WEB / "index.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(_WEB / "docs.html"), include_in_schema=False)
    app.mount("/web", StaticFiles(directory=_WEB))


async def _store_failed(request: Request, error: Exception) -> JSONResponse:
    _log.warning("%s %a failed: %s", request.method, request.url.path, describe(error))
    cause = "the store denied the server access" if isinstance(error, PermissionError) else _NO_ANSWER
    detail = describe(error) if isinstance(error, FolioflowError) else cause
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "5"})
