"""Gathering the requests of many callers into batches."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")


class Batcher(Generic[T, R]):
    """Runs the items that arrived while the model was busy as one batch. A lone item runs at once.

    With `size`, the oldest item is batched with those closest to it in size. Up to `at_once` batches run side by side.
    """

    def __init__(
        self,
        run: Callable[[list[T]], Sequence[R]],
        limit: Callable[[], int],
        executor: Executor,
        size: Callable[[T], float] = lambda item: 0,
        at_once: int = 1,
    ) -> None:
        self._run, self._limit, self._executor, self._size, self._at_once = run, limit, executor, size, at_once
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._draining: list[asyncio.Task[None]] = []

    async def submit(self, item: T) -> R:
        result: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, result))
        self._draining = [task for task in self._draining if not task.done()]
        if len(self._draining) < self._at_once:
            self._draining.append(asyncio.create_task(self._drain()))
        return await result

    async def _drain(self) -> None:
        while self._waiting:
            await self._run_batch(self._take())

    def _take(self) -> list[tuple[T, asyncio.Future[R]]]:
        """Remove and return the next batch, dropping cancelled items."""
        wanted = [entry for entry in self._waiting if not entry[1].done()]
        nearest = sorted(wanted, key=lambda entry: abs(self._size(entry[0]) - self._size(wanted[0][0])))
        batch = nearest[: self._limit()]
        taken = {result for _, result in batch}
        self._waiting = [entry for entry in wanted if entry[1] not in taken]
        return batch

    async def _run_batch(self, batch: list[tuple[T, asyncio.Future[R]]]) -> None:
        if not (batch := [entry for entry in batch if not entry[1].done()]):
            return
        try:
            outcomes = await asyncio.wrap_future(self._executor.submit(self._run, [item for item, _ in batch]))
        except Exception as error:
            if len(batch) > 1:
                # Retry each half, so that one bad item does not fail the others.
                await self._run_batch(batch[: len(batch) // 2])
                await self._run_batch(batch[len(batch) // 2 :])
            elif not batch[0][1].done():
                batch[0][1].set_exception(error)
            return
        for (_, result), outcome in zip(batch, outcomes, strict=True):
            if not result.done():
                result.set_result(outcome)
