"""Grouping words into lines. A line never crosses a rule or a gutter (the gap between two columns)."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from folioflow.core.geometry import Box, union
from folioflow.core.raised import levelled
from folioflow.core.raster import Image
from folioflow.core.text import BULLETS, CHECKBOXES
from folioflow.parser.content import Word
from folioflow.parser.layout.text.gutters import ends_column, is_gutter, parts_columns
from folioflow.parser.layout.text.line_text import line_text

# A bullet, or an item or section number, which belongs to its line even if a wide gap follows it.
_LIST_MARKER = re.compile(
    rf"[{BULLETS}{CHECKBOXES}*o–-]|[(\[]?(?:\d{{1,3}}(?:\.\d{{1,2}})*|[A-Za-z]|[ivxIVX]{{1,5}})[.)\]]?"
)
# In ems: the widest gap that can be a space, and the narrowest that can be a gutter.
_WIDEST_SPACE, _NARROWEST_GUTTER = 3.0, 0.65
# In ems: the narrowest gap that is split where the lines around it have shown a gutter.
_NARROWEST_KNOWN_GUTTER = 0.5
# In ems: the widest gap between pieces of a line that are not written one after the other. It is widest for OCR.
_SCANNED_GAP, _SAME_FONT_GAP, _OTHER_FONT_GAP = 1.5, 0.9, 0.55
# The most that the heights of a line's words differ, and the share of its letters that makes a line bold.
_HEIGHT_RATIO, _MOSTLY_BOLD = 2.2, 0.8
# A word with less than this share of another's height is a mark, and does not show where their row is.
_SMALL_MARK = 0.8
# In ems: how far above a piece the line that it belongs to can end.
_JOIN_REACH = 3
# Justified text has at least this many spaces, which differ by less than this share.
_FEWEST_SPACES, _EVEN_SPACES = 3, 0.03


@dataclass(eq=False)
class Line:
    words: list[Word]
    """From left to right."""
    closed: bool = False
    """It ends in a page reference or a form value, so the next line starts a new paragraph."""
    opens: bool = False
    """It begins with a form's label, so it starts a new paragraph."""

    @cached_property
    def box(self) -> Box:
        return self.words[0].box if len(self.words) == 1 else union([word.box for word in self.words])

    @cached_property
    def size(self) -> float:
        return usual_size(self.words)

    @cached_property
    def middle(self) -> float:
        """The vertical centre of its main text, ignoring superscripts, subscripts and tall symbols."""
        size = self.size
        return max([word for word in self.words if word.size == size], key=lambda word: len(word.text)).box.cy

    @cached_property
    def bold(self) -> bool:
        lettered = [word for word in self.words if any(map(str.isalpha, word.text))] or self.words
        return sum(len(word.text) for word in lettered if word.bold) > _MOSTLY_BOLD * sum(
            len(word.text) for word in lettered
        )

    @cached_property
    def font(self) -> str:
        return usual_font(self.words)

    @cached_property
    def text(self) -> str:
        return line_text(self.words)


def usual_size(words: Iterable[Word]) -> float:
    """Return the median font size, weighted by characters."""
    sizes: list[float] = []
    for word in words:
        sizes += [word.size] * len(word.text)
    return sorted(sizes)[len(sizes) // 2]


def usual_font(words: Iterable[Word]) -> str:
    letters: dict[str, int] = {}
    for word in words:
        letters[word.font] = letters.get(word.font, 0) + len(word.text)
    return max(letters, key=letters.__getitem__)


def rows_of(words: Iterable[Word]) -> list[Line]:
    """Group words at the same height into rows, however far apart they are. Rows are ordered from top to bottom."""
    rows: list[list[Word]] = []
    band = Box(0, 0, 0, 0)
    for word in sorted(words, key=lambda word: word.box.y0 + word.box.y1):
        height, usual = word.box.height, band.height
        if rows and 2 * word.box.overlap_y(band) > (height if height < usual else usual):
            rows[-1].append(word)
            band = word.box if usual < _SMALL_MARK * height else band
        else:
            rows.append([word])
            band = word.box
    return [Line(sorted(row, key=lambda word: word.box.x0)) for row in rows]


def find_lines(words: Sequence[Word], dividers: Sequence[Box]) -> list[Line]:
    """Group words into lines. `dividers` are the vertical rules."""
    boxes = np.array([tuple(word.box) for word in words])
    lines = [line for chain in _join(list(_chains(words))) for line in _split(chain, boxes, dividers)]
    # Most lines now show where the columns are, and so correct the few that still cross a gutter.
    line_boxes = np.array([tuple(line.box) for line in lines])
    return [piece for line in lines for piece in _split_at_columns(line, line_boxes)]


def _is_level(a: Box, b: Box) -> bool:
    low, high = a.y1 - a.y0, b.y1 - b.y0
    if low > high:
        low, high = high, low
    return a.overlap_y(b) > low / 2 and high < _HEIGHT_RATIO * low


def _chains(words: Sequence[Word]) -> Iterator[Line]:
    """Group words that are adjacent both in the original word order and on the page."""
    chain: list[Word] = []
    for word in words:
        if chain and not (
            _is_level(chain[-1].box, word.box) and -chain[-1].box.overlap_x(word.box) < _WIDEST_SPACE * word.size
        ):
            yield Line(sorted(chain, key=lambda word: word.box.x0))
            chain = []
        chain.append(word)
    if chain:
        yield Line(sorted(chain, key=lambda word: word.box.x0))


def _join(chains: list[Line]) -> list[Line]:
    """Join chains that are adjacent on the page, but not in the original word order."""
    lines: list[Line] = []
    for chain in sorted(chains, key=lambda chain: chain.box.cy):
        # The lines are sorted by y, so only the last few can be level with this chain.
        for i in reversed(range(len(lines))):
            other = lines[i]
            if other.box.y1 < chain.box.y0 - _JOIN_REACH * chain.size:
                break
            if _meets(chain, other) if chain.box.x0 < other.box.x0 else _meets(other, chain):
                chain = Line(sorted(lines.pop(i).words + chain.words, key=lambda word: word.box.x0))
        lines.append(chain)
    return lines


def _meets(left: Line, right: Line) -> bool:
    """Whether two chains are close and alike enough to be one line."""
    size = max(left.size, right.size)
    if abs(left.middle - right.middle) > size / 2 or size > _HEIGHT_RATIO * min(left.size, right.size):
        return False
    gap = (right.box.x0 - left.box.x1) / size
    if left.box.x1 - right.box.x0 > size / 2:
        return not any(a.box.overlap_x(b.box) > size / 2 for a in left.words for b in right.words)
    if len(left.words) == 1 and _LIST_MARKER.fullmatch(levelled(left.text)):
        return gap < _WIDEST_SPACE
    before, after = left.words[-1], right.words[0]
    if "ocr" in (before.reader, after.reader):
        return gap < _SCANNED_GAP
    return gap < (_SAME_FONT_GAP if before.font == after.font else _OTHER_FONT_GAP)


def _split(chain: Line, boxes: Image, dividers: Sequence[Box]) -> Iterator[Line]:
    """Split a chain at vertical rules and gutters."""
    crossing = [rule.cx for rule in dividers if rule.y0 < chain.middle < rule.y1]
    start = 0
    for i, gap in _gaps(chain, -math.inf if crossing else _NARROWEST_GUTTER * chain.size):
        if any(gap.x0 - 1 <= x <= gap.x1 + 1 for x in crossing) or (
            gap.width > _NARROWEST_GUTTER * chain.size
            and not (i - start == 1 and _is_list_marker(chain.words[start], boxes))
            and is_gutter(gap, chain.size, boxes)
            and not _is_justified(chain)
        ):
            yield Line(chain.words[start:i])
            start = i
    yield Line(chain.words[start:]) if start else chain


def _split_at_columns(line: Line, line_boxes: Image) -> list[Line]:
    gaps = _gaps(line, _NARROWEST_KNOWN_GUTTER * line.size)
    cuts = [i for i, gap in gaps if parts_columns(gap, line.size, line_boxes)]
    return [Line(line.words[a:b]) for a, b in pairwise([0, *cuts, len(line.words)])] if cuts else [line]


def _gaps(line: Line, narrowest: float = -math.inf) -> Iterator[tuple[int, Box]]:
    """Yield each gap that is wider than `narrowest`, with the position of the word after it."""
    reach = line.words[0].box.x1
    for i, word in enumerate(line.words[1:], 1):
        if word.box.x0 - reach > narrowest:
            yield i, Box(reach, word.box.y0, word.box.x0, word.box.y1)
        reach = max(reach, word.box.x1)


def _is_justified(chain: Line) -> bool:
    """Whether a chain is running text whose spaces were all stretched alike."""
    widths = [gap.width for _, gap in _gaps(chain)]
    is_even = len(widths) >= _FEWEST_SPACES and max(widths) < (1 + _EVEN_SPACES) * min(widths)
    return is_even and 2 * sum(word.text.islower() and len(word.text) > 1 for word in chain.words) > len(chain.words)


def _is_list_marker(word: Word, boxes: Image) -> bool:
    return bool(_LIST_MARKER.fullmatch(levelled(word.text))) and not ends_column(word.box, word.size, boxes)
