"""What users stored in format version 2 opens in every later release. Never remake the fixture to mend these."""

import json

import pytest
from deltalake import DeltaTable
from fastapi.testclient import TestClient

import folioflow
from folioflow.api.app import create_app
from folioflow.api.settings import load_api_settings
from folioflow.config.settings import load_settings
from folioflow.export.parquet import SCHEMAS
from folioflow.store.compaction import compact
from folioflow.store.planning.manifest import Manifest
from folioflow.store.tree import Tree
from tests.support.correcting import shown, undo
from tests.support.direct_runs import counts_of, save
from tests.support.formats import assert_kept, stored_output
from tests.support.runs import documents, rows
from tests.support.served import KEY, bearer

MEMBER = "papers.zip/minutes.md"


@pytest.fixture
def out(_s3_url):
    with stored_output(2) as out:
        yield out


def changed(out):
    with folioflow.changes(out.url, "changes.db") as changes:
        return {change.name: (len(change.added), len(change.moved), len(change.removed)) for change in changes}


async def test_it_opens_whole_and_nothing_is_parsed_again(out):
    stored = {file.below(out / "json"): file.read() for file in (out / "json").files()}
    logged = (json.loads(line) for file in Tree(out).manifest.files() for line in file.read().splitlines())
    latest = {e["doc_id"]: e for e in sorted((e for e in logged if "doc_id" in e), key=lambda e: e["recorded_at"])}

    assert len(stored) == 5
    for data in stored.values():
        assert_kept(json.loads(data), folioflow.Document.model_validate_json(data).model_dump(mode="json"))
    for entry in Manifest(Tree(out)).entries():
        assert_kept(latest[entry.doc_id], entry.model_dump(mode="json"))
    chunks = {chunk.name: chunk for chunk in folioflow.read_chunks(out.url) if chunk.position == 0}
    fares = chunks["fares.html"]
    assert (fares.title, fares.author, fares.language) == ("Ferry fares", "Harbour office", "en-GB")
    assert (fares.anchor, fares.media_type, fares.modified.utcoffset().seconds) == ("#fares", "text/html", 0)
    assert chunks[MEMBER].metadata == {"groups": '["sales", "legal"]'}

    counts = await counts_of((out.parent / "in").url, out=out.url)

    # A release with other limits or formats may try the refused file again.
    assert counts.keys() <= {"unchanged", "refused"} and counts["unchanged"] >= 4
    assert changed(out) == {}


@pytest.mark.slow
@pytest.mark.parametrize("reprocess", [False, True])
async def test_a_stored_correction_applies_to_this_releases_reading_and_can_be_undone(out, reprocess):
    tree, doc_id = Tree(out), documents(out.url)["ledger.pdf"]["doc_id"]

    await counts_of((out.parent / "in/ledger.pdf").url, out=out.url, reprocess=reprocess)

    assert shown(tree, doc_id, 1, 0).text == "The early harvest."
    assert undo(tree, doc_id, 1, 0).text == "The first harvest."


@pytest.mark.slow
async def test_a_stored_member_follows_its_container_and_the_delta_copies_follow_both(out):
    source = out.parent / "in"
    save((source / "papers.zip.metadata.json").url, '{"groups": "legal"}')
    assert "pages" not in await counts_of(source.url, out=out.url)
    assert changed(out)[MEMBER] == (0, 1, 0)

    for name in ("papers.zip", "papers.zip.metadata.json"):
        (source / name).delete()
    await counts_of(source.url, out=out.url, delete_missing=True)

    assert (changed(out)[MEMBER], compact(Tree(out)).removed) == ((0, 0, 1), 2)
    for table, schema in SCHEMAS.items():
        copy = DeltaTable((out / "delta" / table).url, storage_options={"allow_http": "true"}).to_pyarrow_dataset()
        assert sorted(copy.to_table(schema.names).to_pylist(), key=repr) == sorted(rows(out.url, table), key=repr)


@pytest.mark.slow
def test_the_api_serves_a_stored_job_with_its_metadata(out, monkeypatch):
    monkeypatch.setenv("FOLIOFLOW_API_KEYS", KEY)
    http = TestClient(create_app(out, load_api_settings(), load_settings()), headers=bearer())

    (job,) = http.get("/jobs").json()["jobs"]

    assert (job["status"], job["filename"], job["completed_pages"]) == ("completed", "ledger.pdf", 2)
    assert http.get(job["result_urls"]["json"]).json()["metadata"] == {"owner": "farm"}
