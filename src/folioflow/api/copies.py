"""Local copies of files, each made once for all the requests that need it."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Hashable
from contextlib import ExitStack, asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from folioflow.core.scratch import scratch_folder
from folioflow.store.inputs import Fetched

_MOST_UNUSED = 4


@dataclass
class _Copy:
    scratch: ExitStack = field(default_factory=ExitStack)
    making: asyncio.Lock = field(default_factory=asyncio.Lock)
    file: Fetched | None = None
    users: int = 0
    expiry: asyncio.TimerHandle | None = None


class Copies:
    """A copy is kept for `keep_seconds` after its last use, but only the last few are."""

    def __init__(self, keep_seconds: float) -> None:
        self._keep_seconds = keep_seconds
        self._copies: dict[Hashable, _Copy] = {}

    @asynccontextmanager
    async def use(self, key: Hashable, make: Callable[[Path], Awaitable[Fetched]]) -> AsyncIterator[Fetched]:
        """Yield the copy with this key. If there is none, `make` writes it to the folder that it is given."""
        # The dictionary is kept in the order of use.
        copy = self._copies.pop(key, _Copy())
        self._copies[key] = copy
        copy.users += 1
        if copy.expiry:
            copy.expiry.cancel()
        try:
            async with copy.making:
                if not copy.file:
                    # A failed attempt may have left a part of the file.
                    copy.scratch.close()
                    copy.file = await make(copy.scratch.enter_context(scratch_folder()))
            yield copy.file
        finally:
            copy.users -= 1
            if not copy.users:
                copy.expiry = asyncio.get_running_loop().call_later(self._keep_seconds, self._drop, key)
            for unused in [key for key, copy in self._copies.items() if not copy.users][:-_MOST_UNUSED]:
                self._drop(unused)

    def close(self) -> None:
        for key in list(self._copies):
            self._drop(key)

    def _drop(self, key: Hashable) -> None:
        copy = self._copies.pop(key)
        if copy.expiry:
            copy.expiry.cancel()
        copy.scratch.close()
