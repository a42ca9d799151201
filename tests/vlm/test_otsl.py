from hypothesis import given, settings
from hypothesis import strategies as st

from folioflow.vlm.otsl import parse_otsl, parse_pipe_rows
from tests.support.reading import texts_of

TAGS = [f"<{tag}>" for tag in ("fcel", "ecel", "lcel", "ucel", "xcel", "ched", "nl")]


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*TAGS, "7", "|", "\n", "<fc"]) | st.text(max_size=3), max_size=40).map("".join))
def test_any_reply_is_a_rectangular_grid_or_no_table_and_no_text_is_cut(reply):
    for table in filter(None, (parse_otsl(reply), parse_pipe_rows(reply))):
        slots = [
            (c.row + y, c.column + x) for c in table.cells for y in range(c.row_span) for x in range(c.column_span)
        ]
        assert sorted(slots) == [(y, x) for y in range(table.rows) for x in range(table.columns)]
        assert table.as_text().count("7") == reply.count("7")


def test_spans():
    table = parse_otsl("<fcel>a<lcel><fcel>b<nl><ucel><xcel><fcel>c<nl><ecel><fcel>d<lcel><nl>")

    assert [(cell.text, cell.row_span, cell.column_span) for cell in table.cells] == [
        ("a", 2, 2),
        ("b", 1, 1),
        ("c", 1, 1),
        ("", 1, 1),
        ("d", 1, 2),
    ]


def test_ragged_rows_are_squared_off_and_an_empty_cell_does_not_swallow_the_next_tag():
    table = parse_otsl("<fcel><fcel>b<nl><fcel>c<nl><fcel>d<fcel>e<ecel><ecel><nl>")

    assert texts_of(table) == [["", "b"], ["c", ""], ["d", "e"]]


def test_prose_is_no_table():
    assert parse_otsl("I cannot see a table.") is None
