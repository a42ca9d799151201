"""Running a plan's documents side by side."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from folioflow.flows.support.lifecycle import DEATHS_BEFORE_RUNNING_ALONE
from folioflow.flows.support.planned.run import MAX_OPENING, Run
from folioflow.flows.support.planned.source import SourceDocument
from folioflow.store.bounded import batched
from folioflow.store.deaths import DeathCounter
from folioflow.store.inputs import Input
from folioflow.tasks.storage import with_retries

# Documents are marked as started in groups of this many, so a death casts suspicion on few more than were open.
_MARKED_AT_ONCE = 64


@dataclass
class DocumentRunner:
    context: Run
    counter: DeathCounter

    async def run(self) -> None:
        """Run all documents. Those that may have killed earlier runs go last, one at a time."""
        plan = self.context.plan
        deaths = await asyncio.to_thread(lambda: [self.counter.deaths(inputs[0]) for inputs in plan.work])
        work = list(zip(deaths, plan.work, strict=True))
        await self._run_together([inputs for died, inputs in work if died < DEATHS_BEFORE_RUNNING_ALONE])
        for died, inputs in sorted(work, key=lambda pair: pair[0]):
            if died >= DEATHS_BEFORE_RUNNING_ALONE:
                # Otherwise a death would also be blamed on the documents that have just finished.
                await with_retries(plan.manifest.save)
                await self._run_together([inputs])

    async def _run_together(self, work: Sequence[Sequence[Input]]) -> None:
        """Open the next documents while the last pages of earlier ones are still being read."""
        # One-page files keep many workers busy only if many are opened at once.
        opening = asyncio.Semaphore(max(MAX_OPENING, 2 * self.context.plan.settings.workers))
        unfinished = self.context.slots(depth=0)
        try:
            async with asyncio.TaskGroup() as group:
                for part in batched(work, _MARKED_AT_ONCE):
                    await with_retries(self._mark_started, [inputs[0] for inputs in part])
                    for inputs in part:
                        await unfinished.acquire()
                        await opening.acquire()
                        task = group.create_task(self._run_inputs(inputs, _once(opening.release)))
                        task.add_done_callback(lambda _: unfinished.release())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None

    async def _run_inputs(self, inputs: Sequence[Input], on_opened: Callable[[], None]) -> None:
        """Run the inputs that have one name, in turn."""
        for item in inputs:
            await SourceDocument(self.context, item, self.counter.deaths(item), on_opened).run_and_record()
        on_opened()

    def _mark_started(self, items: Sequence[Input]) -> None:
        self.counter.mark_started([item for item in items if not self._is_read(item)])

    def _is_read(self, item: Input) -> bool:
        entry = self.context.plan.manifest.get(item.doc_id)
        return entry is not None and self.context.plan.is_read(entry, item)


def _once(action: Callable[[], None]) -> Callable[[], None]:
    pending = [action]
    return lambda: pending.pop()() if pending else None
