import textwrap

import pytest

from folioflow.parser.layout.furniture.marking import mark_furniture
from tests.support.documents import OTHER_PROSE, PROSE
from tests.support.parts import paragraph, sheet_of

TOP, BOTTOM = 30, 760


def kinds(*margins, body=True, **page):
    """The kinds that the parts get on a page that also has a long paragraph."""
    prose = paragraph(textwrap.wrap(" ".join([PROSE, OTHER_PROSE] * 4), 90), 60, 150, font="Serif")
    parts = [*margins, prose] if body else list(margins)
    mark_furniture(parts, sheet_of(parts, **page))
    assert prose.kind == "paragraph"
    return [part.kind for part in margins]


def test_small_lines_in_the_margins_are_furniture():
    margins = paragraph("River Gazette", 60, TOP, 8), paragraph("www.example.org", 60, BOTTOM, 8)

    assert kinds(*margins, paragraph("- 12 -", 500, BOTTOM)) == ["header", "footer", "page_number"]


@pytest.mark.parametrize(
    "text",
    [
        "Note 3",
        "PART II",
        "Appendix 1",
        "Annex B",
        "§ 6",
        "Invoice no. 1001",
        "Tax invoice #A-17, 3 May",
        "Table 2. Fares",
        "• Oars",
    ],
)
def test_a_numbered_part_or_document_stays_even_beside_a_page_number(text):
    assert kinds(paragraph(text, 60, TOP, 8), paragraph("Page 1", 500, TOP, 8)) == ["paragraph", "page_number"]


@pytest.mark.parametrize(("left", "right"), [("Invoice no.", "1001"), ("6.", "Payment is due at once")])
def test_a_number_stays_with_its_label_or_its_clause(left, right):
    first = paragraph(left, 60, TOP, 8)

    assert kinds(first, paragraph(right, first.box.x1 + 25, TOP, 8)) == ["paragraph"] * 2


@pytest.mark.parametrize(
    "note",
    ["¹ 2021 estimate", "† See www.example.org", "^(a,b) Unaudited", "Source: harbour log", "Amounts in EUR millions"],
)
def test_a_footnote_is_no_footer(note):
    assert kinds(paragraph(note, 60, BOTTOM, 8), paragraph("7", 500, BOTTOM, 8)) == ["paragraph", "page_number"]


def test_stars_around_a_footer_are_no_note_signs():
    assert kinds(paragraph("** CONFIDENTIAL **", 60, BOTTOM, 8)) == ["footer"]


def test_the_page_s_title_is_no_header():
    assert kinds(paragraph("Harbour Rules", 60, TOP, 18, bold=True)) == ["paragraph"]


def test_a_sentence_in_the_body_s_type_is_no_footer():
    assert kinds(paragraph("Dogs travel free on every day of the week.", 60, 730, font="Serif")) == ["paragraph"]


def test_the_rest_of_a_sentence_is_no_header():
    assert kinds(paragraph("of directors and shall report to its chair", 60, TOP, 8)) == ["paragraph"]


def test_a_small_bold_line_below_the_margin_is_a_heading_unless_a_page_number_is_beside_it():
    assert kinds(paragraph("Benefit plans", 60, 50, 8, bold=True), paragraph("Fares", 60, 100, 14)) == ["paragraph"] * 2
    assert kinds(paragraph("Benefit plans", 60, 50, 8, bold=True), paragraph("7", 500, 50)) == ["header", "page_number"]


def test_a_footer_in_the_body_s_type_is_known_by_its_page_number():
    assert kinds(paragraph("River Gazette — 8", 60, 735, font="Serif")) == ["footer"]


@pytest.mark.parametrize(
    ("gap", "font", "kind"), [(10, "Wide", "footer"), (40, "Wide", "paragraph"), (10, "Serif", "paragraph")]
)
def test_a_large_footer_keeps_the_words_that_a_wide_space_has_parted_from_it(gap, font, kind):
    footer = paragraph("RIVER", 60, BOTTOM, 15, font="Wide")
    footer.kind = "footer"

    assert kinds(footer, paragraph("GAZETTE", footer.box.x1 + gap, BOTTOM, 15, font=font)) == ["footer", kind]


def test_a_row_of_numbers_holds_no_page_number():
    assert kinds(*(paragraph(f"{n}0", 100 * n, BOTTOM, 8) for n in (1, 2, 3))) == ["paragraph"] * 3


def test_text_that_was_hardly_legible_stays():
    assert kinds(paragraph("River Gazette", 60, TOP, 8, confidence=0.3)) == ["paragraph"]


def test_a_long_screenshot_or_a_short_note_has_no_furniture():
    assert kinds(paragraph("River Gazette", 60, TOP, 8), height=2000) == ["paragraph"]
    assert (
        kinds(paragraph("www.example.org | Ely", 60, TOP, 8), paragraph("Paid", 60, 90), body=False)
        == ["paragraph"] * 2
    )


def test_a_stray_cell_beside_a_table_is_no_page_number():
    table = paragraph(["Task Week", "Oars Done"], 60, TOP)
    table.kind = "table"

    assert kinds(paragraph("6", table.box.x1 + 5, TOP), table) == ["paragraph", "table"]
    assert kinds(paragraph("6", 500, TOP), table) == ["page_number", "table"]


@pytest.mark.parametrize(
    ("title", "kind"),
    [("TAX INVOICE", "paragraph"), ("Rechnung Nr. 2024-17", "paragraph"), ("Invoice processing", "footer")],
)
def test_an_invoice_keeps_its_bank_details(title, kind):
    margins = paragraph("IBAN GB29 NWBK 6016 1331 9268 19", 60, BOTTOM, 8), paragraph("Page 1", 500, BOTTOM, 8)

    assert kinds(paragraph(title, 60, 100, 18), *margins) == ["paragraph", kind, "page_number"]
