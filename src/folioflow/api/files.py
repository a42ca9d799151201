"""Answering with stored files. The job routes and the library's share these."""

import re
from collections.abc import Iterator
from typing import IO, Any

from fastapi import Response
from fastapi.responses import StreamingResponse

from folioflow.api.access import problems
from folioflow.store.locations import Location

_CHUNK = 1 << 18
_FIGURE_TYPES = {"jpg": "image/jpeg", "png": "image/png", "webp": "image/webp"}
_FIGURE_NAME = re.compile(rf"[0-9a-z-]{{1,100}}\.({'|'.join(_FIGURE_TYPES)})")
FIGURE_ROUTE: dict[str, Any] = {
    "response_class": Response,
    "responses": {200: {"content": {media_type: {} for media_type in _FIGURE_TYPES.values()}}},
}


def file_route(media_type: str, conflict: str) -> dict[str, Any]:
    """Describe a route that answers with a file, or with 409 for this cause."""
    return {"response_class": Response, "responses": {200: {"content": {media_type: {}}}, **problems({409: conflict})}}


def stored_figure(folder: Location, name: str) -> Response | None:
    known = _FIGURE_NAME.fullmatch(name)
    picture = known and (folder / name).read()
    return Response(picture, media_type=_FIGURE_TYPES[known[1]]) if known and picture else None


def attachment(file: IO[bytes], name: str, media_type: str) -> Response:
    def chunks() -> Iterator[bytes]:
        with file:
            file.seek(0)
            while chunk := file.read(_CHUNK):
                yield chunk

    headers = {"Content-Disposition": f'attachment; filename="{name}"', "Content-Length": str(file.seek(0, 2))}
    return StreamingResponse(chunks(), media_type=media_type, headers=headers)
