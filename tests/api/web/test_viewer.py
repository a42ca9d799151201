"""Moving about in a result, with real key and mouse events."""

import csv
import io
import re

import openpyxl
import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.support.documents import CROPS, EXAMPLES, Pdf, letter
from tests.support.served import post_any

pytestmark = pytest.mark.browser


def parsed(served, path):
    return served.client.wait(served.client.submit(path, read="fast"))


@pytest.fixture(scope="module")
def long_job(_served, tmp_path_factory):
    sentences = ["Nothing grows in this bed."] * 60
    sentences[46] = sentences[54] = "The gardener’s quince (old) ripens late."
    return parsed(_served, letter(tmp_path_factory.mktemp("long") / "beds.pdf", *sentences))


@pytest.fixture(scope="module")
def flagged_job(_served, tmp_path_factory):
    """Its first and last pages have a block to review."""
    garden, made = pypdfium2.PdfDocument(EXAMPLES / "rain-garden.pdf"), pypdfium2.PdfDocument.new()
    made.import_pages(garden, [0, 1, 1, 1, 1, 0])
    made.save(path := tmp_path_factory.mktemp("flagged") / "garden.pdf")
    return parsed(_served, path)


def spread(page, number):
    return page.locator(".spread").nth(number - 1)


def copied_rows(page, block):
    block.click()
    page.keyboard.press("c")
    expect(page.locator("#toast")).to_have_text("Table copied.")
    return list(csv.reader(io.StringIO(page.evaluate("navigator.clipboard.readText()")), "excel-tab"))


@pytest.mark.firefox
def test_a_typed_page_number_leads_there_and_the_address_holds_the_place(visit, long_job):
    page = visit(long_job)

    page.click("#go-to")
    page.keyboard.type("47")
    page.keyboard.press("Tab")

    expect(page.locator("#zoom")).to_be_focused()
    expect(spread(page, 47).locator(".block")).to_be_in_viewport()
    expect(page).to_have_url(re.compile(r"\?page=47$"))
    page.keyboard.press("j")
    expect(page).to_have_url(re.compile(r"\?page=47&block=0$"))
    page.reload()
    expect(spread(page, 47).locator(".block.chosen")).to_be_in_viewport()
    expect(page.locator("#go-to")).to_have_value("47")


def test_a_chunk_s_box_or_anchor_makes_a_link_to_its_block(visit, served, flagged_job):
    block = served.client.page(flagged_job, 6).blocks[3]
    page = visit(flagged_job)

    page.goto(f"{served.url}/#{flagged_job.status_url}?page=6&box={','.join(map(str, block.box))}")
    expect(spread(page, 6).locator(".block").nth(3)).to_be_focused()

    job = served.client.wait(post_any(served.http, b"<p>One<h2 id=beds>Beds</h2>", "plan.html").json()["job_id"])
    page.goto(f"{served.url}/#{job.status_url}?page=1&anchor=%23beds")
    expect(page.locator(".block.chosen")).to_contain_text("Beds")


@pytest.mark.firefox
def test_a_phrase_is_found_on_pages_that_are_not_loaded(visit, long_job):
    page = visit(long_job)
    expect(spread(page, 1).locator(".block")).to_be_visible()

    page.keyboard.press("Control+f")
    page.keyboard.type("GARDENER'S  quince (old")
    for key, position, number in (("Enter", 1, 47), ("Enter", 2, 55), ("Shift+Enter", 1, 47)):
        page.keyboard.press(key)
        expect(page.locator("#found")).to_have_text(f"{position} of 2 blocks")
        expect(spread(page, number).locator(".block.chosen")).to_be_in_viewport()
    assert page.evaluate("CSS.highlights.get('found').size") == 1

    page.keyboard.type("er")
    page.keyboard.press("Enter")
    expect(page.locator("#found")).to_have_text("Not found")


def test_a_phrase_is_found_in_rows_that_are_not_drawn(visit, served):
    rows = "Bed,Crop\n" + "".join(f"Bed {number},{'Quince' if number == 4000 else 'Kale'}\n" for number in range(5000))
    page = visit(served.client.wait(post_any(served.http, rows.encode(), "beds.csv").json()["job_id"]))

    page.click("#find")
    page.keyboard.type("quince\n")

    expect(page.get_by_role("cell", name="Quince")).to_be_in_viewport()


@pytest.mark.firefox
def test_a_copied_table_keeps_each_value_in_its_column(visit, served, flagged_job):
    number, table = next(
        (number, block.table)
        for number in (1, 2)
        for block in served.client.page(flagged_job, number).blocks
        if block.table
    )
    page = visit(flagged_job)
    page.goto(f"{page.url}?page={number}")

    rows = copied_rows(page, page.locator(".block.table").first)

    assert any(cell.row_span > 1 or cell.column_span > 1 for cell in table.cells)
    assert {len(row) for row in rows} == {4}
    assert [rows[cell.row][cell.column] for cell in table.cells] == [cell.text for cell in table.cells]


def test_no_copied_cell_becomes_a_formula(visit, served, tmp_path):
    texts = ["=1+1", "+A1", "-A1", "@SUM(1)", '"=2"', "-5", "+3.5%", "-", "two\nlines"]
    book = openpyxl.Workbook()
    for row in [("Name", "Value"), *(("x", text) for text in texts)]:
        book.active.append(row)
    book.active["B2"].data_type = "s"
    book.save(tmp_path / "odd.xlsx")
    page = visit(parsed(served, tmp_path / "odd.xlsx"))

    values = [row[1] for row in copied_rows(page, page.locator(".block.table"))[1:]]

    assert values == ["'=1+1", "'+A1", "'-A1", "'@SUM(1)", '"=2"', "-5", "+3.5%", "-", "two lines"]


def test_a_continued_table_stands_under_its_header(visit, served, tmp_path):
    pdf, rows = Pdf(), [[f"Bed {number}", "Kale", str(number)] for number in range(69)]
    for part in ([CROPS[0], *rows[:23]], rows[23:46], rows[46:]):
        pdf.table(part, y=40).page()
    job = parsed(served, pdf.save(tmp_path / "beds.pdf"))
    page = visit(job)

    page.goto(f"{page.url}?page=3")

    assert served.client.page(job, 3).blocks[0].table.header_rows == 0
    expect(spread(page, 3).locator("th")).to_have_text(CROPS[0])
    assert copied_rows(page, spread(page, 3).locator(".block.table"))[:2] == [CROPS[0], rows[46]]


@pytest.mark.parametrize("width", [320, 1280])
def test_the_tools_fit_the_screen_and_stay_under_the_pointer(visit, flagged_job, width):
    page = visit(flagged_job, viewport={"width": width, "height": 720})
    expect(page.locator("#review")).to_contain_text("2 to review")
    box = page.locator("#review").bounding_box()

    for position in (1, 2):
        page.mouse.click(box["x"] + 4, box["y"] + 4)
        expect(page.locator("#review")).to_contain_text(f"{position} of 2")
        assert page.locator("#review").bounding_box() == box
    for control in page.locator("#job > header :is(button, input):visible").all():
        expect(control).to_be_in_viewport(ratio=1)


@pytest.mark.parametrize("width", [400, 1280])
def test_zooming_keeps_the_chosen_block_in_view(visit, flagged_job, width):
    page = visit(flagged_job, viewport={"width": width, "height": 720})
    for position in (1, 2):
        page.click("#review")
        expect(page.locator("#review")).to_contain_text(f"{position} of 2")

    for pressed in ("true", "false"):
        page.click("#zoom")
        expect(page.locator("#zoom")).to_have_attribute("aria-pressed", pressed)
        for side in (".block.chosen", ".region.chosen"):
            expect(spread(page, 6).locator(side)).to_be_in_viewport()


def test_the_chosen_block_stays_chosen_when_its_job_ends(visit, served, flagged_job):
    page, url = visit(), f"{served.url}{flagged_job.status_url}"
    running = served.http.get(url).json() | {"status": "running", "completed_at": None}
    early = served.http.get(f"{url}/pages/1").json()
    page.route(url, lambda route: route.fulfill(json=running))
    page.route(f"{url}/pages/1", lambda route: route.fulfill(json=early | {"blocks": early["blocks"][1:]}))
    page.goto(f"{served.url}/#{flagged_job.status_url}")
    page.click("#review")
    expect(page.locator(".block.flagged.chosen")).to_be_focused()

    page.unroute_all(behavior="wait")

    expect(spread(page, 1).locator(".block")).to_have_count(len(early["blocks"]))
    expect(page.locator(".block.flagged.chosen")).to_be_focused()


def test_a_page_that_fails_to_load_stops_the_review_and_comes_back_with_the_server(visit, flagged_job):
    page = visit(flagged_job)
    page.click("#review")
    expect(page.locator("#review")).to_contain_text("1 of 2")
    page.context.set_offline(True)

    page.keyboard.press("n")

    expect(page.locator("#toast")).to_have_text("Page 6 could not be loaded. The server did not answer.")
    expect(spread(page, 6).locator(".problem")).to_have_count(2)
    page.context.set_offline(False)
    expect(spread(page, 6).locator(".block.flagged")).to_be_visible()
    expect(page.get_by_alt_text("Page 6")).to_be_visible()
    expect(spread(page, 6).locator(".problem")).to_have_count(0)
    page.keyboard.press("[")
    expect(spread(page, 5).locator(".block").first).to_be_visible()
    expect(page.get_by_alt_text("Page 5")).to_be_visible()


def test_the_docs_have_an_example_and_the_shapes_of_a_box_and_a_result(visit, served):
    page = visit()

    page.goto(f"{served.url}/docs")

    def section(title):
        return page.locator("section", has=page.get_by_role("heading", name=title, exact=True))

    expect(section("Submit, poll, fetch").locator("li")).to_have_count(3)
    expect(section("Box")).to_contain_text("[x0, y0, x1, y1]")
    expect(section("Box")).to_contain_text("from 0 to 1")
    expect(section("GET /jobs/{job_id}/result/json")).to_contain_text("Result")
    expect(section("ResultLayout")).to_contain_text("parsing_res_list")
