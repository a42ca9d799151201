"""Finding rules: the straight lines that are drawn on a page, and the edges of shaded areas."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from folioflow.core.geometry import Box, merge_spans
from folioflow.core.raster import Image, blobs, clear, cut, edges_in, grey, long_runs
from folioflow.parser.content import Word

# In grey levels. Low enough for the pale shading of alternate rows.
_CONTRAST = 9
# In ems: how far the blurred edge of a scanned letter reaches beyond its word's box.
_BLUR = 0.12
# In ems: the longest stroke of a letter, the widest gap in a rule, and the shortest rule across and down.
_LETTER, _GAP, _SHORTEST_ACROSS, _SHORTEST_DOWN = 0.9, 0.4, 1.8, 1.1
# The thickest rule, in ems, and what its length adds to that on a tilted scan.
_THICKEST, _TILT = 0.7, 0.006
# A word's box is cleared with this many pixels at its sides, and without this share of its size above and below.
_WORD_SIDES, _WORD_INSET = 1.5, 0.04
# A line shows if this share of its length does. The ground is looked at this many pixels to each side of it.
_SHOWS, _CLEAR = 0.8, 5
# Rules are drawn on a grid with this step, in ems, and thickened by this many steps, to see which touch.
_LATTICE_STEP, _TOUCH = 0.2, 0.6
# Only a drawing has more rules each way. Its shortest lines count as graphics, and are not searched for tables.
_MOST_RULES = 1000


@dataclass(frozen=True)
class Rules:
    across: list[Box]
    down: list[Box]

    def within(self, box: Box) -> "Rules":
        return Rules(
            [rule.clip(box) for rule in self.across if box.y0 <= rule.cy <= box.y1 and rule.overlap_x(box) > 0],
            [rule.clip(box) for rule in self.down if box.x0 <= rule.cx <= box.x1 and rule.overlap_y(box) > 0],
        )


def find_rules(image: Image, words: Sequence[Word], em: float, drawn: Sequence[Box] = ()) -> Rules:
    """Find the rules in the pixels. The lines that a PDF says it draws, `drawn`, add those that are dotted."""
    tones = grey(image)
    across, down = (_edges(tones, words, em, drawn, direction) for direction in ((1, 0), (0, 1)))
    return Rules(
        across=_longest([rule for rule in across if rule.height < _THICKEST * em + _TILT * rule.width]),
        down=_longest([rule for rule in down if rule.width < _THICKEST * em + _TILT * rule.height]),
    )


def _longest(rules: list[Box]) -> list[Box]:
    kept = set(sorted(rules, key=lambda rule: -rule.width - rule.height)[:_MOST_RULES])
    return [rule for rule in rules if rule in kept]


def _edges(
    tones: Image, words: Sequence[Word], em: float, drawn: Sequence[Box], direction: tuple[int, int]
) -> list[Box]:
    dx, dy = direction
    edges = edges_in(tones, (1 + 2 * dx, 1 + 2 * dy), _CONTRAST)
    sizes = np.array([word.size for word in words])
    blur = np.array([_BLUR * word.size * (word.reader == "ocr") for word in words])
    text = [word.box for word in words], np.maximum(_WORD_SIDES, blur) * dy, -_WORD_INSET * dx * sizes
    clear(edges, *text)
    # Keep only runs longer than a letter, then bridge the gaps at crossings and between cells.
    runs = long_runs(edges, int(_LETTER * em) * dx, int(_LETTER * em) * dy)
    if dotted := [line for line in _joined(drawn, em, dx) if _is_dotted(line, edges, runs, em)]:
        for line in dotted:
            cut(runs, line.grow(dy, dx))[:] = 1
        clear(runs, *text)
    if not cv2.hasNonZero(runs):
        return []
    bridge = np.ones((int(_GAP * em) * dy + 3 * dx | 1, int(_GAP * em) * dx + 3 * dy | 1), np.uint8)
    # Most rows or columns have no run, so only those that have one, and their neighbours, are searched.
    used = np.flatnonzero(np.convolve(runs.max(axis=dx), np.ones(5))[2:-2])
    packed = blobs(cv2.morphologyEx(runs.take(used, axis=dy), cv2.MORPH_CLOSE, bridge))
    skipped = (used - np.arange(len(used))).tolist()
    found = [rule.shift(0, skipped[int(rule.y0)]) if dx else rule.shift(skipped[int(rule.x0)], 0) for rule in packed]
    return [rule for rule in found if (rule.width > _SHORTEST_ACROSS * em if dx else rule.height > _SHORTEST_DOWN * em)]


def _joined(drawn: Sequence[Box], em: float, is_across: int) -> list[Box]:
    """Join the dots, dashes and segments that lie on one line in a direction."""
    spans = defaultdict(list)
    for box in drawn:
        x0, y0, x1, y1 = box if is_across else (box.y0, box.x0, box.y1, box.x1)
        if y1 - y0 < _GAP * em:
            spans[round((y0 + y1) / 2)].append((x0, x1))
    return [
        Box(start, place - 1, end, place + 1) if is_across else Box(place - 1, start, place + 1, end)
        for place, pieces in spans.items()
        for start, end in merge_spans(pieces, _GAP * em)
        if end - start > _LETTER * em
    ]


def _is_dotted(line: Box, edges: Image, runs: Image, em: float) -> bool:
    """Whether the pixels show a drawn line as dots on a clear ground. A path can be white, clipped or covered."""
    is_across = line.width > line.height

    def along(mask: Image, offset: float = 0) -> Image:
        patch = cut(mask, line.shift(0, offset) if is_across else line.shift(offset, 0))
        return patch.max(axis=0 if is_across else 1) if patch.size else np.zeros(1, np.uint8)

    if along(runs).mean() > _SHOWS:
        return False
    joined = np.convolve(along(edges), np.ones(int(_GAP * em) | 1), "same") > 0
    return bool(joined.mean() > _SHOWS and max(along(edges, side * _CLEAR).mean() for side in (-1, 1)) < 1 - _SHOWS)


def lattices(rules: Rules, page: Box, em: float) -> list[Rules]:
    """Group the rules into sets that touch one another."""
    step = max(1.0, _LATTICE_STEP * em)
    mask = np.zeros((int(page.height / step) + 1, int(page.width / step) + 1), np.uint8)
    for rule in (*rules.across, *rules.down):
        cut(mask, rule.scale(1 / step, 1 / step).grow(_TOUCH))[:] = 1
    labels = cv2.connectedComponents(mask)[1]
    found: dict[int, Rules] = {}
    for is_down, group in enumerate((rules.across, rules.down)):
        for rule in group:
            lattice = found.setdefault(int(labels[int(rule.cy / step), int(rule.cx / step)]), Rules([], []))
            (lattice.down if is_down else lattice.across).append(rule)
    return list(found.values())
