"""Finding the shapes in a page's rows of text that look like a box or a tick."""

import re
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.geometry import Box
from folioflow.core.raster import Image, blob_edges, clear, cut, grey, ink_of, snap
from folioflow.parser.content import Word
from folioflow.parser.words.ticks.copies import copies_of
from folioflow.parser.words.ticks.shapes import Shape, may_be_outline, shape_of

# What is typed in a box to tick it.
TYPED_MARK = re.compile(r"[xX×✓✔✗✘✕✖√]")
# In ems: the smallest and largest box. A square bullet is smaller, and a table's cell or a picture is larger.
MIN_SIDE, _MAX_SIDE = 0.58, 2.2
# In ems: the smallest bare tick or dot.
_MIN_BARE = 0.4
# In ems: the space around a shape that is no letter of a word, and the shortest side of a box that has less.
WORD_SPACE, _MIN_CROWDED = 0.15, 0.5
# In ems: the largest piece of ink in which a box is looked for, with the strokes and letters that touch it.
_JOINED = 8.0
# In sides of a box: the least height of its ink if a pen has left it, and how far that ink is painted out sideways.
_HIGHER, _OVERSHOOT = 1.1, 0.2
# OCR takes a line with a box in it for larger than it is. An em is at most this many times the page's smaller sizes.
_MAX_EM = 1.15


class Candidate(NamedTuple):
    shape: Shape
    extent: Box
    """All of its ink."""
    row: list[Word]
    """The other words that are level with it, nearest first."""
    em: float
    space: float
    """In ems, up to one: how far it is from the nearest ink on either side, apart from the text layer's."""


def is_from_ocr(word: Word) -> bool:
    """Whether OCR gave the word, now or in the file's hidden layer, so that it may be a misread box."""
    return word.reader == "ocr" or word.invisible


def find_candidates(text: Sequence[Word], words: Sequence[Word], image: Image) -> Iterator[Candidate]:
    """Find the shapes of a box's size that are in a row of text. `text` are the level ones among the page's `words`."""
    ink = ink_of(image)
    printed = [word for word in words if not (is_from_ocr(word) or word.is_diagonal)]
    clear(ink, [word.box for word in printed if word.field or not TYPED_MARK.fullmatch(word.text)], 0, 0)
    small = float(np.percentile([word.size for word in text], 25))
    middles = np.array([word.box.cy for word in text])

    def is_level_with(box: Box) -> Image:
        return np.asarray(abs(middles - box.cy) < max(box.height, small) / 2)

    searched = ink.copy()
    clear(searched, [word.box for word in text if word.only_text], 0, 0)
    pieces, rows = blob_edges(searched), np.unique(middles)
    x0, y0, x1, y1 = pieces.T
    is_sized = (np.minimum(x1 - x0, y1 - y0) >= _MIN_BARE * small) & (np.maximum(x1 - x0, y1 - y0) < _JOINED * small)
    centres, reach = (y0 + y1) / 2, np.maximum(y1 - y0, small) / 2
    is_in_row = rows.searchsorted(centres + reach) > rows.searchsorted(centres - reach, "right")
    extents = [Box(*piece) for piece in pieces[is_sized & is_in_row].tolist()]
    for shape, extent in _shapes(extents, small, image, ink):
        level = compress(text, is_level_with(extent))
        others = (w for w in level if w.box.width > extent.width + small / 2 or not extent.holds(w.box))
        if row := sorted(others, key=lambda word: -word.box.overlap_x(extent)):
            em = min(row[0].size, _MAX_EM * small) if is_from_ocr(row[0]) else row[0].size
            least = _MIN_BARE if shape.outline == "none" or shape[:2] == ("circle", "solid") else MIN_SIDE
            if least < max(shape.box.width, shape.box.height) / em < _MAX_SIDE:
                yield Candidate(shape, extent, row, em, _space(extent, ink, em))


def _shapes(extents: Sequence[Box], em: float, image: Image, ink: Image) -> list[tuple[Shape, Box]]:
    """Recognise the pieces of ink. Returns each shape with the extent of its own ink."""
    known, unknown, tones = [], [], grey(image)
    for extent in extents:
        short, long = sorted((extent.width, extent.height))
        window, shape = extent.grow(1), None
        if long <= 2 * min(short, _MAX_SIDE * em) and (
            _stands_free(extent, ink, em) or may_be_outline(cut(tones, window), _MIN_CROWDED * em)
        ):
            shape = _shape_in(window, tones)
        if shape:
            known.append((shape, extent))
        elif extent.height > MIN_SIDE * em and (shape := _leading_box(window, extent.height, em, tones)):
            known.append((shape, shape.box.grow(1)))
        if not shape or shape.mark == "other":
            unknown.append(extent)
    empty = [shape for shape, _ in known if shape.mark == "empty" and shape.box.height > MIN_SIDE * em]
    for extent in unknown if empty else ():
        if in_line := [shape for shape in empty if _may_hold_copy(extent, shape.box)]:
            model = min(in_line, key=lambda shape: abs(shape.box.cy - extent.cy))
            known += [
                (copy, extent.clip(copy.box.grow(_OVERSHOOT * copy.box.height, copy.box.height / 2)))
                for copy in copies_of(model, extent, image)
            ]
    return known


def _stands_free(extent: Box, ink: Image, em: float) -> bool:
    """Whether ink has more room on both sides than the letters of a word have. A bare tick or cross needs it."""
    x0, y0, x1, y1 = map(int, extent)
    rows, reach = ink[y0 + (y1 - y0) // 4 : y1 - (y1 - y0) // 4], int(WORD_SPACE * em)
    return not (np.count_nonzero(rows[:, max(0, x0 - reach) : x0]) or np.count_nonzero(rows[:, x1 : x1 + reach]))


def _may_hold_copy(extent: Box, box: Box) -> bool:
    """Whether ink is in line with a box and higher than it, or is of its size and in its column. Words are neither."""
    if extent.height > _HIGHER * box.height + 2:
        return max(extent.overlap_x(box), extent.overlap_y(box)) > 0
    return max(abs(extent.x0 - box.x0), abs(extent.x1 - box.x1)) < _OVERSHOOT * box.width


def _shape_in(window: Box, tones: Image) -> Shape | None:
    window = snap(window, tones)
    shape = shape_of(cut(tones, window))
    return shape and shape._replace(box=shape.box.shift(window.x0, window.y0))


def _leading_box(window: Box, height: float, em: float, tones: Image) -> Shape | None:
    """Find a box that is set so close before its label that their edges are one piece of ink, of this height."""
    columns = cv2.threshold(cut(tones, window), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].max(axis=0)
    ends = (columns[1:] < columns[:-1]).nonzero()[0]
    if len(ends) < 2 or ends[0] < _HIGHER * MIN_SIDE * height:
        return None
    first = window._replace(x1=max(0, window.x0) + int(ends[0]) + 2)
    shape = _shape_in(first, tones) if may_be_outline(cut(tones, first), _MIN_CROWDED * em) else None
    return shape if shape and shape.outline == "square" and shape.mark in ("empty", "tick", "cross") else None


def _space(extent: Box, ink: Image, em: float) -> float:
    middle = extent.grow(0, -extent.height / 4)
    left = cut(ink, middle._replace(x0=extent.x0 - em, x1=extent.x0))[:, ::-1]
    right = cut(ink, middle._replace(x0=extent.x1, x1=extent.x1 + em))
    return min(float(np.flatnonzero(side.any(axis=0)).min(initial=round(em))) for side in (left, right)) / em
