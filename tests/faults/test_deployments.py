"""The deployments, as people start them."""

import io
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from urllib.parse import quote_plus

import httpx
import pyarrow.parquet as pq
import pytest

from folioflow.client import Client
from tests.support.command import COMMAND
from tests.support.documents import letter
from tests.support.served import child_of
from tests.support.stack import PrefectApi, eventually, free_port, is_listening
from tests.support.stored import put, put_ledger, snapshot

pytestmark = [pytest.mark.faults, pytest.mark.timeout(600)]
ODD_NAME = "2026/a+b 100% [{{ 7*7 }}] <é> \"x\" & 'y'.pdf"


def is_queued(run):
    return run["state_type"] == "SCHEDULED"


def finish_batches(stack, out):
    return [stack.finish(run["id"]) for run in stack.runs("batch", out=out.url)]


def test_a_watch_has_a_file_parsed_by_way_of_an_event(stack, out, vlm, new_place):
    put_ledger((source := new_place()) / ODD_NAME, 1)

    assert stack.finish(stack.submit("watch", source=source.url, out=out.url)).startswith("1 found")

    assert finish_batches(stack, out) == ["1 document: 1 completed; 1 page, 0 from the cache; 1 VLM request"]
    assert b"Carrots" in (out / f"markdown/{ODD_NAME}.md").read()


@pytest.mark.long
def test_a_watch_carries_new_permissions_to_an_archive_s_members_and_reads_no_page(stack, out, vlm, new_place):
    put_ledger(ledger := new_place() / "a.pdf", 1)
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr("a.pdf", ledger.read())
        archive.writestr("b.txt", "A note.")
    put((source := new_place()) / "all.zip", packed.getvalue())

    def chunks_after_watch(team):
        put(source / "all.zip.metadata.json", json.dumps({"team": team}).encode())
        assert stack.finish(stack.submit("watch", source=source.url, out=out.url)).startswith("1 found")
        finish_batches(stack, out)
        files = (out / "parquet/chunks").files()
        return [row for file in files for row in pq.read_table(io.BytesIO(file.read())).to_pylist()]

    before, after = chunks_after_watch("hr"), chunks_after_watch("audit")

    assert {row["name"] for row in after} >= {"all.zip/a.pdf", "all.zip/b.txt"}
    assert [row["id"] for row in after] == [row["id"] for row in before]
    assert [{tuple(row["metadata"]) for row in rows} for rows in (before, after)] == [
        {(("team", "hr"),)},
        {(("team", "audit"),)},
    ]
    assert len(vlm.seen) == 1


@pytest.mark.long
def test_a_burst_makes_few_runs_and_each_version_is_parsed_once(stack, out, vlm, new_place):
    source = new_place()
    put_ledger(source / "a.pdf", 1)
    for number in range(999):
        put(source / f"junk/{number}.pdf", b"no document")

    def watch():
        return stack.finish(stack.submit("watch", source=source.url, out=out.url, delete_missing=True))

    vlm.hold = lambda seen: True
    assert watch().startswith("1000 found")
    assert watch().startswith("0 found")
    assert all(run["name"].startswith("batch ") for run in stack.runs("batch", out=out.url) if is_queued(run))
    vlm.hold = lambda seen: False
    assert len(finish_batches(stack, out)) == 10
    assert watch() == "0 found, 0 queued earlier, 0 not whole yet, 1000 done"
    assert len(vlm.seen) == 1

    put_ledger(source / "junk/0.pdf", 1)
    (source / "a.pdf").delete()
    assert watch().startswith("2 found")
    assert len(finish_batches(stack, out)) == 11
    assert [file.below(out) for file in (out / "markdown").files()] == ["markdown/junk/0.pdf.md"]


@pytest.mark.long
def test_notifications_have_files_parsed_with_no_listing(stack, out, vlm, new_place):
    source, port = new_place(), free_port()
    settings = {"FOLIOFLOW_WATCH": source.url, "FOLIOFLOW_OUT": out.url, "FOLIOFLOW_NOTIFICATION_TOKEN": "secret"}
    stack.run("deploy", **settings, FOLIOFLOW_WATCH_SECONDS="31536000")
    listener = stack.spawn("notifications", [*COMMAND, "notifications", "--port", port], settings)
    eventually(lambda: is_listening(port))
    for name in (ODD_NAME, "b.pdf", "unmentioned.pdf"):
        put_ledger(source / name, 1)

    for name in (ODD_NAME, "b.pdf", "b.pdf", "never there.pdf"):
        bucket, _, key = (source / name).path.partition("/")
        body = {"Records": [{"s3": {"bucket": {"name": bucket}, "object": {"key": quote_plus(key)}}}]}
        url = f"http://127.0.0.1:{port}/notifications/s3"
        assert httpx.post(url, json=body, headers={"Authorization": "Bearer secret"}).json() == {"accepted": 1}

    eventually(lambda: len((out / "parquet/documents").files()) == 2)
    finish_batches(stack, out)
    assert (len(vlm.seen), len((out / "markdown").files())) == (2, 2)
    stack.stop(listener)
    stack.run("deploy")


@pytest.mark.long
def test_a_backfill_shares_a_long_document_out_and_then_skips_it(stack, out, vlm, new_place, undisturbed):
    put_ledger((source := new_place()) / "long.pdf", 12)
    vlm.seen.clear()
    vlm.hold = lambda seen: True
    run = stack.submit("backfill", source=source.url, out=out.url, range_pages=4)
    eventually(lambda: vlm.running == 12)
    vlm.hold = lambda seen: False

    stack.finish(run)
    helpers = stack.runs("pages", out=out.url)
    assert sorted(helper["parameters"]["pages"] for helper in helpers) == ["5-8", "9-12"]
    assert len(vlm.seen) == 12
    assert snapshot(out) == undisturbed(source)
    assert stack.finish(stack.submit("backfill", source=source.url, out=out.url)) == "0 sent to workers, 1 already done"


@pytest.mark.long
def test_cancelling_a_backfill_cancels_its_batches(stack, ledgers, out, vlm):
    vlm.hold = lambda seen: True
    run = stack.submit("backfill", source=ledgers.source.url, out=out.url, batch_size=1)
    eventually(lambda: vlm.running and len(stack.runs("batch", out=out.url)) == 2)

    stack.api(f"/flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})

    for each in (run, *(batch["id"] for batch in stack.runs("batch", out=out.url))):
        stack.finish(each, "CANCELLED")
    eventually(lambda: (vlm.running, stack.slots_taken()) == (0, 0))


@pytest.mark.long
def test_a_missing_limit_fails_a_run_and_deploying_again_mends_it(stack, ledgers, out, vlm):
    def counts():
        return [
            len(stack.api(f"/{kind}/filter", {})) for kind in ("deployments", "automations", "v2/concurrency_limits")
        ]

    before = counts()
    stack.api("/v2/concurrency_limits/folioflow-vlm", method="DELETE")

    message = stack.finish(stack.submit("parse", sources=[ledgers.source.url], out=out.url), "FAILED")

    assert "the concurrency limit folioflow-vlm does not exist" in message
    stack.run("deploy")
    assert counts() == before
    command = [sys.executable, "-m", "prefect", "deployment", "run", "folioflow-upkeep/upkeep", "--watch"]
    subprocess.run([*command, "-p", f"out={out.url}", "-p", "results_days=9"], env=stack.env, check=True)


@pytest.mark.long
def test_up_parses_what_lands_in_a_folder_or_is_sent_and_stops_cleanly(stack, tmp_path):
    (tmp_path / "in").mkdir()
    port, api_port = free_port(), free_port()
    env = {
        "APP_PORT": str(api_port),
        "PREFECT_HOME": str(tmp_path / "home"),
        "FOLIOFLOW_WATCH_SECONDS": "10",
        "FOLIOFLOW_WATCH_SETTLE_SECONDS": "1",
    }
    up = stack.spawn("up", [*COMMAND, "up", "--watch", "in", "--out", "out", "--port", port], env, cwd=tmp_path)
    letter(tmp_path / "in/a.pdf", "Dropped in.")

    def done():
        status = stack.run("status", "--json", PREFECT_API_URL=f"http://127.0.0.1:{port}/api")
        return json.loads(status)["work"]["documents"]["done"]

    eventually(lambda: up.poll() is not None or (tmp_path / "out/markdown/a.pdf.md").exists())
    eventually(lambda: done() == 1)
    key = re.search(r"API key: (\w+)", (stack.folder / "up.log").read_text())[1]
    with Client(f"http://127.0.0.1:{api_port}", key) as client:
        job = client.submit(letter(tmp_path / "b.pdf", "Sent in."))
        os.kill(child_of(up.pid, "folioflow serve"), signal.SIGKILL)
        assert "Sent in." in client.markdown(client.wait(job))
        assert [found.name for found in client.library().documents(text="dropped in")] == ["a.pdf"]
    up.send_signal(signal.SIGINT)

    assert up.wait(120) == 0
    assert not (is_listening(port) or is_listening(api_port))
    assert "Traceback" not in (stack.folder / "up.log").read_text()


@pytest.mark.long
def test_a_backfill_goes_on_at_once_after_up_is_stopped_or_killed(stack, ledgers, out, vlm, tmp_path):
    port = free_port()
    url = f"http://127.0.0.1:{port}/api"
    # With heartbeats this far apart, only the restart itself can resume a run in time.
    env = {"PREFECT_HOME": str(tmp_path / "home"), "FOLIOFLOW_LOST_SECONDS": "3600", "FOLIOFLOW_VLM_SLOTS": "24"}
    machine = PrefectApi(url)

    def start(name):
        command = [*COMMAND, "up", "--port", port, "--api-port", free_port()]
        process = stack.spawn(name, command, env, cwd=tmp_path)
        log = stack.folder / f"{name}.log"
        eventually(lambda: process.poll() is not None or "ready: " in log.read_text())
        assert process.poll() is None, log.read_text()
        return process

    vlm.hold = lambda seen: True
    up = start("up-first")
    run = machine.submit("backfill", source=ledgers.source.url, out=out.url, batch_size=1, max_runs=1)
    eventually(lambda: vlm.running)
    (batch,) = (each["id"] for each in machine.runs("batch"))

    up.send_signal(signal.SIGINT)
    assert up.wait(120) == 0
    eventually(lambda: not vlm.running)
    up = start("up-second")
    eventually(lambda: vlm.running and machine.state(run)["type"] == "RUNNING")

    up.kill()
    eventually(lambda: not (vlm.running or is_listening(port)))
    up = start("up-third")
    eventually(lambda: vlm.running and machine.state(run)["type"] == "RUNNING")
    for each in (run, batch):
        assert [name for name in machine.history(each) if name.startswith("Re")] == ["Requeued", "Resumed"]

    machine.api(f"/flow_runs/{run}/set_state", {"state": {"type": "CANCELLING"}})
    for each in (run, batch):
        machine.finish(each, "CANCELLED")
    eventually(lambda: (vlm.running, machine.slots_taken()) == (0, 0))
    assert not (out / "markdown").files()
    stack.stop(up)
    machine.close()
