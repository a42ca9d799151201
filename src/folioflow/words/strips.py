"""From the reading of one line to words with boxes, measured on the line's own pixels."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from statistics import fmean

import cv2
import numpy as np

from folioflow.content import UNREADABLE, Word
from folioflow.geometry import Box, merge_spans, union
from folioflow.raster import Image, cut_upright, grey, resize
from folioflow.text import is_unspaced
from folioflow.vision.seam import LINE_HEIGHT, LineReading

# Below this mean confidence a line is noise, or in a script that the model does not know.
_LEGIBLE = 0.7
_MAX_STRIP_WIDTH = 4800
_RISES, _FALLS = re.compile(r"[^acegmnopqrsuvwxyz\W]|[()\[\]/%]"), re.compile(r"[gjpqy()\[\]@çµ]")


def strip_under(words: Sequence[Word], image: Image) -> Image:
    """The pixels under neighbouring words of a text layer, ready for the recogniser."""
    box = union(word.box for word in words).grow(0.15 * words[0].size)
    crop = cut_upright(image, box.scale(1 / image.shape[1], 1 / image.shape[0]), words[0].angle)
    return as_strip(crop)


def as_strip(line: Image) -> Image:
    return resize(line, min(_MAX_STRIP_WIDTH, max(8, line.shape[1] * LINE_HEIGHT / line.shape[0])), LINE_HEIGHT)


def words_of(strip: Image, quad: Image, reading: LineReading) -> tuple[list[Word], float]:
    """The line's words on the page, and the thickness of its strokes as a share of its size."""
    strokes = _strokes(strip)
    height, width = strokes.shape
    baseline, size = _measure(strokes, reading.text)
    body = strokes[max(0, round(baseline - 0.7 * size)) : round(baseline + 0.15 * size) + 1]
    columns = np.flatnonzero(body.any(axis=0))
    if not columns.size:
        return [], 0.0
    confidence = fmean(reading.confidences or [0])
    length = (columns[-1] - columns[0]) / size
    # Faced with letters that it lacks, the model skips them and is sure of the digits and stops between.
    if confidence < _LEGIBLE or len(reading.text) < 0.55 * length - 2:
        spans = [(UNREADABLE, float(columns[0]), float(columns[-1] + 1), confidence)] if length > 3 else []
    else:
        spans = _spans(reading, columns, width, size)
    along, across = (quad[1] - quad[0]) / width, (quad[3] - quad[0]) / height
    angle = math.degrees(math.atan2(along[1], along[0])) % 360
    page_size = size * math.hypot(*across)
    words = []
    for text, start, end, sureness in spans:
        x, y = (quad[0] + along * (start + end) / 2 + across * (baseline - 0.3 * size)).tolist()
        sides = ((end - start) * math.hypot(*along) / 2, page_size / 2)
        box = Box(x, y, x, y).grow(*(sides[::-1] if round(angle / 90) % 2 else sides))
        words.append(Word(text, box, page_size, angle, reader="ocr", confidence=sureness))
    outline = int(np.diff(body, axis=0).sum() + np.diff(body, axis=1).sum())
    return words, 2 * int(body.sum()) / max(1, outline) / size


def _strokes(strip: Image) -> Image:
    dark = cv2.threshold(grey(strip), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].astype(bool)
    rim = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    strokes = ~dark if rim.mean() + dark.mean() > 1 else dark
    # Underlines and the rules of a table.
    strokes[strokes.mean(axis=1) > 0.9] = False
    strokes[:, strokes.mean(axis=0) > 0.95] = False
    return strokes


def _measure(strokes: Image, text: str) -> tuple[float, float]:
    """The baseline's row and the type's size. The ink's height depends on which letters the line holds."""
    profile = strokes.sum(axis=1)
    rows = np.flatnonzero(profile > 0.03 * profile.max())
    # The detector's margin takes in the tips of the neighbouring lines.
    bands = merge_spans((row, row + 1) for row in rows.tolist()) or [(0, len(profile))]
    top, bottom = max(bands, key=lambda band: profile[int(band[0]) : int(band[1])].sum())
    if 2 * sum(map(is_unspaced, text)) > len(text):
        size = (rows[-1] + 1 - rows[0] if rows.size else bottom - top) / 0.92
        return float(len(profile) / 2 + 0.3 * size), float(size)
    # Most letters stand on the baseline, so it is where the ink falls off most sharply.
    lower = int((top + bottom) / 2)
    drops = profile[lower : int(bottom)] - np.append(profile, [0, 0])[lower + 2 : int(bottom) + 2]
    baseline = min(bottom, lower + int(drops.argmax()) + 1.5) if _FALLS.search(text) or "," in text else bottom
    size = float(baseline - top) / (0.71 if _RISES.search(text) else 0.5)
    return float(baseline), max(size, 0.3 * len(profile))


def _spans(reading: LineReading, columns: Image, width: int, size: float) -> list[tuple[str, float, float, float]]:
    """Each word with its left and right edge. Edges lie in the widest blank between two words' characters."""
    centres = [position * width for position in reading.positions]
    groups: list[list[int]] = []
    for i, character in enumerate(reading.text):
        if character.isspace():
            continue
        if groups and groups[-1][-1] == i - 1 and centres[i] - centres[i - 1] < 1.9 * size:
            groups[-1].append(i)
        else:
            groups.append([i])
    blanks = [(float(a + 1), float(b)) for a, b in pairwise(columns.tolist()) if b - a > 1]
    edges = [float(columns[0])]
    for left, right in pairwise(groups):
        start, end = centres[left[-1]], centres[right[0]]
        between = [blank for blank in blanks if blank[1] > start and blank[0] < end]
        edges += max(between, key=lambda blank: blank[1] - blank[0], default=((start + end) / 2,) * 2)
    edges.append(float(columns[-1] + 1))
    return [
        (
            reading.text[group[0] : group[-1] + 1],
            start,
            max(end, start + 1),
            fmean(reading.confidences[i] for i in group),
        )
        for group, start, end in zip(groups, edges[::2], edges[1::2], strict=False)
    ]
