"""Turning a recognised line into words with boxes, measured from the line's pixels."""

import math
import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.geometry import Box, corners, union
from folioflow.core.raster import Image, blobs, cut, cut_upright, grey, long_runs, resize, snap
from folioflow.core.text import is_unspaced
from folioflow.models.vision.seam import LINE_HEIGHT, LineReading, Vision
from folioflow.parser.content import UNREADABLE, Word
from folioflow.parser.words.scripts import is_greek, skipped_letters

# Below this mean confidence a line is noise, or in a script that the model does not know.
_MIN_CONFIDENCE = 0.7
# A lone cross needs less, because its confidence is shared among these.
_CROSSES, _MIN_FOR_CROSS = ("X", "x", "×"), 0.4
_MAX_STRIP_WIDTH = 4800
# In ems: how much narrower a word's ink is than the room that its letters take. For "if" or "it", that is a sixth.
_SIDE_BEARINGS = 0.1
_LETTER_WIDTHS = dict.fromkeys("ijlI,.", 0.26) | dict.fromkeys("frt", 0.3) | dict.fromkeys("mwMW", 0.78)
# In pixels of a strip: the shortest straight run of a tilted rule, and how far its blurred edge reaches.
_RULE_RUN, _RULE_EDGE = 17, 2
# In ems: the margin around text that the recogniser expects.
_MARGIN = 0.15
# In ems: the widest space within a line.
_WIDEST_SPACE = 1.5
# An unreadable line that is shorter than this, in ems and in letters, is taken for a speck or an ornament.
_MIN_UNREADABLE = 3
_WORD, _BAND = re.compile(r"\S+"), re.compile(b"\x01+")
# A word or a number that neither starts nor ends with what OCR makes of a box, a radio button, a tick or a cross.
_PLAIN = re.compile(r"""[("“]?(?![DOQVX0])(?:[A-Za-zà-ž][-'’a-zà-ž]+|\d[\d,.]*[1-9]%?)[)"”]?[,.;:?]?""")
# The confidence that such a word needs, and in ems, the most that the middles of its characters are apart.
_SURE, _WIDEST_PITCH = 0.9, 1.0
_HAS_ASCENDER, _HAS_DESCENDER = re.compile(r"[^acegmnopqrsuvwxyz\W]|[()\[\]/%]"), re.compile(r"[gjpqy()\[\]@çµ]")


def box_under(words: Sequence[Word]) -> Box:
    return union(word.box for word in words).grow(_MARGIN * words[0].size)


def strip_under(words: Sequence[Word], image: Image) -> Image:
    """The pixels under neighbouring words of a text layer, ready for the recogniser."""
    crop = cut_upright(image, box_under(words).scale(1 / image.shape[1], 1 / image.shape[0]), words[0].angle)
    return as_strip(crop)


def as_strip(line: Image) -> Image:
    return resize(line, min(_MAX_STRIP_WIDTH, max(8, line.shape[1] * LINE_HEIGHT / line.shape[0])), LINE_HEIGHT)


def read_boxes(boxes: Sequence[Box], image: Image, vision: Vision) -> list[list[Word]]:
    """Read the horizontal text in each box, without the line detector."""
    windows = [snap(box.grow(_MARGIN * box.height), image) for box in boxes]
    strips = [as_strip(cut(image, window)) for window in windows]
    return [
        words_of(strip, np.array(corners(window), float), reading)[0]
        for strip, window, reading in zip(strips, windows, vision.read_lines(strips) if strips else (), strict=True)
    ]


def lines_as_read(words: Sequence[Word]) -> list[list[Word]]:
    """Group the words back into the lines that OCR read: runs of neighbours with one size and one angle."""
    lines: list[list[Word]] = []
    for word in words:
        last = lines[-1][-1] if lines else None
        is_alike = (
            last and word.reader == "ocr" and (last.reader, last.size, last.angle) == ("ocr", word.size, word.angle)
        )
        reach = (_WIDEST_SPACE * word.size, 0) if round(word.angle / 90) % 2 == 0 else (0, _WIDEST_SPACE * word.size)
        if last and is_alike and last.box.grow(*reach).touches(word.box):
            lines[-1].append(word)
        else:
            lines.append([word])
    return lines


class _Span(NamedTuple):
    text: str
    start: float
    end: float
    confidence: float
    only_text: bool = False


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
    # The model skips letters that it does not know, yet is confident of the digits between them, so check the length.
    least = _MIN_FOR_CROSS if reading.text in _CROSSES else _MIN_CONFIDENCE
    is_noise = confidence < least or len(reading.text) < 0.55 * length - 2
    skipped = skipped_letters(strokes, reading)
    lost = sum(map(len, skipped))
    whole = _Span(UNREADABLE, float(columns[0]), float(columns[-1] + 1), 0.0)
    if lost > max(_MIN_UNREADABLE, sum(map(str.isalpha, reading.text))) or is_greek(reading.text):
        spans = [whole]
    elif is_noise or not reading.text.strip():
        spans = [whole._replace(confidence=confidence)] if length > _MIN_UNREADABLE else []
    else:
        reading = _with_gaps_marked(reading, [union(run).cx / width for run in skipped]) if skipped else reading
        spans = _spans(reading, columns, width, size)
        gappy = _with_letters_skipped(spans, size)
        if len(gappy) >= max(3, 0.5 * len(spans)):
            spans = [_Span(UNREADABLE, spans[0].start, spans[-1].end, 0.0)]
        elif len(gappy) >= max(2, 0.25 * len(spans)):
            spans = [span._replace(confidence=0.0) if span in gappy else span for span in spans]
    along, across = (quad[1] - quad[0]) / width, (quad[3] - quad[0]) / height
    angle = math.degrees(math.atan2(along[1], along[0])) % 360
    page_size = size * math.hypot(*across)
    ends = np.array([span.start + span.end for span in spans], along.dtype)[:, None]
    middles = (quad[0] + along * ends / 2 + across * (baseline - 0.3 * size)).tolist()
    words, zoom, is_sideways = [], math.hypot(*along), round(angle / 90) % 2
    for (text, start, end, sureness, only_text), (x, y) in zip(spans, middles, strict=True):
        sides = ((end - start) * zoom / 2, page_size / 2)
        dx, dy = sides[::-1] if is_sideways else sides
        box = Box(x - dx, y - dy, x + dx, y + dy)
        words.append(Word(text, box, page_size, angle, reader="ocr", confidence=sureness, only_text=only_text))
    outline = int(np.count_nonzero(body[1:] != body[:-1]) + np.count_nonzero(body[:, 1:] != body[:, :-1]))
    return words, 2 * int(np.count_nonzero(body)) / max(1, outline) / size


def _with_gaps_marked(reading: LineReading, places: Sequence[float]) -> LineReading:
    """Insert an unreadable word at each place, from 0 to 1 along the strip."""
    characters = list(zip(reading.positions, reading.text, reading.confidences, strict=True))
    characters += [(place, character, 0.0) for place in places for character in f" {UNREADABLE} "]
    positions, text, confidences = zip(*sorted(characters, key=lambda character: character[0]), strict=True)
    return LineReading("".join(text), list(positions), list(confidences))


def _with_letters_skipped(spans: Sequence[_Span], size: float) -> list[_Span]:
    """Find words that are too wide for their text. OCR skips letters in Greek and Vietnamese, which it partly knows."""
    words = [span for span in spans if span.text.rstrip(",.").isalpha() and span.text[1:] == span.text[1:].lower()]
    if len(words) < 4 or any(is_unspaced(span.text[0]) for span in words):
        return []
    widths = [sum(map(_letter_width, span.text)) - _SIDE_BEARINGS for span in words]
    # Typefaces differ in width, so take the scale from the line's narrower words.
    scales = sorted((span.end - span.start) / width for span, width in zip(words, widths, strict=True))
    scale = min(scales[len(scales) // 3], 1.15 * size)
    if scales[-1] < 1.3 * scales[0] or scales[0] > 1.3 * size:
        return []
    return [
        span for span, width in zip(words, widths, strict=True) if (span.end - span.start) / scale > 1.08 * width + 0.3
    ]


@cache
def _letter_width(letter: str) -> float:
    """In ems, in a usual typeface."""
    return _LETTER_WIDTHS.get(letter, 0.67 if letter.isupper() else 0.52)


def _strokes(strip: Image) -> Image:
    """Return a mask of the letters, whether they are dark or light, without underlines and table rules."""
    dark = cv2.threshold(grey(strip), 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    rim = np.concatenate([dark[0], dark[-1], dark[:, 0], dark[:, -1]])
    strokes = 1 - dark if np.count_nonzero(rim) / rim.size + np.count_nonzero(dark) / dark.size > 1 else dark
    level, upright = _rules(strokes), _rules(strokes.T)
    strokes[_sums(strokes, 1) / strokes.shape[1] > 0.9] = 0
    strokes[:, _sums(strokes, 0) / len(strokes) > 0.95] = 0
    if level is not None:
        strokes[level] = 0
    if upright is not None:
        strokes[upright.T] = 0
    return strokes.view(bool)


def _sums(mask: Image, axis: int) -> Image:
    """Count the pixels along an axis, several times as fast as NumPy does."""
    return cv2.reduce(mask.view(np.uint8), axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()


def _rules(strokes: Image) -> Image | None:
    """Mark the thin lines that enter a strip at one end and leave it again, with their ragged edges, if any."""
    height, width = strokes.shape
    ends = strokes[:, :_RULE_RUN], strokes[:, -_RULE_RUN:]
    if width < _RULE_RUN or not any(end.min(axis=1).max() for end in ends):
        return None
    strokes = np.ascontiguousarray(strokes)
    rules, runs = np.zeros_like(strokes), long_runs(strokes, _RULE_RUN, 1)
    for run in blobs(runs):
        leaves = run.width == width or run.y0 == 0 or run.y1 == height
        enters = run.x0 == 0 or run.x1 == width
        if enters and leaves and np.count_nonzero(cut(runs, run)) < _RULE_RUN / 2 * run.width:
            cut(rules, run)[:] = cut(runs, run)
    return cv2.dilate(rules, np.ones((2 * _RULE_EDGE + 1,) * 2, np.uint8)).astype(bool)


def _measure(strokes: Image, text: str) -> tuple[float, float]:
    """Estimate the baseline's row and the font size, allowing for whether the text has ascenders and descenders."""
    profile = _sums(strokes, 1)
    is_inked = profile > 0.03 * profile.max()
    # The detector's margin includes the tips of the neighbouring lines.
    bands = [band.span() for band in _BAND.finditer(is_inked.tobytes())] or [(0, len(profile))]
    top, bottom = max(bands, key=lambda band: profile[band[0] : band[1]].sum())
    if not text.isascii() and 2 * sum(map(is_unspaced, text)) > len(text):
        size = (bands[-1][1] - bands[0][0]) / 0.92
        return float(len(profile) / 2 + 0.3 * size), float(size)
    # Most letters stand on the baseline, so it is where the ink falls off most sharply.
    lower = (top + bottom) // 2
    drops = profile[lower:bottom] - np.append(profile, [0, 0])[lower + 2 : bottom + 2]
    baseline = min(bottom, lower + int(drops.argmax()) + 1.5) if _HAS_DESCENDER.search(text) or "," in text else bottom
    size = float(baseline - top) / (0.71 if _HAS_ASCENDER.search(text) else 0.5)
    return float(baseline), max(size, 0.3 * len(profile))


def _spans(reading: LineReading, columns: Image, width: int, size: float) -> list[_Span]:
    """Each word with its left and right edge. Edges lie in the widest blank between two words' characters."""
    centres = [position * width for position in reading.positions]
    splits = [i for i in range(1, len(centres)) if centres[i] - centres[i - 1] >= 1.9 * size]
    parts = pairwise([0, *splits, len(centres)])
    groups = [word.span() for first, last in parts for word in _WORD.finditer(reading.text, first, last)]
    breaks = np.flatnonzero(np.diff(columns) > 1)
    starts, ends = (columns[breaks] + 1.0).tolist(), (columns[breaks + 1] + 0.0).tolist()
    blanks = list(zip(starts, ends, strict=True))
    edges = [float(columns[0])]
    for left, right in pairwise(groups):
        start, end = centres[left[1] - 1], centres[right[0]]
        between = blanks[bisect_right(ends, start) : bisect_left(starts, end)]
        edges += max(between, key=lambda blank: blank[1] - blank[0], default=((start + end) / 2,) * 2)
    edges.append(float(columns[-1] + 1))
    spans = []
    for (first, last), start, end in zip(groups, edges[::2], edges[1::2], strict=False):
        text, confidence = reading.text[first:last], min(reading.confidences[first:last])
        only_text = confidence > _SURE and _is_only_text(text, centres[first:last], start, end, size)
        spans.append(_Span(text, start, max(end, start + 1), confidence, only_text))
    return spans


def _is_only_text(text: str, centres: Sequence[float], start: float, end: float, size: float) -> bool:
    """Whether a word is plain text, with no room beside or between its characters for a shape that OCR skipped."""
    pitch = max(2 * (centres[0] - start), 2 * (end - centres[-1]), *map(operator.sub, centres[1:], centres))
    return pitch < _WIDEST_PITCH * size and bool(_PLAIN.fullmatch(text))
