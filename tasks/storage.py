"""Calls to the store, with the one retry policy that waits out a failure of about 90 seconds."""

import asyncio
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import opaque

from folioflow.core.errors import DISK_PROBLEMS, FolioflowError, writing_to
from folioflow.core.scratch import writing_to_scratch
from folioflow.parser.workers import WorkerPool
from folioflow.store.inputs import Fetched, Input, fetch
from folioflow.store.lock import locked
from folioflow.store.tree import Tree
from folioflow.tasks.writers import WRITE_SECONDS, call_unless_locked

T = TypeVar("T")
RETRY_DELAYS = [1.0, 5.0, 20.0, 60.0]
_PERMANENT_ERRORS = (
    FolioflowError,
    FileNotFoundError,
    FileExistsError,
    PermissionError,
    IsADirectoryError,
    NotADirectoryError,
)


def _is_permanent(error: object) -> bool:
    return isinstance(error, _PERMANENT_ERRORS) or (isinstance(error, OSError) and error.errno in DISK_PROBLEMS)


def _should_retry(_task: object, _run: object, state: State[Any]) -> bool:
    return not _is_permanent(state.data)


storage_task = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=len(RETRY_DELAYS),
    retry_delay_seconds=RETRY_DELAYS,
    retry_condition_fn=_should_retry,
    task_run_name="{label}",
)


@storage_task
async def _retry_as_task(label: str, function: Any, args: Any) -> Any:
    return await asyncio.to_thread(function, *args)


async def with_retries(function: Callable[..., T], *args: Any, label: str | None = None) -> T:
    """Call a blocking function in a thread, and retry it unless its error is permanent.

    With a `label` such as "fetch a.pdf", the retries appear in Prefect as a task run of that name. The first try never
    does, because a task run costs more than moving a small document.
    """
    for delay in RETRY_DELAYS:
        try:
            return await asyncio.to_thread(function, *args)
        except Exception as error:
            if _is_permanent(error):
                raise
        if label:
            # `opaque` keeps Prefect from searching a whole document for futures.
            return cast(T, await _retry_as_task.with_options(name=label.split()[0])(label, function, opaque(args)))
        await asyncio.sleep(delay)
    return await asyncio.to_thread(function, *args)


async def with_lock(
    tree: Tree,
    doc_id: str,
    function: Callable[..., T],
    *args: Any,
    label: str | None = None,
    writers: WorkerPool | None = None,
) -> T:
    """Like `with_retries`, but hold the document's lock during each try. An idle one of the `writers` tries first."""
    holder, cancelled = uuid.uuid4().hex, threading.Event()

    def call() -> T:
        if writers:
            # Whatever went wrong there recurs here with its own type, which decides on retries.
            with suppress(FolioflowError):
                call_there = partial(call_unless_locked, tree, doc_id, holder, function, *args)
                return writers.call_if_idle(WRITE_SECONDS, call_there)
        with writing_to(tree.out.url), locked(tree, doc_id, holder, cancelled):
            return function(*args)

    try:
        return await with_retries(call, label=label)
    finally:
        # Cancelling does not stop a thread, which might go on waiting for the lock.
        cancelled.set()


async def fetch_source(item: Input, scratch: Path, max_mb: float, label: str | None = None) -> Fetched:
    """Copy a source file into a scratch folder."""
    with writing_to_scratch():
        return await with_retries(fetch, item.location, scratch, max_mb, label=label)
