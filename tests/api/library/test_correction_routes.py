import io
import zipfile
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from folioflow.api.app import create_app
from folioflow.api.settings import load_api_settings
from folioflow.client import Client
from folioflow.config.settings import load_settings
from folioflow.core.document import Page
from folioflow.store.locations import Location
from folioflow.store.publish import publish, withdraw
from folioflow.store.tree import Tree
from tests.support.correcting import shown
from tests.support.documents import letter
from tests.support.reading import block, document_of
from tests.support.served import KEY, OTHER_KEY, Served, bearer

DOCUMENT = "/library/default/documents/d"
BLOCK = f"{DOCUMENT}/pages/1/blocks/0"
KEYS = {"FOLIOFLOW_REVIEW_KEYS": KEY, "FOLIOFLOW_API_KEYS": OTHER_KEY}


def run(tree, text, content):
    page = Page(number=1, image_hash=content, blocks=[block(text, reader="ocr", flags=["low_confidence"])])
    publish(tree, document_of(page).model_copy(update={"content_hash": content}), Path(), False)


@pytest.fixture(scope="module")
def _reviewer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name, value in KEYS.items():
            patch.setenv(name, value)
        tree = Tree(Location.of(tmp_path_factory.mktemp("corrected")))
        return TestClient(create_app(tree.out, load_api_settings(), load_settings()), headers=bearer()), tree


@pytest.fixture
def reviewer(_reviewer):
    http, tree = _reviewer
    withdraw(tree, "d", "a.pdf")
    run(tree, "1B0 kg", "first")
    return http, tree, shown(tree, "d", 1, 0).version


def test_a_block_is_corrected_listed_and_undone(reviewer):
    http, tree, version = reviewer

    saved = http.put(BLOCK, json={"version": version, "text": "180 kg"}).json()

    assert (saved["text"], saved["reader"], saved["corrected"]) == ("180 kg", "person", True)
    assert tree.markdown("a.pdf").read() == b"180 kg\n"
    [listed] = http.get(f"{DOCUMENT}/corrections").json()["corrections"]
    assert (listed["block"], listed["original"]["text"], listed["corrected"]["text"]) == (0, "1B0 kg", "180 kg")
    assert http.post(f"{BLOCK}/undo", json={"version": saved["version"]}).json()["version"] == version
    assert http.get(f"{DOCUMENT}/corrections").json() == {"corrections": []}


def test_the_later_save_is_refused_with_the_current_block(reviewer):
    http, _, version = reviewer
    first = http.put(BLOCK, json={"version": version, "text": "180 kg"}).json()

    replies = [http.put(BLOCK, json={"version": version}), http.post(f"{BLOCK}/undo", json={"version": version})]

    assert [(reply.status_code, reply.json()["current"]) for reply in replies] == [(409, first)] * 2
    for gone in ("1/blocks/1", "1/blocks/-1", "2/blocks/0"):
        reply = http.put(f"{DOCUMENT}/pages/{gone}", json={"version": first["version"]})
        assert (reply.status_code, reply.json()["current"]) == (409, None)


def test_a_correction_that_no_longer_applies_is_shown_until_it_is_discarded(reviewer):
    http, tree, version = reviewer
    http.put(BLOCK, json={"version": version, "text": "180 kg"})
    run(tree, "200 kg", "second")

    [listed] = http.get(f"{DOCUMENT}/corrections").json()["corrections"]

    assert (listed["block"], listed["cause"]) == (None, "its page has changed, or is gone")
    assert [http.delete(f"{DOCUMENT}/corrections/{listed['id']}").status_code for _ in range(2)] == [204, 404]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ('"txet": "a"', "txet: Extra inputs"),
        ('"kind": "poem"', "kind: Input should be"),
        ('"level": 2', "only a heading or a list item"),
        (r'"text": "\ud800"', "the body: Invalid JSON"),
    ],
)
def test_a_bad_edit_is_refused_with_its_cause(reviewer, fields, cause):
    http, tree, version = reviewer

    reply = http.put(BLOCK, content=f'{{"version": "{version}", {fields}}}')

    assert reply.status_code == 422 and reply.json()["detail"].startswith(cause)
    assert shown(tree, "d", 1, 0).version == version


def test_an_ordinary_key_corrects_nothing(reviewer):
    http, tree, version = reviewer

    assert http.put(BLOCK, json={"version": version}, headers=bearer(OTHER_KEY)).status_code == 403
    assert not shown(tree, "d", 1, 0).corrected


@pytest.mark.slow
def test_a_jobs_results_and_reruns_follow_corrections_and_erasing_removes_them(prefect_url, tmp_path):
    pdf = letter(tmp_path / "letter.pdf", "The harvest was poor.")
    with zipfile.ZipFile(archive := tmp_path / "notes.zip", "w") as packed:
        packed.writestr("note.txt", "The harvest was poor.")
    with Served(tmp_path, env=KEYS) as served:
        client = Client(served.url, OTHER_KEY)
        jobs = [client.wait(client.submit(file, read="fast")) for file in (pdf, archive)]
        for job in (jobs[0], client.status(jobs[1].members[0])):
            tree = Tree(Location.of(served.out), job.collection)
            index = [each.text for each in client.page(job, 1).blocks].index("The harvest was poor.")
            edit = {"version": shown(tree, job.doc_id, 1, index).version, "text": "The harvest was rich."}
            url = f"/library/{job.collection}/documents/{job.doc_id}/pages/1/blocks/{index}"

            assert served.http.put(url, json=edit).status_code == 200

            assert client.page(job, 1).blocks[index].reader == "person"
            with zipfile.ZipFile(io.BytesIO(client.zip(job))) as download:
                whole = download.read(download.namelist()[0]).decode()
            assert all("was rich" in result for result in (client.markdown(job), str(client.json(job)), whole))
        urls = (f"{job.status_url}/rerun?read=fast" for job in jobs)
        reruns = [client.wait(served.http.post(url, headers=bearer(OTHER_KEY)).json()["job_id"]) for url in urls]
        for job in (reruns[0], reruns[1].members[0]):
            assert "was rich" in client.markdown(job) and client.page(job, 1).blocks[-1].reader == "person"
        for job in jobs + reruns:
            client.erase(job)
        client.close()
    assert not [file for file in served.out.rglob("*") if file.is_file() and b"harvest" in file.read_bytes()]
