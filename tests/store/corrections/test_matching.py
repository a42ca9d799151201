from pathlib import Path

import pytest

from folioflow.core.document import Page, Span
from folioflow.core.geometry import UNIT
from folioflow.store.corrections.matching import NO_BLOCK, PAGE_CHANGED, PAGE_NOT_READ, REPLACED
from folioflow.store.corrections.records import read_corrections
from folioflow.store.locations import Location
from folioflow.store.publish import publish
from folioflow.store.salvage import stored_document
from folioflow.store.tree import Tree
from tests.support.correcting import correct, undo
from tests.support.reading import block, blocks_of, document_of, table_of

TOP, MIDDLE, TALLER = (0.1, 0.1, 0.9, 0.2), (0.1, 0.4, 0.9, 0.5), (0.1, 0.4, 0.9, 0.515)


@pytest.fixture
def tree():
    return Tree(Location.of("out"))


def page(text="1B0 kg", reader="ocr", number=1, image="first", above="Weights", box=MIDDLE, **fields):
    blocks = [block(above, box=TOP, reader=reader), block(text, box=box, reader=reader, **fields)]
    return Page(number=number, image_hash=image, blocks=blocks)


def run(tree, *pages, content="one"):
    return publish(tree, document_of(*pages).model_copy(update={"content_hash": content}), Path(), False)


def texts(tree):
    return [each.text for each in blocks_of(stored_document(tree, "a.pdf"))]


def states(tree):
    return [(each.page, each.block, each.cause) for each in read_corrections(tree, "d")]


@pytest.mark.parametrize(
    ("reader", "again", "content"),
    [
        ("ocr", page(), "one"),
        ("ocr", page("l8O kg", "vlm", image="another renderer's"), "one"),
        ("ocr", page(), "revised"),
        ("ocr", page("l8O kg", "vlm"), "revised"),
        ("ocr", page(number=2), "revised"),
        ("text_layer", page(reader="text_layer", image="another renderer's"), "revised"),
    ],
)
def test_a_correction_survives_where_its_page_is_the_same(tree, reader, again, content):
    run(tree, page(reader=reader))
    correct(tree, "d", 1, 1, text="180 kg")

    assert run(tree, again, content=content).outdated_corrections == 0
    assert (texts(tree), states(tree)) == (["Weights", "180 kg"], [(again.number, 1, None)])
    undo(tree, "d", again.number, 1)
    assert stored_document(tree, "a.pdf").pages == [again]


@pytest.mark.parametrize(
    ("reader", "again", "content", "cause"),
    [
        ("ocr", page(image="a scan that reads the same"), "revised", PAGE_CHANGED),
        ("text_layer", page(reader="text_layer", image="other", above="Loads"), "revised", PAGE_CHANGED),
        ("text_layer", page(reader="text_layer", image="other", marker="2."), "revised", PAGE_CHANGED),
        ("ocr", page("1B0 kg and a second line", box=TALLER), "one", NO_BLOCK),
        ("ocr", page(number=2), "one", PAGE_NOT_READ),
        ("ocr", Page(number=1, error="it hung"), "revised", PAGE_NOT_READ),
    ],
)
def test_a_correction_that_no_longer_applies_is_kept_and_returns_with_its_page(tree, reader, again, content, cause):
    run(tree, page(reader=reader))
    correct(tree, "d", 1, 1, text="180 kg")

    assert run(tree, again, content=content).outdated_corrections == 1
    assert (stored_document(tree, "a.pdf").pages, states(tree)) == ([again], [(1, None, cause)])
    assert read_corrections(tree, "d")[0].corrected.text == "180 kg"
    run(tree, page(reader=reader))
    assert texts(tree) == ["Weights", "180 kg"]


def sheet(*row):
    table = table_of([["Item", "Debit", "Credit"], row])
    return Page(number=1, blocks=[block(table.as_text(), "table", box=UNIT, reader="native", table=table)])


@pytest.mark.parametrize(
    ("first", "revised"),
    [
        (sheet("Rnet", "500", ""), sheet("Rnet", "", "500")),
        (page("42", "text_layer", kind="page_number"), page("97", "text_layer", image="other", kind="page_number")),
        (page("x2", "text_layer", flags=["formula_as_text"]), page("x2", "text_layer", image="other")),
    ],
)
def test_a_revision_that_shows_in_no_word_of_the_body_is_still_a_change(tree, first, revised):
    run(tree, first)
    correct(tree, "d", 1, len(first.blocks) - 1)

    run(tree, revised, content="revised")

    assert (stored_document(tree, "a.pdf").pages, states(tree)) == ([revised], [(1, None, PAGE_CHANGED)])


@pytest.mark.parametrize(
    ("images", "expected"),
    [(["first", "other"], (2, None, PAGE_CHANGED)), (["other", "first", "first"], (3, 1, None))],
)
def test_a_correction_of_one_of_two_equal_pages_does_not_move_to_the_other(tree, images, expected):
    run(tree, page(), page(number=2))
    correct(tree, "d", 2, 1, text="180 kg")

    run(tree, *(page(number=number, image=image) for number, image in enumerate(images, 1)), content="revised")

    assert states(tree) == [expected]


def test_a_table_that_gets_its_header_back_does_not_lose_it_to_a_correction(tree):
    def with_table(*rows, **fields):
        return page(table_of(rows).as_text(), kind="table", table=table_of(rows), **fields)

    run(tree, with_table(["Hook", "69"], continues=True))
    correct(tree, "d", 1, 1)

    run(tree, whole := with_table(["Part", "Count"], ["Hook", "69"]), content="revised")

    assert (stored_document(tree, "a.pdf").pages, states(tree)) == ([whole], [(1, None, NO_BLOCK)])


def test_a_page_from_before_image_hashes_is_known_by_its_words(tree):
    run(tree, page(image=None))
    correct(tree, "d", 1, 1, text="180 kg")

    run(tree, page(), content="revised")

    assert texts(tree) == ["Weights", "180 kg"]


def test_of_equal_blocks_on_a_moved_slide_only_the_corrected_one_changes(tree):
    def slide(number, *lines):
        return Page(
            number=number, blocks=[block(t, box=UNIT, reader="native", anchor=f"slide {number}") for t in lines]
        )

    run(tree, slide(1, "Yes", "Yes", "Yes"))
    correct(tree, "d", 1, 1, text="No")

    run(tree, slide(1, "Yes", "Yes"), slide(2, "Yes", "Yes", "Yes"), content="revised")

    assert texts(tree) == ["Yes", "Yes", "Yes", "No", "Yes"]
    assert stored_document(tree, "a.pdf").pages[1].blocks[1].anchor == "slide 2"


def test_a_corrected_block_gets_the_new_readings_link(tree):
    def linked(target):
        return page(spans=[Span(start=4, end=6, style="link", target=target)])

    run(tree, linked("https://example.org/old"))
    correct(tree, "d", 1, 1, text="1,800 kg")

    run(tree, linked("https://example.org/new"), content="revised")

    assert b"1,800 [kg](https://example.org/new)" in tree.markdown("a.pdf").read()


def test_of_two_corrections_that_meet_on_one_block_the_later_wins(tree):
    run(tree, page())
    correct(tree, "d", 1, 1, text="first")
    run(tree, page("1B0 kg", box=(0.1, 0.4, 0.9, 0.8)))
    correct(tree, "d", 1, 1, text="second")

    run(tree, page())

    assert (texts(tree), states(tree)) == (["Weights", "second"], [(1, None, REPLACED), (1, 1, None)])
