import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from folioflow.models.gpu.batcher import Batcher


@pytest.fixture
def thread():
    with ThreadPoolExecutor(1) as executor:
        yield executor


def doubling(batches):
    def run(items):
        batches.append(items)
        if 13 in items:
            raise ValueError("unlucky")
        return [2 * item for item in items]

    return run


async def test_each_caller_gets_its_own_result_from_shared_batches(thread):
    batches = []
    batcher = Batcher(doubling(batches), lambda: 4, thread)
    assert await asyncio.gather(*map(batcher.submit, range(6))) == [0, 2, 4, 6, 8, 10]
    assert await batcher.submit(7) == 14
    assert batches == [[0, 1, 2, 3], [4, 5], [7]]


async def test_the_oldest_item_goes_first_with_those_nearest_in_size(thread):
    batches = []
    batcher = Batcher(doubling(batches), lambda: 3, thread, size=float)
    await asyncio.gather(*map(batcher.submit, [100, 1, 2, 90, 3, 105]))
    assert batches == [[100, 105, 90], [1, 2, 3]]


async def test_as_many_batches_as_allowed_run_side_by_side():
    batches, both = [], threading.Barrier(2, timeout=20)

    def run(items):
        both.wait()
        return doubling(batches)(items)

    with ThreadPoolExecutor(2) as threads:
        batcher = Batcher(run, lambda: 2, threads, at_once=2)
        assert await asyncio.gather(*map(batcher.submit, range(7))) == [0, 2, 4, 6, 8, 10, 12]
    assert sorted(batches) == [[0, 1], [2, 3], [4, 5], [6]]


async def test_a_bad_item_fails_alone(thread):
    batcher = Batcher(doubling([]), lambda: 8, thread)
    *others, bad, last = await asyncio.gather(*map(batcher.submit, [1, 2, 13, 4]), return_exceptions=True)
    assert (others, str(bad), last) == ([2, 4], "unlucky", 8)


async def test_a_cancelled_item_never_reaches_the_model(thread):
    batches, release = [], threading.Event()
    batcher = Batcher(lambda items: release.wait() and doubling(batches)(items), lambda: 1, thread)
    first, second, third = (asyncio.create_task(batcher.submit(item)) for item in (1, 2, 3))
    await asyncio.sleep(0.01)
    second.cancel()
    release.set()
    assert (await first, await third, batches) == (2, 6, [[1], [3]])
