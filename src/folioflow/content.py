"""What a page is made of before anything is read: its render and its text layer."""

import dataclasses
from dataclasses import dataclass

from folioflow.document import Reader
from folioflow.geometry import Box
from folioflow.raster import Image

# Stands for a line that OCR saw and could not read.
UNREADABLE = "\ufffd"


@dataclass(slots=True)
class Word:
    text: str
    box: Box
    """In pixels of the render. It is as tall as the type's body, whatever the letters."""
    size: float
    angle: float = 0.0
    """Degrees clockwise."""
    font: str = ""
    bold: bool = False
    reader: Reader = "text_layer"
    confidence: float = 1.0
    invisible: bool = False
    unmapped: bool = False
    """Its font does not say which characters its glyphs are, so the text is a guess."""
    field: bool = False
    """It is the value of a form field."""
    index: int = 0
    """Its place in the order in which the page gave its words."""


@dataclass
class PageContent:
    image: Image
    scale: float = 1.0
    """Pixels to a point. An image file has no points, and counts its own pixels."""
    words: list[Word] = dataclasses.field(default_factory=list)
    pictures: list[Box] = dataclasses.field(default_factory=list)
    """Where the PDF places bitmaps."""
