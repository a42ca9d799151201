"""What users stored in format version 1 opens in every later release. Never remake the fixture to mend these."""

import io
import json
import zipfile

import pytest
from deltalake import DeltaTable
from fastapi.testclient import TestClient

import folioflow
from folioflow.api.app import create_app
from folioflow.api.settings import load_api_settings
from folioflow.config.settings import load_settings
from folioflow.core.hashing import digest
from folioflow.export.parquet import SCHEMAS, read_table
from folioflow.store.cache import read_record
from folioflow.store.compaction import compact
from folioflow.store.inputs import Input
from folioflow.store.lock import locked
from folioflow.store.planning import inbox
from folioflow.store.planning.manifest import Manifest
from folioflow.store.planning.segments import take_snapshot
from folioflow.store.tree import Tree
from folioflow.store.usage import cache_stats
from tests.support.correcting import correct, shown
from tests.support.direct_runs import counts_of, save
from tests.support.documents import CROPS
from tests.support.formats import assert_kept, stored_output
from tests.support.published import put_document
from tests.support.reading import texts_of
from tests.support.runs import documents, rows, run_parse
from tests.support.served import KEY, bearer


@pytest.fixture
def out(_s3_url):
    with stored_output(1) as out:
        yield out


def test_json_chunks_and_the_cache_open_whole(out):
    stored = {name: (out / f"json/{name}.pdf.json").read() for name in ("ledger", "rain-garden")}
    loaded = {name: folioflow.Document.model_validate_json(data) for name, data in stored.items()}

    for name, data in stored.items():
        assert_kept(json.loads(data), loaded[name].model_dump(mode="json"))
    assert texts_of(loaded["ledger"].pages[1].blocks[1].table) == CROPS
    chunks = {chunk.id: chunk.text for chunk in folioflow.read_chunks(out.url)}
    assert chunks == {row["id"]: row["text"] for row in rows(out.url, "chunks")} != {}
    tree = Tree(out)
    assert [bool(read_record(tree, file.below(tree.cache))) for file in tree.cache.files()] == [True] * 4
    assert (cache_stats(tree).hits, cache_stats(tree).misses) == (2, 4)


@pytest.mark.slow
async def test_a_correction_migrates_the_output_and_applies_to_this_releases_reading(out):
    tree, doc_id = Tree(out), documents(out.url)["ledger.pdf"]["doc_id"]

    correct(tree, doc_id, 1, 0, text="The early harvest.")

    files = (out / "parquet/blocks").files()
    assert {tuple(read_table(file.read()).schema.names) for file in files} == {tuple(SCHEMAS["blocks"].names)}
    assert (await counts_of((out.parent / "in/ledger.pdf").url, out=out.url, reprocess=True))["completed"] == 1
    assert shown(tree, doc_id, 1, 0).text == "The early harvest."


@pytest.mark.slow
async def test_a_run_an_indexer_and_compaction_go_on_from_where_they_were(out, prefect_url):
    def changed():
        with folioflow.changes(out.url, "changes.db") as changes:
            return [(change.name, sorted(change.removed)) for change in changes]

    source = out.parent / "in"
    # What an earlier release refused is tried once more, because this one reads more formats.
    assert await run_parse(source.url, out=out.url) == {"documents": 3, "unchanged": 2, "refused": 1}
    assert await run_parse(source.url, out=out.url) == {"documents": 3, "unchanged": 3}
    assert changed() == []
    # The migration has rewritten each document's files, so they are copied once more.
    assert [compact(Tree(out)).merged for _ in range(2)] == [3, 0]
    assert documents(out.url)["not-a.pdf"]["status"] == "refused"
    ledger = sorted(row["id"] for row in rows(out.url, "chunks") if row["name"] == "ledger.pdf")

    (source / "ledger.pdf").delete()
    await run_parse(source.url, out=out.url, delete_missing=True)

    assert (changed(), compact(Tree(out)).removed) == ([("ledger.pdf", ledger)], 1)
    copy = DeltaTable((out / "delta/chunks").url, storage_options={"allow_http": "true"}).to_pyarrow_dataset()
    assert sorted(copy.to_table()["id"].to_pylist()) == sorted(row["id"] for row in rows(out.url, "chunks"))


def test_parquet_files_and_their_delta_copies_gain_the_new_columns_and_lose_nothing(out):
    tree = Tree(out)
    stored = {table: rows(out.url, table) for table in SCHEMAS}
    put_document(tree, "new.pdf", "apples")
    for source in (out.parent / "in").files():
        source.delete()

    compact(tree)

    for table, schema in SCHEMAS.items():
        files = [read_table(file.read()) for file in (out / "parquet" / table).files()]
        assert all(file.schema.equals(schema) for file in files)
        now = [row for file in files for row in file.to_pylist()]
        assert_kept(stored[table], [row for row in now if row["doc_id"] != digest("new.pdf")])
        copy = DeltaTable((out / "delta" / table).url, storage_options={"allow_http": "true"})
        copied = copy.to_pyarrow_dataset().to_table(schema.names).to_pylist()
        assert sorted(copied, key=repr) == sorted(now, key=repr)
        assert copy.metadata().configuration["folioflow.format_version"] == "2"
    table = next(c for c in folioflow.read_chunks(out.url) if (c.name, c.kind) == ("rain-garden.pdf", "table"))
    assert table.source == f"{out.parent.url}/in/rain-garden.pdf"
    assert table.context.startswith(f"{table.title} > ") and "\nTable 1" in table.context
    with folioflow.changes(out.url, "changes.db") as changes:
        assert [change.name for change in changes] == ["new.pdf"]


async def test_the_manifest_migrates_whole_and_nothing_is_parsed_again(out, prefect_url, monkeypatch):
    tree = Tree(out)
    lines = (json.loads(line) for file in tree.manifest.files() for line in file.read().splitlines())
    stored = {entry["doc_id"]: entry for entry in sorted(lines, key=lambda entry: entry["recorded_at"])}
    monkeypatch.setattr("folioflow.store.planning.sharding.MAX_LOGS", 0)

    for collection in tree.collections():
        Manifest(collection).compact()

    assert (len(take_snapshot(tree).shards), take_snapshot(tree).logs) == (1, {})
    assert len(tree.collections()) == 2
    entries = list(Manifest(tree).entries())
    assert [entry.name for entry in entries] == ["ledger.pdf", "not-a.pdf", "rain-garden.pdf"]
    for entry in entries:
        assert_kept(stored[entry.doc_id], entry.model_dump(mode="json"))
    assert await run_parse((out.parent / "in").url, out=out.url) == {"documents": 3, "unchanged": 2, "refused": 1}
    with folioflow.changes(out.url, "changes.db") as changes:
        assert list(changes) == []


@pytest.mark.slow
async def test_a_stored_document_gets_its_sidecars_metadata_with_no_page_read(out):
    stored = {row["id"]: row["text"] for row in rows(out.url, "chunks") if row["name"] == "ledger.pdf"}
    save((out.parent / "in/ledger.pdf.metadata.json").url, '{"acl": "hr"}')

    counts = await counts_of((out.parent / "in").url, out=out.url)

    assert counts == {"unchanged": 2, "metadata_updated": 1, "refused": 1}
    with folioflow.changes(out.url, "changes.db") as changes:
        (change,) = changes
    assert ({chunk.id: chunk.text for chunk in change.moved}, change.added, change.removed) == (stored, [], [])
    assert all(chunk.metadata == {"acl": "hr"} for chunk in change.moved)


def test_a_stored_notification_is_taken_and_a_killed_run_s_lock_is_taken_over(out, monkeypatch):
    tree, doc_id = Tree(out), Input(out, "gone.pdf").doc_id
    monkeypatch.setattr("folioflow.store.lock.STALE_SECONDS", 0.2)

    assert list(inbox.take(tree, out.parent / "in")) == ["ledger.pdf"]
    assert json.loads(tree.lock(doc_id).read())["holder"] == "killed-run"
    with locked(tree, doc_id, "next-run"):
        assert json.loads(tree.lock(doc_id).read())["holder"] == "next-run"


def test_the_api_serves_a_stored_job_to_the_same_key(out, monkeypatch):
    monkeypatch.setenv("FOLIOFLOW_API_KEYS", KEY)
    http = TestClient(create_app(out, load_api_settings(), load_settings()), headers=bearer())

    (job,) = http.get("/jobs").json()["jobs"]

    assert (job["status"], job["filename"], job["completed_pages"]) == ("completed", "ledger.pdf", 2)
    assert "The second harvest." in http.get(job["result_urls"]["markdown"]).text
    assert len(http.get(job["result_urls"]["json"]).json()["pages"]) == 2
    assert http.get(f"{job['status_url']}/pages/1").json()["blocks"][0]["text"] == "The first harvest."
    assert zipfile.ZipFile(io.BytesIO(http.get(f"{job['status_url']}/result/zip").content)).namelist()
    assert list(folioflow.read_chunks(out.url, collection=job["collection"]))
    http.delete(f"{job['status_url']}/data").raise_for_status()
    assert not list(folioflow.read_chunks(out.url, collection=job["collection"]))
