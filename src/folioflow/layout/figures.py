"""Pictures, drawings and charts, each with the words that stand in it."""

from collections.abc import Sequence

import cv2
import numpy as np

from folioflow.content import UNREADABLE
from folioflow.geometry import Box, merge_touching, union
from folioflow.layout.lines import Line
from folioflow.layout.roles import is_caption
from folioflow.layout.sheet import Part, Sheet
from folioflow.layout.tables.rows import is_numeric
from folioflow.raster import blobs, cut

# In ems. Anything smaller is an icon or an ornament.
_SMALLEST = 3.5


def take_figures(sheet: Sheet, lines: list[Line], tables: Sequence[Part]) -> list[Part]:
    """Remove the lines of each figure from the list."""
    detected = [d.box.clip(sheet.bounds) for d in sheet.detected("figure", 0.45)]
    proposed = [box for box in (*sheet.pictures, *detected, *_drawings(sheet)) if _is_figure(box, sheet, lines)]
    parts = []
    for box in merge_touching(
        (box for box in proposed if not any(box.share_in(t.box) > 0.4 for t in tables)), -sheet.em
    ):
        labels = [line for line in lines if box.grow(0.3 * sheet.em).holds(line.box)]
        running = _running_text(labels, sheet)
        labels = [line for line in labels if line not in running]
        lines[:] = [line for line in lines if line not in labels]
        is_chart = sum(is_numeric(line.text) for line in labels) >= 5
        parts.append(Part("chart" if is_chart else "figure", union([box, *(line.box for line in labels)]), labels))
    return parts


def _drawings(sheet: Sheet) -> list[Box]:
    """Large patches of ink, which may be all there is to go by on a scan."""
    step = max(1, int(sheet.em / 2))
    rows, columns = sheet.art.shape[0] // step, sheet.art.shape[1] // step
    if not rows or not columns:
        return []
    density = cv2.resize(
        sheet.art[: rows * step, : columns * step] * 255, (columns, rows), interpolation=cv2.INTER_AREA
    )
    patches = cv2.morphologyEx((density > 12).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    solid = (patch for patch in blobs(patches) if cut(patches, patch).mean() > 0.3)
    return [box for patch in solid if min((box := patch.scale(step, step)).width, box.height) > 5 * sheet.em]


def _is_figure(box: Box, sheet: Sheet, lines: Sequence[Line]) -> bool:
    if min(box.width, box.height) < _SMALLEST * sheet.em:
        return False
    inside = [line for line in lines if box.holds(line.box)]
    # A scan, a background, or a pasted picture of text.
    if sum(line.box.area for line in _running_text(inside, sheet)) > 0.08 * box.area:
        return False
    if box.area > 0.8 * sheet.bounds.area and sum(len(line.words) for line in inside) > 30:
        return False
    rules = sheet.rules.within(box.grow(-0.5 * sheet.em))
    art = cut(sheet.art, box)
    return bool(np.count_nonzero(art) > 0.002 * art.size) or (len(rules.across) + len(rules.down) > 3)


def _running_text(lines: Sequence[Line], sheet: Sheet) -> list[Line]:
    """Captions and prose that a loose box took in: long lines, and those set flush under one."""
    running: list[Line] = []
    for line in sorted(lines, key=lambda line: line.middle):
        follows = any(
            0 < line.middle - other.middle < 1.7 * line.size
            and abs(line.size - other.size) < 0.15 * line.size
            and abs(line.box.x0 - other.box.x0) < line.size
            for other in running[-6:]
        )
        wordy = sum(len(word.text) > 1 and word.text[0].isalpha() for word in line.words) >= 7
        long = (wordy or line.box.width > 16 * line.size) and line.size > 0.8 * sheet.em and not is_numeric(line.text)
        if line.text != UNREADABLE and (follows or long or is_caption(line.text)):
            running.append(line)
    return running
