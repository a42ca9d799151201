"""One writer at a time for a document's files, across machines."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager

from folioflow.store.tree import Tree

# A lock is held while files are written, not while pages are read. One that stays this long has lost its holder.
STALE_SECONDS = 60.0


@contextmanager
def locked(tree: Tree, doc_id: str, holder: str) -> Iterator[None]:
    """A holder that comes again, after the store failed under it, finds its own lock and goes on."""
    file, mine = tree.lock(doc_id), json.dumps({"format_version": 1, "holder": holder}).encode()
    seen, since, vanished = None, 0.0, False
    while True:
        try:
            file.create(mine)
            break
        except OSError as error:
            # Stores differ in the error they give for an object that exists.
            found = file.read()
            if found is None and vanished and not isinstance(error, FileExistsError):
                raise
        vanished = found is None
        if found == mine:
            break
        # Timed by the one who waits, so that no two clocks are compared.
        if found != seen:
            seen, since = found, time.monotonic()
        elif found is not None and time.monotonic() - since > STALE_SECONDS:
            file.delete()
        time.sleep(0.1)
    try:
        yield
    finally:
        file.delete()
