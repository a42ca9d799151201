import asyncio

import pytest
from prefect.client.schemas.filters import ArtifactFilter
from prefect.flow_engine import run_flow_async
from prefect.states import Cancelled, Pending

from folioflow.flows.backfill import backfill
from folioflow.flows.batch import batch
from folioflow.flows.support.artifacts import PROGRESS_KEY, SUMMARY_KEY
from folioflow.flows.support.prefect_api import children_tag, find_runs
from folioflow.store.locations import Location
from tests.support.deployed import create_run, deployed
from tests.support.direct_runs import published, save, zipped
from tests.support.documents import letter
from tests.support.library import library_of, listed

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("prefect_url")]


async def execute(client, flow, run):
    await client.set_flow_run_state(run.id, Pending(), force=True)
    run = await client.read_flow_run(run.id)
    parameters = {**flow.parameters.model_dump()["properties"], **run.parameters}
    parameters = {name: value["default"] if isinstance(value, dict) else value for name, value in parameters.items()}
    return await run_flow_async(flow, flow_run=run, parameters=parameters, return_type="state")


async def attempt(client, run, cancelled=()):
    """Run a backfill, standing in for a worker. Returns its final state and the names of the batches it queued."""
    running, names = asyncio.create_task(execute(client, backfill, run)), []
    queued = {"tags": {"all_": [children_tag(run.id)]}, "state": {"type": {"any_": ["SCHEDULED"]}}}
    while not running.done():
        for each in [each async for each in find_runs(client, "batch", **queued)]:
            names.append(each.name)
            if each.name in cancelled:
                await client.set_flow_run_state(each.id, Cancelled())
            else:
                await execute(client, batch, each)
        await asyncio.wait([running], timeout=0.2)
    return await running, sorted(names)


@pytest.mark.parametrize("reprocess", [False, True])
async def test_a_retry_parses_the_rest_and_still_reports_the_refusals(tmp_path, monkeypatch, reprocess):
    monkeypatch.setattr("os.nice", lambda _: None)
    letter(tmp_path / "in/b.pdf", "Two.")
    (tmp_path / "in/[a](x).pdf").write_text("no document")
    async with deployed() as client:
        run = await create_run(client, "backfill", source="in", out="out", batch_size=1, reprocess=reprocess)

        state, names = await attempt(client, run, cancelled={"batch b.pdf"})
        assert names == ["batch [a](x).pdf", "batch b.pdf"]
        assert state.is_failed()
        assert state.message == "2 sent to workers, 0 already done; 1 refused; 1 batch runs did not complete"

        state, names = await attempt(client, run)
        artifacts = await client.read_artifacts(
            artifact_filter=ArtifactFilter(flow_run_id={"any_": [run.id]}), sort="CREATED_DESC"
        )

    assert names == ["batch b.pdf"]
    assert (tmp_path / "out/markdown/b.pdf.md").read_text() == "Two.\n"
    assert (state.is_completed(), state.name) == (True, "CompletedWithRefusals")
    sent = "2 sent to workers, 0 already done" if reprocess else "1 sent to workers, 1 already done"
    assert state.message == f"{sent}; 1 refused"
    shown = {artifact.key: artifact.data for artifact in reversed(artifacts)}
    assert shown[PROGRESS_KEY] == 100
    assert shown[SUMMARY_KEY].startswith(f"2 documents: 1 completed, 1 refused\n\nResults are in {tmp_path}/out\n")
    assert r"| \[a\](x).pdf | refused | unsupported content" in shown[SUMMARY_KEY]
    assert "| batch b.pdf | Completed | 1 | 0 | [open](/runs/flow-run/" in shown[SUMMARY_KEY]
    with library_of(Location.of("out")) as http:
        refused, read = listed(http)["documents"]
        image = http.get(f"/library/default/documents/{read['doc_id']}/pages/1/image")
    assert (refused["status"], read["status"], image.status_code) == ("refused", "completed", 200)
    assert refused["error"].startswith("unsupported content")


async def test_a_backfill_that_refuses_most_files_fails(tmp_path, monkeypatch):
    monkeypatch.setattr("os.nice", lambda _: None)
    letter(tmp_path / "in/c.pdf", "Three.")
    for name in ("a.pdf", "b.pdf"):
        (tmp_path / "in" / name).write_text("no document")

    async with deployed() as client:
        state, _ = await attempt(client, await create_run(client, "backfill", source="in\n", out="out"))

    assert (state.is_failed(), state.message) == (True, "3 sent to workers, 0 already done; 2 refused")


async def test_a_backfill_counts_members_and_carries_a_new_sidecar_to_them(monkeypatch):
    monkeypatch.setattr("os.nice", lambda _: None)
    save("in/a.zip", zipped({"b.txt": "Bees.", "empty.txt": ""}))

    async with deployed() as client:
        state, _ = await attempt(client, await create_run(client, "backfill", source="in", out="out"))
        assert (state.name, state.message) == ("CompletedWithRefusals", "1 sent to workers, 0 already done; 1 refused")
        save("in/a.zip.metadata.json", '{"acl": "hr"}')
        _, names = await attempt(client, await create_run(client, "backfill", source="in", out="out"))

    assert names == ["batch a.zip"]
    assert published("metadata") == {"a.zip": {"acl": "hr"}, "a.zip/b.txt": {"acl": "hr"}}
