"""Building the job API's FastAPI application."""

import asyncio
import logging
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path

from aiohttp import ClientError
from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped,unused-ignore]
from fastapi import FastAPI, Request
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles

from folioflow.api import job_routes, result_routes, server_routes, submit_routes
from folioflow.api.bodies import BoundedBodies
from folioflow.api.context import Parts
from folioflow.api.headers import SecurityHeaders
from folioflow.api.images import PageImages
from folioflow.api.keys import Keys
from folioflow.api.library.app import add_library
from folioflow.api.library.context import Library
from folioflow.api.metrics import CountRequests, Metrics
from folioflow.api.runner import RunnerProcess
from folioflow.api.settings import ApiSettings
from folioflow.config.settings import Settings
from folioflow.core.errors import FolioflowError, describe
from folioflow.parser.workers import WorkerPool
from folioflow.store.locations import Location

_WEB = Path(__file__).with_name("web")
_BOX = "Left, top, right and bottom, each from 0 to 1, measured from the top left of the page's image."
_log = logging.getLogger(__name__)


def create_app(out: Location, api: ApiSettings, settings: Settings) -> FastAPI:
    keys = Keys(api.all_keys, api.all_review_keys)
    library = Library(out, settings, keys, has_jobs=True)
    # Accept long files, since `pages` may select a few pages. Never try the operator's PDF password on uploads.
    settings = settings.model_copy(update={"max_pages": max(settings.max_pages, api.max_pages), "password": None})
    # Separate pools for checking uploads and rendering pages, so that browsing a result never delays a submission.
    checkers, painters, metrics = WorkerPool(2), WorkerPool(2), Metrics()
    runner = RunnerProcess(out, api.gpu_device_id, metrics.count_job)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with runner.running():
            yield
        for pool in (checkers, painters):
            await asyncio.to_thread(pool.close)

    # FastAPI's own docs pages are turned off, because they load their scripts from a CDN.
    app = FastAPI(
        title="folioflow job API", version=version("folioflow"), lifespan=lifespan, docs_url=None, redoc_url=None
    )
    images = PageImages(painters, settings)
    app.state.parts = Parts(out, api, settings, keys, metrics, runner, checkers, images)
    for routes in (submit_routes, job_routes, result_routes, server_routes):
        app.include_router(routes.router)
    add_library(app, library)
    _add_web_page(app)
    # Pydantic takes no description from a named tuple. FastAPI keeps the schema that it has made.
    app.openapi()["components"]["schemas"]["Box"]["description"] = _BOX
    for failure in (OSError, BotoCoreError, ClientError, FolioflowError):
        app.add_exception_handler(failure, _store_failed)
    app.add_middleware(CountRequests, metrics=metrics)
    app.add_middleware(SecurityHeaders)
    app.add_middleware(BoundedBodies, max_bytes=api.max_bytes)
    return app


def _add_web_page(app: FastAPI) -> None:
    # Some systems map .js to another MIME type, and browsers then refuse to load the modules.
    mimetypes.add_type("text/javascript", ".js")
    app.add_api_route("/", lambda: FileResponse(_WEB / "index.html"), include_in_schema=False)
    app.add_api_route("/docs", lambda: FileResponse(_WEB / "docs.html"), include_in_schema=False)
    app.mount("/web", StaticFiles(directory=_WEB))


async def _store_failed(request: Request, error: Exception) -> JSONResponse:
    _log.warning("%s %a failed: %s", request.method, request.url.path, describe(error))
    detail = describe(error) if isinstance(error, FolioflowError) else "the store did not answer; try again"
    return JSONResponse({"detail": detail}, 503, {"Retry-After": "5"})
