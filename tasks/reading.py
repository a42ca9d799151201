"""The page task and the region-batch task, both cached by content."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import AbstractAsyncContextManager, nullcontext
from typing import Any, cast
from weakref import WeakValueDictionary

from prefect import State, Task, task
from prefect.serializers import JSONSerializer
from prefect.task_engine import run_task_async
from pydantic import TypeAdapter

from folioflow.core.document import Block
from folioflow.core.errors import CrashError
from folioflow.core.regions import PageAnalysis, Region
from folioflow.parser.intake.pages import Render
from folioflow.parser.readers import Readers
from folioflow.store.cache import record_path
from folioflow.store.summary import Summary
from folioflow.store.usage import Usage
from folioflow.tasks.cache import TaskCache

Guard = Callable[[], AbstractAsyncContextManager[object]]
Work = Callable[[], Awaitable[str]]
_BLOCKS = TypeAdapter(list[Block])


def _given_key(_: object, parameters: dict[str, Any]) -> str:
    return str(parameters["key"])


def _crashed(_task: object, _run: object, state: State[Any]) -> bool:
    """Retry only after a crash, which a passing lack of memory can cause. A hang or an error would recur."""
    return isinstance(state.data, CrashError)


# Results are JSON text: Prefect would store a model's import path with it, and walk all its fields.
# It would walk the fields of arguments too, so they are bound to the `work`.
@task(name="page", task_run_name="{label}", cache_key_fn=_given_key, retries=1, retry_condition_fn=_crashed)
async def analyse_page(label: str, key: str, work: Work) -> str:
    return await work()


# It has no retries of its own, because the VLM client retries single requests.
@task(name="region-batch", task_run_name="{label}", cache_key_fn=_given_key)
async def read_batch(label: str, key: str, work: Work) -> str:
    return await work()


async def _run_task(step: Task[..., Any], **parameters: object) -> State[Any]:
    """Call a task, without reporting the state Pending. It lasts no time, and is a third of the server's work."""
    run = await step.create_local_run()
    state = await run_task_async(step, task_run=run, parameters=parameters, return_type="state")
    return cast(State[Any], state)


class CachedSteps:
    """Runs the pipeline's costly steps as cached tasks, and counts them in the summary."""

    def __init__(self, readers: Readers, cache: TaskCache, summary: Summary, guard: Guard = nullcontext) -> None:
        stored: dict[str, Any] = {
            "persist_result": True,
            "result_storage": cache,
            "result_serializer": JSONSerializer(),
            "cache_result_in_memory": False,
        }
        self._analyse = analyse_page.with_options(**stored)
        self._read = read_batch.with_options(**stored)
        self._readers = readers
        self._cache = cache
        self._summary = summary
        self._guard = guard
        self.usage = Usage()
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def analyse(self, label: str, render: Render) -> PageAnalysis:
        async def work() -> str:
            async with self._guard():
                return await self._readers.analyse_to_json(render)

        result, cached = await self._run(self._analyse, label, "pages", self._readers.page_key(render), work)
        self._summary.pages_cached += cached
        return PageAnalysis.model_validate_json(result)

    async def read(self, label: str, render: Render, regions: Sequence[Region]) -> list[Block]:
        async def work() -> str:
            return _BLOCKS.dump_json(await self._readers.read(render, regions)).decode()

        result, _ = await self._run(self._read, label, "regions", self._readers.batch_key(render, regions), work)
        return _BLOCKS.validate_json(result)

    def task_name(self, label: str) -> str:
        """Return the name that Prefect shows for a step with this label."""
        return label

    async def before_using(self, record: str) -> None:
        """Tell a subclass of a cache record, by its path in the cache, before it is read or written."""

    async def _run(self, step: Task[..., Any], label: str, folder: str, key: str, work: Work) -> tuple[str, bool]:
        path, steps = record_path(folder, key), self._summary.steps
        await self.before_using(path)
        steps[step.name, "running"] += 1
        try:
            # Copies of a page that are in flight together take turns, so that the second finds the first one's result.
            async with self._turns.setdefault(key, asyncio.Lock()):
                state = await _run_task(step, label=self.task_name(label), key=path, work=work)
        finally:
            steps[step.name, "running"] -= 1
        self._cache.raise_disk_error(path)
        cached = state.name == "Cached"
        steps[step.name, "cached" if cached else "done" if state.is_completed() else "failed"] += 1
        self.usage.count(path, cached)
        return await state.aresult(), cached
