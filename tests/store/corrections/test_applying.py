from pathlib import Path

import pytest

from folioflow.core.document import Page
from folioflow.store.locations import Location
from folioflow.store.publish import publish
from folioflow.store.results import current_chunks
from folioflow.store.tree import Tree
from tests.support.correcting import correct, undo
from tests.support.reading import block, document_of, table_of


def published(*pages):
    tree = Tree(Location.of("out"))
    numbered = (Page(number=number, blocks=blocks) for number, blocks in enumerate(pages, 1))
    publish(tree, document_of(*numbered), Path(), False)
    return tree


def parts(tree):
    return tree.markdown("a.pdf").read().decode().strip().split("\n\n")


@pytest.mark.parametrize(
    ("place", "changes", "expected"),
    [
        ((1, 1), {"text": "It starts"}, ["Before.", "It starts and ends."]),
        ((2, 1), {"text": "and stops."}, ["Before.", "It begins and stops."]),
        ((1, 1), {"kind": "caption"}, ["Before.", "It begins", "and ends."]),
        ((2, 1), {"kind": "heading"}, ["Before.", "It begins", "## and ends."]),
        ((2, 0), {"kind": "paragraph"}, ["Before.", "It begins", "Part B", "and ends."]),
        ((2, 0), {"kind": "heading"}, ["Before.", "It begins", "## Part B", "and ends."]),
    ],
)
def test_a_paragraph_runs_on_unless_a_correction_parts_it(place, changes, expected):
    tree = published(
        [block("Before."), block("It begins")], [block("Part B", "header"), block("and ends.", continues=True)]
    )

    correct(tree, "d", *place, **changes)

    assert parts(tree) == expected


def test_the_pieces_of_a_table_are_one_while_they_have_the_same_columns():
    first, rest = table_of([["A B"], ["1 2"]]), table_of([["3 4"]]).model_copy(update={"header_rows": 0})
    tree = published([block("A", "table", table=first)], [block("3", "table", table=rest, continues=True)])

    correct(tree, "d", 1, 0, table=table_of([["A", "B"], ["1", "2"]]))
    assert parts(tree) == ["| A | B |\n| --- | --- |\n| 1 | 2 |", "| 3 4 |\n| --- |"]

    correct(tree, "d", 2, 0, table=table_of([["3", "4"]]))
    assert parts(tree) == ["| A | B |\n| --- | --- |\n| 1 | 2 |\n| 3 | 4 |"]


def test_a_title_from_the_page_follows_its_block():
    tree = published([block("Pump Tset", "title", level=1), block("Text.")])

    correct(tree, "d", 1, 0, text="Pump Test")
    row, chunks = current_chunks(tree, "d")
    assert (row.title, chunks[0].title) == ("Pump Test", "Pump Test")

    undo(tree, "d", 1, 0)
    assert current_chunks(tree, "d")[0].title == "Pump Tset"
