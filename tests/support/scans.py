"""Photos of pages, forms with drawn boxes, and a recogniser that gives set answers."""

import cv2
import numpy as np

from folioflow.core.geometry import Box, corners
from folioflow.core.raster import bounds
from folioflow.models.vision.seam import LineReading
from folioflow.parser.content import Word

ASKEW = np.array([(0.17, 0.09), (0.85, 0.12), (0.95, 0.9), (0.06, 0.88)])
_STROKES = {
    "cross": [[(0, 0), (1, 1)], [(0, 1), (1, 0)]],
    "tick": [[(0.2, 0.5), (0.42, 0.22), (0.82, 0.8)]],
    "pen": [[(0.1, 0.6), (0.4, 0.15), (1.25, 1.35)]],
    "long pen": [[(0.1, 0.6), (0.4, 0.15), (1.1, 2.2)]],
}


def to_photo(page, quad, size):
    """The homography that puts a page's corners at `quad`, which runs from 0 to 1 on a photo of this size."""
    return cv2.getPerspectiveTransform(np.float32(corners(bounds(page))), np.float32(np.multiply(quad, size)))


def photograph(page, quad=ASKEW, desk=(45, 45, 45), size=(400, 520)):
    """A page on a desk, with the light falling off to the right. `desk` is a colour or an image."""
    photo = np.full((size[1], size[0], 3), desk, np.uint8)
    cv2.warpPerspective(page, to_photo(page, quad, size), size, photo, borderMode=cv2.BORDER_TRANSPARENT)
    return (photo * np.linspace(0.96, 0.8, size[0])[:, None]).astype(np.uint8)


def draw_box(pdf, x, y, mark="", side=11, outline="square"):
    """Draw a tick box that stands on the baseline `y`."""
    canvas, bottom = pdf.canvas, pdf.height - y - 1
    canvas.setLineWidth(0.7)
    if outline == "circle":
        canvas.circle(x + side / 2, bottom + side / 2, side / 2, fill=mark == "solid")
    elif outline != "none":
        extra, radius = side / 2 * (outline == "oblong"), side / 5 * (outline == "rounded")
        canvas.roundRect(x - extra, bottom, side + extra, side, radius, fill=mark == "solid")
    if outline == "shadowed":
        canvas.rect(x + 1.5, bottom - 1.5, side, 1.5, stroke=0, fill=1)
        canvas.rect(x + side, bottom - 1.5, 1.5, side, stroke=0, fill=1)
    if mark == "dot":
        canvas.circle(x + side / 2, bottom + side / 2, side / 4, fill=1)
    if mark == "typed":
        pdf.text("X", x + 0.2 * side, y - 1 - 0.18 * side, 0.9 * side)
    for stroke in _STROKES.get(mark, ()):
        points = [(x + a * side, bottom + b * side) for a, b in stroke]
        canvas.lines([(*points[i], *points[i + 1]) for i in range(len(points) - 1)])
    return pdf


def ocr_word(text, x=0, y=0, size=20, confidence=1.0):
    return Word(text, Box(x, y, x + 0.55 * size * len(text), y + size), size, reader="ocr", confidence=confidence)


def reading_of(text, confidence=0.99):
    """A reading whose characters are evenly spread along its strip."""
    return LineReading(text, [(i + 0.5) / len(text) for i in range(len(text))], [confidence] * len(text))


class SetReading:
    """A vision model that finds one line in the middle of any image, and reads every strip as the same text."""

    reads_in_batches = False

    def __init__(self, text, confidence=0.99):
        self.reading = reading_of(text, confidence)

    def find_lines(self, image):
        return np.array([corners(bounds(image).grow(-2))], float)

    def read_lines(self, strips):
        return [self.reading for _ in strips]
