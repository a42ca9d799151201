"""Finding a stored document's source again, to draw its pages. Only a copy with the document's content hash is used."""

import asyncio
import hashlib
import math
import os
import re
import shutil
import sys
from collections.abc import AsyncIterator, Callable, Hashable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from folioflow.api.copies import Copies
from folioflow.api.images import Size, draw
from folioflow.api.library.pages import StoredPages
from folioflow.api.library.wire import SourceState
from folioflow.config.settings import Settings
from folioflow.core.errors import FolioflowError, RefusedError, describe
from folioflow.core.scratch import scratch_folder, writing_to_scratch
from folioflow.parser.formats import sniff
from folioflow.parser.intake.identify import identify
from folioflow.parser.workers import WorkerPool
from folioflow.store.inputs import Fetched, as_valid_text, fetch, source_version
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.locations import Location
from folioflow.store.ownership import is_member
from folioflow.store.tree import STATE_FOLDER

T = TypeVar("T")
_KEEP_SECONDS, _WORKER_SECONDS, _THREADS = 600, 120, 16
_UPLOADS = f"/{STATE_FOLDER}/jobs/files/"
# A stored source has this for each byte of its path that is not valid UTF-8.
_ESCAPED_BYTE = re.compile(r"\\x([89a-f][0-9a-f])")
_CONTAINERS = ("zip", "eml", "msg")
_CHANGED = "the source has changed since it was read; parse it again to see its pages"


class SourceError(FolioflowError):
    def __init__(self, state: SourceState, note: str) -> None:
        super().__init__(note)
        self.state = state


class Sources:
    def __init__(self, out: Location, settings: Settings) -> None:
        # The document was read, so it was within the page limit of its own run.
        self._out, self._settings = out, settings.model_copy(update={"max_pages": sys.maxsize})
        self._copies, self._pool = Copies(_KEEP_SECONDS), WorkerPool(2)
        # A source that does not answer must not use up the threads that other requests share.
        self._threads = ThreadPoolExecutor(_THREADS)
        self._checks: set[asyncio.Task[SourceError | None]] = set()

    async def check(self, row: DocumentSummary, stored: StoredPages, seconds: float) -> SourceError | None:
        """Say what is wrong with a document's source. A check that takes longer goes on, since images need its copy."""
        self._checks.add(check := asyncio.create_task(self._check(row, stored)))
        check.add_done_callback(self._checks.discard)
        await asyncio.wait([check], timeout=seconds)
        return check.result() if check.done() else None

    async def image(self, row: DocumentSummary, stored: StoredPages, number: int, size: Size) -> bytes:
        async with self._copy(row, stored.content_hash) as path:
            return (await draw(self._pool, path, number, [size], self._settings))[size]

    async def close(self) -> None:
        for check in self._checks:
            check.cancel()
        await asyncio.to_thread(self._pool.close)
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._copies.close()

    async def _check(self, row: DocumentSummary, stored: StoredPages) -> SourceError | None:
        try:
            if not stored.content_hash:
                await self._find(row)
                return None
            async with self._copy(row, stored.content_hash) as path:
                if stored.has_page_images:
                    await self._pool.run(_WORKER_SECONDS, identify, path, row.name, self._settings)
        except FolioflowError as error:
            return error if isinstance(error, SourceError) else _unreadable(error)
        return None

    async def _find(self, row: DocumentSummary) -> tuple[Location, Hashable]:
        """Return the source, and a key that changes when it does."""
        if not row.source:
            raise SourceError("unreadable", "the source is not known")
        # An upload lies in the output, which may have been moved or mounted elsewhere since.
        _, is_upload, rest = row.source.rpartition(_UPLOADS)
        source = self._out / f"{_UPLOADS[1:]}{rest}" if is_upload else await self._ask_store(Location.of, row.source)
        info = await self._ask_store(source.info)
        if info is None and source.is_local and _ESCAPED_BYTE.search(source.path):
            source = source.at(_ESCAPED_BYTE.sub(lambda byte: os.fsdecode(bytes.fromhex(byte[1])), source.path))
            info = await self._ask_store(source.info)
        if info is None:
            raise SourceError("gone", f"the source is no longer at {as_valid_text(source.url)}")
        return source, (source.url, source_version(info) or row.revision)

    @asynccontextmanager
    async def _copy(self, row: DocumentSummary, content_hash: str) -> AsyncIterator[Path]:
        source, key = await self._find(row)
        async with self._copies.use(key, partial(self._ask_store, _download, source)) as whole:
            if whole.content_hash == content_hash:
                yield whole.path
            elif is_member(row.name, row.source):
                unpack = partial(self._unpack, whole.path, row.name, content_hash)
                async with self._copies.use((key, row.name, content_hash), unpack) as member:
                    yield member.path
            else:
                raise SourceError("changed", _CHANGED)

    async def _ask_store(self, function: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.wrap_future(self._threads.submit(function, *arguments))
        except Exception as error:
            # Each kind of store has errors of its own.
            raise _unreadable(error) from None

    async def _unpack(self, container: Path, name: str, content_hash: str, folder: Path) -> Fetched:
        arguments = (container, f"/{name}", content_hash, folder / "member", self._settings)
        if not await self._pool.run(_WORKER_SECONDS, _extract, *arguments):
            raise SourceError("changed", _CHANGED)
        return Fetched(folder / "member", content_hash)


def _extract(container: Path, name: str, content_hash: str, target: Path, settings: Settings) -> bool:
    """Find a member at any depth of an archive or a mail, and move it to `target`. This runs in a worker."""
    from folioflow.parser.native.dispatch import read_native

    try:
        format = sniff(container)
    except RefusedError:
        return False
    with scratch_folder() as scratch:
        for member in read_native(container, format, settings, scratch).members if format in _CONTAINERS else ():
            if member.path and name.endswith(f"/{member.name}") and _hash_of(member.path) == content_hash:
                shutil.move(member.path, target)
                return True
            if (
                member.path
                and f"/{member.name}/" in name
                and _extract(member.path, name, content_hash, target, settings)
            ):
                return True
    return False


def _hash_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _download(source: Location, folder: Path) -> Fetched:
    with writing_to_scratch():
        return fetch(source, folder, math.inf)


def _unreadable(error: Exception) -> SourceError:
    return SourceError("unreadable", f"the source cannot be opened: {describe(error)}")
