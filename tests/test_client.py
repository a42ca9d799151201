import httpx
import pytest

from folioflow.client import ApiError, Client, ConflictError, Job
from folioflow.core.document import Page
from folioflow.core.errors import RefusedError, ServiceError
from folioflow.store.corrections.blocks import versioned
from tests.support.documents import EXAMPLES, letter
from tests.support.reading import block

JOB = {
    **dict.fromkeys(Job.model_fields, 0),
    **dict.fromkeys(("job_id", "status_url", "filename", "collection", "doc_id"), "a"),
    **dict.fromkeys(("completed_at", "error", "pages", "properties", "container_id")),
    "status": "running",
    "read": "auto",
    "result_urls": {},
    "metadata": {},
    "members": [],
    "a_field_of_a_later_server": 1,
}


@pytest.fixture
def script(monkeypatch):
    """What the server does next. Time passes only while the client sleeps."""

    class Script(list):
        now = 0.0
        bodies = paths = ()

    def answer(_, request):
        script.bodies += (request.read(),)
        script.paths += (request.url.path,)
        step = script.pop(0) if script else httpx.Response(200, json=JOB)
        if isinstance(step, Exception):
            raise step
        return step

    script = Script()
    monkeypatch.setattr(httpx.HTTPTransport, "handle_request", answer)
    monkeypatch.setattr("folioflow.client.sleep", lambda seconds: setattr(script, "now", script.now + seconds))
    for module in ("client", "core.backoff"):
        monkeypatch.setattr(f"folioflow.{module}.monotonic", lambda: script.now)
    return script


@pytest.fixture
def client():
    with Client("http://127.0.0.1:9", "key") as client:
        yield client


def test_a_submission_waits_for_room_and_is_sent_whole_each_time(script, client, tmp_path):
    file = letter(tmp_path / "a.pdf", "One.")
    script += [httpx.ConnectError("down"), httpx.Response(429, headers={"Retry-After": "60"})]

    assert client.submit(file).job_id == "a"

    assert [file.read_bytes() in body for body in script.bodies] == [True] * 3
    assert 60 < script.now < 62


def test_pdfs_and_images_go_to_the_routes_that_an_earlier_server_has(script, client, tmp_path):
    added = {"metadata", "has_page_images", "properties", "members", "container_id"}
    script += [httpx.Response(202, json={name: value for name, value in JOB.items() if name not in added})]
    (notes := tmp_path / "notes.md").write_text("# Notes")

    jobs = [client.submit(file) for file in (letter(tmp_path / "a.pdf", "One."), EXAMPLES / "notice.jpg", notes)]

    assert script.paths == ("/parse/pdf", "/parse/image", "/parse")
    assert (jobs[0].members, jobs[0].metadata, jobs[0].has_page_images) == ([], {}, True)
    with pytest.raises(RefusedError, match="source code"):
        client.submit(notes.rename(tmp_path / "notes.py"))


def test_metadata_is_never_sent_to_a_route_that_would_drop_it(script, client, tmp_path):
    script += [httpx.Response(404, json={"detail": "Not Found"})]

    with pytest.raises(ApiError, match="earlier release"):
        client.submit(letter(tmp_path / "a.pdf", "One."), metadata={"groups": ["Comptabilité"], "year": 2026})

    assert script.paths == ("/parse",)
    assert '{"groups":["Comptabilité"],"year":2026}'.encode() in script.bodies[0]


def test_what_may_have_made_a_job_is_not_repeated_but_a_question_is(script, client, tmp_path):
    script += [httpx.ReadError("reset"), httpx.ReadError("reset"), httpx.Response(502)]

    with pytest.raises(ServiceError, match="reset"):
        client.submit(letter(tmp_path / "a.pdf", "One."))
    assert (client.status("a").status, len(script.bodies)) == ("running", 4)


def test_a_refusal_is_raised_at_once_and_an_outage_when_patience_ends(script, client):
    script += [httpx.Response(422, json={"detail": [{"loc": ["query", "pages"], "msg": "bad"}]})]
    with pytest.raises(ApiError, match=r"pages: bad \(422\)"):
        client.status("a")

    script += [httpx.Response(503)] * 100
    with pytest.raises(ApiError, match="503"):
        client.status("a")
    assert script.now == pytest.approx(300)


def test_waiting_reports_each_change_once_and_stops_at_its_timeout(script, client):
    seen = []

    with pytest.raises(TimeoutError, match="still running"):
        client.wait("a", timeout=30, on_progress=seen.append)

    assert (len(seen), script.now) == (1, pytest.approx(30))


def test_a_repeated_save_knows_its_own_first_try_from_another_reviewers(script, client):
    read, ours, theirs = versioned(
        Page(number=1, blocks=[block("1B0"), block("180", reader="person"), block("130", reader="person")])
    ).blocks
    item = read.model_copy(update={"kind": "list_item", "level": 1, "marker": "1.", "corrected": True})

    def conflict(current):
        return httpx.Response(409, json={"detail": "it has changed", "current": current.model_dump()})

    script += [httpx.ReadError("reset"), conflict(ours)]
    assert client.library().correct("d", 1, 0, read, text="180") == ours

    for before, current, changes in (
        ([httpx.ReadError("reset")], theirs, {"text": "180"}),
        ([httpx.ReadError("reset")], theirs, {}),
        ([httpx.ReadError("reset")], item, {"kind": "list_item", "marker": "2."}),
        ([], ours, {"text": "180"}),
    ):
        script += [*before, conflict(current)]
        with pytest.raises(ConflictError, match="it has changed") as refusal:
            client.library().correct("d", 1, 0, read, **changes)
        assert refusal.value.current == current


def test_a_list_that_may_be_incomplete_is_asked_for_again_until_patience_ends(script, client):
    def overview(indexing, count):
        collections = [{"name": "default", "documents": count, "needs_review": 0}]
        return httpx.Response(200, json={"indexing": indexing, "has_jobs": False, "collections": collections})

    script += [overview(True, 1), overview(False, 2)]
    assert client.collections()[0].documents == 2

    script += [overview(True, 1)] * 1000
    with pytest.raises(TimeoutError, match="still indexing"):
        client.collections()
