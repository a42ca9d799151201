"""Finding the ticks on an upright page, and telling them from letters, bullets and a legend's swatches."""

from collections.abc import Sequence

import numpy as np

from folioflow.core.geometry import Box
from folioflow.core.raster import Image, cut
from folioflow.core.text import is_unspaced
from folioflow.models.vision.seam import LineReading, Vision
from folioflow.parser.content import Word
from folioflow.parser.words.directions import is_level
from folioflow.parser.words.scripts import foreign_letters
from folioflow.parser.words.strips import box_under, strip_under
from folioflow.parser.words.ticks.candidates import (
    MIN_SIDE,
    TYPED_MARK,
    WORD_SPACE,
    Candidate,
    find_candidates,
    is_from_ocr,
)
from folioflow.parser.words.ticks.shapes import STROKES, Shape

# The letters that OCR makes of a radio button and of a tick.
_LIKE_CIRCLE, _LIKE_TICK = "Oo0Q", "VvJ"
# In ems: a shape this large is taller than a capital letter or a bullet.
_LARGE = 0.85
# As a share of its height: the widest that a squarish D, O or 0 is.
_LETTER_WIDTH = 0.9
# In ems: the space around a shape that has a table's cell to itself.
_CELL_SPACE = 0.6
# In ems: the farthest that a label stands from its box, and how far OCR may place a character from its ink.
_LABEL_REACH, _DRIFT = 3.0, 0.2
# In sides of a box: how much those of one group may differ in size, and a list's widest pitch.
_ALIKE, _LIST_PITCH = 0.2, 4.0
# In grey levels: the most that the channels differ in black ink, and the lightest that it is.
_NEUTRAL, _BLACK = 40, 80


def find_ticks(words: Sequence[Word], image: Image, vision: Vision) -> list[tuple[Candidate, str]]:
    """Return each tick box, radio button and bare mark, with the character that stands for it."""
    text = [word for word in words if is_level(word)]
    if not text:
        return []
    shapes = list(find_candidates(text, words, image))
    outer = [one for one in shapes if not any(_encloses(other.extent, one.extent) for other in shapes)]
    found = _outside_words(outer, text, image, vision)
    return [(one, symbol) for one in found if (symbol := _symbol(one, found, text, image))]


def _encloses(outer: Box, inner: Box) -> bool:
    return outer.area > inner.area and outer.holds(inner)


def _under(one: Candidate, text: Sequence[Word]) -> list[Word]:
    return [word for word in text if word.box.holds(one.shape.box) or one.shape.box.holds(word.box)]


def _outside_words(shapes: Sequence[Candidate], text: Sequence[Word], image: Image, vision: Vision) -> list[Candidate]:
    """Leave out each shape that is one of a word's characters, a frame around it, or its form field."""
    left = [one for one in shapes if not any(_is_surely_part_of(one, word) for word in _under(one, text))]
    doubts = [(one, word) for one in left for word in _under(one, text) if is_from_ocr(word)]
    # A page can have dozens, and each call to a vision service waits in its queue.
    words = {id(word): word for one, word in doubts if not _is_whole_word(one, word)}
    strips = [strip_under([word], image) for word in words.values()]
    readings = dict(zip(words, vision.read_lines(strips) if strips else (), strict=True))
    characters = {
        id(one)
        for one, word in doubts
        if _is_character(one, word, word.text if _is_whole_word(one, word) else _read_at(one, word, readings[id(word)]))
    }
    return [one for one in left if id(one) not in characters]


def _is_surely_part_of(one: Candidate, word: Word) -> bool:
    if not is_from_ocr(word):
        return word.field or one.shape.outline == "none" or not TYPED_MARK.fullmatch(word.text)
    # The recogniser cannot say which character of another script is at a place.
    return foreign_letters(word.text) > 1 or (one.space <= WORD_SPACE and one.shape.outline == "none")


def _is_whole_word(one: Candidate, word: Word) -> bool:
    return len(word.text) == 1 and word.box.width < one.shape.box.width + one.em / 2


def _is_character(one: Candidate, word: Word, character: str) -> bool:
    """Whether a shape in a word is really the character that OCR made of it."""
    (outline, mark, box), is_alone = one.shape, one.space > WORD_SPACE
    if not character.isalnum():
        return False
    if is_unspaced(character):
        # Among ideographs, OCR tells 口 from a box by the sense. Among other letters, it is a misread box.
        return any(sum(map(is_unspaced, other.text)) > (other is word) for other in one.row[:2])
    if outline in ("square", "oblong"):
        is_too_large = box.height > _LARGE * one.em and mark != "scribble"
        is_empty_box = is_alone and mark == "empty" and box.width > _LETTER_WIDTH * box.height
        return not (is_too_large or is_empty_box or mark in ("cross", "tick"))
    if outline == "circle":
        is_too_large = box.height > _LARGE * one.em
        return not (is_alone and (is_too_large or character in _LIKE_CIRCLE))
    return mark != "tick" or character not in _LIKE_TICK


def _read_at(one: Candidate, word: Word, reading: LineReading) -> str:
    """Return the character that a second reading of the word places on the shape. Empty if it skips that ink."""
    box, strip = one.shape.box, box_under([word])
    distances = {
        abs(strip.x0 + position * strip.width - box.cx): character
        for position, character in zip(reading.positions, reading.text, strict=True)
        if not character.isspace()
    }
    nearest = min(distances, default=np.inf)
    return distances[nearest] if nearest < box.width / 2 + _DRIFT * word.size else ""


def _symbol(one: Candidate, found: Sequence[Candidate], text: Sequence[Word], image: Image) -> str | None:
    """Decide from a shape's surroundings which character it is, if any."""
    outline, mark, box = one.shape
    if outline == "none":
        return _bare_mark(one, found, text)
    if (outline, mark) == ("circle", "solid") and _is_dot_in_table(one, found, text):
        return "●"
    group = [other.shape for other in found if other.shape.outline == outline and _in_line(box, other.shape.box)]
    marks = {shape.mark for shape in group}
    # A box at the far end of its line answers that line, if it or another in its column is ticked.
    is_answer = one.row[0].box.x1 < box.x0 and (marks & {"tick", "cross"} or one.row[0].text.endswith("?"))
    is_labelled = _gap(one) < _LABEL_REACH or is_answer or (_is_in_table(one, text) and len(group) > 1)
    if mark in ("pattern", "other") or not is_labelled or box.height < MIN_SIDE * one.em:
        return None
    near = [shape for shape in group if abs(shape.box.cy - box.cy) < _LIST_PITCH * box.height]
    if mark in ("empty", "solid", "dot") and any(_is_swatch(shape, image) for shape in near):
        return None
    # A filled shape is a bullet or the corner of a QR code, unless it stands among empty ones.
    if mark in ("solid", "dot") and "empty" not in marks:
        return None
    # Oblongs are more often a legend's swatches, or places to write in.
    if outline == "oblong" and not ("empty" in marks and marks & STROKES):
        return None
    if outline == "circle" and mark != "tick":
        is_large = box.width > _LARGE * one.em
        if len(group) < 2 or "empty" not in marks or not (is_large or marks & {"dot", *STROKES}):
            return None
    return "☐" if mark == "empty" else "☑"


def _bare_mark(one: Candidate, found: Sequence[Candidate], text: Sequence[Word]) -> str | None:
    """Decide on a tick or a cross with no box. It counts after a label or in a table, and not as a bullet."""
    is_after_label = any(0 < one.extent.x0 - word.box.x1 < _LABEL_REACH * one.em for word in one.row)
    is_bullet = _gap(one) < 2 * _CELL_SPACE and not is_after_label
    if one.space < WORD_SPACE or not _is_in_table(one, text) or is_bullet:
        return None
    if one.shape.mark == "tick":
        return "✓"
    # A cross is also a letter and a chart's marker, so it counts only beside ticks, or in a column of its kind.
    has_ticks = any(other.shape[:2] == ("none", "tick") for other in found)
    return "✗" if has_ticks else "X" if _has_own_cell(one, found, text) else None


def _is_dot_in_table(one: Candidate, found: Sequence[Candidate], text: Sequence[Word]) -> bool:
    """Whether a dot marks a table's cell. One before a word is a bullet, or a chosen radio button."""
    return _gap(one) > 2 * _CELL_SPACE and _has_own_cell(one, found, text)


def _has_own_cell(one: Candidate, found: Sequence[Candidate], text: Sequence[Word]) -> bool:
    """Whether a mark stands alone in a table, exactly in line with another. A chart's markers are scattered."""
    box, reach = one.shape.box, _DRIFT * one.em
    alike = (other.shape.box for other in found if other is not one and other.shape[:2] == one.shape[:2])
    is_in_line = any(min(abs(other.cx - box.cx), abs(other.cy - box.cy)) < reach / 2 for other in alike)
    is_on_row = any(word.box.x1 < box.x0 and abs(word.box.cy - box.cy) < reach and _is_label(word) for word in one.row)
    return one.space > _CELL_SPACE and is_in_line and is_on_row and _is_in_table(one, text)


def _is_label(word: Word) -> bool:
    return sum(map(str.isalpha, word.text)) > 1


def _gap(one: Candidate) -> float:
    """In ems: the distance to the nearest word."""
    return -one.row[0].box.overlap_x(one.shape.box) / one.em


def _is_in_table(one: Candidate, text: Sequence[Word]) -> bool:
    """Whether a shape has a word on its left and a word above it."""
    box = one.shape.box
    has_heading = any(word.box.y1 < box.y0 and word.box.overlap_x(box) > 0 for word in text)
    return has_heading and any(word.box.x1 < box.x0 for word in one.row)


def _in_line(a: Box, b: Box) -> bool:
    """Whether two shapes have one size, and share a row or a column."""
    return abs(a.width - b.width) < _ALIKE * a.width and max(a.overlap_x(b), a.overlap_y(b)) > a.width / 3


def _is_swatch(shape: Shape, image: Image) -> bool:
    """Whether the shape is filled with a colour, a grey or a pattern, as in a chart's legend."""
    if shape.mark != "solid":
        return shape.mark == "pattern"
    colour = np.median(cut(image, shape.box.grow(-shape.box.width / 3)), axis=(0, 1))
    return bool(np.ptp(colour) > _NEUTRAL or colour.mean() > _BLACK)
