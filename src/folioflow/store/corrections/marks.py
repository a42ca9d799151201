"""Carrying a block's bold, links and other spans over to the text that a person has made of it."""

import re
from difflib import SequenceMatcher
from itertools import accumulate

from folioflow.core.document import Block, Span
from folioflow.core.spans import STRIKE, Marked, has_maths, in_order, moved
from folioflow.export.escaping import formula_ranges

# A word, or one character of any other kind. Raised digits and Chinese characters each count by themselves.
_TOKEN = re.compile(r"[^\W¹²³\u2070-\U0010ffff]+|.", re.S)
# Comparing two texts takes up to the product of their tokens. Past this, all between their ends counts as new.
_MOST_COMPARISONS = 25_000_000


def with_marks_of(source: Block, block: Block, maths: bool) -> Block:
    """Copy a block, with the spans of `source` where the words are still there. `maths` marks its LaTeX as such."""
    text = _flattened(block).text
    spans = _carried(_flattened(source), text)
    if maths:
        ranges = [(0, len(text))] if block.kind == "formula" and text else formula_ranges(text)
        spans += [Span(start=start, end=end, style="formula") for start, end in ranges]
    if not block.table:
        return block.model_copy(update={"spans": in_order(spans)})
    cells, start, waiting = [], 0, in_order(spans)[::-1]
    reaching: list[Span] = []
    for cell in block.table.cells:
        end = start + len(cell.text)
        while waiting and waiting[-1].start < end:
            reaching.append(waiting.pop())
        reaching = [span for span in reaching if span.end > start]
        own = [moved(s, max(s.start, start) - start, min(s.end, end) - start) for s in reaching if cell.text]
        cells.append(cell if own == cell.spans else cell.model_copy(update={"spans": own}))
        start = end + 1
    return block.model_copy(update={"spans": [], "table": block.table.model_copy(update={"cells": cells})})


def is_maths_meant(before: Block, after: Block) -> bool:
    r"""Whether a corrected block has LaTeX: it had it before, or a person typed a formula or the first `\(...\)`."""
    if after.kind == "formula":
        return after.text != before.text or (before.kind == "formula" and has_maths(before))
    return after.kind != "code" and (has_maths(before) or not formula_ranges(before.text))


def _flattened(block: Block) -> Marked:
    """Return a block's text with its spans. A table's cells are parted by one tab each."""
    if not block.table:
        return Marked(block.text, block.spans)
    cells = list(block.table.cells)
    starts = accumulate((len(cell.text) + 1 for cell in cells), initial=0)
    spans = [moved(s, at + s.start, at + s.end) for cell, at in zip(cells, starts, strict=False) for s in cell.spans]
    return Marked("\t".join(cell.text for cell in cells), spans)


def _carried(old: Marked, text: str) -> list[Span]:
    spans = [span for span in old.spans if span.style != "formula"]
    if not spans or old.text == text:
        return spans
    starts, ends = _new_positions(old.text, text)
    carried = []
    for span in spans:
        new = moved(span, starts[span.start], ends[span.end] if span.end > span.start else starts[span.start])
        if span.start == span.end or _still_holds(span, old.text[span.start : span.end], text[new.start : new.end]):
            carried.append(new)
    return carried


def _still_holds(span: Span, old: str, new: str) -> bool:
    if span.style == "struck":
        return len(new) > 2 * len(STRIKE) and new.startswith(STRIKE) and new.endswith(STRIKE)
    # A printed address that was misread is also the wrong target.
    depends_on_text = span.style in ("footnote", "raised", "lowered") or old in (span.target or "")
    return old == new if depends_on_text else bool(new.strip())


def _new_positions(old: str, new: str) -> tuple[list[int], list[int]]:
    """Return where each position of the old text is in the new one: as a span's start, and as its end."""
    starts, ends = [len(new)] * (len(old) + 1), [0] * (len(old) + 1)
    for first, last, new_first, new_last in _corresponding(old, new):
        if old[first:last] == new[new_first:new_last]:
            starts[first:last] = range(new_first, new_last)
            ends[first + 1 : last + 1] = range(new_first + 1, new_last + 1)
        elif first < last:
            # A span keeps replaced words only if it had all of them.
            starts[first:last] = [new_first] + [new_last] * (last - first - 1)
            ends[first + 1 : last + 1] = [new_first] * (last - first - 1) + [new_last]
    return starts, ends


def _corresponding(old: str, new: str) -> list[tuple[int, int, int, int]]:
    """Divide both texts into ranges that correspond, each either the same or replaced."""
    a, b = _TOKEN.findall(old), _TOKEN.findall(new)
    head = _shared_start(a, b)
    tail = _shared_start(a[head:][::-1], b[head:][::-1])
    a_end, b_end = len(a) - tail, len(b) - tail
    middle = [(head, a_end, head, b_end)]
    if (a_end - head) * (b_end - head) <= _MOST_COMPARISONS:
        changes = SequenceMatcher(None, a[head:a_end], b[head:b_end]).get_opcodes()
        middle = [(head + i, head + j, head + k, head + m) for _, i, j, k, m in changes]
    at, new_at = ([0, *accumulate(map(len, tokens))] for tokens in (a, b))
    ranges = [(0, head, 0, head), *middle, (a_end, len(a), b_end, len(b))]
    return [(at[i], at[j], new_at[k], new_at[m]) for i, j, k, m in ranges]


def _shared_start(a: list[str], b: list[str]) -> int:
    return next((i for i, (one, other) in enumerate(zip(a, b, strict=False)) if one != other), min(len(a), len(b)))
