"""Keeping the index up to date with an output. It lives in a scratch folder, so browsing writes nothing to the output.

The output is listed only when the index is asked for. One thread does all the writing, in short turns: first every
document's row, which is enough to list it, and then its blocks.
"""

import math
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from folioflow.core.errors import FolioflowError
from folioflow.core.hashing import digest
from folioflow.core.scratch import scratch_folder
from folioflow.store.inputs import source_version
from folioflow.store.library import database as tables
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.library.database import Step
from folioflow.store.library.reading import collections, read_blocks, read_summary, with_corrections
from folioflow.store.locations import Location
from folioflow.store.planning.manifest import Manifest
from folioflow.store.results import versions
from folioflow.store.tree import Tree

# An output that is listed this quickly is listed for every request. Any other is, once its listing is this old.
_QUICK_SECONDS, _FRESH_SECONDS = 0.1, 3
# While documents are being read, listing takes no more than this share of the time.
_LISTING_SHARE = 0.1
_WAIT_SECONDS, _SAVE_WAIT_SECONDS = 0.5, 10
# Listing more documents takes too long to wait for. The answer then says that it may be behind.
_MOST_DOCUMENTS_WAITED_FOR = 2000
_DOCUMENTS_PER_TURN, _REQUESTS_AT_ONCE = 32, 16
# A document's version ends in this and its corrections' version, if it has any.
_CORRECTED = " corrected "


class Index:
    def __init__(self, out: Location) -> None:
        self._out = out
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="folioflow-index")
        self._fetchers = ThreadPoolExecutor(_REQUESTS_AT_ONCE)
        self._scratch, self._lock = ExitStack(), threading.Lock()
        self._listing: Future[None] | None = None
        self._listed_at, self._deadline, self._listing_seconds = -math.inf, 0.0, 0.0
        self._documents = 0
        self._failure: Exception | None = None
        self._all_read = threading.Event()
        self._all_read.set()

    def refresh(self) -> Future[None]:
        """Start listing the output, unless that is under way or was just done."""
        with self._lock:
            now = time.monotonic()
            if not self._listing or (self._listing.done() and now - self._listed_at > self._fresh_seconds):
                self._database  # noqa: B018  (made here, so that no reader comes before its tables)
                if self._all_read.is_set() and self._documents <= _MOST_DOCUMENTS_WAITED_FOR:
                    self._deadline = now + _WAIT_SECONDS
                self._listing = self._submit(self._list)
            return self._listing

    @contextmanager
    def reading(self, waits_for_listing: bool = False) -> Iterator[tuple[sqlite3.Connection, bool]]:
        """Wait briefly for the index to catch up with the output. Yield a snapshot, and whether it is still behind.

        With `waits_for_listing`, the snapshot has what the manifest says, however long the listing takes.
        """
        is_stale = time.monotonic() - self._listed_at > 2 * self._fresh_seconds
        listing = self.refresh()
        if waits_for_listing:
            listing.result()
        if is_stale:
            wait([listing], max(0, self._deadline - time.monotonic()))
            self._all_read.wait(max(0, self._deadline - time.monotonic()))
        is_behind = (is_stale and not listing.done()) or not self._all_read.is_set()
        if failure := self._failure:
            raise failure.with_traceback(None)
        with _as_our_error(), closing(sqlite3.connect(self._file)) as database:
            database.execute("begin")
            yield database, is_behind

    def update(self, tree: Tree, doc_id: str) -> None:
        """Read a document that was just written, without waiting for a listing to show it."""

        def read_again() -> None:
            query = "select id from documents where collection = ? and doc_id = ?"
            for (document,) in self._database.execute(query, [tree.collection, doc_id]).fetchall():
                tables.set_row(self._database, document, summary := _row(tree, doc_id, has_corrections=True))
                if summary:
                    tables.set_blocks(self._database, document, summary, read_blocks(tree, summary))

        if self._listing:
            wait([self._submit(read_again)], _SAVE_WAIT_SECONDS)

    def close(self) -> None:
        self._writer.shutdown(cancel_futures=True)
        self._fetchers.shutdown()
        self._scratch.close()

    @property
    def _fresh_seconds(self) -> float:
        """How long a listing is good for."""
        if not self._all_read.is_set():
            return self._listing_seconds / _LISTING_SHARE
        return 0 if self._listing_seconds < _QUICK_SECONDS else _FRESH_SECONDS

    @cached_property
    def _file(self) -> Path:
        return self._scratch.enter_context(scratch_folder()) / "library.db"

    @cached_property
    def _database(self) -> sqlite3.Connection:
        with _as_our_error():
            return self._scratch.enter_context(closing(tables.create(self._file)))

    def _submit(self, turn: Callable[[], None]) -> Future[None]:
        """Run a turn as one transaction. Its failure is raised to readers until the output has been listed again."""

        def run() -> None:
            try:
                with _as_our_error(), self._database:
                    turn()
            except Exception as error:
                self._failure = error
                self._all_read.set()

        return self._writer.submit(run)

    def _list(self) -> None:
        started, trees = time.monotonic(), collections(self._out)
        tables.set_collections(self._database, [tree.collection for tree in trees])
        for tree in trees:
            tables.set_versions(self._database, tree.collection, _versions(tree))
            self._read_manifest(tree)
        if self._all_read.is_set() and self._due():
            self._all_read.clear()
            self._submit(self._read_some)
        self._database.commit()
        (self._documents,) = self._database.execute("select count(*) from documents").fetchone()
        self._listed_at, self._failure = time.monotonic(), None
        self._listing_seconds = self._listed_at - started

    def _read_manifest(self, tree: Tree) -> None:
        version = digest(sorted((path, source_version(info)) for path, info in tree.manifest.stream()))
        update = "update collections set manifest_version = ?1 where name = ?2 and manifest_version is not ?1"
        if self._database.execute(update, [version, tree.collection]).rowcount:
            # The results can be listed without it.
            with suppress(FolioflowError, PermissionError):
                tables.set_manifest(self._database, tree.collection, Manifest(tree).entries())

    def _due(self) -> list["_Due"]:
        """Return the next documents to read. Those that need review come first, so that the queue fills early."""
        rows = self._database.execute(
            "select id, collection, doc_id, version, next_step, summary from documents where next_step is not null "
            "order by next_step, needs_review desc, sort_name limit ?",
            [_DOCUMENTS_PER_TURN],
        )
        return [_Due(document, Tree(self._out, collection), *rest) for document, collection, *rest in rows]

    def _read_some(self) -> None:
        if not (due := self._due()):
            self._all_read.set()
            return
        # Threads hide a bucket's latency, and would only slow a disk down.
        each = map if self._out.is_local else self._fetchers.map
        for write in each(_fetch, due):
            write(self._database)
        # The executor refuses new work once the index is being closed.
        with suppress(RuntimeError):
            self._submit(self._read_some)


class _Due(NamedTuple):
    document: int
    tree: Tree
    doc_id: str
    version: str
    step: Step
    summary: str


def _fetch(due: _Due) -> Callable[[sqlite3.Connection], None]:
    """Fetch what a document's next step needs, and return the function that writes it."""
    if due.step == Step.ROW:
        row = _row(due.tree, due.doc_id, _CORRECTED in due.version)
        return lambda database: tables.set_row(database, due.document, row)
    summary = DocumentSummary.model_validate_json(due.summary)
    blocks = read_blocks(due.tree, summary)
    return lambda database: tables.set_blocks(database, due.document, summary, blocks)


def _row(tree: Tree, doc_id: str, has_corrections: bool) -> DocumentSummary | None:
    summary = read_summary(tree, doc_id)
    return with_corrections(tree, summary) if summary and has_corrections else summary


def _versions(tree: Tree) -> Iterator[tuple[str, str]]:
    corrected = {
        path.rpartition("/")[2].removesuffix(".json"): f"{_CORRECTED}{source_version(info)}"
        for path, info in tree.corrections.stream()
    }
    return ((doc_id, version + corrected.get(doc_id, "")) for doc_id, version in versions(tree))


@contextmanager
def _as_our_error() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise FolioflowError(f"the library's index in the scratch folder (TMPDIR) failed: {error}") from None
