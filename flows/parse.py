"""The main job."""

import asyncio
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from prefect import State, flow, get_run_logger
from prefect.runtime import flow_run
from prefect.states import Completed, Failed

from folioflow.engine import open_engine
from folioflow.errors import describe
from folioflow.flows.documents import DocumentRunner
from folioflow.flows.reports import show_progress, show_summary, start_progress
from folioflow.options import ParseRequest, Read, validated
from folioflow.pipeline import Pipeline
from folioflow.settings import Settings, load_settings
from folioflow.store.manifest import Entry
from folioflow.store.plan import Plan, make_plan
from folioflow.store.summary import Summary
from folioflow.tasks.cache import open_cache
from folioflow.tasks.reading import CachedSteps
from folioflow.tasks.storage import withdraw_document

_REPORT_SECONDS = 3


@dataclass
class Caller:
    """What a caller in this process shares with its run, and what must not travel as a parameter."""

    plan: Plan
    summary: Summary
    run_id: UUID | None = None


caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def _run_name() -> str:
    first, *others = flow_run.parameters["sources"] or [""]
    return f"parse {first.rstrip('/').rpartition('/')[2][:80]}" + (f" and {len(others)} more" if others else "")


@flow(name="folioflow-parse", flow_run_name=_run_name, persist_result=False)
async def parse(
    sources: list[str],
    out: str,
    read: Read = "auto",
    keep_headers: bool = False,
    pages: str | None = None,
    collection: str = "default",
    root: str | None = None,
    retry_failed: bool = False,
    reprocess: bool = False,
    delete_missing: bool = False,
) -> State[Any]:
    """Parse PDFs and images into Markdown, JSON and Parquet.

    Args:
        sources: Files, folders, globs or URLs such as s3://bucket/prefix.
        out: The folder or URL that the results go to.
        read: What the VLM reads: the hard regions (auto), all of them (vlm) or none (fast).
        keep_headers: Keep running headers, footers and page numbers in the Markdown.
        pages: Pages to read, such as 1-3,7,10-. All by default.
        collection: Keeps these documents apart from others in the same output.
        root: The folder that names start from. Each source's own by default.
        retry_failed: Try again what earlier runs refused or gave up on.
        reprocess: Parse unchanged documents too, as after an upgrade.
        delete_missing: Delete the results of documents that are gone from these sources.
    """
    request = validated(ParseRequest, **flow_run.parameters)
    shared = caller.get()
    settings: Settings = shared.plan.settings if shared else load_settings()
    async with open_engine(settings, request) as engine:
        if shared:
            plan, summary, shared.run_id = shared.plan, shared.summary, UUID(flow_run.id)
            plan.pipeline = engine.pipeline
        else:
            plan = await asyncio.to_thread(make_plan, request, settings, engine.pipeline)
            summary = Summary.before(plan)
        await asyncio.to_thread(plan.announce)
        steps = CachedSteps(engine, await open_cache(plan.tree.out), summary)
        artifact = await start_progress()
        reporting = asyncio.create_task(_keep_reporting(plan, summary, artifact))
        try:
            await DocumentRunner(plan, engine, Pipeline(engine, steps), summary).run()
            for entry in plan.missing:
                await _delete(entry, plan, summary)
        finally:
            reporting.cancel()
            summary.vlm_requests = engine.vlm.requests if engine.vlm else 0
            await asyncio.to_thread(plan.manifest.save)
    await asyncio.to_thread(plan.manifest.compact)
    await show_progress(artifact, summary)
    await show_summary(summary)
    # A refusal is an answer. Only what a later run may mend should raise an alarm.
    ending = Failed if summary.outcomes["partial"] or summary.outcomes["failed"] else Completed
    return ending(message=summary.headline(), data=summary.counts())


async def _delete(entry: Entry, plan: Plan, summary: Summary) -> None:
    await withdraw_document(plan.tree, entry.doc_id, entry.name)
    plan.manifest.record(Entry(doc_id=entry.doc_id, name="", source="", status="deleted"))
    summary.deleted += 1


async def _keep_reporting(plan: Plan, summary: Summary, artifact: UUID) -> None:
    while True:
        await asyncio.sleep(_REPORT_SECONDS)
        try:
            await asyncio.to_thread(plan.manifest.save)
            await show_progress(artifact, summary)
        except Exception as error:
            # Both are tried again, at the latest when the run ends.
            get_run_logger().warning("Progress could not be saved: %s", describe(error))
