"""Reviewing a whole collection, from the queue to the change feed."""

import pytest
from playwright.sync_api import expect

from folioflow.core.document import Page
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
    expect_at(page, "First.", "1 of 4")
    expect(page.locator("#toast")).to_contain_text("end of the queue")

    page.keyboard.press("q")
    expect(page.locator("#queue")).to_be_hidden()
    page.keyboard.press("n")
    expect(page.locator("#review")).to_contain_text("2 of 2")
