"""`folioflow view` as a process, through the client."""

import io
import os
import re
import signal
import subprocess
import zipfile
from pathlib import Path

import PIL.Image
import pytest

from folioflow.client import ApiError, Client, ConflictError
from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.command import COMMAND
from tests.support.disks import make_read_only, small_disk
from tests.support.documents import EXAMPLES, letter
from tests.support.library import library_of, names, shelve
from tests.support.runs import run_parse
from tests.support.served import Viewed
from tests.support.stack import free_port
from tests.support.waiting import wait_until

pytestmark = pytest.mark.slow


def test_it_opens_the_address_that_it_prints_imports_no_prefect_and_leaves_no_scratch_files(tmp_path):
    shelve(Tree(Location.of("out"), "notes"), "a.pdf", "Some words.")
    (scratch := tmp_path / "scratch").mkdir()
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$1" > opened\n')
    browser.chmod(0o755)
    env = {**os.environ, "BROWSER": str(browser), "TMPDIR": str(scratch), "PYTHONPROFILEIMPORTTIME": "1"}
    command = [*COMMAND, "view", "out/collections/notes", "--port", str(free_port())]

    with Path("log").open("w") as log, subprocess.Popen(command, env=env, stderr=log) as view:
        try:
            wait_until(lambda: Path("opened").exists() and Path("opened").read_text())
            address = Path("opened").read_text()
            with Client(*address.strip().split("/#key=")) as client:
                assert [found.name for found in client.library("notes").documents(text="words")] == ["a.pdf"]
        finally:
            view.send_signal(signal.SIGINT)

    printed = Path("log").read_text()
    assert address in printed
    assert not re.search(r"\| +prefect$|Traceback", printed, re.M)
    assert (view.returncode, list(scratch.iterdir())) == (130, [])


def test_a_read_only_output_is_browsed_and_a_save_names_the_cause(tmp_path):
    with small_disk(tmp_path / "out", "2m") as out:
        url = shelve(Tree(Location.of(out)), "a.pdf", "Some words.")
        make_read_only(out)

        with library_of(Location.of(out)) as http:
            assert names(http, text="words") == ["a.pdf"]
            (block,) = http.get(f"{url}/pages/1").json()["blocks"]
            reply = http.put(f"{url}/pages/1/blocks/0", json={"version": block["version"]})

    assert reply.json()["detail"] == f"cannot write to {out}: the disk is read-only"


async def test_results_in_a_bucket_are_searched_drawn_and_corrected(bucket, prefect_url, tmp_path):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.write(EXAMPLES / "rain-garden.pdf", "garden/guide.pdf")
    sources = {"a.zip": archive.getvalue(), "a.zip.metadata.json": b'{"owner": "parks"}', "empty.pdf": b""}
    for name, content in {**sources, "b.pdf": letter(tmp_path / "b.pdf", "The ferry leaves.").read_bytes()}.items():
        bucket.fs.pipe_file(f"{bucket.path}/in/{name}", content)
    await run_parse((bucket / "in").url, out=(bucket / "out").url)

    with Viewed(tmp_path, (bucket / "out").url) as viewed:
        library = viewed.client.library()
        assert [(each.name, each.documents) for each in viewed.client.collections()] == [("default", 4)]
        assert "empty" in library.documents(status="refused")[0].error
        (guide,) = library.documents(text="RAINFALL", metadata={"owner": "parks"}, needs_review=True)
        assert (guide.name, library.document(guide.doc_id).source_state) == ("a.zip/garden/guide.pdf", "present")
        assert [page.number for page in library.pages(guide.doc_id)] == [1, 2]
        assert PIL.Image.open(io.BytesIO(library.image(guide.doc_id, 2, "thumbnail"))).width < 300
        (name,) = (block.image for block in library.json(guide.doc_id).pages[1].blocks if block.image)
        assert PIL.Image.open(io.BytesIO(library.figure(guide.doc_id, name))).format == "JPEG"

        (item,) = library.queue()
        place, read = (item.doc_id, item.page, item.block), library.page(item.doc_id, item.page).blocks[item.block]
        saved = library.correct(*place, read, kind="paragraph", text="The area is a fifth of the roof.")
        with pytest.raises(ConflictError) as refusal:
            library.correct(*place, read, text="Too late.")
        assert refusal.value.current == saved == library.page(item.doc_id, item.page).blocks[item.block]
        assert (list(library.queue()), saved.text in library.markdown(item.doc_id)) == ([], True)
        assert [found.corrections for found in library.documents(text="a fifth", corrections="applied")] == [1]
        assert library.undo(*place, saved) == read

        (ferry,) = library.documents(name="b.pdf")
        library.correct(ferry.doc_id, 1, 0, library.page(ferry.doc_id, 1).blocks[0], text="The ferry left.")
        bucket.fs.pipe_file(f"{bucket.path}/in/b.pdf", letter(tmp_path / "b.pdf", "No boats today.").read_bytes())
        with pytest.raises(ApiError, match="has changed"):
            library.image(ferry.doc_id, 1)
        await run_parse((bucket / "in").url, out=(bucket / "out").url)
        wait_until(lambda: library.documents(corrections="outdated"))
        library.discard(ferry.doc_id, library.corrections(ferry.doc_id)[0].id)
        assert library.documents(corrections="outdated") == []

    assert "Traceback" not in viewed.log.read_text()
