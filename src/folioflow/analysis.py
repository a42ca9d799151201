"""One page from its content to regions, with the plain readers. This is the work of a page task."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean, median

from folioflow.content import UNREADABLE, PageContent, Word
from folioflow.document import PICTURES, Block, Flag
from folioflow.geometry import UNIT, Box, union
from folioflow.layout.lines import find_lines, rows_of
from folioflow.layout.page import divide, follow_model, survey
from folioflow.layout.sheet import Part, Sheet
from folioflow.raster import Turn, ink_of
from folioflow.regions import PageAnalysis, Region
from folioflow.text import join_lines, split_marker
from folioflow.vision.seam import Vision
from folioflow.words.directions import by_direction
from folioflow.words.page import read_words

_SURE = 0.9
# Fewer words than this, running another way than the page, are labels or a stamp, not a page within the page.
_SIDEWAYS_PAGE = 40


def analyse(content: PageContent, vision: Vision) -> PageAnalysis:
    if not ink_of(content.image).any():
        return PageAnalysis(regions=[])
    words = read_words(content, vision)
    regions: list[Region] = []
    for rank, (turn, group) in enumerate(by_direction(words, content.image)):
        is_page = rank == 0 or (len(group) >= _SIDEWAYS_PAGE and abs((turn.degrees + 45) % 90 - 45) < 8)
        sheet, parts = _lay_out(content, turn, group, words, vision) if is_page else (None, _labels(group))
        for part in parts:
            region = _region(part, sheet, turn, content)
            if rank == 0:
                regions += [region] if region else []
            elif region and part.kind not in PICTURES:
                _place_aside(region, regions)
            elif region and part.lines:
                region.block.kind = "paragraph"
                _place_aside(region, regions)
    return PageAnalysis(regions=regions)


def _lay_out(
    content: PageContent, turn: Turn, group: list[Word], words: Sequence[Word], vision: Vision
) -> tuple[Sheet, list[Part]]:
    image = turn.image(content.image)
    own = {word.index for word in group}
    others = [turn.to_upright(word.box) for word in words if word.index not in own and word.angle % 90 == 0]
    layout = vision.layout(image)
    sheet = survey(image, group, others, [turn.to_upright(box) for box in content.pictures], layout.detections)
    return sheet, follow_model(sheet) if layout.authoritative else divide(sheet, group)


def _labels(words: Sequence[Word]) -> list[Part]:
    return [Part("paragraph", line.box, [line]) for line in find_lines(words, [])]


def _place_aside(region: Region, regions: list[Region]) -> None:
    """Text that runs another way is an axis label or a cell, a note in the margin, or a block of its own."""
    block = region.block
    for host in (other.block for other in regions):
        if host.kind in PICTURES and host.box.grow(0.02).holds(block.box) and block.kind != "table":
            host.text, host.reader = f"{host.text} {block.text}".strip(), block.reader
            return
    if min(block.box.x1, 1 - block.box.x0) < 0.1:
        block.kind = "footer"
    later = (i for i, other in enumerate(regions) if other.block.box.y0 > block.box.cy and block.kind != "footer")
    regions.insert(next(later, len(regions)), region)


def _region(part: Part, sheet: Sheet | None, turn: Turn, content: PageContent) -> Region | None:
    words = part.words
    unread = sum(word.box.width for word in words if word.text == UNREADABLE and word.reader == "ocr")
    illegible = unread > 0.5 * sum(word.box.width for word in words) or (not words and part.kind not in PICTURES)
    confidence = fmean(word.confidence for word in words for _ in word.text) if words else float(part.kind in PICTURES)
    text = _text(part, sheet)
    flags: list[Flag] = ["recovered"] if part.recovered else []
    if part.kind in PICTURES:
        text = " ".join(text.replace(UNREADABLE, "").split())
    elif illegible:
        text, confidence = "", 0.0
        flags.append("unreadable")
    elif part.kind == "formula":
        flags.append("formula_as_text")
    elif confidence < _SURE or UNREADABLE in text:
        flags.append("low_confidence")
    box = turn.to_display(part.box).scale(1 / turn.width, 1 / turn.height).clip(UNIT)
    if not box.area:
        return None
    block = Block(
        kind=part.kind,
        text=text,
        box=Box(*(round(edge, 5) for edge in box)),
        reader=Counter(word.reader for word in words for _ in word.text).most_common(1)[0][0] if text else "none",
        confidence=round(confidence, 3),
        flags=flags,
        level=part.level,
        marker=part.marker,
        table=None if illegible else part.table,
    )
    size = round(part.size / content.scale, 1)
    return Region(block=block, rotation=turn.degrees, size=size, bold=part.bold, ends_full=part.ends_full)


def _text(part: Part, sheet: Sheet | None) -> str:
    if part.table:
        return part.table.as_text()
    if part.kind == "code" and part.lines:
        return _code(part)
    if part.kind in PICTURES or part.kind == "formula":
        return " ".join(row.text for row in rows_of(part.words))
    text = join_lines((line.text for line in part.lines), sheet.vocabulary if sheet else frozenset())
    return split_marker(text)[1] if part.kind == "list_item" else text


def _code(part: Part) -> str:
    """Lines with their indents and spacing, counted in character widths."""
    advance = max(1.0, median(word.box.width / len(word.text) for word in part.words))
    left = union(line.box for line in part.lines).x0
    rows = []
    for line in part.lines:
        row = ""
        for word in line.words:
            row = row.ljust(max(round((word.box.x0 - left) / advance), len(row) + bool(row))) + word.text
        rows.append(row)
    return "\n".join(rows)
