"""A page's raw content: its rendered image and its text layer."""

import dataclasses
import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.document import Reader, Style
from folioflow.core.geometry import Box
from folioflow.core.raster import Image, clear

# Stands for a line that OCR saw and could not read.
UNREADABLE = "\ufffd"


class Tag(NamedTuple):
    """An element of a tagged PDF's structure tree."""

    role: str
    """Such as "H2", "P" or "TD". Content that is marked as decoration, like a running header, is an "Artifact"."""
    order: int
    """Its place in the page's declared reading order, which also tells it from other elements."""
    position: int = 0
    """Its place among its parent's children, counting those that are empty or on other pages."""
    row_span: int = 1
    column_span: int = 1


Mark = tuple[int, int, Style, str | None]
"""The start, end, style and target of a range of a word's text. It is a plain tuple, to be stored quickly."""
WORD_END = sys.maxsize
"""The end of a mark that reaches the end of its word. It stays right if the word's text is repaired."""


class Area(NamedTuple):
    """A part of a page whose text is a link, or is struck out."""

    box: Box
    style: Style
    target: str | None = None


@dataclass(slots=True)
class Word:
    text: str
    box: Box
    """In pixels of the render. Its height is the font size, whichever letters the word has."""
    size: float
    angle: float = 0.0
    """Degrees clockwise."""
    font: str = ""
    bold: bool = False
    italic: bool = False
    monospaced: bool = False
    reader: Reader = "text_layer"
    confidence: float = 1.0
    doubted: bool = False
    """OCR may have read another script as Latin, so its block needs review however sure the other words are."""
    invisible: bool = False
    unmapped: bool = False
    """Its font has no Unicode mapping, so the text is a guess."""
    undrawn: bool = False
    """Its font is not embedded and may be missing on this machine, so it may be real even if it renders blank."""
    field: bool = False
    """It is the value of a form field."""
    index: int = 0
    """Its position in the page's original word order."""
    marks: tuple[Mark, ...] = ()
    only_text: bool = False
    """OCR read all of its ink as letters or digits, so no tick box is hidden in it."""
    tags: tuple[Tag, ...] = ()
    """The structure elements that hold it, outermost first. Empty if the PDF has no tags."""

    @property
    def is_diagonal(self) -> bool:
        return self.reader == "text_layer" and self.angle % 90 != 0


def erase(words: Sequence[Word], mask: Image) -> None:
    """Clear the words' pixels from a mask. For a diagonal word, as in a watermark, only a stripe is cleared."""
    square = [word for word in words if not word.is_diagonal]
    margins = 0.15 * np.array([word.size for word in square]) + 1
    clear(mask, [word.box for word in square], margins, margins)
    for word in (word for word in words if word.is_diagonal):
        stripe = (
            (word.box.cx, word.box.cy),
            (math.hypot(word.box.width, word.box.height), 1.3 * word.size + 2),
            word.angle,
        )
        cv2.fillConvexPoly(mask, cv2.boxPoints(stripe).astype(np.int32), 0)


@dataclass
class PageContent:
    image: Image
    scale: float = 1.0
    """Pixels per point. For an image file, each of its original pixels counts as a point."""
    words: list[Word] = dataclasses.field(default_factory=list)
    pictures: list[Box] = dataclasses.field(default_factory=list)
    """Where the PDF places bitmaps."""
    drawn_lines: list[Box] = dataclasses.field(default_factory=list)
    """The horizontal and vertical lines that the PDF's paths draw, whether or not they show."""
    areas: list[Area] = dataclasses.field(default_factory=list)
    """The areas of its annotations. The words of the text layer already have theirs as marks."""
