"""Sharing a long document out by page range.

Helpers only fill the cache. The run that has the document reads every page through that cache and publishes alone,
so a helper that is late, lost or never started costs time and nothing else.
"""

import asyncio
from collections.abc import AsyncGenerator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

from prefect import flow
from prefect.client.schemas.objects import StateType
from prefect.exceptions import ObjectNotFound

from folioflow.files import Location
from folioflow.flows.names import pack, unpack
from folioflow.flows.readers import open_readers
from folioflow.flows.runs import POLL_SECONDS, api, cancel, submit, this_run
from folioflow.hashing import digest
from folioflow.inputs import Fetched, Input
from folioflow.options import Options, ParseRequest, Read, validated
from folioflow.pipeline import Order, Pipeline, in_sequence
from folioflow.settings import load_settings
from folioflow.store.bounded import batched
from folioflow.store.summary import Summary
from folioflow.store.tree import Tree
from folioflow.tasks.cache import open_cache
from folioflow.tasks.reading import CachedSteps
from folioflow.tasks.storage import fetch_source, patiently


@flow(name="folioflow-pages", flow_run_name="pages {pages}", persist_result=False)
async def pages(source: str, out: str, pages: str, read: Read = "auto") -> None:
    """Read some pages of a long document into the cache. A batch run starts this.

    Args:
        source: The document.
        out: The folder or URL that holds the cache.
        pages: The pages, such as 201-400.
        read: What the VLM reads: the hard regions (auto), all of them (vlm) or none (fast).
    """
    settings, file, tree = load_settings(), Location.of(unpack(source)), Tree(Location.of(out))
    item = Input(file, file.name)
    async with open_readers(settings, validated(Options, read=read, pages=pages)) as (engine, guard):
        steps = CachedSteps(engine, await open_cache(tree.out), Summary(), guard)
        with TemporaryDirectory(prefix="folioflow-") as scratch:
            await Pipeline(engine, steps).read(item, await fetch_source(item, Path(scratch), settings.max_file_mb))
    await patiently(steps.usage.save, tree)


def shared_order(request: ParseRequest, range_pages: int | None, item: Input, file: Fetched) -> Order:
    if not range_pages:
        return in_sequence

    async def order(numbers: Sequence[int]) -> AsyncGenerator[int, None]:
        first, *others = batched(numbers, range_pages)
        # Helpers start from the far end, and this run takes back from the near end what none has started.
        helpers = [(await _offer(request, item, file, part), part) for part in reversed(others)][::-1]
        for number in first:
            yield number
        while helpers:
            states = {helper: await _state(helper) for helper, _ in helpers}
            free = [pair for pair in helpers if states[pair[0]] not in (StateType.PENDING, StateType.RUNNING)]
            if not free:
                await asyncio.sleep(POLL_SECONDS)
                continue
            helpers.remove(free[0])
            await cancel([free[0][0]], "No worker was free, so the run that has the document read these pages")
            for number in free[0][1]:
                yield number

    return order


async def _offer(request: ParseRequest, item: Input, file: Fetched, part: list[int]) -> UUID:
    span = f"{part[0]}-{part[-1]}"
    parameters = {"source": pack(item.location.url), "out": request.out, "pages": span, "read": request.read}
    # Due when this run was, which puts it ahead of the batches that wait.
    return await submit("pages", parameters, digest(file.content_hash, span), this_run().expected_start_time)


async def _state(helper: UUID) -> StateType | None:
    try:
        return (await api().read_flow_run(helper)).state_type
    except ObjectNotFound:
        return None
