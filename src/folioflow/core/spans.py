"""Keeping spans true to their text while that text is cut, joined or edited."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from folioflow.core.document import Block, Span
from folioflow.core.packed import cell_spans

STRIKE = "~~"
"""What stands before and after struck words. Their span includes it."""
_GAP, _LINK_GAP = re.compile(r"\s*"), re.compile(r"[\s./_-]*")


class Marked(NamedTuple):
    text: str
    spans: list[Span]


def moved(span: Span, start: int, end: int) -> Span:
    return Span(start=start, end=end, style=span.style, target=span.target)


def in_order(spans: Iterable[Span]) -> list[Span]:
    """Sort spans by their start. Of two that start together, the longer comes first."""
    return sorted(spans, key=lambda span: (span.start, -span.end, span.style))


def merged(text: str, spans: Iterable[Span]) -> list[Span]:
    """Merge the spans of one style and target that overlap, or have only white space between them.

    The pieces of a link may also have punctuation between them, which some producers leave out of its areas.
    """
    kept: list[Span] = []
    latest: dict[tuple[str, str | None], Span] = {}
    for span in in_order(spans):
        last = latest.get((span.style, span.target))
        gap = _LINK_GAP if span.style == "link" else _GAP
        if last and span.style not in ("raised", "lowered", "footnote") and gap.fullmatch(text[last.end : span.start]):
            last.end = max(last.end, span.end)
        else:
            kept.append(span.model_copy())
            latest[span.style, span.target] = kept[-1]
    return kept


def replaced(marked: Marked, start: int, end: int, new: str) -> Marked:
    """Replace a range of the text, and move the spans with it. A span does not grow by what is put at its edge."""
    growth = len(new) - (end - start)
    spans = []
    for span in marked.spans:
        first = span.start if span.start < start else max(span.start, end) + growth
        last = span.end + growth if span.end > end else min(span.end, start)
        if first < last:
            spans.append(moved(span, first, last))
    return Marked(marked.text[:start] + new + marked.text[end:], spans)


def joined_spans(text: str, pieces: Iterable[Block]) -> list[Span]:
    """Return the spans of `text`, which was made by joining the pieces' texts."""
    spans: list[Span] = []
    position = 0
    for piece in pieces:
        # Joining may have removed a hyphen from the end.
        stem = piece.text.rstrip("-\xad")
        if (start := text.find(stem, position)) >= 0:
            position = start + (len(piece.text) if text.startswith(piece.text, start) else len(stem))
            spans += [moved(span, start + span.start, min(start + span.end, position)) for span in piece.spans]
    # Each struck piece has its own `~~`, so those spans stay apart.
    struck = [span for span in spans if span.style == "struck"]
    return in_order([*struck, *merged(text, (span for span in spans if span.style != "struck"))])


def all_spans(block: Block) -> Iterable[Span]:
    """Return the spans of a block, and those of its table's cells."""
    return chain(block.spans, cell_spans(block.table)) if block.table else block.spans


def has_strikes(block: Block) -> bool:
    return any(span.style == "struck" for span in all_spans(block))


def has_maths(block: Block) -> bool:
    r"""Whether a block's formulas are LaTeX: all the text of a `formula`, or else what stands between \( and \)."""
    if block.reader == "vlm" or (block.reader, block.kind) == ("native", "formula"):
        return True
    return any(span.style == "formula" for span in all_spans(block))


def excerpt(block: Block, start: int, end: int) -> str:
    """Return a range of a block's text. Struck words that it cuts off get the `~~` that they would lose."""
    text, width = block.text[start:end], len(STRIKE)
    for span in reversed([span for span in block.spans if span.style == "struck"]):
        if span.start < end and start < span.end and not start <= span.start < span.end <= end:
            inside = block.text[max(start, span.start + width) : min(end, span.end - width)]
            struck = inside.replace(words, f"{STRIKE}{words}{STRIKE}", 1) if (words := inside.strip()) else inside
            text = text[: max(0, span.start - start)] + struck + text[span.end - start :]
    return text


def only_spans(block: Block, is_wanted: Callable[[Span], bool]) -> Block:
    """Copy a block with only some of its spans, and of its cells'."""
    copy = block.model_copy(update={"spans": list(filter(is_wanted, block.spans))})
    if block.table:
        cells = [cell.model_copy(update={"spans": list(filter(is_wanted, cell.spans))}) for cell in block.table.cells]
        copy.table = block.table.model_copy(update={"cells": cells})
    return copy
