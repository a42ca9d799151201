"""The words of a PDF's text layer, with their boxes. Whether they can be trusted is decided later."""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import Any

from folioflow.core.document import Style
from folioflow.core.geometry import Box
from folioflow.core.raised import lowered, raised
from folioflow.core.raster import Image
from folioflow.core.text import is_right_to_left, is_unspaced
from folioflow.parser.content import WORD_END, Area, Mark, Word
from folioflow.parser.intake.annotations import annotated_areas
from folioflow.parser.intake.glyphs import Glyph, Widths, letters_of, read_glyphs
from folioflow.parser.intake.marking import mark_areas, strike_areas
from folioflow.parser.intake.placement import Placement
from folioflow.parser.intake.shifts import mark_shifts
from folioflow.parser.intake.tags import read_tags

# Ligatures and Arabic positional forms, to be normalised. Applying NFKC to all text would also flatten ² and 𝑥.
_PRESENTATION = re.compile(r"[\ufb00-\ufdff\ufe70-\ufefc\u2f00-\u2fd5]")
_ACCENTS = dict(
    zip("´`¨ˆ˜¸ˇ˘˚˙¯˝", "\u0301\u0300\u0308\u0302\u0303\u0327\u030c\u0306\u030a\u0307\u0304\u030b", strict=True)
)
_BEYOND_LATIN = re.compile(r"[\u0370-\u1dff\u2e80-\ud7ff\uff00-\uffef]")
_ZERO_WIDTH = dict.fromkeys(map(ord, "\u200b\ufeff\u200e\u200f"))
# A font is monospaced if so many of its letters were seen, and the widest is within this ratio of the narrowest.
_FEWEST_WIDTHS, _EQUAL_WIDTHS = 5, 1.08
# All lengths below are in ems. A word's box reaches this far above and below its baseline.
_ASCENT, _DESCENT = 0.8, 0.2
# The greatest step between the baselines of one word, as before a superscript.
_HIGHEST_STEP = 0.65
# The widest gap within a word: where no space is stored, in right-to-left text, where PDFium has inferred a space,
# and where a stored space follows a ligature.
_GAP_UNSPACED, _GAP_RIGHT_TO_LEFT, _GAP_INFERRED, _GAP_AFTER_LIGATURE = 0.6, 0.15, 0.08, 0.02
# In vertical text: the range of the step from one character to the next, and how far they overlap sideways.
_LEAST_PITCH, _MOST_PITCH, _LEAST_OVERLAP = 0.7, 1.15, 0.45
# A repeated cluster starts within this range of the last glyph's start, and has at most this many glyphs.
_REPEAT_BEHIND, _REPEAT_AHEAD, _LONGEST_CLUSTER = 2, 0.15, 6
_WRITE: dict[str | None, Callable[[str], str]] = {None: str, "raised": raised, "lowered": lowered}
# A drop cap is more than this many times the size of its text. It is a word of its own, so that its box covers it.
_DROP_CAP = 2.2


def read_layer(page: Any, placement: Placement, image: Image, lines: Sequence[Box]) -> tuple[list[Word], list[Area]]:
    """Return a page's words, and the areas of its annotations in pixels. `lines` are drawn, in page space."""
    areas = list(annotated_areas(page))
    textpage = page.get_textpage()
    widths: Widths = defaultdict(dict)
    try:
        groups = mark_shifts(list(_group(read_glyphs(textpage.raw, widths, read_tags(page)))))
        strikes = strike_areas(groups, lines, placement, image)
        mark_areas(groups, [*strikes, *areas], partial(letters_of, textpage.raw))
    finally:
        textpage.close()
    fixed = {font for font, seen in widths.items() if _is_monospaced(seen.values())}
    # The Latin letters of Chinese and Japanese fonts are equally wide too, but are no sign of code.
    code = fixed - {glyphs[0].run.font for glyphs in groups if fixed and is_unspaced(glyphs[0].text)}
    words = [word for glyphs in groups if (word := _word(glyphs, fixed, code, placement)).text]
    return words, [area._replace(box=placement.box(area.box)) for area in areas]


def _is_monospaced(widths: Collection[float]) -> bool:
    """Whether a font's letters are equally wide. Names such as NimbusMonL or F3 do not tell."""
    return len(widths) >= _FEWEST_WIDTHS and max(widths) < _EQUAL_WIDTHS * min(widths)


def _group(glyphs: Iterator[Glyph | bool]) -> Iterator[list[Glyph]]:
    word: list[Glyph] = []
    space: bool | None = None
    for glyph in glyphs:
        if isinstance(glyph, bool):
            space = glyph or bool(space)
            continue
        if "\u0900" <= glyph.text <= "\u0eff" and _is_duplicate(glyph, word):
            continue
        if word and not _adjoins(word, glyph, space):
            yield word
            word = []
        word.append(glyph)
        space = None
    if word:
        yield word


def _is_duplicate(glyph: Glyph, word: list[Glyph]) -> bool:
    """Whether PDFium has returned this glyph already.

    It repeats a whole cluster if a combining mark is drawn after the letters that follow it, as in Thai.
    """
    if not word or not -_REPEAT_BEHIND < (glyph.start - word[-1].start) / glyph.run.size < _REPEAT_AHEAD:
        return False
    return any(glyph.text == earlier.text and glyph.run is not earlier.run for earlier in word[-_LONGEST_CLUSTER:])


def _adjoins(word: list[Glyph], glyph: Glyph, space: bool | None) -> bool:
    """Whether a glyph continues the word. `space` is the space before it as `read_glyphs` yields it, or None."""
    last = word[-1]
    if space and last.text.isascii() and glyph.text.isascii():
        return False
    if (last.run.dx, last.run.dy, last.run.invisible) != (glyph.run.dx, glyph.run.dy, glyph.run.invisible):
        return False
    if _is_stacked(last, glyph):
        return len(word) == 1 or _is_stacked(word[-2], last)
    size = max(last.run.size, glyph.run.size)
    step = abs(last.run.baseline - glyph.run.baseline) / size
    if step > _HIGHEST_STEP or (len(word) > 1 and _is_stacked(word[-2], last)):
        return False
    if last.text.isupper() and glyph.text[0].isalpha() and last.run.size > _DROP_CAP * glyph.run.size:
        return False
    gap = max(glyph.start - last.end, last.start - glyph.end) / size
    if not (glyph.text.isascii() and last.text.isascii()) and is_right_to_left(last.text + glyph.text):
        # PDFium reorders such text, and leaves its spaces in the wrong places.
        return gap < _GAP_RIGHT_TO_LEFT
    if space is None:
        return gap < _GAP_UNSPACED
    # PDFium infers a space wherever one run ends, as after a ligature; the gap says whether there is one.
    return bool(_PRESENTATION.match(last.text)) and gap < _GAP_AFTER_LIGATURE if space else gap < _GAP_INFERRED


def _is_stacked(above: Glyph, below: Glyph) -> bool:
    """Whether the two are neighbours in vertical Chinese or Japanese."""
    if below.text.isascii():
        return False
    size = above.run.size
    in_line = (
        _LEAST_PITCH * size < above.middle - below.middle < _MOST_PITCH * size
        and min(above.end, below.end) - max(above.start, below.start) > _LEAST_OVERLAP * size
    )
    return in_line and is_unspaced(above.text) and is_unspaced(below.text)


def _word(glyphs: list[Glyph], fixed: set[str], code: set[str], placement: Placement) -> Word:
    run, start, end = glyphs[0].run, glyphs[0].start, glyphs[0].end
    if len(glyphs) > 1:
        level = [glyph for glyph in glyphs if not glyph.shift] or glyphs
        first, middle = level[0].run, level[len(level) // 2].run
        # Use the first letter's size, which is right for small capitals, unless it is a drop cap.
        run = first if middle.size < first.size < _DROP_CAP * middle.size else middle
        start, end = min(glyph.start for glyph in glyphs), max(glyph.end for glyph in glyphs)
    low, high = run.baseline - _DESCENT * run.size, run.baseline + _ASCENT * run.size
    angle = placement.rotation - math.degrees(math.atan2(run.dy, run.dx))
    if len(glyphs) > 1 and _is_stacked(glyphs[0], glyphs[1]):
        # Treat a vertical column as a line of text that is rotated clockwise.
        low, high, angle = glyphs[-1].middle - run.size / 2, glyphs[0].middle + run.size / 2, angle + 90
    dx, dy = run.dx, run.dy
    xs = (start * dx - low * dy, start * dx - high * dy, end * dx - low * dy, end * dx - high * dy)
    ys = (start * dy + low * dx, start * dy + high * dx, end * dy + low * dx, end * dy + high * dx)
    text, marks = _written(glyphs, code)
    return Word(
        text=text,
        box=placement.box(Box(min(xs), min(ys), max(xs), max(ys))),
        size=run.size * placement.scale,
        angle=round(angle) % 360,
        font=run.font,
        bold=run.bold,
        italic=run.italic,
        monospaced=run.font in fixed,
        invisible=run.invisible,
        unmapped=run.unmapped,
        undrawn=not (run.embedded or run.invisible or run.unmapped) and bool(_BEYOND_LATIN.search(text)),
        marks=marks,
        tags=run.tags,
    )


def _written(glyphs: list[Glyph], code: set[str]) -> tuple[str, tuple[Mark, ...]]:
    """Return a word's text, with its raised and lowered runs in Unicode, and the marks of its ranges."""
    if len(glyphs) == 1 and not glyphs[0].shift:
        return _spell(glyphs), tuple([(0, WORD_END, *style) for style in _styles(glyphs[0], code)])
    text = ""
    marks: list[Mark] = []
    for shift, group in groupby(glyphs, attrgetter("shift")):
        run = list(group)
        start, text = len(text), text + _WRITE[shift](_spell(run))
        pieces = [(styles, list(piece)) for styles, piece in groupby(run, lambda glyph: _styles(glyph, code))]
        spelled = [_spell(piece) for _, piece in pieces] if len(pieces) > 1 else []
        if "".join(spelled) != text[start:]:
            # The run has one style, or was rewritten as a whole, so that its pieces have no places of their own.
            pieces, spelled = [max(pieces, key=lambda piece: len(piece[1]))], [text[start:]]
        marks += [(start, len(text), shift, None)] if shift else []
        for (styles, _), part in zip(pieces, spelled, strict=True):
            marks += [(start, start + len(part), *style) for style in styles]
            start += len(part)
    return text, tuple((start, end if end < len(text) else WORD_END, style, to) for start, end, style, to in marks)


def _styles(glyph: Glyph, code: set[str]) -> tuple[tuple[Style, str | None], ...]:
    """Return a glyph's styles with their targets. The font of a scan's hidden text says nothing about the page."""
    run = glyph.run
    if run.invisible or not (run.bold or run.italic or run.font in code):
        return glyph.marks
    has: dict[Style, bool] = {"bold": run.bold, "italic": run.italic, "code": run.font in code}
    return (*glyph.marks, *((style, None) for style in has if has[style]))


def _spell(glyphs: list[Glyph]) -> str:
    """Join the glyphs into normalised Unicode text, in reading order and with their accents attached."""
    text = "".join([glyph.text for glyph in glyphs])
    if text.isascii() and "`" not in text:
        return text
    if is_right_to_left(text) and not any(map(str.isdigit, text)):
        glyphs = sorted(glyphs, key=lambda glyph: -round(glyph.start + glyph.end, 1))
    letters = [glyph.text for glyph in glyphs]
    # TeX draws an accent as a glyph of its own, over the letter that follows or precedes it.
    for i, accent in enumerate(glyphs):
        for j in (i + 1, i - 1) if accent.text in _ACCENTS else ():
            if 0 <= j < len(glyphs) and glyphs[j].start < (accent.start + accent.end) / 2 < glyphs[j].end:
                letters[i], letters[j] = "", letters[j].replace("ı", "i") + _ACCENTS[accent.text]
                break
    # PDFium gives a character beyond U+FFFF as two surrogates.
    text = "".join(letters).encode("utf-16", "surrogatepass").decode("utf-16", "replace").translate(_ZERO_WIDTH)
    return unicodedata.normalize("NFC", _PRESENTATION.sub(lambda form: unicodedata.normalize("NFKC", form[0]), text))
