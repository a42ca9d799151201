"""Reading the glyphs of a PDF's text layer, with their positions."""

import ctypes
import re
import string
import struct
import sys
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

import pypdfium2.raw as pdfium

from folioflow.core.document import Style
from folioflow.core.text import is_right_to_left
from folioflow.parser.content import UNREADABLE
from folioflow.parser.intake.runs import Run, Runs
from folioflow.parser.intake.symbols import decoded
from folioflow.parser.intake.tags import PageTags

# In ems. Letters that are further apart are placed by character spacing, like the marks in a row of a table.
_WIDEST_ADVANCE = 1.1
# In points.
_ROUNDING = 0.01
# Matches a whole ASCII word with no accent near it, or else one character. Getting every letter's box is slow.
_TOKEN = re.compile(r"(?<![^ \r\n])(?<![^\n-_a-~].)[!-_a-~]+(?![^ \r\n])(?!.[^\n-_a-~])|.", re.S)
_BEYOND_ASCII = re.compile(r"[^ -~\r\n]")

# Only letters show whether a font is monospaced. Digits have equal widths in any font.
_LETTERS = frozenset(string.ascii_letters)
Widths = dict[str, dict[str, float]]
"""The width of each letter in each font, in ems."""
_Extent = tuple[float, float, float]
_EDGES = struct.Struct("4f")


class Glyph(NamedTuple):
    """A character, or a whole plain word. `start` and `end` go along the direction of writing, `middle` across it."""

    text: str
    start: float
    end: float
    middle: float
    run: Run
    position: int
    """Its index in PDFium's text of the page."""
    shift: Literal["raised", "lowered"] | None = None
    marks: tuple[tuple[Style, str | None], ...] = ()
    """The links and strikes over it, each as a style and a target."""


def read_glyphs(textpage: Any, widths: Widths, tags: PageTags) -> Iterator[Glyph | bool]:
    """Yield the glyphs. For each space, yield True if it is in the PDF, or False if PDFium inferred it."""
    rect = pdfium.FS_RECTF()
    run_at = Runs(textpage, tags).at

    def glyph_of(text: str, index: int, run: Run, first: _Extent, final: _Extent) -> Glyph:
        start = min(first[0], final[0])
        if text in "()[]" or is_right_to_left(text):
            # For a joined form of a letter, or a mirrored bracket, PDFium may give only the box of its ink.
            start = min(start, _origin(textpage, index, run))
        seen = widths[run.font]
        for letter in () if run.invisible else _LETTERS.intersection(text).difference(seen):
            left, right, _ = _extent(textpage, index + text.index(letter), run, rect)
            seen[letter] = (right - left) / run.size
        opens_line = index == 0 or characters[index - 1] in "\r\n"
        meant = decoded(text, run.font, opens_line, not run.unmapped)
        return Glyph(meant, start, max(first[1], final[1]), first[2], run, index)

    def read(text: str, index: int) -> Iterator[Glyph]:
        last = index + len(text) - 1
        if last > index and (run := run_at(index)) and run is run_at(last):
            first, final = _extent(textpage, index, run, rect), _extent(textpage, last, run, rect)
            if abs(final[0] - first[0]) <= _WIDEST_ADVANCE * run.size * (last - index):
                yield glyph_of(text, index, run, first, final)
                return
        for position, letter in enumerate(text, index):
            if run := run_at(position):
                extent = _extent(textpage, position, run, rect)
                yield glyph_of(letter, position, run, extent, extent)

    characters = _characters(textpage)
    for token in _TOKEN.finditer(characters):
        text, index = token[0], token.start()
        if text.isspace() and (text >= " " or text in "\r\n\t"):
            yield not pdfium.FPDFText_IsGenerated(textpage, index)
        else:
            yield from read("-" if text in "\x02\ufffe" and pdfium.FPDFText_IsHyphen(textpage, index) else text, index)


def _characters(textpage: Any) -> str:
    """Return the page's characters, one for each of PDFium's indices."""

    def at(index: int) -> str:
        return chr(code) if (code := pdfium.FPDFText_GetUnicode(textpage, index)) <= sys.maxunicode else UNREADABLE

    count = max(0, pdfium.FPDFText_CountChars(textpage))
    buffer = (ctypes.c_ushort * (count + 1))()
    # Asking for all at once is much faster, but leaves control characters out, and alters some others.
    if pdfium.FPDFText_GetText(textpage, 0, count, buffer) == count + 1:
        text = bytes(buffer).decode("utf-16-le", "replace")[:-1]
        if len(text) == count:
            return _BEYOND_ASCII.sub(lambda found: at(found.start()), text)
    return "".join(map(at, range(count)))


def letters_of(textpage: Any, glyph: Glyph) -> Iterator[Glyph]:
    """Split a glyph that stands for a whole word into its letters."""
    rect = pdfium.FS_RECTF()
    for index, letter in enumerate(glyph.text, glyph.position):
        start, end, _ = _extent(textpage, index, glyph.run, rect)
        yield glyph._replace(text=letter, start=start, end=end, position=index)


def _extent(textpage: Any, index: int, run: Run, rect: Any) -> _Extent:
    """Return a character's `start`, `end` and `middle`. `rect` is a buffer, which is slow to make each time."""
    pdfium.FPDFText_GetLooseCharBox(textpage, index, rect)
    left, top, right, bottom = _EDGES.unpack(rect)
    x, y, dx, dy = (left + right) / 2, (top + bottom) / 2, run.dx, run.dy
    along = x * dx + y * dy
    half = (right - left if abs(dx) > abs(dy) else top - bottom) / 2
    start, end = along - half, along + half
    # In a stretched font, the box takes in ink that is as wide as whichever letter this process drew last.
    # A width beyond the box is that of another character, which PDFium took the code point for.
    if run.advance and 0 < (width := run.advance(pdfium.FPDFText_GetUnicode(textpage, index))) < 2 * half + _ROUNDING:
        start = _origin(textpage, index, run)
        end = start + width
    return start, end, y * dx - x * dy


def _origin(textpage: Any, index: int, run: Run) -> float:
    x, y = ctypes.c_double(), ctypes.c_double()
    pdfium.FPDFText_GetCharOrigin(textpage, index, x, y)
    return x.value * run.dx + y.value * run.dy
