"""Checking a request's key, and describing a route's errors. The job routes and the library's share these."""

from typing import Annotated, Any

from fastapi import Depends, HTTPException
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel

from folioflow.api.keys import Keys

KEYED = {401: "The key is missing or wrong", 503: "The store did not answer"}
Bearer = Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]


class Problem(BaseModel):
    detail: str


def problems(causes: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    """Describe a route's error responses for the OpenAPI docs."""
    return {status: {"model": Problem, "description": cause} for status, cause in causes.items()}


def own_collection(keys: Keys, bearer: HTTPAuthorizationCredentials | None) -> str:
    """Return the collection that belongs to the request's key, or answer 401."""
    # Starlette has decoded the header as Latin-1.
    collection = keys.collection_of(bearer.credentials.encode("latin-1")) if bearer else None
    if not collection:
        raise HTTPException(401, "the key is missing or wrong", {"WWW-Authenticate": "Bearer"})
    return collection
