import asyncio
import errno
import os
from contextlib import closing
from functools import partial
from unittest.mock import Mock

import pytest

from folioflow.core.errors import FolioflowError
from folioflow.parser.workers import WorkerPool
from folioflow.store.locations import Location
from folioflow.store.lock import locked
from folioflow.store.tree import Tree
from folioflow.tasks.storage import with_lock, with_retries
from folioflow.tasks.writers import call_unless_locked


@pytest.mark.parametrize(
    ("number", "calls"), [(errno.EIO, 3), (errno.ENOSPC, 1), (errno.EDQUOT, 1), (errno.EROFS, 1), (errno.EACCES, 1)]
)
async def test_only_an_error_that_may_pass_is_retried(monkeypatch, number, calls):
    monkeypatch.setattr("folioflow.tasks.storage.RETRY_DELAYS", [0, 0])
    write = Mock(side_effect=OSError(number, "failed"))

    with pytest.raises(OSError, match="failed"):
        await with_retries(write)

    assert write.call_count == calls


async def test_a_cancelled_call_stops_waiting_for_the_lock():
    tree, write = Tree(Location.of("out")), Mock()
    with locked(tree, "d", "another run"):
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(with_lock(tree, "d", write), 0.2)
        await asyncio.get_running_loop().shutdown_default_executor()

    write.assert_not_called()


@pytest.fixture
def writers():
    with closing(WorkerPool(1)) as pool:
        pool.start_one()
        yield pool


async def test_a_writer_makes_the_call_under_the_lock_and_its_errors_keep_their_type(writers):
    tree = Tree(Location.of("out"))

    assert await with_lock(tree, "d", os.getpid, writers=writers) != os.getpid()
    assert b"holder" in await with_lock(tree, "d", tree.lock("d").read, writers=writers)
    with pytest.raises(FileNotFoundError):
        await with_lock(tree, "d", os.stat, "missing", writers=writers)
    assert not tree.lock("d").info()


async def test_a_writer_that_dies_leaves_its_lock_and_its_work_to_this_process(writers):
    tree, writer = Tree(Location.of("out")), await writers.run(60, os.getpid)

    await asyncio.wait_for(
        with_lock(tree, "d", exec, f"import os; os.getpid() == {writer} and os._exit(1)", {}, writers=writers), 30
    )

    assert not tree.lock("d").info()
    assert await with_lock(tree, "d", os.getpid, writers=writers) == os.getpid()


async def test_a_writer_does_not_wait_for_a_lock(writers):
    tree, writer = Tree(Location.of("out")), await writers.run(60, os.getpid)

    with locked(tree, "d", "another run"), pytest.raises(FolioflowError, match="still writing"):
        writers.call_if_idle(60, partial(call_unless_locked, tree, "d", "this run", os.getpid))

    assert await with_lock(tree, "d", os.getpid, writers=writers) == writer
