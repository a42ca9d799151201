"""Whole jobs of archives, on `folioflow serve` with its runner."""

import io
import json
import zipfile

import httpx
import pytest

from folioflow.client import Client, JobError
from tests.support.archives import zipped
from tests.support.documents import letter
from tests.support.runs import documents, rows
from tests.support.served import REVIEW_KEY, post_any
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow
METADATA = {"owner": "accounts"}


def submit(served, files, name="share.zip"):
    reply = post_any(served.http, zipped(files), name, json.dumps(METADATA))
    return served.client.status(reply.raise_for_status().json()["job_id"])


def published(served, job):
    return sorted(str(path) for path in served.out.glob(f"collections/**/{job.job_id}*"))


def test_members_are_documents_with_the_job_s_metadata_and_are_erased_with_it(served, ledger, prefect_url):
    def files():
        return {file for file in served.out.rglob("*") if file.is_file() and "usage" not in file.parts}

    served.client.wait(served.client.submit(ledger()))
    before, client = files(), served.client
    inner = zipped({"second.pdf": ledger().read_bytes()})
    job = client.wait(submit(served, {"first.pdf": ledger(2).read_bytes(), "run.py": "1", "old/in.zip": inner}))

    assert [(member.name, member.status, member.completed_pages) for member in job.members] == [
        ("first.pdf", "completed", 2),
        ("run.py", "refused", 0),
        ("old/in.zip", "completed", 1),
        ("old/in.zip/second.pdf", "completed", 1),
    ]
    first, script, _, second = job.members
    assert "source code" in script.error == client.status(script).error
    assert (client.status(first).total_pages, client.status(first).container_id) == (2, job.job_id)
    assert (client.page(second, 1).blocks[1].reader, client.json(second)["metadata"]) == ("vlm", METADATA)
    assert "## Page 2" in client.markdown(first)
    served.http.get(f"/jobs/{first.job_id}/pages/2/image").raise_for_status()
    assert sorted(zipfile.ZipFile(io.BytesIO(client.zip(job))).namelist()) == [
        "members/1-first.pdf/first.md",
        "members/3-in.zip/in.md",
        "members/4-second.pdf/second.md",
        "share.md",
    ]
    assert {served.http.delete(f"/jobs/{first.job_id}{end}").status_code for end in ("", "/data")} == {409}
    assert first.job_id not in {listed.job_id for listed in client.jobs()}

    collection, name = served.out / "collections" / job.collection, f"{job.job_id}-share.zip"
    found = {key: dict(row["metadata"]) for key, row in documents(collection).items() if key.startswith(name)}
    assert found == dict.fromkeys([name, *(f"{name}/{member.name}" for member in job.members)], METADATA)
    chunks = [row for row in rows(collection, "chunks") if row["name"] == f"{name}/first.pdf"]
    assert {tuple(dict(chunk["metadata"]).items()) for chunk in chunks} == {tuple(METADATA.items())}
    assert "first.pdf" not in httpx.post(f"{prefect_url}/task_runs/filter", json={}).text

    library = Client(served.url, REVIEW_KEY).library(job.collection)
    wait_until(lambda: library.documents(name=f"{job.job_id} second.pdf"))
    (innermost,) = library.documents(name=f"{job.job_id} second.pdf")
    assert library.image(innermost.doc_id, 1) == served.http.get(f"/jobs/{second.job_id}/pages/1/image").content

    client.erase(job)
    wait_until(lambda: not library.documents(name=job.job_id))
    assert (files(), published(served, job)) == (before, [])
    assert served.http.get(f"/jobs/{first.job_id}").status_code == 404


def test_members_share_the_page_limit_and_one_past_it_can_be_rerun_in_part(served, ledger, tmp_path):
    long = letter(tmp_path / "long.pdf", *["The same again."] * 500).read_bytes()

    job = served.client.wait(submit(served, {"a.pdf": ledger().read_bytes(), "long.pdf": long}))

    assert [member.status for member in job.members] == ["completed", "refused"]
    assert "limit of 500 pages (MAX_PAGES)" in job.members[1].error
    again = served.http.post(f"/jobs/{job.members[1].job_id}/rerun?pages=500").json()
    again = served.client.wait(again["job_id"])
    assert (again.filename, again.completed_pages, again.metadata, again.container_id) == (
        "long.pdf",
        1,
        METADATA,
        None,
    )


def test_a_member_that_fails_for_good_fails_the_job_and_the_others_are_still_read(served, vlm, ledger, tmp_path):
    vlm.answer = lambda seen: 500
    plain = letter(tmp_path / "plain.pdf", "No table here.").read_bytes()

    with pytest.raises(JobError, match=r"1 of its files could not be read: page 1: .* answered 500") as failure:
        served.client.wait(submit(served, {"table.pdf": ledger().read_bytes(), "plain.pdf": plain}))

    job = failure.value.job
    assert ([member.status for member in job.members], job.retry_count) == (["failed", "completed"], 1)
    assert "No table here." in served.client.markdown(job.members[1])


def test_cancelling_withdraws_the_members_that_were_published(served, vlm, ledger):
    vlm.hold = lambda seen: seen is not vlm.seen[0]
    job = submit(served, {name: ledger().read_bytes() for name in ("a.pdf", "b.pdf", "c.pdf")})
    wait_until(lambda: len(vlm.seen) == 2 and served.client.status(job).members[1].status == "running")
    assert published(served, job)

    cancelled = served.client.cancel(job)

    wait_until(lambda: not vlm.running)
    assert [member.status for member in cancelled.members] == ["completed", "cancelled", "cancelled"]
    assert (published(served, job), len(vlm.seen)) == ([], 2)


def test_after_a_restart_a_job_goes_on_with_the_member_that_it_was_at(served, vlm, ledger):
    vlm.hold = lambda seen: seen is not vlm.seen[0]
    job = submit(served, {"a.zip": zipped({name: ledger().read_bytes() for name in ("b.pdf", "c.pdf")})})
    wait_until(lambda: len(vlm.seen) == 2)
    (markdown,) = served.out.glob(f"collections/*/markdown/{job.job_id}-share.zip/a.zip/b.pdf.md")
    written = markdown.stat().st_mtime_ns

    served.process.terminate()
    served.process.wait(60)
    vlm.hold = lambda seen: False
    served.start()

    members = [(member.name, member.status) for member in served.client.wait(job).members]
    assert members == [(name, "completed") for name in ("a.zip", "a.zip/b.pdf", "a.zip/c.pdf")]
    assert markdown.stat().st_mtime_ns == written
