"""Correcting blocks, with real key and mouse events."""

import pytest
from playwright.sync_api import expect

from folioflow.core.document import Span, Table
from folioflow.store.corrections.blocks import Edit
from folioflow.store.corrections.editing import edited
from tests.support.reading import block, table_of, texts_of
from tests.support.shelved import doubted

pytestmark = pytest.mark.browser
BEDS = [["Bed", "Crop", "Kg"], ["North", "Kale", "4"], ["South", "Leek", "7"]]
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
SHUFFLE_GRID = """async () => {
    const grid = await import("./web/js/editing/grid.js");
    let [seed, table] = [1, grid.tableFromText("a\\tb\\tc\\nd\\te\\nf\\tg\\th")];
    const below = (count) => (seed = (seed * 48271) % 2147483647) % count;
    return Array.from({ length: 400 }, (_, turn) => {
        const [axis, cell] = [[grid.ROWS, grid.COLUMNS][below(2)], table.cells[below(table.cells.length)]];
        const steps = {
            insert: table[axis.count] < 6 && (() => grid.inserted(table, axis, below(table[axis.count] + 1))),
            delete: table[axis.count] > 2 && (() => grid.deleted(table, axis, below(table[axis.count]))),
            merge: grid.end(cell, axis) < table[axis.count] && (() => grid.merged(table, cell, axis)),
            split: () => grid.split(table, cell),
            type: () => grid.withText(table, cell, `w${turn}`),
        };
        const possible = Object.keys(steps).filter((name) => steps[name]);
        const name = possible[below(possible.length)];
        return [name, (table = steps[name]())];
    });
}"""


def table_block(rows, header_rows=1, **fields):
    table = table_of(rows).model_copy(update={"header_rows": header_rows})
    return block(table.as_text(), "table", table=table, **fields)


def stored(library, path, number=1):
    return library.http.get(f"{path}/pages/{number}").json()["blocks"]


def correct_elsewhere(library, path, **changes):
    edit = {"version": stored(library, path)[0]["version"], **changes}
    library.http.put(f"{path}/pages/1/blocks/0", json=edit).raise_for_status()


def editing(browse, path, place="page=1&block=0", **options):
    page = browse(f"{path}?{place}", **options)
    expect(page.locator(".block.chosen")).to_be_focused()
    page.keyboard.press("e")
    expect(page.locator(".editor textarea:focus")).to_be_in_viewport()
    return page


def retype(page, text):
    page.keyboard.press("Control+a")
    page.keyboard.type(text)


def save(page):
    page.keyboard.press("Control+Enter")
    expect(page.locator(".editor")).to_have_count(0)
    expect(page.locator(".block.corrected:focus")).to_be_visible()


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def cell(page, row, column):
    return page.locator(f"[aria-label='Row {row}, column {column}']")


@pytest.mark.firefox
def test_a_block_is_accepted_then_edited_and_each_step_is_undone(browse, library, shelf):
    path = shelf.put("a.pdf", ["Above.", doubted("Tbe beds.")], ["Next page."])
    page = browse(path)
    shown, typed = page.locator(".block").nth(1), "<b>=1+1</b> njkzc[]/?qlaeu"

    shown.get_by_role("button", name="Accept").dblclick()
    expect(shown).to_contain_text("reviewed by a person")
    expect(page.locator(".flagged, #review:visible")).to_have_count(0)
    expect(page.locator(".region.corrected")).to_have_count(1)
    press(page, "Edit")
    retype(page, typed)
    expect(page.get_by_alt_text("Page 1")).to_be_in_viewport()
    save(page)

    expect(shown.locator("p")).to_have_text(typed)
    assert [(each["text"], each["reader"]) for each in stored(library, path)][1] == (typed, "person")
    page.keyboard.press("u")
    expect(shown.locator("p")).to_have_text("Tbe beds.")
    expect(shown).to_be_focused()
    page.keyboard.press("u")
    expect(shown).to_contain_class("flagged")
    expect(page.locator("#review")).to_contain_text("1 to review")


def test_a_line_taken_for_a_header_comes_back_as_a_heading(browse, library, shelf):
    path = shelf.put("a.pdf", [block("Planting", "header"), "Dig first."])
    page = browse(path)

    page.click(".region.header")
    press(page, "Edit")
    expect(page.locator(".editor")).to_contain_text("left out of the Markdown")
    page.get_by_label("Kind").select_option("Heading")
    page.get_by_label("Level").focus()
    page.keyboard.press("ArrowDown")
    press(page, "Save")

    expect(page.locator(".block.heading.corrected h5")).to_have_text("Planting")
    assert library.http.get(f"{path}/markdown").text.startswith("### Planting\n")


def test_a_list_item_s_number_is_corrected(browse, library, shelf):
    path = shelf.put("a.pdf", [block("Dig first.", "list_item", level=1, marker="l.")])
    page = editing(browse, path)

    page.get_by_label("Number or bullet").click()
    retype(page, "1.")
    save(page)

    expect(page.locator(".block.list_item .marker")).to_have_text("1.")
    assert library.http.get(f"{path}/markdown").text.strip() == "1. Dig first."


def test_a_file_with_no_page_image_keeps_its_marks_and_takes_composed_and_right_to_left_text(browse, library, shelf):
    bold = block("שלום עולם", reader="native", spans=[Span(start=0, end=4, style="bold")])
    path = shelf.put("a.docx", [bold], media_type=DOCX)
    page = editing(browse, path)
    field, keyboard = page.get_by_label("Text", exact=True), page.context.new_cdp_session(page)

    expect(field).to_have_css("direction", "rtl")
    page.keyboard.press("Control+End")
    page.keyboard.type(" ")
    keyboard.send("Input.imeSetComposition", {"text": "にわ", "selectionStart": 2, "selectionEnd": 2})
    # These keys are the input method's, and neither cancel nor save.
    for key in ("Escape", "Control+Enter"):
        page.keyboard.press(key)
    keyboard.send("Input.insertText", {"text": "庭"})
    save(page)

    assert stored(library, path)[0]["text"] == "שלום עולם 庭"
    expect(page.locator(".block strong")).to_have_text("שלום")
    expect(page.locator(".sheet")).to_have_count(0)


def test_an_edited_formula_is_typeset(browse, shelf):
    page = editing(browse, shelf.put("a.pdf", [doubted("x2", "formula_as_text", kind="formula")]))

    retype(page, "x^2")
    save(page)

    expect(page.locator(".block .katex msup")).to_have_count(1)


@pytest.mark.firefox
def test_a_table_s_cells_and_grid_are_edited(browse, library, shelf):
    path = shelf.put("a.pdf", [table_block(BEDS)])
    page = editing(browse, path)

    press(page, "Add a row above", "Merge with the cell on the right")
    page.keyboard.type("=1+1")
    page.keyboard.press("Tab")
    page.keyboard.type("<b>\n\n")
    expect(cell(page, 3, 3)).to_be_focused()
    press(page, "Add a column on the right")
    cell(page, 3, 2).click()
    press(page, "Merge with the cell below", "Delete the column", "Step back from the last change to the table")
    expect(cell(page, 3, 2)).to_have_value("Kale Leek")
    press(page, "Split the merged cell")
    cell(page, 2, 1).click()
    press(page, "Delete the row")
    page.get_by_label("Header rows").click()
    retype(page, "2")
    save(page)

    table = Table(**stored(library, path)[0]["table"])
    assert texts_of(table) == [["=1+1", "<b>", ""], ["North", "Kale Leek", "4", ""], ["South", "", "7", ""]]
    assert (table.header_rows, table.cells[0].column_span) == (2, 2)
    expect(page.get_by_role("columnheader", name="<b>")).to_be_visible()


def test_any_changes_leave_a_grid_covered_once_and_only_deleting_loses_text(browse):
    before = set("abcdefgh")

    for step, fields in browse().evaluate(SHUFFLE_GRID):
        table = Table(**fields)
        assert edited(block(), Edit(version="", table=table)).table == table
        words = set(table.as_text().split())
        assert words == before or step in ("delete", "type")
        before = words


def test_text_becomes_a_table_and_a_table_text(browse, library, shelf):
    path = shelf.put("a.pdf", ["Bed\nNorth"])
    page = editing(browse, path)

    page.get_by_label("Kind").select_option("Table")
    press(page, "Add a column on the right")
    cell(page, 1, 2).click()
    page.keyboard.type("Crop")
    save(page)
    assert texts_of(Table(**stored(library, path)[0]["table"])) == [["Bed", "Crop"], ["North", ""]]

    page.keyboard.press("e")
    page.get_by_label("Kind").select_option("Paragraph")
    press(page, "Save")
    expect(page.locator(".block.paragraph p")).to_have_text("Bed Crop North")


def test_a_later_part_of_a_long_table_is_edited_from_the_cell_that_was_found(browse, library, shelf):
    rows = [[f"Bed {number}", "Quince" if number == 1100 else "Kale"] for number in range(1210)]
    parts = [table_block([["Bed", "Crop"]], reader="native"), table_block(rows, 0, reader="native", continues=True)]
    path = shelf.put("a.docx", parts, media_type=DOCX)
    page = browse(path)
    page.click("#find")
    page.keyboard.type("quince\n")
    expect(page.locator("td", has_text="Quince")).to_be_in_viewport()

    page.keyboard.press("Escape")
    page.keyboard.press("e")
    expect(cell(page, 1101, 2)).to_be_focused()
    expect(cell(page, 1101, 2)).to_be_in_viewport()
    expect(page.locator(".grid textarea")).to_have_count(800)
    retype(page, "Medlar")
    press(page, "Later rows")
    retype(page, "Sloe")
    save(page)

    rows[1100][1], rows[1200][1] = "Medlar", "Sloe"
    assert texts_of(Table(**stored(library, path)[1]["table"])) == rows
    page.locator("th", has_text="Crop").first.click()
    page.keyboard.press("e")
    retype(page, "Fruit")
    save(page)
    expect(page.locator(".block").last.locator("th")).to_have_text(["Bed", "Fruit"])


def test_a_refused_save_shows_both_texts_and_is_saved_over_only_on_purpose(browse, library, shelf):
    path = shelf.put("a.pdf", ["Plant six oaks."])
    page = editing(browse, path)
    retype(page, "Plant ten oaks.")
    correct_elsewhere(library, path, text="Plant <b>two</b> oaks.")

    page.keyboard.press("Control+Enter")

    expect(page.locator(".current-text mark")).to_have_text("<b>two</b>")
    expect(page.locator("textarea:focus")).to_have_value("Plant ten oaks.")
    for _ in range(2):
        page.keyboard.press("Control+Enter")
    expect(page.get_by_role("button", name="Save mine over it")).to_be_focused()
    assert stored(library, path)[0]["text"] == "Plant <b>two</b> oaks."
    page.keyboard.press("Enter")
    expect(page.locator(".block.corrected > p")).to_have_text("Plant ten oaks.")

    correct_elsewhere(library, path, text="Plant elms.")
    page.keyboard.press("u")
    expect(page.locator("#toast")).to_contain_text("had already changed")
    expect(page.locator(".block.corrected > p")).to_have_text("Plant elms.")


def test_a_refused_table_names_the_cells_that_differ(browse, library, shelf):
    path = shelf.put("a.pdf", [table_block(BEDS)])
    page = editing(browse, path)
    retype(page, "Plot")
    correct_elsewhere(library, path, table=table_of([*BEDS[:2], ["South", "Leek", "9"]]).model_dump())

    page.keyboard.press("Control+Enter")

    expect(page.locator(".current-text li")).to_have_text(["Row 1, column 1: Bed", "Row 3, column 3: 9"])
    expect(cell(page, 1, 1)).to_have_value("Plot")
    press(page, "Discard mine")
    expect(page.locator(".block td").last).to_have_text("9")


def test_a_save_whose_answer_was_lost_is_no_conflict(browse, library, shelf):
    path = shelf.put("a.pdf", ["Old."])
    page = editing(browse, path)
    retype(page, "New.")
    correct_elsewhere(library, path, text="New.")

    save(page)

    expect(page.locator("#drafts")).to_be_hidden()


def test_the_browser_asks_before_a_draft_that_it_cannot_keep_is_lost(browse, library, shelf):
    # A tab of its own, since `browse` allows no dialog.
    page, asked = browse().context.new_page(), []
    page.on("dialog", lambda dialog: asked.append(dialog.type) or dialog.dismiss())
    editing(lambda address: page.goto(f"{library.url}/#{address}") and page, shelf.put("a.pdf", ["Old."]))
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    retype(page, "New.")

    page.click("#sign-out")
    with page.expect_event("dialog"):
        page.close(run_before_unload=True)

    expect(page.get_by_label("Text", exact=True)).to_have_value("New.")
    assert asked == ["confirm", "beforeunload"]


def test_a_long_block_s_buttons_stay_on_screen_and_a_zoomed_image_stays_put(browse, shelf):
    path = shelf.put("a.pdf", [table_block(BEDS * 30, flags=["table_uncertain"])])
    page = browse(f"{path}?page=1&block=0")
    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport()
    expect(page.locator(".reason")).to_be_in_viewport()
    press(page, "Zoom", "Edit")
    page.evaluate("document.querySelector('.frame').scrollTo(300, 200)")

    cell(page, 2, 2).click()

    assert page.locator(".frame").evaluate("(frame) => [frame.scrollLeft, frame.scrollTop]") == [300, 200]
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport()


def test_a_draft_outlasts_a_failed_save_a_cancel_leaving_and_a_reload(browse, library, shelf):
    path = shelf.put("a.pdf", ["Old."], *[["More."]] * 7)
    page = editing(browse, path)
    field = page.get_by_label("Text", exact=True)
    retype(page, "New.")

    page.context.set_offline(True)
    page.keyboard.press("Control+Enter")
    expect(page.locator(".editor .problem")).to_have_text("Not saved. The server did not answer. Your draft is kept.")
    page.context.set_offline(False)
    page.keyboard.press("Escape")
    expect(page.locator(".block:focus > p")).to_have_text("Old.")
    page.keyboard.press("e")
    press(page, "Restore what I cancelled")
    expect(page.locator("#drafts")).to_be_hidden()
    page.mouse.wheel(0, 4000)
    expect(page.locator("#drafts summary")).to_have_text("1 unsaved draft")
    page.goto(f"{library.url}/#{shelf.url}")
    page.reload()
    page.click("#drafts summary")
    page.get_by_role("link", name="a.pdf, page 1").click()

    expect(field).to_have_value("New.")
    press(page, "Save")
    expect(page.locator(".block.corrected > p")).to_have_text("New.")
    assert page.evaluate("Object.keys(localStorage)") == ["folioflow-key"]


def test_a_draft_whose_block_is_gone_can_still_be_copied(browse, shelf):
    page = editing(browse, shelf.put("a.pdf", ["One.", "Two."]), "page=1&block=1")
    retype(page, "Too.")
    shelf.put("a.pdf", ["All in one."])

    page.keyboard.press("Control+Enter")

    expect(page.locator("#toast")).to_contain_text("this block is gone. Your draft is kept.")
    page.click("#drafts summary")
    page.locator("#drafts").get_by_role("button", name="Copy").click()
    expect(page.locator("#toast")).to_have_text("Draft copied.")
    assert page.evaluate("navigator.clipboard.readText()") == "Too."
    press(page, "Discard")
    expect(page.locator("#drafts")).to_be_hidden()


def test_a_table_is_edited_on_a_narrow_screen_under_its_page_image(browse, shelf):
    path = shelf.put("a.pdf", ["Above.", table_block([row * 4 for row in BEDS], flags=["table_uncertain"])])
    page = editing(browse, path, "page=1&block=1", viewport={"width": 320, "height": 640})

    image, field = page.locator(".frame").bounding_box(), cell(page, 1, 1).bounding_box()
    assert 0 < image["y"] < image["y"] + image["height"] <= field["y"]
    assert page.evaluate("[document.documentElement.scrollWidth, spreads.scrollWidth]") == [320, 320]
    cell(page, 3, 12).click()
    press(page, "Delete the column", "Save")
    expect(page.locator(".block.corrected th")).to_have_count(11)
