"""The library's list and its documents, with real key and mouse events."""

import json
import re

import pytest
from playwright.sync_api import expect

from folioflow.core.document import Page
from tests.support.served import KEY
from tests.support.shelved import doubted

pytestmark = pytest.mark.browser
SCRIPT = "<img src=x onerror=alert(1)>"


def names(page):
    return page.locator("#documents .name")


def correct(library, url, index, text):
    version = library.http.get(f"{url}/pages/1").json()["blocks"][index]["version"]
    library.http.put(f"{url}/pages/1/blocks/{index}", json={"version": version, "text": text}).raise_for_status()


@pytest.mark.firefox
def test_searches_and_filters_narrow_the_list_and_stay_in_the_address(browse, shelf):
    shelf.put("beds.pdf", ["Kale."], metadata={"team": "parks", "year": "2025"})
    shelf.put("März.pdf", [doubted("Qu1nce.")], metadata={"team": "parks", "year": "2026"})
    shelf.put("locked.pdf", status="refused", error="the PDF is locked")
    shelf.put("torn.pdf", status="failed", error="the worker died")
    page = browse(shelf.url)
    expect(names(page)).to_have_count(4)
    expect(page.locator("#documents .problem")).to_have_text(["The PDF is locked.", "The worker died."])
    expect(page.locator("#intake, #history").locator("visible=true")).to_have_count(0)

    page.keyboard.type("/marz")
    expect(names(page)).to_have_text(["März.pdf"])
    page.go_back()
    expect(names(page)).to_have_count(4)
    expect(page.get_by_placeholder("Search names")).to_have_value("")

    for label, value, name in (("Status", "refused", "locked.pdf"), ("Flag", "low_confidence", "März.pdf")):
        page.get_by_label(label, exact=True).select_option(value)
        expect(names(page)).to_have_text([name])
        page.get_by_role("link", name="Clear the filters").click()
        expect(names(page)).to_have_count(4)

    page.click("#new-metadata")
    page.keyboard.type("team=parks\n")
    expect(names(page)).to_have_count(2)
    page.get_by_role("button", name="year=2025").click()
    page.get_by_label("Needs review").check()
    page.reload()
    expect(page.locator("#listed")).to_contain_text("No document matches")
    page.get_by_label("Remove the filter year=2025").click()
    expect(names(page)).to_have_text(["März.pdf"])


def test_a_long_list_is_paged_and_the_keys_lead_into_a_document_and_back(browse, shelf):
    for number in range(53):
        shelf.put(f"bed {number:02}.pdf", status="refused", error="the file is empty")
    page = browse(shelf.url)
    expect(page.locator("#listed")).to_contain_text("1–50 of 53 documents")

    page.keyboard.press("]")
    expect(names(page)).to_have_text(["bed 50.pdf", "bed 51.pdf", "bed 52.pdf"])
    page.keyboard.type("jj\n")
    expect(page.locator("#job-name")).to_have_text("bed 51.pdf")
    expect(page.locator("#job-problem")).to_have_text("The file is empty.")
    expect(page.locator("#actions button:visible")).to_have_count(0)
    page.keyboard.press("l")
    expect(page.get_by_role("link", name="bed 51.pdf")).to_be_focused()

    page.goto(f"{page.url}0")
    expect(page).to_have_url(re.compile(r"\?offset=50$"))


def test_a_hit_in_the_text_opens_at_its_block_and_its_link_works_through_sign_in(browse, shelf):
    shelf.put("beds.pdf", *[["Kale.", "Leeks."]] * 6, ["Kale.", "The quince (old) ripens late."])
    shelf.put("paths.pdf", ["Gravel."])
    page = browse(shelf.url)

    page.get_by_placeholder("Search the text").click()
    page.keyboard.type("QUINCE (old")
    expect(page.locator(".snippet mark")).to_have_text(["quince (old"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")

    expect(page.locator(".block.chosen")).to_contain_text("ripens late")
    expect(page.get_by_alt_text("Page 7")).to_be_in_viewport()
    other = browse(page.url.partition("#")[2], key=None)
    other.get_by_label("API key").click()
    other.keyboard.type(f"{KEY}\n")
    expect(other.locator(".block.chosen")).to_contain_text("ripens late")
    expect(other.locator(".block.chosen")).to_be_in_viewport()
    assert other.evaluate("CSS.highlights.get('found').size") == 1
    other.get_by_label("All documents").click()
    expect(other.get_by_placeholder("Search the text")).to_have_value("QUINCE (old")
    expect(names(other)).to_have_text(["beds.pdf"])


@pytest.mark.parametrize("fate", ["gone", "changed"])
def test_a_document_whose_source_is_lost_says_so_and_still_gives_its_text(browse, library, shelf, fate):
    url = shelf.put("beds.pdf", ["Kale."], ["Leeks."])
    source = shelf.sources / "beds.pdf"
    source.unlink() if fate == "gone" else source.write_bytes(source.read_bytes() + b"\n")

    page = browse(f"{url}?page=2&block=0")

    expect(page.locator(".block.chosen")).to_contain_text("Leeks.")
    expect(page.locator("#source-note")).to_contain_text(library.http.get(url).json()["source_note"][1:])
    expect(page.locator(".sheet")).to_have_count(0)
    page.click("#show-downloads")
    with page.expect_download() as download:
        page.get_by_role("button", name="JSON").click()
    assert download.value.suggested_filename == "beds.json"
    assert json.loads(download.value.path().read_text())["pages"][1]["blocks"][0]["text"] == "Leeks."


def test_a_correction_that_no_longer_applies_is_shown_until_it_is_discarded(browse, library, shelf):
    url = shelf.put("beds.pdf", [doubted("Qu1nce.")])
    correct(library, url, 0, f"Quince {SCRIPT}")
    shelf.put("beds.pdf", ["Medlars have taken their place."])
    shelf.put("paths.pdf", ["Gravel."])
    (correction,) = library.http.get(f"{url}/corrections").json()["corrections"]
    page = browse(shelf.url)

    page.get_by_label("Corrections").select_option("outdated")
    expect(names(page)).to_have_text(["beds.pdf"])
    expect(page.locator("#documents li")).to_contain_text(["1 correction no longer applies"])
    page.locator("#documents li").click()

    expect(page.locator("#outdated .version")).to_contain_text(["Qu1nce.", f"Quince {SCRIPT}"])
    expect(page.locator("#outdated")).to_contain_text(correction["cause"][1:])
    page.locator("#outdated").get_by_role("button", name="Copy").click()
    expect(page.locator("#toast")).to_have_text("Text copied.")
    assert page.evaluate("navigator.clipboard.readText()") == f"Quince {SCRIPT}"
    page.locator("#outdated").get_by_role("button", name="Discard").click()
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.locator("#outdated")).to_be_hidden()
    assert library.http.get(f"{url}/corrections").json() == {"corrections": []}


def test_it_fits_a_small_phone_and_no_text_becomes_markup(browse, shelf):
    name = f"{SCRIPT}{'long' * 30}.pdf"
    failed = Page(number=2, error=SCRIPT)
    shelf.put(name, [doubted(SCRIPT)], failed, title=SCRIPT, metadata={SCRIPT: "long" * 30}, error=SCRIPT)
    page = browse(f"{shelf.url}?text=onerror", viewport={"width": 320, "height": 640}, has_touch=True)

    def assert_fits(controls):
        assert page.evaluate("[...document.querySelectorAll('html, main > *')].every((e) => e.scrollWidth <= 320)")
        for control in page.locator(controls).locator("visible=true").all():
            expect(control).to_be_in_viewport(ratio=1)
        expect(page.locator("main img[src=x]")).to_have_count(0)

    expect(page.locator("#documents li > :is(a, p)")).to_contain_text([SCRIPT] * 5)
    expect(page.locator("#start-queue")).to_be_visible()
    assert_fits("#library header > *, #filters > *")
    page.tap("#start-queue")
    expect(page.locator(".block.chosen")).to_be_in_viewport()
    assert_fits("#queue > *, #job > header :is(a, button, input)")
    for label in ("All documents", "All collections"):
        page.get_by_label(label).tap()
    expect(page.locator(f"#collections a[href='#{shelf.url}']")).to_contain_text("1 document")


def test_the_list_and_a_document_come_back_with_the_server(browse, shelf):
    shelf.put("beds.pdf", ["Kale."])
    page = browse(shelf.url)
    expect(names(page)).to_have_count(1)

    for act, problem, shown in (
        (lambda: page.keyboard.type("/bed"), "#library-problem", "#clear-filters"),
        (names(page).click, "#job-problem", ".block"),
    ):
        page.context.set_offline(True)
        act()
        expect(page.locator(problem)).to_have_text("The server did not answer. Trying again.")
        page.context.set_offline(False)
        expect(page.locator(shown)).to_be_visible()
        expect(page.locator(problem)).to_be_empty()


def test_a_link_keeps_its_block_until_its_page_has_loaded(browse, library, shelf):
    url = shelf.put("beds.pdf", ["Kale."], ["Leeks.", "Quince."], ["Gravel."])
    page = browse()
    page.route("**/pages/2", lambda route: route.abort())

    page.goto(f"{library.url}/#{url}?page=2&block=1")
    expect(page.locator(".result .problem")).to_have_text("The server did not answer.")
    page.unroute_all(behavior="wait")

    assert page.url.endswith("?page=2&block=1")
    expect(page.locator(".block.chosen")).to_contain_text("Quince.")
    expect(page).to_have_url(re.compile(r"\?page=2&block=1$"))


def test_a_link_leads_to_its_block_though_a_request_for_its_page_fails(browse, library, shelf):
    url = shelf.put("beds.pdf", ["Leeks.", "Quince."])
    page = browse()
    page.route("**/pages/1", lambda route: route.abort(), times=1)

    page.goto(f"{library.url}/#{url}?page=1&block=1")

    expect(page.locator(".block.chosen")).to_contain_text("Quince.")


def test_an_answer_from_an_old_listing_is_not_shown_for_good(browse, library, shelf):
    shelf.put("beds.pdf", ["Kale."])
    page, old = browse(), {"total": 0, "documents": [], "indexing": False}
    expect(page.locator(f"#collections a[href='#{shelf.url}']")).to_contain_text("1 document")
    page.route(f"**{shelf.url}/documents?*", lambda route: route.fulfill(json=old), times=1)
    page.clock.install()

    page.goto(f"{library.url}/#{shelf.url}")

    expect(page.locator("#listed")).to_contain_text("This collection has no documents")
    expect(page.locator("#collection-state")).to_have_text("1 document")
    page.clock.fast_forward("00:05")
    expect(names(page)).to_have_text(["beds.pdf"])


def test_a_list_and_the_side_bar_share_one_poll(browse, library, shelf):
    url = shelf.put("beds.pdf", ["Kale."])
    page, asked = browse(), []
    expect(side_bar := page.locator(f"#collections a[href='#{shelf.url}']")).to_contain_text("1 document")
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    page.goto(f"{library.url}/#{url}")
    page.reload()
    side_bar.click()
    expect(page.locator("#collection-state")).to_have_text("1 document")
    page.on("request", lambda request: asked.append(request.url))

    # The list is the last thing that a round of polling asks for.
    with page.expect_response(f"**{shelf.url}/documents?*"):
        page.clock.fast_forward("00:05")

    assert asked.count(f"{library.url}/library") == 1


def test_the_docs_outline_the_library(browse):
    page = browse()

    page.get_by_role("link", name="API", exact=True).click()

    outline = page.locator("section", has=page.get_by_role("heading", name="Find, read, correct"))
    expect(outline.locator("li")).to_have_count(4)
    expect(page.locator("section", has_text="PUT /library/").last).to_contain_text("Body")
    expect(page.get_by_role("heading", name="Submit, poll, fetch")).to_be_hidden()
