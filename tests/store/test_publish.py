import pytest

from folioflow.core.document import Page
from folioflow.core.errors import NameTakenError, RefusedError
from folioflow.store.locations import Location
from folioflow.store.publish import check_name, publish, publish_failure, withdraw
from folioflow.store.tree import Tree
from tests.support.reading import block, document_of


def with_picture(tmp_path, name):
    (tmp_path / name).write_bytes(b"jpeg")
    return document_of(Page(number=1, blocks=[block(kind="figure", image=name)]))


def test_the_documents_row_is_written_last_and_old_pictures_go_after_it(tmp_path, monkeypatch):
    tree = Tree(Location.of("out"))
    publish(tree, with_picture(tmp_path, "old.jpg"), tmp_path, keep_headers=False)
    steps = []
    monkeypatch.setattr(Location, "write", lambda self, *_: steps.append(self.parent.name))
    monkeypatch.setattr(Location, "delete", lambda self: steps.append(f"delete {self.name}"))

    publish(tree, with_picture(tmp_path, "new.jpg"), tmp_path, keep_headers=False)

    assert steps == ["d", "markdown", "json", "pages", "blocks", "chunks", "documents", "delete old.jpg"]


def test_names_that_a_disk_takes_for_one_do_not_overwrite_each_other(tmp_path):
    tree = Tree(Location.of("out"))
    publish(tree, document_of(), tmp_path, keep_headers=False)
    # What a disk that ignores case does by itself.
    (tmp_path / "out/json/A.PDF.json").symlink_to("a.pdf.json")

    with pytest.raises(NameTakenError, match="takes its name for"):
        publish(tree, document_of().model_copy(update={"doc_id": "e", "name": "A.PDF"}), tmp_path, keep_headers=False)


def files_in(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.suffix != ".parquet"}


@pytest.mark.parametrize("suffix", [".md", ".json", ".pdf"])
@pytest.mark.parametrize("order", [1, -1])
def test_a_document_whose_path_is_in_use_is_refused_until_the_other_is_deleted(tmp_path, suffix, order):
    tree, names = Tree(Location.of("out")), ["a.pdf", f"a.pdf{suffix}/b.pdf"][::order]
    first, second = (
        with_picture(tmp_path, "1.jpg").model_copy(update={"doc_id": f"d{i}", "name": name})
        for i, name in enumerate(names)
    )
    (copy := tmp_path / "copy.pdf").write_bytes(b"%PDF")
    publish(tree, first, tmp_path, False, searchable=copy)
    stored = files_in(tmp_path / "out")

    with pytest.raises(RefusedError, match="another document's results use that path"):
        publish(tree, second, tmp_path, False, searchable=copy)
    publish_failure(tree, second.model_copy(update={"status": "refused", "pages": [], "page_count": 0}))

    assert files_in(tmp_path / "out") == stored
    withdraw(tree, first.doc_id, first.name)
    assert publish(tree, second, tmp_path, False, searchable=copy).has_pages


@pytest.mark.parametrize("name", ["../a.pdf", "a/../../b.pdf", "/a.pdf", "a//b.pdf", "é" * 126])
def test_a_key_that_would_not_land_below_the_output_is_refused(name):
    with pytest.raises(RefusedError, match="rename it"):
        check_name(name)
