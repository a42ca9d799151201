"""A bound on what any request may send, whatever its headers claim."""

import asyncio
from contextlib import suppress

from fastapi import HTTPException
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# For the form around a file.
_FRAMING = 64 << 10
_DRAIN_BYTES, _DRAIN_SECONDS = 16 << 20, 30


def too_large(max_bytes: int) -> HTTPException:
    return HTTPException(413, f"the file is larger than the limit of {max_bytes / 2**20:g} MB (MAX_FILE_SIZE_MB)")


class BoundedBodies:
    """A refusal is sent at once, and ends the connection.

    Many clients read no answer before they have sent all, and would see only a reset. So what follows is thrown away
    until a little past the limit, and then cut off.
    """

    def __init__(self, app: ASGIApp, max_bytes: int) -> None:
        self._app, self._max_bytes = app, max_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope) if scope["type"] == "http" else Headers()
        declared, limit = int(headers.get("content-length", 0)), self._max_bytes + _FRAMING
        unread, received = bool(declared or "transfer-encoding" in headers), 0

        async def counted() -> Message:
            nonlocal unread, received
            message = await receive()
            received += len(message.get("body", b""))
            unread = message.get("more_body", False)
            return message

        async def bounded() -> Message:
            if declared <= limit:
                message = await counted()
                if received <= limit:
                    return message
            raise too_large(self._max_bytes)

        async def closing(message: Message) -> None:
            if unread and message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], (b"connection", b"close")]
            elif unread and not message.get("more_body"):
                await send({**message, "more_body": True})
                with suppress(TimeoutError):
                    async with asyncio.timeout(_DRAIN_SECONDS):
                        while unread and received <= limit + _DRAIN_BYTES:
                            await counted()
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, *((bounded, closing) if unread else (receive, send)))
