"""Recognising the lines that the detector found."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.raster import Image
from folioflow.models.vision.seam import LineReading, Vision
from folioflow.parser.content import Word
from folioflow.parser.words.strips import as_strip, words_of

# How many of the longest lines are read both ways up.
_SAMPLE = 3
# Strips and their readings, by the index of their line.
_Read = dict[int, tuple[Image, LineReading]]


class Line(NamedTuple):
    words: list[Word]
    weight: float
    """The thickness of its strokes, as a share of its size."""
    quad: Image
    """Its corners, clockwise from the top left of its text."""
    is_other_script: bool = False
    """Tesseract read it."""

    @property
    def angle(self) -> float:
        """Degrees clockwise."""
        dx, dy = self.quad[1] - self.quad[0]
        return math.degrees(math.atan2(dy, dx)) % 360

    @property
    def quarter_turns(self) -> int:
        return round(self.angle / 90) % 4


def read_either_way_up(image: Image, quads: list[Image], vision: Vision) -> list[Line]:
    """Recognise lines of one orientation. The longest few are tried first, to detect upside-down text."""
    if not quads:
        return []
    longest = sorted(range(len(quads)), key=lambda i: -side(quads[i], 1))[:_SAMPLE]
    first = range(len(quads)) if vision.reads_in_batches else longest
    done = _read(image, quads, first, vision)
    if (legibility := _legibility([done[i] for i in longest])) < 0.97:
        flipped = [np.roll(quad, 2, axis=0) for quad in quads]
        other = _read(image, flipped, longest, vision)
        if _legibility(other.values()) > max(0.8, legibility + 0.03):
            quads, done = flipped, other
    return read_quads(image, quads, vision, done)


def read_quads(image: Image, quads: Sequence[Image], vision: Vision, done: _Read | None = None) -> list[Line]:
    """Recognise the lines with these corners. `done` has the readings that are already made, by index."""
    done = done or {}
    done = done | _read(image, quads, [i for i in range(len(quads)) if i not in done], vision)
    return [Line(*words_of(done[i][0], quad, done[i][1]), quad) for i, quad in enumerate(quads)]


def _read(image: Image, quads: Sequence[Image], chosen: Sequence[int], vision: Vision) -> _Read:
    strips = [_strip(image, quads[i]) for i in chosen]
    return dict(zip(chosen, zip(strips, vision.read_lines(strips), strict=True), strict=True))


def side(quad: Image, corner: int) -> float:
    """The length of the top side (1) or the left side (3)."""
    return math.dist(quad[0], quad[corner])


def _legibility(read: Iterable[tuple[Image, LineReading]]) -> float:
    return fmean(fmean(reading.confidences or [0]) for _, reading in read)


def _strip(image: Image, quad: Image) -> Image:
    # Crop at the original size and resize afterwards, since a warp that also shrinks would cause aliasing.
    width, height = round(side(quad, 1)), round(side(quad, 3))
    (x, y), along, down = quad[0].round().astype(int), quad[1] - quad[0], quad[3] - quad[0]
    if along[0] > 0 and abs(along[1]) < 0.5 and abs(down[0]) < 0.5 and min(x, y) >= 0:
        return as_strip(image[y : y + height, x : x + width])  # a level line needs no warp
    target = np.array([(0, 0), (width, 0), (0, height)], np.float32)
    matrix = cv2.getAffineTransform(quad[[0, 1, 3]], target)
    level = cv2.warpAffine(image, matrix, (width, height), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return as_strip(level)
