"""Corrections through real readings of real files."""

import shutil
from pathlib import Path

import pytest

from folioflow.parser import readers
from folioflow.store.corrections.records import read_corrections
from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.correcting import correct
from tests.support.direct_runs import remove, run_directly, save, zipped
from tests.support.documents import letter
from tests.support.runs import current_texts, documents


def write(*pages):
    Path("in").mkdir(exist_ok=True)
    letter(Path("in/a.pdf"), *pages)


async def test_a_correction_lasts_until_its_page_changes(monkeypatch):
    write("The oats were poor.", "The rye was poor.")
    await run_directly()
    tree, doc_id = Tree(Location.of("out")), documents("out")["a.pdf"]["doc_id"]
    correct(tree, doc_id, 2, 0, text="The rye was rich.")

    shutil.rmtree(tree.cache.path, ignore_errors=True)
    monkeypatch.setattr(readers, "ANALYSIS_VERSION", 0)
    assert (await run_directly(reprocess=True)).pages == 2
    assert current_texts("out") == ["The oats were poor.", "The rye was rich."]

    write("A foreword.", "The oats were fair.", "The rye was poor.")
    await run_directly()
    assert current_texts("out") == ["A foreword.", "The oats were fair.", "The rye was rich."]

    write("The rye was poor again.")
    assert "1 correction no longer applied" in (await run_directly()).headline()
    assert current_texts("out") == ["The rye was poor again."]
    assert [(each.block, each.corrected.text) for each in read_corrections(tree, doc_id)] == [
        (None, "The rye was rich.")
    ]


@pytest.mark.parametrize("is_on_s3", [False, True])
async def test_a_members_correction_outlasts_its_containers_revision_and_goes_with_it(is_on_s3, request):
    out = (request.getfixturevalue("bucket") / "out").url if is_on_s3 else "out"
    save("in/kept.txt", "Other text.")
    save("in/a.zip", zipped({"rye.txt": "The rye was poor."}))
    await run_directly(out=out)
    tree = Tree(Location.of(out))
    correct(tree, documents(out)["a.zip/rye.txt"]["doc_id"], 1, 0, text="The rye was rich.")

    save("in/a.zip", zipped({"rye.txt": "The rye was poor.", "oats.txt": "The oats too."}))
    await run_directly(out=out, reprocess=True)
    assert {"The rye was rich.", "The oats too."} <= set(current_texts(out))

    remove("in/a.zip")
    await run_directly(out=out, delete_missing=True)
    assert list(tree.corrections.parent.files()) == []
