"""What the whole installation is doing now."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from uuid import UUID

import aiohttp
from prefect.client.orchestration import PrefectClient
from prefect.client.schemas.objects import FlowRun

from folioflow.config.operations import ALL_LIMITS
from folioflow.flows.support.artifacts import RunReport, read_reports
from folioflow.flows.support.prefect_api import UNFINISHED, find_runs
from folioflow.store.summary import STATES

RECENT = timedelta(hours=1)
_GAUGE = re.compile(r"^vllm:(num_requests_running|num_requests_waiting|kv_cache_usage_perc)(?:\{.*\})? (\S+)", re.M)


@dataclass
class Status:
    work: dict[str, dict[str, int]] = field(
        default_factory=lambda: {row: dict.fromkeys(STATES, 0) for row in ("documents", "pages", "region batches")}
    )
    runs: Counter[str] = field(default_factory=Counter)
    slots: dict[str, tuple[int, int]] = field(default_factory=dict)
    """For each limit, the slots in use and the total."""
    vllm: dict[str, float] | None = None
    """None if there is no VLM, or it does not answer."""
    problems: list[dict[str, str]] = field(default_factory=list)
    """The `name`, `status` and `cause` of each document that these runs refused, failed or only partly read."""


async def read_status(client: PrefectClient, vlm_url: str | None) -> Status:
    """Add up the runs that parse documents: those that are queued or running, or ended in the last hour."""
    status = Status()
    runs: dict[UUID, FlowRun] = {}
    for flow in ("parse", "batch", "job"):
        for condition in ({"state": UNFINISHED}, {"end_time": {"after_": datetime.now(UTC) - RECENT}}):
            runs |= {run.id: run async for run in find_runs(client, flow, **condition)}
    reports = await read_reports(client, runs)
    for run in sorted(runs.values(), key=lambda run: run.created or datetime.now(UTC), reverse=True):
        _add(status, run, reports.get(run.id))
    limits = {limit.name: limit for limit in await client.read_global_concurrency_limits(limit=200)}
    status.slots = {name: (limits[name].active_slots, limits[name].limit) for name in ALL_LIMITS if name in limits}
    status.vllm = await _gauges(vlm_url) if vlm_url else None
    return status


def _add(status: Status, run: FlowRun, report: RunReport | None) -> None:
    assert run.state
    status.runs[run.state.type.value.lower()] += 1
    ended = run.state.is_final()
    if report is None or not (ended or run.state.is_running()):
        status.work["documents"]["waiting"] += 0 if ended else len(run.parameters.get("names", []))
        return
    for work, counts in report.tally.items():
        for state in STATES[2:] if ended else STATES:
            status.work[work][state] += counts[state]
    status.problems += [
        {"name": each.name, "status": each.status, "cause": each.cause} for each in report.problems if not each.earlier
    ]


async def _gauges(vlm_url: str) -> dict[str, float] | None:
    url = vlm_url.rstrip("/").removesuffix("/v1") + "/metrics"
    try:
        async with aiohttp.request("GET", url, timeout=aiohttp.ClientTimeout(total=3)) as reply:
            text = await reply.text()
    except (aiohttp.ClientError, TimeoutError):
        return None
    gauges: dict[str, float] = {}
    # There is a line for each engine.
    for name, value in _GAUGE.findall(text):
        known = gauges.get(name, 0)
        gauges[name] = max(known, float(value)) if name.endswith("perc") else known + float(value)
    return gauges or None
