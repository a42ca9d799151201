"""Adding the library to an application, and the application of `folioflow view`, which has nothing else."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI

from folioflow.api.base import base_app
from folioflow.api.keys import Keys
from folioflow.api.library import correction_routes, document_routes, list_routes
from folioflow.api.library.context import Library
from folioflow.config.settings import Settings
from folioflow.store.locations import Location

_ROUTERS = [list_routes.router, document_routes.router, correction_routes.router]
# The only bodies are corrections.
_MAX_BODY_BYTES = 100 << 20


def add_library(app: FastAPI, library: Library) -> None:
    app.state.library = library
    for router in _ROUTERS:
        app.include_router(router)


def create_view_app(out: Location, settings: Settings, key: str) -> FastAPI:
    library = Library(out, settings, Keys([key], [key]), has_jobs=False)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        async with library.serving():
            library.index.refresh()
            yield

    app = base_app("folioflow library", out, _MAX_BODY_BYTES, lifespan)
    add_library(app, library)
    app.add_api_route("/health", lambda: {"status": "healthy"}, include_in_schema=False)
    return app
