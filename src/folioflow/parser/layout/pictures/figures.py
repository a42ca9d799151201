"""Finding pictures, drawings and charts, with the words inside them."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from folioflow.core.geometry import Box, merge_spans, merge_touching, union
from folioflow.core.languages import is_caption
from folioflow.core.raster import blobs, cut, snap
from folioflow.core.text import is_unspaced
from folioflow.parser.content import UNREADABLE
from folioflow.parser.layout.pictures.charts import find_charts
from folioflow.parser.layout.pictures.logos import find_logos
from folioflow.parser.layout.sheet import Part, Sheet, words_in
from folioflow.parser.layout.tables.finding.frames import side_panels
from folioflow.parser.layout.tables.geometry.rows import is_numeric
from folioflow.parser.layout.text.lines import Line

# In ems: the shortest side of a figure, of a logo, and of a drawing that is known only by its ink.
_MIN_SIDE, _MIN_LOGO_SIDE, _MIN_DRAWING_SIDE = 3.5, 2, 5
# A logo is narrower than this many ems, and more of it than this share is drawn on.
_LOGO_WIDTH, _LOGO_DRAWN = 12, 0.04
# The share of any figure that is drawn on, unless rules make it up.
_DRAWN = 0.002
# The model's confidence at which its figure is proposed.
_PROPOSED = 0.45
# A box is a table's if this share of it lies in the table, or this share of the table in it.
_IN_TABLE, _AROUND_TABLE = 0.4, 0.8
# A figure with this many numbers is a chart.
_CHART_NUMBERS = 5
# In ems: how far outside a figure its labels lie, and how far above and below it the page's columns are looked for.
_LABEL_REACH, _COLUMN_REACH = 0.3, 3
# In ems. Larger text on a picture is a heading, and smaller text is no prose.
_HEADING_SIZE, _PROSE_SIZE = 1.3, 0.8
# So is text that is larger than this share of the page's shorter side, even if the page has no smaller text.
_SLIDE_TEXT = 0.035
# A box is a background if prose covers this many times what is drawn on, within these limits on its share.
_PROSE_PER_DRAWN, _LEAST_PROSE, _MOST_PROSE = 6, 0.08, 0.25
# So is a box of this share of the page that holds this many words.
_WHOLE_PAGE, _BACKGROUND_WORDS = 0.8, 30
# A figure with some words, and most of the page's, may be text. It is if it has many, and they cover this share of it.
_SOME_WORDS, _MANY_WORDS, _TEXT_COVER = 40, 60, 0.15
# A square of half an em is inked above this level of 255, and a patch of them is solid above this share.
_INKED, _SOLID = 12, 0.3
# In words: a line of prose, and the mean line in a stack of at least this many.
_LONG_LINE, _STACKED_LINE, _STACK = 7, 3, 4
# In font sizes, for the lines of one paragraph: how much their sizes and left edges differ, and their distance.
_SAME_SIZE, _INDENT, _LINE_STEP = 0.15, 1.5, 1.7
# How many stacks can be growing at once, side by side.
_OPEN_STACKS = 8


def take_figures(sheet: Sheet, lines: list[Line], tables: Sequence[Part]) -> list[Part]:
    """Find the figures and charts, and remove their labels from `lines`."""
    detected = [found.box.clip(sheet.bounds) for found in sheet.detected("figure", _PROPOSED)]
    proposed = [box for box in (*sheet.pictures, *detected, *_drawings(sheet)) if _is_figure(box, sheet, lines)]
    apart = [
        box
        for box in (*proposed, *find_charts(sheet, lines), *side_panels(sheet), *find_logos(sheet, lines))
        if not any(box.share_in(t.box) > _IN_TABLE or t.box.share_in(box) > _AROUND_TABLE for t in tables)
    ]
    boxes = [side for box in merge_touching(apart, -sheet.em) for side in _split_at_gutter(box, sheet, lines)]
    parts = [part for box in boxes if (part := _take_figure(box, sheet, lines))]
    return parts + [Part("figure", box, []) for box in proposed if box in sheet.pictures and _is_in_cell(box, tables)]


def _take_figure(box: Box, sheet: Sheet, lines: list[Line]) -> Part | None:
    """Make a figure with the labels in a box. Returns None, and takes nothing, if the box is really text."""
    labels = [line for line in lines if box.grow(_LABEL_REACH * sheet.em).holds(line.box)]
    running = _running_text(labels, sheet)
    labels = [line for line in labels if line not in running and not _is_overlaid_heading(line, sheet)]
    words = words_in(labels)
    is_chart = sum(is_numeric(word.text) for word in words) >= _CHART_NUMBERS
    part = Part("chart" if is_chart else "figure", union([_drawn_part(box, sheet), *(x.box for x in labels)]), labels)
    if len(words) >= _SOME_WORDS and 2 * len(words) > len(sheet.words):
        cover = sum(line.box.area for line in labels) / part.box.area
        if len(words) >= _MANY_WORDS and cover > max(_TEXT_COVER, sheet.graphics_share(part.box)):
            return None
        if cover > sheet.graphics_share(part.box) or 2 * sum(is_numeric(word.text) for word in words) < len(words):
            part.flags.append("order_uncertain")
    lines[:] = [line for line in lines if line not in labels]
    return part


def _is_in_cell(picture: Box, parts: Sequence[Part]) -> bool:
    """Whether a picture lies in a table, and is neither behind its text nor already a part of its own."""
    hosts = [part for part in parts if picture.share_in(part.box) > _AROUND_TABLE]
    return bool(hosts) and all(host.table and not any(picture.holds(x.box) for x in host.lines) for host in hosts)


def _split_at_gutter(box: Box, sheet: Sheet, lines: Sequence[Line]) -> list[Box]:
    """Split a box where the gap between two columns of prose, or between two captions, runs through it."""
    near = [line for line in lines if box.grow(0, _COLUMN_REACH * sheet.em).holds(line.box)]
    texts = merge_spans((line.box.x0, line.box.x1) for line in _running_text(near, sheet))
    if len(texts) < 2:
        return [box]
    window = snap(box, sheet.graphics)
    drawn = (np.flatnonzero(cut(sheet.graphics, window).any(axis=0)) + window.x0).tolist()
    solid = [*(line.box for line in near), *sheet.rules.within(box).across]
    spans = merge_spans([*((x, x + 1) for x in drawn), *((other.x0, other.x1) for other in solid)])
    gaps = [(start + end) / 2 for (_, start), (end, _) in pairwise(spans)]
    for (_, start), (end, _) in pairwise(texts):
        if between := [x for x in gaps if start < x < end]:
            sides = (box._replace(x1=between[-1]), box._replace(x0=between[-1]))
            if all(side.width > _MIN_SIDE * sheet.em and sheet.graphics_share(side) > _DRAWN for side in sides):
                return [sides[0], *_split_at_gutter(sides[1], sheet, lines)]
    return [box]


def _is_overlaid_heading(line: Line, sheet: Sheet) -> bool:
    """Whether the line is a heading printed over a picture, as on a cover or a slide."""
    large = min(_HEADING_SIZE * sheet.em, _SLIDE_TEXT * min(sheet.bounds.width, sheet.bounds.height))
    return line.words[0].reader == "text_layer" and line.size > large and not is_numeric(line.text)


def _drawn_part(box: Box, sheet: Sheet) -> Box:
    """The box without its blank margins, into which text often reaches."""
    window = snap(box, sheet.graphics)
    x, y, width, height = cv2.boundingRect(cut(sheet.graphics, window))
    rules = sheet.rules.within(box)
    drawn = [Box(x, y, x + width, y + height).shift(window.x0, window.y0)] if width else []
    return union([*drawn, *rules.across, *rules.down] or [box]).grow(3).clip(box)


def _drawings(sheet: Sheet) -> list[Box]:
    """Find large patches of ink. On a scan, they may be the only sign of a figure."""
    step = max(1, int(sheet.em / 2))
    rows, columns = sheet.graphics.shape[0] // step, sheet.graphics.shape[1] // step
    if not rows or not columns or not cv2.hasNonZero(sheet.graphics):
        return []
    density = cv2.resize(
        sheet.graphics[: rows * step, : columns * step] * 255, (columns, rows), interpolation=cv2.INTER_AREA
    )
    patches = cv2.morphologyEx((density > _INKED).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3), np.uint8))
    solid = (patch for patch in blobs(patches) if cut(patches, patch).mean() > _SOLID)
    boxes = (patch.scale(step, step) for patch in solid)
    return [box for box in boxes if min(box.width, box.height) > _MIN_DRAWING_SIDE * sheet.em]


def _is_figure(box: Box, sheet: Sheet, lines: Sequence[Line]) -> bool:
    # A logo is as small as a line or two of text, but is mostly drawing.
    drawn = sheet.graphics_share(box)
    is_logo = box in sheet.pictures and drawn > _LOGO_DRAWN and box.width < _LOGO_WIDTH * sheet.em
    if min(box.width, box.height) < (_MIN_LOGO_SIDE if is_logo else _MIN_SIDE) * sheet.em:
        return False
    inside = [line for line in lines if box.holds(line.box)]
    # Much prose inside means that it is a scan, a background or a picture of text.
    prose = sum(line.box.area for line in _running_text(inside, sheet)) / box.area
    if prose > min(_MOST_PROSE, max(_LEAST_PROSE, _PROSE_PER_DRAWN * drawn)):
        return False
    if box.area > _WHOLE_PAGE * sheet.bounds.area and len(words_in(inside)) > _BACKGROUND_WORDS:
        return False
    # Two rules down are only the sides of a panel.
    rules = sheet.rules.within(box.grow(-sheet.em / 2))
    return drawn > _DRAWN or (len(rules.across) > 1 and len(rules.down) > 2)


def _running_text(lines: Sequence[Line], sheet: Sheet) -> list[Line]:
    """Return the captions and prose among a box's lines: left-aligned stacks of lines that are long or many."""
    stacks: list[list[Line]] = []
    for line in sorted((line for line in lines if line.text != UNREADABLE), key=lambda line: line.middle):
        stack = next((stack for stack in reversed(stacks[-_OPEN_STACKS:]) if _follows(line, stack[-1])), None)
        if stack is None:
            stacks.append(stack := [])
        stack.append(line)
    return [line for stack in stacks if _is_prose(stack, sheet.em) for line in stack]


def _follows(line: Line, above: Line) -> bool:
    is_alike = abs(line.size - above.size) < _SAME_SIZE * line.size
    is_below = 0 < line.middle - above.middle < _LINE_STEP * line.size
    return is_alike and is_below and abs(line.box.x0 - above.box.x0) < _INDENT * line.size


def _is_prose(stack: Sequence[Line], em: float) -> bool:
    if is_caption(stack[0].text):
        return True
    lengths = [
        sum(len(word.text) > 1 and word.text[0].isalpha() for word in line.words) + sum(map(is_unspaced, line.text)) / 2
        for line in stack
    ]
    is_many = len(stack) >= _STACK and sum(lengths) >= _STACKED_LINE * len(stack)
    return stack[0].size > _PROSE_SIZE * em and (max(lengths) >= _LONG_LINE or is_many)
