"""Reviewing a whole collection, from the queue to the change feed."""

import json
import re
import shutil

import pytest
from playwright.sync_api import expect

from folioflow import changes
from folioflow.core.document import Page
from tests.support.command import folioflow
from tests.support.documents import EXAMPLES, PROSE, letter
from tests.support.served import Viewed
from tests.support.shelved import doubted

pytestmark = pytest.mark.browser


def expect_at(page, text, left):
    expect(page.locator(".block.chosen")).to_contain_text(text)
    expect(page.locator(".block.chosen")).to_be_focused()
    expect(page.locator("#queue-left")).to_have_text(f"{left} left to review")


def test_the_queue_steps_across_documents_and_keeps_its_place(browse, shelf):
    shelf.put("a.pdf", ["Fine.", doubted("First.")], ["Fine."], [doubted("Second.")])
    shelf.put("b.pdf", ["Fine."])
    shelf.put("c.pdf", [doubted("Third.")], Page(number=2, error="the worker died"), status="partial")
    page = browse(shelf.url)

    page.get_by_role("button", name="Review 4 blocks").click()
    expect_at(page, "First.", "1 of 4")
    page.keyboard.type("nn")
    expect_at(page, "Third.", "3 of 4")
    page.reload()
    expect_at(page, "Third.", "4")
    page.keyboard.press("p")
    expect_at(page, "Second.", "2 of 4")
    page.go_back()
    expect_at(page, "Third.", "4")

    box = page.locator("#queue-on").bounding_box()
    page.mouse.click(box["x"] + 4, box["y"] + 4)
    expect(page.get_by_text("This page could not be read: the worker died")).to_be_in_viewport()
    page.mouse.click(box["x"] + 4, box["y"] + 4)
    expect(page.locator("#toast")).to_contain_text("end of the queue")
    expect_at(page, "First.", "1 of 4")

    page.keyboard.press("q")
    expect(page.locator("#queue")).to_be_hidden()
    page.keyboard.press("n")
    expect(page.locator("#review")).to_contain_text("2 of 2")


def test_a_save_moves_on_and_the_way_back_leads_to_undo(browse, shelf):
    shelf.put("a.pdf", [doubted("First.")])
    shelf.put("b.pdf", [doubted("Second."), doubted("Third.")])
    page = browse(shelf.url)
    page.clock.install()
    expect(page.locator("#start-queue")).to_be_visible()
    page.keyboard.press("q")
    expect_at(page, "First.", "1 of 3")

    page.keyboard.press("a")
    expect_at(page, "Second.", "1 of 2")
    page.get_by_role("link", name="Last saved").click()
    expect_at(page, "First.", "2")
    page.keyboard.press("u")
    expect_at(page, "First.", "3")

    for text, left in (("Second.", "1 of 2"), ("Third.", "1 of 1")):
        page.keyboard.press("a")
        expect_at(page, text, left)
    page.keyboard.press("a")
    expect(page.locator("#queue-left")).to_have_text("Nothing is left to review")
    expect(page.locator("#job-state")).to_contain_text("2 corrections")
    expect(page.locator("#collections [aria-current] .hint")).to_have_text("2 documents")

    shelf.put("c.pdf", [doubted("Fourth.")])
    page.clock.fast_forward("00:05")
    expect(page.locator("#queue-left")).to_have_text("1 left to review")
    expect(page.locator("#collections [aria-current] .hint")).to_have_text("3 documents, 1 needs review")


def test_a_count_from_a_library_that_is_being_read_is_brought_up_to_date(browse, shelf):
    shelf.put("a.pdf", [doubted("First.")])
    page = browse(shelf.url)
    expect(page.locator("#start-queue")).to_be_visible()
    page.route("**/queue?*", lambda route: route.fulfill(json=route.fetch().json() | {"indexing": True}))

    page.keyboard.press("q")
    expect(page.locator("#queue-left")).to_have_text("1 of 1 left to review so far")
    page.unroute_all(behavior="wait")
    expect_at(page, "First.", "1 of 1")


def test_the_queue_does_not_wrap_before_the_library_has_been_read(browse, shelf):
    shelf.put("a.pdf", [doubted("First."), doubted("Second.")])
    page = browse(f"{shelf.url}?name=none&text=first")
    page.get_by_role("button", name="Review 2 blocks in the whole collection").click()
    expect_at(page, "First.", "1 of 2")
    assert page.evaluate("CSS.highlights.size") == 0
    page.route("**/queue?after=*", lambda route: route.fulfill(json={"total": 1, "items": [], "indexing": True}))

    page.keyboard.press("n")
    expect(page.locator("#toast")).to_have_text("Looking for more. The library is still being read…")
    page.unroute_all(behavior="wait")
    expect_at(page, "Second.", "2 of 2")


def test_a_page_that_loads_late_does_not_take_the_choice_from_a_later_step(browse, shelf):
    url = shelf.put(
        "a.pdf", *([doubted(f"Bed {number}.")] if number % 4 == 1 else ["Fine."] for number in range(1, 10))
    )
    page, held = browse(shelf.url), []
    page.route(f"**{url}/pages/5", lambda route: held.append(route))
    page.get_by_role("button", name="Review 3 blocks").click()
    expect_at(page, "Bed 1.", "1 of 3")
    page.keyboard.press("n")
    expect(page.locator("#go-to")).to_have_value("5")
    page.keyboard.press("n")
    expect_at(page, "Bed 9.", "3 of 3")

    held[0].continue_()

    expect(page.locator(".block", has_text="Bed 5.")).to_be_attached()
    expect_at(page, "Bed 9.", "3 of 3")


def test_a_correction_replaces_one_chunk_and_outlasts_reprocessing(browse, prefect_url, tmp_path):
    formula, out, state = "Q = C × i × A", tmp_path / "out", tmp_path / "index.state"
    letter(tmp_path / "in/ferry.pdf", PROSE)
    shutil.copy(EXAMPLES / "rain-garden.pdf", tmp_path / "in")

    def parse(*options):
        result = folioflow("parse", tmp_path / "in", "--out", out, "--json", *options)
        assert (result.returncode, json.loads(result.stdout)["completed"]) == (0, 2), result.stderr
        with changes(out, state) as found:
            return list(found)

    (flagged,) = (chunk for change in parse() for chunk in change.added if chunk.needs_review)
    with Viewed(tmp_path, out) as viewed:
        page = browse(server=viewed)
        page.get_by_role("button", name="Review 1 block").click()
        expect(page.locator(".block.flagged:focus .reason")).to_contain_text("formula read as plain text")
        expect(page.get_by_alt_text("Page 1")).to_be_visible()

        page.keyboard.press("e")
        page.keyboard.press("Control+a")
        page.keyboard.type(formula)
        page.keyboard.press("Control+Enter")

        expect(page.locator("#queue-left")).to_have_text("Nothing is left to review")
        with changes(out, state) as found:
            (change,) = found
        (added,) = change.added
        assert (change.name, change.removed, change.moved) == ("rain-garden.pdf", [flagged.id], [])
        assert (added.position, added.needs_review, formula in added.text) == (flagged.position, False, True)

        assert parse("--reprocess") == []

        assert formula in (out / "markdown/rain-garden.pdf.md").read_text()
        page.reload()
        expect(page.locator(".block.chosen")).to_contain_text(formula)
        expect(page.locator("#job-state")).to_have_text(re.compile("Completed.* 1 correction$"))
        expect(page.locator(".block.flagged, #outdated:visible")).to_have_count(0)
