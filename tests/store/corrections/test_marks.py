import random

import pytest

from folioflow.core.document import Span
from folioflow.store.corrections.marks import with_marks_of
from tests.support.reading import block, table_of


def span(text, words, style, target=None):
    return Span(start=text.index(words), end=text.index(words) + len(words), style=style, target=target)


def marked_words(holder):
    return [holder.text[each.start : each.end] for each in holder.spans]


@pytest.mark.parametrize(
    ("old", "words", "style", "new", "expected"),
    [
        ("See the terms now", "the terms", "bold", "Please see the terms", ["the terms"]),
        ("Tota: 5", "Tota", "bold", "Total: 5", ["Total"]),
        ("See the terms now", "the terms", "link", "See now", []),
        ("See the tenns now", "the tenns", "link", "See the terms now", ["the terms"]),
        ("At example.org/a1 now", "example.org/a1", "link", "At example.org/al now", []),
        ("It is $4,200¹ net", "¹", "footnote", "It is $4,300¹ net", ["¹"]),
        ("It is $4,200¹ net", "¹", "footnote", "It is $4,200² net", []),
        ("Do ~~not evr~~ go", "~~not evr~~", "struck", "Do ~~not ever~~ go", ["~~not ever~~"]),
        ("Do ~~not~~ go", "~~not~~", "struck", "Do not go", []),
        ("请阅读条款内容", "条款", "bold", "请仔细阅读条款内容", ["条款"]),
    ],
)
def test_a_span_stays_on_its_words(old, words, style, new, expected):
    source = block(old, spans=[span(old, words, style, "https://example.org/a1")])

    assert marked_words(with_marks_of(source, block(new), maths=False)) == expected


def test_spans_follow_their_words_into_other_cells_and_out_of_a_table():
    table = table_of([["Item Price"], ["Pump 12"]])
    table.cells[1].spans = [span("Pump 12", "Pump", "link", "https://example.org"), span("Pump 12", "Pump 12", "bold")]
    source = block(kind="table", table=table)

    split = with_marks_of(source, block(kind="table", table=table_of([["Item", "Price"], ["Pump", "12"]])), False)

    assert [marked_words(cell) for cell in split.table.cells] == [[], [], ["Pump", "Pump"], ["12"]]
    assert marked_words(with_marks_of(source, block("Item Price\nPump 12"), False)) == ["Pump 12", "Pump"]


def test_any_edit_leaves_the_spans_within_the_text():
    chance = random.Random(1)
    for _ in range(500):
        old, new = ("".join(chance.choices("ab ¹.字", k=chance.randint(0, 12))) for _ in range(2))
        start = chance.randint(0, len(old))
        source = block(old, spans=[Span(start=start, end=chance.randint(start, len(old)), style="bold")])

        assert all(0 <= s.start <= s.end <= len(new) for s in with_marks_of(source, block(new), False).spans)
