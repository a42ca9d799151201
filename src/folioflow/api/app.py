"""Building the job API's FastAPI application."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from folioflow.api import job_routes, result_routes, server_routes, submit_routes
from folioflow.api.base import base_app
from folioflow.api.context import Parts
from folioflow.api.images import PageImages
from folioflow.api.keys import Keys
from folioflow.api.library.app import add_library
from folioflow.api.library.context import Library
from folioflow.api.metrics import CountRequests, Metrics
from folioflow.api.runner import RunnerProcess
from folioflow.api.settings import ApiSettings
from folioflow.config.settings import Settings
from folioflow.parser.workers import WorkerPool
from folioflow.store.locations import Location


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
        async with library.serving(), runner.running():
            yield
        for pool in (checkers, painters):
            await asyncio.to_thread(pool.close)

    app = base_app("folioflow job API", out, api.max_bytes, lifespan)
    images = PageImages(painters, settings)
    app.state.parts = Parts(out, api, settings, keys, metrics, runner, checkers, images)
    for routes in (submit_routes, job_routes, result_routes, server_routes):
        app.include_router(routes.router)
    add_library(app, library)
    app.add_middleware(CountRequests, metrics=metrics)
    return app
