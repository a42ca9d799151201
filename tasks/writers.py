"""Processes that publish documents for a large run.

Publishing makes over a hundred system calls, and after each one a thread must take Python's lock back from the others.
With many workers, that would set the pace of the whole run.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

from folioflow.parser.workers import WorkerPool
from folioflow.store.inputs import Input
from folioflow.store.lock import locked
from folioflow.store.publish import Publication, publish
from folioflow.store.sidecars import is_current
from folioflow.store.tree import Tree

T = TypeVar("T")
WRITE_SECONDS = 900
# With fewer, the flow's process keeps up, or the run is over before the writers have paid for their start.
_FEWEST_WORKERS, _FEWEST_DOCUMENTS = 8, 200
_WRITERS = 3


@contextmanager
def open_writers(tree: Tree, workers: int, documents: int) -> Iterator[WorkerPool | None]:
    """Start the writers, if this run gains by them."""
    if not tree.out.is_local or workers < _FEWEST_WORKERS or documents < _FEWEST_DOCUMENTS:
        yield None
        return
    with closing(WorkerPool(_WRITERS)) as pool:
        for _ in range(_WRITERS):
            pool.start_one(__name__)
        yield pool


def call_unless_locked(tree: Tree, doc_id: str, holder: str, function: Callable[..., T], *args: Any) -> T:
    """Call a function under the document's lock. A writer does not wait for one, because that cannot be cancelled."""
    (gives_up := threading.Event()).set()
    with locked(tree, doc_id, holder, gives_up):
        return function(*args)


def publish_if_current(source: Input, *arguments: Any) -> Publication | None:
    """Publish unless the source has changed. Under the lock, this keeps an older version from replacing a newer one."""
    return publish(*arguments) if is_current(source) else None
