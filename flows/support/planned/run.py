"""What the documents of one run share, and the changes to stored results that read no source."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from folioflow.parser.pipeline import Order, Pipeline
from folioflow.parser.workers import WorkerPool
from folioflow.store.inputs import Fetched, Input
from folioflow.store.planning.checks import Plan
from folioflow.store.planning.manifest import Entry
from folioflow.store.publish import rechunk, withdraw_unless_taken
from folioflow.store.summary import Summary
from folioflow.tasks.storage import with_lock

T = TypeVar("T")
R = TypeVar("R")
# Documents that are being fetched, or waiting to start their pages. More would only fill the scratch disk.
MAX_OPENING = 8


@dataclass
class Run:
    plan: Plan
    pipeline: Pipeline
    summary: Summary
    page_order: Callable[[Input, Fetched], Order]
    writers: WorkerPool | None = None
    _slots: dict[int, asyncio.Semaphore] = field(default_factory=dict)

    def slots(self, depth: int) -> asyncio.Semaphore:
        """Return the bound on unfinished documents that lie in this many containers.

        A container keeps its slot while its members run. If they needed the same slots, all could wait for ever.
        """
        return self._slots.setdefault(depth, asyncio.Semaphore(MAX_OPENING + self.pipeline.pages_in_flight))

    async def each(self, action: Callable[[T], Coroutine[Any, Any, R]], items: Iterable[T], depth: int) -> list[R]:
        """Run an action for many documents at once, each in one of the slots for this depth."""
        slots, tasks = self.slots(depth), []
        try:
            async with asyncio.TaskGroup() as group:
                for item in items:
                    await slots.acquire()
                    tasks.append(group.create_task(action(item)))
                    tasks[-1].add_done_callback(lambda _: slots.release())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return [task.result() for task in tasks]

    async def delete(self, entries: Iterable[Entry]) -> None:
        """Delete these documents' results, in order."""
        tree, manifest = self.plan.tree, self.plan.manifest
        for entry in entries:
            # A member may have taken a file's name during this run, or a file a member's.
            if (manifest.get(entry.doc_id) or entry).container != entry.container:
                continue
            arguments = (tree, entry.doc_id, entry.name, entry.source)
            await with_lock(tree, entry.doc_id, withdraw_unless_taken, *arguments, label=f"withdraw {entry.name}")
            manifest.record_deleted(entry.doc_id)
            self.summary.deleted += 1

    async def rechunked(self, entry: Entry, depth: int) -> Entry | None:
        """Cut the chunks of a document and its members to this run's budget, if need be.

        Return the document's new entry, or None if it has to be read again.
        """
        tree, budget = self.plan.tree, self.plan.budget

        async def cut(each: Entry) -> bool:
            arguments = (tree, each.doc_id, each.name, budget)
            is_cut = await with_lock(tree, each.doc_id, rechunk, *arguments, label=f"rechunk {each.name}")
            # Reading a refused or failed revision again would give no new chunks.
            if not is_cut and not {entry.status, each.status} & {"refused", "failed"}:
                return False
            self.summary.rechunked += is_cut and each.status != "refused"
            if each is not entry:
                self.plan.manifest.record(each.model_copy(update={"budget": budget}))
            return True

        is_done = all(await self.each(cut, self.plan.unchunked(entry), depth + 1))
        return entry.model_copy(update={"budget": budget}) if is_done else None
