"""Adding the library to an application."""

from fastapi import APIRouter, FastAPI

from folioflow.api.library import correction_routes
from folioflow.api.library.context import Library

_ROUTERS: list[APIRouter] = [correction_routes.router]


def add_library(app: FastAPI, library: Library) -> None:
    app.state.library = library
    for router in _ROUTERS:
        app.include_router(router)
