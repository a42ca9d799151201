"""The tasks that move a document in and out. They wait out a store that fails for a while."""

import asyncio
from pathlib import Path
from typing import Any

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.utilities.annotations import opaque

from folioflow.document import Document
from folioflow.errors import FolioflowError
from folioflow.inputs import Fetched, Input, fetch
from folioflow.store.publish import publish, withdraw
from folioflow.store.tree import Tree

_LASTING = (FolioflowError, FileNotFoundError, FileExistsError, PermissionError, IsADirectoryError, NotADirectoryError)


def _may_pass(_task: object, _run: object, state: State[Any]) -> bool:
    return not isinstance(state.data, _LASTING)


_storage_task = task(
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=4,
    retry_delay_seconds=[1, 5, 20, 60],
    retry_condition_fn=_may_pass,
    task_run_name="{label}",
)


@_storage_task
async def _call(label: str, function: Any, args: Any) -> Any:
    return await asyncio.to_thread(function, *args)


_fetch, _publish, _withdraw = (_call.with_options(name=name) for name in ("fetch", "publish", "withdraw"))


# `opaque` keeps Prefect from walking a whole document in search of futures.
async def fetch_source(item: Input, scratch: Path, max_mb: float) -> Fetched:
    fetched: Fetched = await _fetch(f"fetch {item.name}", fetch, opaque((item.location, scratch, max_mb)))
    return fetched


async def publish_document(tree: Tree, document: Document, figures: Path, keep_headers: bool) -> None:
    await _publish(f"publish {document.name}", publish, opaque((tree, document, figures, keep_headers)))


async def withdraw_document(tree: Tree, doc_id: str, name: str) -> None:
    await _withdraw(f"withdraw {name}", withdraw, opaque((tree, doc_id, name)))
