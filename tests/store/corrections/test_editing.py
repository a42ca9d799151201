import pytest

from folioflow.core.document import Cell, Page, Table
from folioflow.core.errors import UsageError
from folioflow.export.markdown import to_markdown
from folioflow.store.corrections.blocks import Edit
from folioflow.store.corrections.editing import edited
from tests.support.reading import block, document_of, table_of, texts_of

TABLE = table_of([["Item", "Price"], ["Pump", "12"]])


def edit(original, **changes):
    return edited(original, Edit(version="", **changes))


def markdown(*blocks):
    return to_markdown(document_of(Page(number=1, blocks=list(blocks)))).strip()


def test_accepting_keeps_the_text_and_ends_the_doubt():
    accepted = edit(block("1O kg", reader="ocr", confidence=0.4, flags=["low_confidence", "speaker_notes"]))

    assert (accepted.text, accepted.reader, accepted.confidence) == ("1O kg", "person", 1.0)
    assert (accepted.flags, accepted.needs_review) == (["speaker_notes"], False)


@pytest.mark.parametrize(
    ("original", "changes", "expected"),
    [
        (block("Scope", "header"), {"kind": "heading", "level": 3}, "### Scope"),
        (block("Scope", "heading", level=3), {"level": 1}, "# Scope"),
        (block("Scope", "heading", level=3), {"kind": "paragraph"}, "Scope"),
        (block("Scope", "list_item", level=2, marker="4."), {"kind": "heading"}, "## 4. Scope"),
        (block("Scope", "list_item", level=1, marker="•"), {"kind": "paragraph"}, "Scope"),
        (block("Scope"), {"kind": "list_item"}, "- Scope"),
        (block("Scope"), {"kind": "list_item", "marker": "2."}, "2. Scope"),
        (block("Scope", "list_item", level=1, marker="l."), {"marker": " 1.\n"}, "1. Scope"),
        (block("Scope", "list_item", level=1, marker="4."), {"marker": ""}, "- Scope"),
        (block("Scope", "list_item", level=1, marker="4."), {"marker": "<b>\n#"}, "- \\<b> # Scope"),
        (block("Scope", "list_item", level=1, marker="4."), {"text": "Aim"}, "4. Aim"),
        (block("Scope"), {"kind": "footer"}, ""),
        (block("Scope"), {"text": "<b>$5</b>\r\n# Two"}, "\\<b>\\$5\\</b>  \n\\# Two"),
        (block("A\tB\n1"), {"kind": "table"}, "| A | B |\n| --- | --- |\n| 1 |  |"),
        (block(TABLE.as_text(), "table", table=TABLE), {"kind": "paragraph"}, "Item Price  \nPump 12"),
        (block("", flags=["unreadable"]), {"text": "By hand"}, "By hand"),
    ],
)
def test_the_markdown_follows_an_edit(original, changes, expected):
    assert markdown(edit(original, **changes)) == expected


@pytest.mark.parametrize(
    ("original", "changes", "expected"),
    [
        (block("x^2", "formula", reader="vlm"), {}, "$$\nx^2\n$$"),
        (block("x2", "formula", flags=["formula_as_text"]), {}, "x2"),
        (block("x2", "formula", flags=["formula_as_text"]), {"text": "x^2"}, "$$\nx^2\n$$"),
        (block(r"Let \(x\) be", reader="vlm"), {"text": r"Let \(y\) be"}, "Let $y$ be"),
        (block("Let x2 be"), {"text": r"Let \(x^2\) be"}, "Let $x^2$ be"),
        (block(r"Match \(a\) frist"), {"text": r"Match \(a\) first"}, r"Match \\(a\\) first"),
    ],
)
def test_latex_stays_latex_and_other_text_does_not_become_it(original, changes, expected):
    assert markdown(edit(original, **changes)) == expected


def test_a_table_gets_its_text_from_its_cells_in_order():
    cells = [
        Cell(row=1, column=1, text="1\t2\n3"),
        Cell(row=1, column=0),
        Cell(row=0, column=0, text="A", column_span=2),
    ]

    new = edit(block("A 1 2 3"), table=Table(rows=2, columns=2, cells=cells))

    assert (new.kind, new.text, texts_of(new.table)) == ("table", "A\n\t1 2 3", [["A"], ["", "1 2 3"]])


def grid(*cells, rows=1, columns=2, header_rows=1):
    made = [Cell(row=row, column=column, column_span=width) for row, column, width in cells]
    return {"table": Table(rows=rows, columns=columns, header_rows=header_rows, cells=made)}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (grid((0, 0, 1)), "no cell covers row 0, column 1"),
        (grid((0, 0, 2), (0, 1, 1)), "row 0, column 1 overlaps"),
        (grid((0, 0, 3)), "does not lie within"),
        (grid((0, 0, 2), (0, 1, 0)), "does not lie within"),
        (grid((0, -1, 3)), "does not lie within"),
        (grid((0, 0, 2), header_rows=2), "header_rows"),
        (grid(rows=0), "from 1 to 100,000 cells"),
        (grid((0, 0, 10**9), columns=10**9), "from 1 to 100,000 cells"),
        ({"text": "a"}, "comes from its cells"),
        ({"level": 2}, "only a heading or a list item"),
        ({"marker": "1."}, "only a list item's marker"),
        ({"kind": "code", "table": TABLE}, "has no table"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused(changes, cause):
    with pytest.raises(UsageError, match=cause):
        edit(block(TABLE.as_text(), "table", table=TABLE), **changes)
