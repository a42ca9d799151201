"""Reading how each text object of a PDF's page is set: its font, size, direction and baseline."""

import ctypes
import math
import re
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium

from folioflow.parser.content import Tag
from folioflow.parser.intake.tags import PageTags, tags_of

_BOLD_NAME = re.compile(r"(?i:bold|black|heavy|demi|-medi(?!um))|CMBX|SFBX|[-.,](?:B|Bd|BI|Sb)(?:It)?$")
_ITALIC_NAME = re.compile(r"(?i:ital|obli|slant|kursiv)|CMTI|CMSL|SFTI|[-.,](?:B|Bd|Bold|Semibold|Light)?(?:I|It)$")
_ITALIC_FLAG = 1 << 6
# The tangent of the least angle by which a producer slants an upright font to imitate italics.
_LEAST_SLANT = 0.15
# PDFium estimates a font's weight from its stems, so a plain name overrules it.
_BOLD_WEIGHT = 680
_PLAIN_NAME = re.compile(r"(?i)regular|roman|light|book|medium|-ital")
# In degrees. Text that is tilted by less counts as level.
_MOST_TILT = 8
# In ems: the bounds within which a glyph's ink agrees with its font size, and the usual height of a letter.
_SMALLEST_GLYPH, _LARGEST_GLYPH, _USUAL_GLYPH = 0.04, 4, 1 / 1.4
# In points. Sizes are divided by, so none may be zero.
_LEAST_SIZE = 0.1
# PDFium draws a missing font with one of these, and stretches each letter to the width that the PDF gives it.
_STRETCHED_FAMILIES = (b"Chrome Sans MM", b"Chrome Serif MM")


class Run(NamedTuple):
    """What the glyphs of one text object share. (dx, dy) is the direction of writing."""

    font: str
    bold: bool
    italic: bool
    size: float
    dx: float
    dy: float
    baseline: float
    invisible: bool
    unmapped: bool
    embedded: bool
    tags: tuple[Tag, ...]
    advance: Callable[[int], float] | None
    """Only for a stretched font: the width of a code point, in points. It is 0 if the PDF gives none."""


class _Font(NamedTuple):
    name: str
    bold: bool
    italic: bool
    embedded: bool
    stretched: bool


class Runs:
    """A page's runs. Many PDFs have one for each letter, so fonts are read once and buffers are reused."""

    def __init__(self, textpage: Any, tags: PageTags) -> None:
        self._textpage, self._tags = textpage, tags
        # Both are keyed by the bytes of a pointer, which are quicker to get than its address.
        self._runs: dict[bytes, Run] = {}
        self._fonts: dict[bytes, _Font] = {}
        self._matrix = pdfium.FS_MATRIX()
        self._numbers = [ctypes.c_double() for _ in range(6)]

    def at(self, index: int) -> Run | None:
        """Return the run of the character at this index, or None if PDFium has inferred the character."""
        if not (text_object := pdfium.FPDFText_GetTextObject(self._textpage, index)):
            return None
        if (key := bytes(text_object)) not in self._runs:
            self._runs[key] = self._read(index, text_object)
        return self._runs[key]

    def _read(self, index: int, text_object: Any) -> Run:
        textpage, matrix = self._textpage, self._matrix
        x, y, left, right, bottom, top = self._numbers
        pdfium.FPDFText_GetMatrix(textpage, index, matrix)
        pdfium.FPDFText_GetCharOrigin(textpage, index, x, y)
        pdfium.FPDFText_GetCharBox(textpage, index, left, right, bottom, top)
        nominal = pdfium.FPDFText_GetFontSize(textpage, index)
        dx, dy = _direction(matrix.a, matrix.b, nominal < 0)
        height = abs(matrix.d * dx - matrix.c * dy)
        size = abs(nominal) * height
        # Type 3 fonts have their own units, so estimate the size from the glyph.
        extent = max(right.value - left.value, top.value - bottom.value)
        if extent > _LARGEST_GLYPH * size or 0 < extent < _SMALLEST_GLYPH * size:
            size = extent / _USUAL_GLYPH
        font = self._font(index, handle := pdfium.FPDFTextObj_GetFont(text_object))
        mode = pdfium.FPDFTextObj_GetTextRenderMode(text_object)
        return Run(
            font=font.name,
            bold=font.bold or mode == pdfium.FPDF_TEXTRENDERMODE_FILL_STROKE,
            italic=font.italic or abs(matrix.c * dx + matrix.d * dy) > _LEAST_SLANT * height,
            size=max(size, _LEAST_SIZE),
            dx=dx,
            dy=dy,
            baseline=y.value * dx - x.value * dy,
            invisible=mode == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE,
            unmapped=pdfium.FPDFText_HasUnicodeMapError(textpage, index) == 1,
            embedded=font.embedded,
            tags=tags_of(text_object, self._tags),
            advance=partial(_advance, handle, nominal * (matrix.a * dx + matrix.b * dy)) if font.stretched else None,
        )

    def _font(self, index: int, handle: Any) -> _Font:
        if (key := bytes(handle)) not in self._fonts:
            buffer, flags = ctypes.create_string_buffer(128), ctypes.c_int()
            pdfium.FPDFText_GetFontInfo(self._textpage, index, buffer, len(buffer), flags)
            name = buffer.value.decode("latin-1").split("+")[-1]
            pdfium.FPDFFont_GetFamilyName(handle, buffer, len(buffer))
            is_heavy = pdfium.FPDFText_GetFontWeight(self._textpage, index) >= _BOLD_WEIGHT
            self._fonts[key] = _Font(
                name=name,
                bold=bool(_BOLD_NAME.search(name)) or (is_heavy and not _PLAIN_NAME.search(name)),
                italic=bool(_ITALIC_NAME.search(name) or flags.value & _ITALIC_FLAG),
                embedded=pdfium.FPDFFont_GetIsEmbedded(handle) != 0,
                stretched=buffer.value in _STRETCHED_FAMILIES,
            )
        return self._fonts[key]


def _advance(font: Any, size: float, code_point: int) -> float:
    pdfium.FPDFFont_GetGlyphWidth(font, code_point, size, width := ctypes.c_float())
    return width.value


def _direction(across: float, up: float, is_reversed: bool) -> tuple[float, float]:
    """Return the direction of writing as a unit vector."""
    if across > 0 and not (up or is_reversed):
        return 1.0, 0.0
    angle = math.degrees(math.atan2(up, across)) + (180 if is_reversed else 0)
    # A scan's OCR layer follows the slight tilt of its lines.
    if abs(angle - 90 * round(angle / 90)) < _MOST_TILT:
        angle = 90 * round(angle / 90)
    return round(math.cos(math.radians(angle)), 6), round(math.sin(math.radians(angle)), 6)
