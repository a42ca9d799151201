"""The interface between the parser and the vision models, wherever they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from folioflow.core.document import Kind
from folioflow.core.geometry import Box, Polygon
from folioflow.core.raster import Image

LINE_HEIGHT = 48


@dataclass(frozen=True)
class Detection:
    kind: Kind
    box: Box
    """In pixels of the image that was given."""
    score: float
    outline: Polygon | None = None
    """Its shape, if that differs much from its bounding box."""
    keeps_lines: bool = False
    """Its line breaks carry meaning, as in a table of contents."""
    is_logo: bool = False
    """It is a picture in a header or footer, which need not hold any text."""


@dataclass(frozen=True)
class Layout:
    detections: list[Detection]
    authoritative: bool = False
    """True if the model's regions and reading order are used as they are. Otherwise they are only hints."""


@dataclass(frozen=True)
class LineReading:
    text: str
    positions: list[float]
    """The centre of each character, from 0 to 1 along the strip."""
    confidences: list[float]


class Vision(Protocol):
    layout_may_be_authoritative: bool
    """False if its layout is never authoritative, so that a page of plain text can skip the model."""
    reads_in_batches: bool
    """True if a call of `read_lines` costs much the same for a few lines as for many."""

    def layout(self, image: Image) -> Layout: ...

    def find_lines(self, image: Image) -> Image:
        """Detect text lines, as N × 4 × 2 corners clockwise from the top left. The image is not scaled down first."""
        ...

    def read_lines(self, strips: Sequence[Image]) -> list[LineReading]:
        """Recognise horizontal strips of text, each `LINE_HEIGHT` pixels high."""
        ...
