"""Running a plan: what the flows that parse have in common."""

import asyncio
from collections.abc import AsyncIterator, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any
from uuid import UUID

from prefect import State, get_run_logger
from prefect.states import Completed, Failed

from folioflow.config.options import ParseRequest
from folioflow.config.settings import Settings, load_settings
from folioflow.core.errors import describe, writing_to
from folioflow.core.regions import PageAnalysis
from folioflow.flows.support.artifacts import ProgressArtifacts, show_progress, show_summary, start_progress
from folioflow.flows.support.documents import DocumentRunner
from folioflow.flows.support.limits import open_limited_readers
from folioflow.flows.support.page_ranges import shared_order
from folioflow.flows.support.planned.run import Run
from folioflow.flows.support.prefect_api import cancel_children_if_cancelled, this_run
from folioflow.parser.pipeline import Pipeline
from folioflow.store.deaths import DeathCounter
from folioflow.store.migration import migrate
from folioflow.store.planning.checks import Plan
from folioflow.store.summary import Summary
from folioflow.tasks.cache import open_cache
from folioflow.tasks.reading import CachedSteps
from folioflow.tasks.storage import with_retries
from folioflow.tasks.writers import open_writers

_REPORT_SECONDS = 3


@dataclass
class PreparedRun:
    """A plan that the command has already made, and the summary that it shows. Neither can be a flow parameter."""

    plan: Plan
    summary: Summary
    run_id: UUID | None = None
    analyses: dict[str, Future[PageAnalysis]] = field(default_factory=dict)
    """The pages that it started on while it waited for Prefect, by page key."""


async def run_plan(
    request: ParseRequest,
    planner: Callable[[ParseRequest, Settings, str], Plan],
    prepared: PreparedRun | None = None,
    range_pages: int | None = None,
    overrides: dict[str, Any] | None = None,
) -> State[Any]:
    """Make a plan, unless one is prepared, and carry it out. A full or read-only disk ends the run with a `DiskError`.

    With `range_pages`, a longer document's pages are offered to other workers in ranges of that many.
    """
    settings = prepared.plan.settings if prepared else load_settings(**overrides or {})
    if prepared:
        prepared.run_id = this_run().id
    async with open_limited_readers(settings, request) as (readers, guard):
        if prepared:
            plan, summary = prepared.plan, prepared.summary
            plan.pipeline, readers.started = readers.pipeline, prepared.analyses
        else:
            plan = await with_retries(planner, request, settings, readers.pipeline)
            summary = Summary.before(plan)
        await with_retries(migrate, plan.tree)
        cache = await open_cache(plan.tree.out)
        # The runs that help with page ranges hand their results over through the cache.
        if not range_pages:
            with suppress(OSError):
                await asyncio.to_thread(cache.list_ahead, len(plan.work))
        steps = CachedSteps(readers, cache, summary, guard)
        progress = await start_progress(summary)
        reporting = asyncio.create_task(_keep_reporting(plan, summary, progress))
        try:
            async with _recording(plan) as counter:
                order = partial(shared_order, request, range_pages)
                with open_writers(plan.tree, settings.workers, len(plan.work)) as writers:
                    run = Run(plan, Pipeline(readers, steps), summary, order, writers)
                    await DocumentRunner(run, counter).run()
                await run.delete(plan.missing)
        except BaseException:
            if range_pages:
                await cancel_children_if_cancelled()
            # A backfill that is retried reports this run's refusals from its artifacts.
            with suppress(Exception):
                await asyncio.wait_for(show_progress(progress, summary), _REPORT_SECONDS)
            raise
        finally:
            reporting.cancel()
            summary.vlm_requests = readers.vlm.requests if readers.vlm else 0
    with writing_to(plan.tree.out.url):
        await with_retries(plan.manifest.compact)
        await with_retries(steps.usage.save, plan.tree)
    await show_progress(progress, summary)
    await show_summary(summary)
    get_run_logger().info("%s", summary.headline())
    # A refusal does not fail the run, because running it again would not help.
    ending = Failed if summary.outcomes["partial"] or summary.outcomes["failed"] else Completed
    return ending(message=summary.headline(), data=summary.counts())


@asynccontextmanager
async def _recording(plan: Plan) -> AsyncIterator[DeathCounter]:
    """Mark the plan's documents as in progress, and save their results however the run ends, short of a death."""
    with writing_to(plan.tree.out.url):
        counter = await with_retries(DeathCounter, plan.tree, plan.manifest)
        await with_retries(plan.mark_in_progress)
        try:
            yield counter
            await with_retries(plan.manifest.save)
        except BaseException:
            # There are no retries here: a run that is being stopped must not wait for the store.
            for step in (counter.stop, plan.manifest.save):
                with suppress(Exception):
                    await asyncio.to_thread(step)
            raise
        await with_retries(counter.finish)


async def _keep_reporting(plan: Plan, summary: Summary, progress: ProgressArtifacts) -> None:
    while True:
        await asyncio.sleep(_REPORT_SECONDS)
        try:
            await asyncio.to_thread(plan.manifest.save)
            await show_progress(progress, summary)
        except Exception as error:
            # Both are tried again, at the latest when the run ends.
            get_run_logger().warning("Progress could not be saved: %s", describe(error))
