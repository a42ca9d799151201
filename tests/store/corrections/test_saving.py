from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from folioflow.core.document import Page
from folioflow.core.errors import FolioflowError
from folioflow.export.chunking.budget import DEFAULT, Budget
from folioflow.export.parquet import read_table
from folioflow.store.changes import changes
from folioflow.store.corrections.blocks import ConflictError, Edit
from folioflow.store.corrections.records import read_corrections
from folioflow.store.corrections.saving import NotFoundError, reviewing
from folioflow.store.locations import Location
from folioflow.store.metadata_update import set_metadata
from folioflow.store.ownership import stored_row
from folioflow.store.planning.manifest import Entry, Manifest
from folioflow.store.publish import clear_failure, publish, rechunk, withdraw
from folioflow.store.results import current_chunks
from folioflow.store.tree import Tree
from tests.support.correcting import correct, shown, undo
from tests.support.reading import block, document_of

DOUBTED = (1, 4)


def report(weight="1B0 kg", image="first", **fields):
    blocks = [block("Draft", "header"), block("Size", "heading", level=1), block("It is two metres long and one wide.")]
    blocks += [block("Weight", "heading", level=1), block(weight, reader="ocr", flags=["low_confidence"])]
    document = document_of(Page(number=1, image_hash=image, blocks=blocks))
    return document.model_copy(update={"content_hash": image, "page_count": 1, "title": "Crate", **fields})


@pytest.fixture
def tree():
    publish(tree := Tree(Location.of("out")), report(), Path(), False)
    return tree


def files():
    return {
        file: file.read_bytes() for file in Path("out").rglob("*") if file.is_file() and "formats" not in file.parts
    }


def news():
    with changes("out", "state") as found:
        return list(found)


def table(tree, name):
    return read_table(tree.table(name, "d").read()).to_pylist()


def test_every_file_follows_a_correction_and_changes_replaces_that_chunk(tree):
    [first] = news()

    saved = correct(tree, "d", *DOUBTED, text="180 kg")

    assert saved == shown(tree, "d", *DOUBTED)
    assert (saved.reader, saved.corrected, saved.text) == ("person", True, "180 kg")
    assert tree.markdown("a.pdf").read().endswith(b"# Weight\n\n180 kg\n")
    assert (table(tree, "blocks")[4]["reader"], table(tree, "documents")[0]["needs_review"]) == ("person", False)
    revisions = {row["revision"] for name in ("documents", "pages", "blocks", "chunks") for row in table(tree, name)}
    assert len(revisions) == 1 and revisions != {"r"}
    [change] = news()
    assert ([chunk.text for chunk in change.added], change.moved) == (["Weight\n\n180 kg"], [])
    assert change.removed == [first.added[1].id]


def test_undo_takes_back_one_save_at_a_time_until_nothing_is_left(tree):
    before = files()
    correct(tree, "d", *DOUBTED, text="180 kg")
    correct(tree, "d", *DOUBTED, kind="caption")
    correct(tree, "d", *DOUBTED)

    assert (undo(tree, "d", *DOUBTED).kind, shown(tree, "d", *DOUBTED).text) == ("paragraph", "180 kg")
    assert undo(tree, "d", *DOUBTED).flags == ["low_confidence"]
    assert files() == before
    with pytest.raises(ConflictError, match="no correction to undo"):
        undo(tree, "d", *DOUBTED)


def test_of_reviewers_who_saw_the_same_block_only_the_first_is_saved(tree):
    version = shown(tree, "d", *DOUBTED).version

    def save(text):
        try:
            return "saved", correct(tree, "d", *DOUBTED, version, text=text).text
        except ConflictError as error:
            return "refused", error.current.text

    with ThreadPoolExecutor() as threads:
        outcomes = sorted(threads.map(save, "abc"))

    kept = shown(tree, "d", *DOUBTED).text
    assert outcomes == [("refused", kept), ("refused", kept), ("saved", kept)]


def test_reviewers_of_different_blocks_are_both_saved(tree):
    versions = {index: shown(tree, "d", 1, index).version for index in (2, 4)}

    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda index: correct(tree, "d", 1, index, versions[index], text=str(index)), versions))

    assert [shown(tree, "d", 1, index).text for index in versions] == ["2", "4"]


@pytest.mark.parametrize("weight", ["200 kg", "1B0 kg"])
def test_a_save_after_a_run_has_changed_the_page_is_refused(tree, weight):
    version = shown(tree, "d", *DOUBTED).version
    publish(tree, report(weight, "second"), Path(), False)

    with pytest.raises(ConflictError) as refusal:
        correct(tree, "d", *DOUBTED, version, text="180 kg")

    assert (refusal.value.current.text, read_corrections(tree, "d")) == (weight, [])


def test_a_save_that_was_cut_short_is_finished_by_the_next_try(tree, monkeypatch):
    version, write = shown(tree, "d", *DOUBTED).version, Tree.write

    def fail_at_the_chunks(self, target, data, durable=True):
        if target.parent.name == "chunks":
            raise ConnectionError
        write(self, target, data, durable)

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(Tree, "write", fail_at_the_chunks)
        correct(tree, "d", *DOUBTED, version, text="180 kg")
    with pytest.raises(ConflictError) as refusal:
        correct(tree, "d", *DOUBTED, version, text="180 kg")

    assert refusal.value.current.text == "180 kg"
    assert current_chunks(tree, "d")[1][1].text.endswith("180 kg")
    assert undo(tree, "d", *DOUBTED).text == "1B0 kg"


def test_a_listener_gets_the_changed_page_and_after_a_failure_all_pages(tree):
    document, told = report(), []
    document.pages.append(Page(number=2, blocks=[block("The end.")]))
    publish(tree, document, Path(), False)

    def listen(_, pages):
        told.append([page.number for page in pages])
        if len(told) == 1:
            raise ConnectionError

    with pytest.raises(ConnectionError), reviewing(tree, "d", DEFAULT, listen) as review:
        review.save(*DOUBTED, Edit(version=shown(tree, "d", *DOUBTED).version, text="180 kg"))
    with reviewing(tree, "d", DEFAULT, listen) as review:
        review.save(2, 0, Edit(version=shown(tree, "d", 2, 0).version))

    assert told == [[1], [1, 2], [2]]


def test_a_save_keeps_the_headers_the_chunk_size_and_the_metadata(tree):
    publish(tree, report(), Path(), True, small := Budget(20))
    (manifest := Manifest(tree)).record(Entry(doc_id="d", name="a.pdf", source="a.pdf", budget=small))
    manifest.save()
    correct(tree, "d", 1, 0, kind="paragraph")
    set_metadata(tree, "d", "a.pdf", {"team": "hr"})

    undo(tree, "d", 1, 0)

    row, chunks = current_chunks(tree, "d")
    assert tree.markdown("a.pdf").read().startswith(b"Draft\n")
    assert len(chunks) > 2 and max(len(chunk.text) for chunk in chunks) <= 20
    assert row.metadata == chunks[0].metadata == {"team": "hr"}


def test_new_chunks_have_the_corrections(tree):
    correct(tree, "d", *DOUBTED, text="180 kg")

    assert rechunk(tree, "d", "a.pdf", Budget(20))
    assert current_chunks(tree, "d")[1][-1].text.endswith("180 kg")


def test_a_failed_revision_keeps_its_cause_while_the_earlier_text_is_corrected(tree):
    publish(tree, report(image="second", status="failed", error="it hung", pages=[]), Path(), False)

    correct(tree, "d", *DOUBTED, text="180 kg")

    row, chunks = current_chunks(tree, "d")
    assert (row.status, row.error, row.revision) == ("failed", "it hung", chunks[0].revision)
    assert clear_failure(tree, "d", "a.pdf", "first") and stored_row(tree, "d").status == "completed"


def test_pages_that_are_kept_after_a_failure_keep_their_corrections_and_can_be_undone(tree):
    correct(tree, "d", *DOUBTED, text="180 kg")

    failed = report(status="failed", error="it hung", pages=[Page(number=1, error="it hung")])
    assert publish(tree, failed, Path(), False).kept_stored_pages

    assert shown(tree, "d", *DOUBTED).text == "180 kg"
    assert undo(tree, "d", *DOUBTED).text == "1B0 kg"


def test_only_a_correction_that_no_longer_applies_can_be_discarded(tree):
    correct(tree, "d", *DOUBTED, text="180 kg")
    [correction] = read_corrections(tree, "d")
    with pytest.raises(ConflictError, match="undo it"), reviewing(tree, "d", DEFAULT) as review:
        review.discard(correction.id)
    publish(tree, report("200 kg", "second"), Path(), False)

    with reviewing(tree, "d", DEFAULT) as review:
        review.discard(correction.id)

    assert (read_corrections(tree, "d"), shown(tree, "d", *DOUBTED).text) == ([], "200 kg")


def test_without_the_document_as_it_was_read_an_undo_fails_until_it_is_parsed_again(tree):
    correct(tree, "d", *DOUBTED, text="180 kg")
    (tree.uncorrected / "d.json").delete()

    with pytest.raises(FolioflowError, match="is missing; parse the document with --reprocess"):
        undo(tree, "d", *DOUBTED)

    publish(tree, report(), Path(), False)
    assert undo(tree, "d", *DOUBTED).text == "1B0 kg"


def test_deleting_a_document_deletes_its_corrections(tree):
    correct(tree, "d", *DOUBTED, text="180 kg")

    withdraw(tree, "d", "a.pdf")

    assert files() == {}
    with pytest.raises(NotFoundError):
        correct(tree, "d", *DOUBTED, "any")


@pytest.mark.parametrize("record", [b"{", b'{"format_version": 2, "name": "a.pdf", "keep_headers": false}'])
def test_a_run_does_not_write_over_corrections_that_it_cannot_read(tree, record):
    correct(tree, "d", *DOUBTED, text="180 kg")
    tree.write(tree.corrections / "d.json", record)

    with pytest.raises(FolioflowError, match="damaged, or was written by a newer"):
        publish(tree, report(), Path(), False)

    assert shown(tree, "d", *DOUBTED).text == "180 kg"
