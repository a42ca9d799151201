import threading
from pathlib import Path

import pytest

from folioflow.api.library import document_routes
from folioflow.core.document import Page
from folioflow.store.library import index
from folioflow.store.locations import Location
from folioflow.store.planning.manifest import Entry, Manifest
from folioflow.store.publish import withdraw
from folioflow.store.tree import Tree
from tests.support.library import library_of, listed, names, shelve
from tests.support.reading import block
from tests.support.waiting import wait_until

DOUBTED = block("Doubted", flags=["low_confidence"])
NOTED = block("Noted", flags=["recovered"])
QUEUE = "/library/default/queue"


@pytest.fixture(scope="module")
def shelf(tmp_path_factory):
    tree = Tree(Location.of(tmp_path_factory.mktemp("shelf")))
    shelve(tree, "Été/Résumé_2026.pdf", "Un café  à\nZürich, l’été.", metadata={"owner": "ann", "a=b": "c"})
    shelve(tree, "b 100%.pdf", "Nothing.", [NOTED, block('Say "NEAR" OR 50% of a_b* (now)')], title="Pump test")
    shelve(tree, "年度报告.pdf", [block("First."), block("本公司的年度收入增长了"), DOUBTED], metadata={"owner": "bo"})
    shelve(tree, "A.pdf", "An unloved cafe of 500 seats, axb.", [block("Long ago. " * 4000)], "ﬁ" * 99 + " The end.")
    shelve(tree, "locked.pdf", status="refused", error="the PDF is locked")
    shelve(Tree(tree.out, "other"), "elsewhere.pdf", "A cafe.")
    with library_of(tree.out) as http:
        yield http


def test_collections_and_their_documents_are_listed_by_name_in_parts(shelf):
    assert listed(shelf, "/library") == {
        "indexing": False,
        "has_jobs": False,
        "collections": [
            {"name": "default", "documents": 5, "needs_review": 2},
            {"name": "other", "documents": 1, "needs_review": 0},
        ],
    }
    assert names(shelf) == ["A.pdf", "b 100%.pdf", "Été/Résumé_2026.pdf", "locked.pdf", "年度报告.pdf"]
    part = listed(shelf, offset=3, limit=1)
    assert (part["total"], [each["error"] for each in part["documents"]]) == (5, ["the PDF is locked"])
    for odd in ("nowhere", "%2e%2e", "%00", "a" * 300):
        assert shelf.get(f"/library/{odd}/documents").status_code == 404


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({"name": "sume ETE"}, "É"),
        ({"name": "pump"}, "b"),
        ({"name": "%"}, "b"),
        ({"name": "_"}, "É"),
        ({"name": "度"}, "年"),
        ({"text": "CAFE"}, "AÉ"),
        ({"text": "cafe a zurich, l'ete"}, "É"),
        ({"text": "love"}, "A"),
        ({"text": "收入"}, "年"),
        ({"text": "年度收入"}, "年"),
        ({"text": '"near" or'}, "b"),
        ({"text": '"'}, "b"),
        ({"text": "50%"}, "b"),
        ({"text": "a_b* ("}, "b"),
        ({"text": "cafe OR nothing"}, ""),
        ({"text": "noted say"}, ""),
        ({"text": "ca\0fe", "name": "a.pdf"}, "A"),
        ({"status": "refused"}, "l"),
        ({"flag": "recovered"}, "b"),
        ({"needs_review": True}, "l年"),
        ({"metadata": ["owner=ann", "a=b=c"]}, "É"),
        ({"metadata": ["owner=an"]}, ""),
    ],
)
def test_a_search_ignores_case_and_accents_and_has_no_operators(shelf, query, found):
    assert "".join(name[0] for name in names(shelf, **query)) == found


def test_a_search_by_text_gives_the_first_block_that_has_it(shelf):
    def match(text):
        return listed(shelf, text=text)["documents"][0]["match"]

    assert match("收入") == {"page": 1, "block": 1, "snippet": "本公司的年度收入增长了"}
    assert match("the end") == {"page": 3, "block": 0, "snippet": "…" + "ﬁ" * 59 + " The end."}


def test_what_runs_add_change_and_delete_shows_up(tree):
    gone = shelve(tree, "gone.pdf", [DOUBTED]).rpartition("/")[2]
    shelve(tree, "changed.pdf", "Old words.")
    with library_of(tree.out) as http:
        assert names(http, text="old words") == ["changed.pdf"]

        shelve(tree, "changed.pdf", "New words.")
        shelve(tree, "added.pdf", "More new words.")
        withdraw(tree, gone, "gone.pdf")

        assert names(http) == names(http, text="new words") == ["added.pdf", "changed.pdf"]
        assert names(http, text="old words") == listed(http, QUEUE)["items"] == []


def test_documents_are_listed_before_their_text_is_indexed(folder, http, monkeypatch):
    may_read, read_blocks = threading.Event(), index.read_blocks
    monkeypatch.setattr(index, "read_blocks", lambda *given: may_read.wait(60) and read_blocks(*given))
    monkeypatch.setattr(index, "_WAIT_SECONDS", 0.01)
    shelve(folder, "a.pdf", "Some words.")

    wait_until(lambda: http.get("/library/default/documents").json()["total"])
    early = http.get("/library/default/documents?text=words").json()
    may_read.set()

    assert (early["total"], early["indexing"], names(http, text="words")) == (0, True, ["a.pdf"])


def test_a_link_to_a_file_that_only_the_manifest_knows_waits_for_the_listing(folder, monkeypatch):
    manifest, collections = Manifest(folder), index.collections
    manifest.record(Entry(doc_id="1", name="a.pdf", source="a.pdf", status="refused", error="it is too large"))
    manifest.save()
    may_list, read_summary = threading.Event(), document_routes.read_summary
    monkeypatch.setattr(index, "_WAIT_SECONDS", 0)
    monkeypatch.setattr(index, "collections", lambda out: may_list.wait(60) and collections(out))
    monkeypatch.setattr(document_routes, "read_summary", lambda *given: read_summary(*given) or may_list.set())

    with library_of(folder.out) as http:
        assert http.get("/library/default/documents/1").json()["error"] == "it is too large"


def test_rows_are_read_in_the_order_of_their_names_so_that_the_first_screen_comes_first(folder, monkeypatch):
    read, manifest, read_summary = [], Manifest(folder), index.read_summary
    monkeypatch.setattr(index, "read_summary", lambda tree, doc_id: read.append(doc_id) or read_summary(tree, doc_id))
    for doc_id, name in (("1", "c.pdf"), ("2", "a.pdf"), ("3", "B.pdf")):
        manifest.record(Entry(doc_id=doc_id, name=name, source=name, status="completed"))
    manifest.save()
    for entry in manifest.entries():
        shelve(folder, entry.name, "Some words.", doc_id=entry.doc_id)

    with library_of(folder.out) as http:
        assert (names(http), read) == (["a.pdf", "B.pdf", "c.pdf"], ["2", "3", "1"])


def test_the_queue_steps_both_ways_from_a_block_that_has_left_it(folder, http):
    def places(**query):
        answer = listed(http, QUEUE, **query)
        return [(item["position"], item["name"], item["page"], item["block"]) for item in answer["items"]]

    shelve(folder, "b.pdf", Page(number=1, error="it hung"), [DOUBTED], status="partial")
    shelve(folder, "a.pdf", [NOTED, DOUBTED], [DOUBTED])
    assert places() == [(1, "a.pdf", 1, 1), (2, "a.pdf", 2, 0), (3, "b.pdf", 1, None), (4, "b.pdf", 2, 0)]
    cursors = [item["cursor"] for item in listed(http, QUEUE)["items"]]

    shelve(folder, "a.pdf", [NOTED, DOUBTED], "Mended.")

    assert places(after=cursors[1], limit=1) == places(before=cursors[3], limit=1) == [(2, "b.pdf", 1, None)]
    assert places(before=cursors[1]) == [(1, "a.pdf", 1, 1)]
    assert (places(after=cursors[3]), places(before=cursors[0]), listed(http, QUEUE)["total"]) == ([], [], 3)
    assert {http.get(QUEUE, params={"after": odd}).status_code for odd in ("é", "abc", "WzFd")} == {400}


@pytest.mark.parametrize("table", ["documents", "blocks"])
def test_a_damaged_file_is_its_documents_cause(folder, http, table):
    url = shelve(folder, "a.pdf", "Some words.")
    shelve(folder, "b.pdf", "Some words.")
    Path(folder.table(table, url.rpartition("/")[2]).path).write_bytes(b"PAR1")

    first, second = listed(http)["documents"]

    assert (first["name"], first["status"], second["status"]) == ("a.pdf", "failed", "completed")
    assert f"parquet/{table}/{first['doc_id']}.parquet is damaged" in first["error"] == http.get(url).json()["error"]


def test_files_that_only_the_manifest_knows_show_their_causes(folder, http, tmp_path):
    doc_id = shelve(folder, "a.pdf", "The first.").rpartition("/")[2]
    manifest = Manifest(folder)
    owner = Entry(doc_id=doc_id, name="a.pdf", source="/one/a.pdf", status="completed")
    manifest.record(owner.model_copy(update={"turned_away": {"/two/a.pdf": "1", str(tmp_path / "renamed.pdf"): "1"}}))
    manifest.record(Entry(doc_id="b", name="b.pdf", source="/one/b.pdf", status="failed", error="it was not stored"))
    manifest.save()

    (refused,), (failed,) = (listed(http, status=status)["documents"] for status in ("refused", "failed"))

    assert (refused["source"], failed["error"]) == ("/two/a.pdf", "it was not stored")
    url = f"/library/default/documents/{refused['doc_id']}"
    assert "belongs to /one/a.pdf" in http.get(url).json()["error"]
    assert (http.get(f"{url}/pages").json(), http.get(f"{url}/markdown").status_code) == ({"pages": []}, 404)
    manifest.record(owner)
    manifest.save()
    shelve(folder, "b.pdf", "Stored at last.", doc_id="b")
    assert [each["status"] for each in listed(http)["documents"]] == ["completed"] * 2
