"""Guides: the lines in a photo that are level or upright on the page. They are its text lines, margins and rules."""

import math
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.raster import Image, clear, grey, shrink
from folioflow.parser.content import Word
from folioflow.parser.words.strips import lines_as_read

# In ems: the shortest guide, and how far its ends may be from where they are measured.
_MIN_LENGTH, _PRECISION = 4.0, 0.15
# In ems: the farthest that the next line of a margin is.
_LINE_PITCH = 3.0
# The fewest lines that make a margin, and the steepest slant that it can have against them.
_MARGIN_LINES, _MAX_SLANT = 4, 0.5
# In ems: the longest line that is a cell or a title. The correlation at which a line's start follows its length.
_SHORT_LINE, _FOLLOWS = 12, 0.85
# In pixels: the size of an em in the copy that is searched for rules. In grey levels: how dark a rule is.
_SEARCH_EM, _RULE_CONTRAST = 12, 30


class Guide(NamedTuple):
    ends: Image
    """Two points."""
    precision: float
    """In pixels: how far from the true line its ends may be."""
    is_rule: bool = False
    """It is a drawn line, which may also be part of a drawing and slant on purpose."""


def find_guides(words: Sequence[Word], image: Image) -> list[Guide]:
    """Find the guides on a page that OCR has read."""
    if not words:
        return []
    em = median(word.size for word in words)
    rules = (ends for ends in _rules(words, image, em) if math.dist(*ends) > _MIN_LENGTH * em)
    return [*text_guides(words), *(Guide(ends, _PRECISION * em, is_rule=True) for ends in rules)]


def text_guides(words: Sequence[Word]) -> list[Guide]:
    """Find the lines and margins of the text."""
    if not words:
        return []
    em = median(word.size for word in words)
    lines = np.array([_ends(line) for line in lines_as_read(words)])
    along = (lines[:, 1] - lines[:, 0]).sum(axis=0)
    along /= max(1, np.hypot(*along))
    of_text = [*lines, *_margins(lines, along, em), *_margins(lines[:, ::-1], along, em)]
    return [Guide(ends, _PRECISION * em) for ends in of_text if math.dist(*ends) > _MIN_LENGTH * em]


def _ends(line: Sequence[Word]) -> Image:
    """The start and the end of a line of text."""
    angle = line[0].angle
    along = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    first, last = (along * (w.box.height if round(angle / 90) % 2 else w.box.width) / 2 for w in (line[0], line[-1]))
    start, end = np.array([(word.box.cx, word.box.cy) for word in (line[0], line[-1])])
    return np.array([start - first, end + last])


def _margins(lines: Image, along: Image, em: float) -> Iterator[Image]:
    """Find the straight runs among the first points of consecutive lines."""
    x, y = lines[:, 0] @ along, lines[:, 0] @ (-along[1], along[0])
    lengths = abs((lines[:, 1] - lines[:, 0]) @ along)
    used: set[int] = set()
    for first in np.argsort(y).tolist():
        run = [first]
        while run[-1] not in used:
            down, aside = y - y[run[-1]], abs(x - x[run[-1]])
            below = np.flatnonzero((down > em / 2) & (down < _LINE_PITCH * em) & (aside < _MAX_SLANT * down))
            if not below.size:
                break
            longer = [*run, int(below[down[below].argmin()])]
            if len(run) > 1 and abs(_fitted(x[longer], y[longer]) - x[longer]).max() > _PRECISION * em:
                break
            run = longer
        if len(run) >= _MARGIN_LINES and not _is_staircase(x[run], lengths[run], em):
            used.update(run)
            yield np.outer(_fitted(x[run], y[run])[[0, -1]], along) + np.outer(y[run][[0, -1]], (-along[1], along[0]))


def _fitted(x: Image, y: Image) -> Image:
    """Return each point's x on the least-squares line through all of them."""
    middle, down = x.sum() / len(x), y - y.sum() / len(y)
    return np.asarray(middle + down * (down @ (x - middle) / (down @ down)))


def _is_staircase(x: Image, lengths: Image, em: float) -> bool:
    """Whether short lines start on a slant only because each is longer than the last, as right-aligned numbers may."""
    is_short = lengths.max() < _SHORT_LINE * em
    varies = min(np.ptp(x), np.ptp(lengths)) > _PRECISION * em
    return bool(is_short and varies and abs(np.corrcoef(x, lengths)[0, 1]) > _FOLLOWS)


def _rules(words: Sequence[Word], image: Image, em: float) -> list[Image]:
    """Find the thin dark lines, at any angle, that are among the text."""
    zoom = min(1.0, _SEARCH_EM / em)
    tones = shrink(grey(image), image.shape[1] * zoom, image.shape[0] * zoom)
    thin = (cv2.morphologyEx(tones, cv2.MORPH_BLACKHAT, np.ones((5, 5), np.uint8)) > _RULE_CONTRAST).astype(np.uint8)
    boxes = zoom * np.array([word.box for word in words])
    clear(thin, boxes, 0, 0)
    length = round(_MIN_LENGTH * em * zoom)
    found = cv2.HoughLinesP(thin, 1, math.radians(0.25), length, minLineLength=length, maxLineGap=_SEARCH_EM / 3)
    low, high = boxes[:, :2].min(axis=0) - length, boxes[:, 2:].max(axis=0) + length
    rules = () if found is None else found.reshape(-1, 2, 2)
    return [ends / zoom for ends in rules if ((ends > low) & (ends < high)).all()]
