from collections import defaultdict

from tests.support.documents import Pdf
from tests.support.served import KEY, OTHER_KEY, REVIEW_KEY, bearer, post

PDF = Pdf().text("A page.").bytes()


def routes(idle, job_id):
    for path, methods in idle.get("/openapi.json").json()["paths"].items():
        values = defaultdict(lambda: 1, job_id=job_id, name="a.png", collection="default")
        yield from ((method, path.format_map(values)) for method in methods)


def test_every_route_but_health_needs_a_key(idle):
    job_id = post(idle, PDF).json()["job_id"]

    for header in ("", f"Basic {KEY}", "Bearer wrong", f"Bearer {KEY}x", "Bearer é".encode()):
        replies = {path: idle.request(m, path, headers={"Authorization": header}) for m, path in routes(idle, job_id)}
        assert replies.pop("/health").json() == {"status": "healthy", "vllm_url": None}
        assert {(reply.status_code, reply.headers["WWW-Authenticate"]) for reply in replies.values()} == {
            (401, "Bearer")
        }


def test_another_key_finds_nothing_of_a_job(idle):
    job, other = post(idle, PDF).json(), bearer(OTHER_KEY)

    own = [(method, path) for method, path in routes(idle, job["job_id"]) if job["job_id"] in path]
    assert {idle.request(*route, headers=other).status_code for route in own} == {404}
    assert idle.get("/jobs", headers=other).json()["jobs"] == []
    assert idle.get(job["status_url"]).json() == job


def test_only_a_review_key_gets_into_the_library_and_it_has_jobs_of_its_own(idle):
    job = post(idle, PDF).json()

    library = [(method, path) for method, path in routes(idle, job["job_id"]) if path.startswith("/library")]
    assert {idle.request(*route).status_code for route in library} == {403}
    assert idle.get("/library", headers=bearer(REVIEW_KEY)).json()["has_jobs"]
    assert idle.get("/jobs", headers=bearer(REVIEW_KEY)).json()["jobs"] == []


def test_an_id_is_never_taken_for_a_path(idle):
    assert {idle.get(f"/jobs/{odd}").status_code for odd in ("0" * 32, "%2e%2e", "%00", "A" * 32, "*")} == {404}


def test_jobs_are_listed_newest_first_in_parts(idle):
    made = [post(idle, PDF, f"{number}.pdf").json() for number in range(3)]

    first = idle.get("/jobs", params={"limit": 2}).json()
    second = idle.get(first["next_url"]).json()

    assert (first["jobs"] + second["jobs"], second["next_url"]) == (made[::-1], None)


def test_a_cancelled_job_stays_as_it_is(idle):
    url = post(idle, PDF).json()["status_url"]

    reply = idle.delete(url)

    job = reply.json()
    assert (reply.status_code, job["status"], job["cancellation_requested"]) == (202, "cancelled", True)
    assert job["completed_at"]
    assert idle.delete(url).json() == idle.get(url).json() == job


def test_the_page_and_the_docs_need_no_key_and_no_other_host(idle):
    for path in ("/", "/docs", "/web/js/main.js"):
        reply = idle.get(path, headers={"Authorization": ""})
        assert reply.status_code == 200
        assert "://" not in reply.text
        assert "default-src 'none'; script-src 'self';" in reply.headers["Content-Security-Policy"]
    assert idle.get("/jobs").headers["Cache-Control"] == "no-store"
