import io
import os
import shutil
import zipfile
from email.message import EmailMessage
from pathlib import Path

import PIL.Image
import pytest

from folioflow.api.library import pages, sources
from folioflow.core.document import Document
from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.documents import Pdf
from tests.support.library import library_of, listed, shelve
from tests.support.reading import block

PDF = Pdf().text("The first page.").page().text("The second page.").bytes()
AS_PDF = {"content": PDF, "media_type": "application/pdf"}


@pytest.fixture(scope="module")
def _shared(tmp_path_factory):
    """One library for all these tests, so that they share its worker."""
    tree = Tree(Location.of(tmp_path_factory.mktemp("out")))
    with pytest.MonkeyPatch.context() as patch, library_of(tree.out) as http:
        patch.setattr("folioflow.api.library.document_routes._CHECK_SECONDS", 60)
        yield tree, http


@pytest.fixture
def folder(_shared):
    return _shared[0]


@pytest.fixture
def http(_shared):
    return _shared[1]


def calls(monkeypatch, module, name):
    seen, real = [], getattr(module, name)
    monkeypatch.setattr(module, name, lambda *given: seen.append(given) or real(*given))
    return seen


def source_of(http, url):
    found = http.get(url).json()
    return found["source_state"], found["source_note"]


def test_a_documents_json_is_parsed_once_for_all_its_pages_and_again_when_it_changes(folder, http, monkeypatch):
    parsed = calls(monkeypatch, pages, "stored_document")
    url = shelve(folder, "paged.pdf", "One.", [block("Two.", flags=["unreadable", "recovered"])])

    assert [page["flagged"] for page in http.get(f"{url}/pages").json()["pages"]] == [0, 1]
    (first,), (second,) = (http.get(f"{url}/pages/{number}").json()["blocks"] for number in (1, 2))
    assert (first["text"], second["text"], first["corrected"], len(parsed)) == ("One.", "Two.", False, 1)
    details = http.get(url).json()
    assert (details["flags"], details["flagged_blocks"]) == (["recovered", "unreadable"], 1)

    shelve(folder, "paged.pdf", "Only one.")
    assert http.get(f"{url}/pages/1").json()["blocks"][0]["version"] != first["version"]
    assert {http.get(f"{url}/pages/2{rest}").status_code for rest in ("", "/image")} == {404}


def test_the_stored_files_are_served_and_damaged_json_is_the_documents_cause(folder, http):
    url = shelve(folder, 'a "b"/é.docx', "Some words.", media_type="text/plain")
    folder.write(folder.figures(url.rpartition("/")[2]) / "1-a.png", b"picture")

    assert http.get(f"{url}/markdown").text == "Some words.\n"
    assert Document.model_validate_json(http.get(f"{url}/json").content).name == 'a "b"/é.docx'
    assert http.get(f"{url}/figures/1-a.png").content == b"picture"
    odd = [f"{url}/figures/%2e%2e", f"{url}/pages/1/image", f"{url}0", f"{url}%00", f"{url}{'a' * 300}"]
    assert {http.get(path).status_code for path in odd} == {404}

    folder.write(folder.json('a "b"/é.docx'), b"{")
    reply = http.get(f"{url}/pages")
    assert reply.status_code == 409
    assert "é.docx.json is damaged" in reply.json()["detail"] == http.get(url).json()["error"]


def test_pages_are_drawn_from_one_copy_of_the_source_until_it_changes_or_goes(folder, http, tmp_path, monkeypatch):
    fetched, source = calls(monkeypatch, sources, "fetch"), tmp_path / "drawn.pdf"
    source.write_bytes(PDF)
    url = shelve(folder, source.name, "One.", "Two.", source=str(source), **AS_PDF)

    assert source_of(http, url) == ("present", None)
    replies = (http.get(f"{url}/pages/{path}") for path in ("1/image?size=thumbnail", "2/image"))
    small, large = (PIL.Image.open(io.BytesIO(reply.content)) for reply in replies)
    assert (small.width < 300 < 800 < large.width, len(fetched)) == (True, 1)

    for state, change in (("changed", lambda: source.write_bytes(PDF + b"\n")), ("gone", source.unlink)):
        change()
        found, note = source_of(http, url)
        image = http.get(f"{url}/pages/1/image")
        assert (found, image.status_code, image.json()["detail"]) == (state, 409, f"page 1 cannot be drawn: {note}")
        assert http.get(f"{url}/pages/1").json()["blocks"][0]["text"] == "One."


def test_a_member_is_unpacked_from_the_containers_around_it(folder, http, tmp_path):
    def write_mail(content):
        with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
            files.writestr("in/a.pdf", content)
        mail = EmailMessage()
        mail["From"], mail["Subject"], mail["Date"] = "ann@example.org", "Files", "Mon, 5 Jan 2026 09:00:00 +0000"
        mail.set_content("See the files.")
        mail.add_attachment(archive.getvalue(), "application", "zip", filename="b.zip")
        (tmp_path / "mail.eml").write_bytes(bytes(mail))

    write_mail(PDF)
    url = shelve(folder, "mail.eml/b.zip/in/a.pdf", "One.", source=str(tmp_path / "mail.eml"), **AS_PDF)

    assert http.get(f"{url}/pages/1/image").headers["Content-Type"] == "image/webp"
    write_mail(PDF + b"\n")
    assert source_of(http, url)[0] == "changed"


def test_a_source_whose_name_is_not_utf_8_is_found(folder, http, tmp_path):
    (tmp_path / os.fsdecode(b"caf\xe9.txt")).write_bytes(b"Words.")
    found = {"source": f"{tmp_path}/caf\\xe9.txt", "content": b"Words.", "media_type": "text/plain"}

    assert source_of(http, shelve(folder, "caf\\xe9.txt", "Words.", **found)) == ("present", None)


def test_a_source_that_is_locked_or_out_of_reach_gives_its_cause(folder, http, tmp_path):
    locked = Pdf(encrypt="secret").text("Hidden.").save(tmp_path / "locked.pdf")
    as_locked = {**AS_PDF, "content": locked.read_bytes()}

    state, note = source_of(http, shelve(folder, locked.name, "Hidden.", source=str(locked), **as_locked))
    assert (state, "locked; give its password" in note) == ("unreadable", True)

    found = http.get(shelve(folder, "far.pdf", "Far.", source="http://ann:secret@127.0.0.1:9/far.pdf", **AS_PDF))
    assert (found.json()["source_state"], "secret" in found.text) == ("unreadable", False)


def test_format_1_opens_with_its_job_and_nothing_is_written(tmp_path):
    with zipfile.ZipFile(Path(__file__).parents[2] / "fixtures/format-1.zip") as archive:
        archive.extractall(tmp_path)
    out = shutil.move(tmp_path / "bucket/out", tmp_path / "moved")
    before = {path: path.stat().st_mtime_ns for path in out.rglob("*")}

    with library_of(Location.of(out)) as http:
        jobs, default = (each["name"] for each in listed(http, "/library")["collections"])
        statuses = {each["name"]: each["status"] for each in listed(http)["documents"]}
        (job,) = listed(http, f"/library/{jobs}/documents", text="second harvest")["documents"]
        url = f"/library/{jobs}/documents/{job['doc_id']}"

        assert statuses == {"ledger.pdf": "completed", "not-a.pdf": "refused", "rain-garden.pdf": "completed"}
        assert (default, job["match"]["page"]) == ("default", 2)
        assert http.get(f"{url}/pages/1").json()["blocks"][0]["text"] == "The first harvest."
        assert http.get(f"{url}/pages/1/image").headers["Content-Type"] == "image/webp"
    assert {path: path.stat().st_mtime_ns for path in out.rglob("*")} == before
