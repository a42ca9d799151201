"""Finding the tables that were missed: text that stands in rows and columns, and is in no table."""

from collections.abc import Sequence
from itertools import pairwise

from folioflow.core.geometry import Box
from folioflow.parser.content import Word
from folioflow.parser.layout.sheet import words_in
from folioflow.parser.layout.tables.checks.evidence import ALIGNED, is_number, is_short, split_at_gaps
from folioflow.parser.layout.tables.values import kind_of
from folioflow.parser.layout.text.lines import Line, rows_of

# A missed table has at least this many rows, each with a label and this many numbers.
_LEAST_ROWS, _LEAST_NUMBERS = 3, 2
# In ems: the furthest that two of its rows lie apart, and its only row from its headings.
_ROW_GAP, _HEADING_GAP = 4.0, 1.5
# Where the layout model sees a table, two rows are enough, if they have this many cells in common columns.
_LEAST_CELLS = 3


def missed_rows(words: Sequence[Word]) -> list[Word]:
    """Return the numbers of each run of rows that have a label and then several numbers, aligned in columns."""
    runs: list[list[list[Line]]] = []
    for row in rows_of(words):
        if len(numbers := _numbers_after_label(row)) < _LEAST_NUMBERS:
            continue
        if not (runs and _are_aligned(runs[-1][-1], numbers)):
            runs.append([])
        runs[-1].append(numbers)
    return [word for run in runs if len(run) >= _LEAST_ROWS for row in run for piece in row for word in piece.words]


def _numbers_after_label(row: Line) -> list[Line]:
    pieces = split_at_gaps(row)
    if len(pieces) <= _LEAST_NUMBERS:
        return []
    label = next((i for i, piece in enumerate(pieces) if any(map(str.isalpha, piece.text))), len(pieces))
    return [piece for piece in pieces[label + 1 :] if is_number(piece.text)]


def _are_aligned(upper: Sequence[Line], lower: Sequence[Line]) -> bool:
    em = lower[0].size
    shared = sum(any(abs(a.box.x1 - b.box.x1) < ALIGNED * em for a in upper) for b in lower)
    return shared >= _LEAST_NUMBERS and lower[0].box.y0 - upper[0].box.y1 < _ROW_GAP * em


def missed_cells(words: Sequence[Word], detected: Sequence[Box]) -> list[Word]:
    """Return the words of the rows of short texts that stand in columns within the layout model's tables."""
    found = []
    for box in detected:
        rows = [split_at_gaps(row) for row in rows_of(word for word in words if box.holds(word.box))]
        short = [row for row in rows if len(row) >= _LEAST_CELLS and all(map(is_short, row))]
        for upper, lower in pairwise(short):
            pairs = zip(upper, lower, strict=False)
            if len(upper) == len(lower) and all(a.box.overlap_x(b.box) > 0 for a, b in pairs):
                found += words_in([*upper, *lower])
    return found


def missed_values(words: Sequence[Word]) -> list[Word]:
    """Return the words of each row of short headings, and of the numbers or marks right below several of them."""
    found = []
    for upper, lower in pairwise(map(split_at_gaps, rows_of(words))):
        if len(upper) < _LEAST_CELLS or not all(is_short(piece) and kind_of(piece.text) == "text" for piece in upper):
            continue
        values = [piece for piece in lower if is_number(piece.text) or kind_of(piece.text) == "mark"]
        over = {heading for heading in upper for value in values if heading.box.overlap_x(value.box) > 0}
        is_close = lower[0].box.y0 - upper[0].box.y1 < _HEADING_GAP * upper[0].size
        if is_close and len(over) == len(values) >= max(_LEAST_NUMBERS, len(lower) - 1):
            found += words_in([*upper, *lower])
    return found
