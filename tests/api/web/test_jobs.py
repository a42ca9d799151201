"""Uploading files, and what can be done with their jobs."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import OTHER_HOST, completed, shown_job
from tests.support.documents import Pdf
from tests.support.served import KEY, REVIEW_KEY, post_any
from tests.support.waiting import wait_until

pytestmark = pytest.mark.browser
PHONE = {"width": 360, "height": 700}


def note(served, name):
    return served.client.wait(post_any(served.http, b"A note.", name).json()["job_id"])


def as_file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_a_choice_of_pages_is_shown_and_holds_for_one_upload(visit, served, ledger):
    page = visit()
    page.get_by_label("Fast").check()
    page.click("#pages")
    page.keyboard.type("1-2")

    page.set_input_files("#files", ledger(6))

    expect(page.locator("#job-state")).to_have_text("Completed · Pages 1-2 of 6 · fast")
    expect(page.locator("#jobs a").first).to_contain_text("Pages 1-2 of 6")
    expect(page.locator("#pages")).to_have_value("")
    page.click("#rerun")
    expect(page.locator("#job-state")).to_have_text("Completed, 6 pages · fast")


@pytest.mark.parametrize("width", [360, 1280])
def test_a_cancelled_job_gives_its_pages_and_runs_again_with_the_options_on_screen(visit, served, vlm, ledger, width):
    vlm.hold = lambda seen: seen is not vlm.seen[0]
    page = visit(served.client.submit(ledger(3)), viewport={"width": width, "height": 700})
    expect(page.locator("#job-state")).to_contain_text("1 of 3")
    page.click("#cancel")

    page.click("#copy")
    expect(page.locator("#toast")).to_have_text("Markdown copied.")
    markdown = page.evaluate("navigator.clipboard.readText()")
    assert (markdown.count("Carrots"), markdown.count("could not be read")) == (1, 2)
    page.click("#show-downloads")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    result = json.loads(download.value.path().read_text())
    assert sorted([result["pages"][0]["page"], *result["unread_pages"]]) == [1, 2, 3]

    if is_narrow := width == PHONE["width"]:
        page.click("#rerun")
    page.get_by_label("Fast").check()
    page.click("#pages")
    page.keyboard.type("2-3")
    page.click("#confirm-rerun .primary" if is_narrow else "#rerun")
    expect(page.locator("#job-state")).to_have_text("Completed · Pages 2-3 of 3 · fast")


def test_a_rerun_in_full_is_offered_only_with_a_vlm(visit, served, ledger):
    page = visit(served.client.wait(served.client.submit(ledger(), read="fast")))
    expect(page.locator("#in-full")).to_be_visible()

    page.route("**/limits", lambda route: route.fulfill(json=route.fetch().json() | {"vlm": False}))
    page.reload()

    expect(page.locator("#rerun")).to_be_visible()
    expect(page.locator("#in-full")).to_be_hidden()


def test_erasing_names_its_file_and_is_dropped_when_the_address_changes(visit, served):
    first, second = note(served, "first.txt"), note(served, "second.txt")
    page = visit(first)
    page.get_by_role("link", name="second.txt").click()
    expect(page.locator("#job-name")).to_have_text("second.txt")

    page.click("#erase")
    expect(page.get_by_role("dialog")).to_contain_text("Erase second.txt?")
    page.go_back()

    expect(page.get_by_role("dialog")).to_have_count(0)
    expect(page.locator("#job-name")).to_have_text("first.txt")
    assert [served.client.status(job) for job in (first, second)] == [first, second]


@pytest.mark.parametrize("viewport", [PHONE, {"width": 1280, "height": 720}])
def test_refusals_stay_in_sight_and_each_has_a_next_step(visit, served, viewport):
    page = visit(note(served, "open.txt"), viewport=viewport)
    picture = Pdf().text("A page.").image(40)
    files = {
        "locked.pdf": (
            Pdf(encrypt="secret").text("A page.").bytes(),
            "The PDF is locked. Save a copy with no password",
        ),
        "empty.pdf": (b"", "saved in full"),
        "cut.png": (b"\x89PNG\r\n\x1a\n" + picture.tobytes()[:99], "The image is damaged. Get a new copy"),
        "run.py": (b"print(1)", "It is source code. Save or print"),
    }

    page.set_input_files("#files", [as_file(name, data) for name, (data, _) in files.items()])

    expect(page.locator("#uploads .hint")).to_contain_text([words for _, words in files.values()])
    expect(page.locator("#uploads li").last).to_be_in_viewport()
    expect(page.locator("#not-added")).to_contain_text("4 files were not added")
    page.get_by_role("button", name="Dismiss all").click()
    expect(page.locator("#sending")).to_be_hidden()


def test_no_cause_names_a_setting_or_a_python_error(visit):
    page = visit()
    causes = [
        ("600 pages are too many; the limit is 500 (MAX_PAGES), so choose some pages", True),
        ("it holds more files than the limit of 9 (FOLIOFLOW_MAX_MEMBERS)", True),
        ("`pages` selects nothing; the last page is 6", True),
        ("page 2: KeyError: 'x'", False),
    ]

    script = "async (all) => { const { explain } = await import('./web/js/refusals.js'); "
    assert page.evaluate(script + "return all.map((each) => explain(...each)) }", causes) == [
        "It has 600 pages, and the limit is 500; type the ones that you need in the Pages box, such as 1-500.",
        "It holds more files than the limit of 9. Split it into smaller files.",
        "Its last page is 6; change or clear the Pages box.",
        "Page 2: something went wrong on the server. Run it again. If it fails again, tell whoever runs this server.",
    ]


def test_an_upload_that_is_taken_back_after_it_was_sent_leaves_no_job(visit, served):
    page = visit()
    # This presses the button when the last byte has gone, which no timing from outside could.
    page.evaluate("""() => {
        const send = XMLHttpRequest.prototype.send;
        XMLHttpRequest.prototype.send = function (body) {
            this.upload.addEventListener("loadend", () => document.querySelector("#uploads .close").click());
            send.call(this, body);
        };
    }""")

    with page.expect_response(re.compile(r"/jobs/\w+/data")) as erasing:
        page.set_input_files("#files", as_file("taken back.txt", b"A note."))

    assert erasing.value.status == 204
    expect(page.locator("#uploads li")).to_have_count(0)
    expect(page.get_by_role("link", name="taken back.txt")).to_have_count(0)
    assert "taken back.txt" not in {job.filename for job in served.client.jobs()}


def test_a_failed_upload_can_be_sent_again_and_leaves_the_open_job_on_screen(visit, served):
    page = visit(job := note(served, "open.txt"))
    completed(page)
    page.route("**/parse?*", lambda route: route.abort(), times=1)

    page.set_input_files("#files", as_file("late.txt", b"A note."))
    page.get_by_role("button", name="Try again").click()

    expect(page.get_by_role("link", name="late.txt")).to_be_visible()
    expect(page.locator("#sending")).to_be_hidden()
    assert shown_job(served, page) == job


def test_a_search_reaches_older_jobs_and_the_end_of_a_long_name_shows(visit, served):
    names = [f"{'Minutes of the board of the allotment society, ' * 3}{end}.txt" for end in ("März", "April")]
    jobs = [note(served, name) for name in names]
    page = visit(jobs[0], viewport={"width": 1100, "height": 720})
    page.route("**/jobs", lambda route: route.continue_(url=f"{route.request.url}?limit=1"))
    page.reload()
    expect(page.locator("#jobs li")).to_have_count(2)
    page.goto(f"{served.url}/#/")
    page.reload()
    expect(page.locator("#jobs li")).to_have_count(1)

    page.click("#find-job")
    page.keyboard.type("marz board")

    expect(page.locator("#jobs li:visible .name")).to_have_text([names[0]])
    assert page.locator("#jobs li:visible .name").evaluate("(name) => name.scrollWidth <= name.clientWidth")
    page.locator("#jobs li:visible").click()
    expect(page.locator("#job-name span").last).to_contain_text("März.txt")
    expect(page.locator("#job-name span").last).to_be_in_viewport(ratio=1)


def test_a_link_with_a_stale_key_does_not_sign_out(visit, served):
    page = visit(job := note(served, "open.txt"))
    completed(page)

    page.goto(f"{served.url}/#key=stale")
    expect(page.locator("#toast")).to_contain_text("did not accept the key")
    wait_until(lambda: page.wait_for_timeout(50) or page.url.endswith(job.status_url))

    fresh = page.context.new_page()
    fresh.goto(f"{served.url}/#key=stale")
    expect(fresh.locator("#drop-zone")).to_be_visible()
    assert fresh.evaluate("localStorage.getItem('folioflow-key')") == KEY


def test_copying_works_over_plain_http_away_from_loopback(visit, served):
    job, page = note(served, "open.txt"), visit()
    remote, url = page.context.new_page(), f"http://{OTHER_HOST}:{served.port}"
    remote.goto(f"{url}/#key={KEY}")
    remote.locator(f"a[href$='{job.job_id}']").click()
    assert remote.evaluate("[isSecureContext, 'clipboard' in navigator]") == [False, False]

    remote.click("#copy")

    expect(remote.locator("#toast")).to_have_text("Markdown copied.")
    page.bring_to_front()
    assert page.evaluate("navigator.clipboard.readText()") == served.client.markdown(job)


def test_only_a_review_key_is_offered_the_library_and_its_own_job_opens_there(visit, served):
    job = note(served, "shared.txt")
    page = visit(job)
    completed(page)
    expect(page.locator("#collections:visible, #correct:visible")).to_have_count(0)

    page.goto(f"{served.url}/#/library/{job.collection}/documents/{job.doc_id}?page=1&block=0")
    expect(page.locator("#job-problem")).to_contain_text("only to a review key")
    page.get_by_role("button", name="Sign in with another key").click()
    page.get_by_label("API key").click()
    page.keyboard.type(f"{REVIEW_KEY}\n")
    expect(page.locator(".block.chosen")).to_contain_text("A note.")
    expect(page.locator("#actions > button:visible")).to_have_text(["Copy Markdown", "Download"])

    page.get_by_role("link", name="folioflow").click()
    page.set_input_files("#files", as_file("own.txt", b"My own note."))
    page.get_by_role("button", name="Correct").click()
    expect(page.locator("#job.in-library .block")).to_contain_text("My own note.")
    expect(page.locator("#job-name")).to_have_text("own.txt")
    expect(page.locator("#facts")).not_to_contain_text("Source")
    expect(page.locator("#collections [aria-current]")).to_have_text(re.compile(r"Uploads \(api-\w+\)1 document"))
