"""Dividing an upright page into parts."""

from collections.abc import Sequence

from folioflow.content import Word, erase
from folioflow.document import PICTURES
from folioflow.geometry import Box, union
from folioflow.layout.code import join_listings
from folioflow.layout.figures import take_figures
from folioflow.layout.formulas import attach_numbers, take_formulas
from folioflow.layout.furniture import mark_furniture
from folioflow.layout.lines import find_lines, rows_of, usual_size
from folioflow.layout.order import in_reading_order
from folioflow.layout.paragraphs import find_paragraphs
from folioflow.layout.plain import is_plain
from folioflow.layout.roles import assign_roles, join_headings
from folioflow.layout.rules import find_rules
from folioflow.layout.sheet import Opinion, Part, Sheet, words_in
from folioflow.layout.tables.find import take_tables
from folioflow.layout.tables.grid import build_table
from folioflow.raster import Image, bounds, clear, ink_of
from folioflow.text import split_marker, vocabulary_of
from folioflow.vision.seam import Detection


def survey(image: Image, words: list[Word], others: Sequence[Word], pictures: list[Box], opinion: Opinion) -> Sheet:
    """`others` are the words that run another way, which are no drawing either."""
    em = max(6.0, usual_size(words) if words else min(image.shape[:2]) / 60)
    rules = find_rules(image, [*words, *(word for word in others if not word.is_diagonal)], em)
    art = ink_of(image)
    erase([*words, *others], art)
    clear(art, [*rules.across, *rules.down], 3, 3)
    return Sheet(bounds(image), words, em, rules, art, pictures, opinion, vocabulary_of(word.text for word in words))


def divide(sheet: Sheet) -> list[Part]:
    """Parts in reading order, by our own rules, with the model as a second opinion. Each word is in exactly one."""
    lines = find_lines(sheet.words, sheet.rules.down)
    if not is_plain(sheet, lines):
        sheet.opinion.ask()
    tables = take_tables(sheet, lines)
    floats = [*tables, *take_figures(sheet, lines, tables)]
    formulas = take_formulas(sheet, lines)
    paragraphs = find_paragraphs(lines, sheet)
    parts = [*floats, *formulas, *paragraphs]
    mark_furniture(parts, sheet)
    assign_roles([part for part in paragraphs if part.kind == "paragraph"], floats, sheet)
    return join_listings(join_headings(in_reading_order(parts, sheet.em, sheet.bounds.height)))


def follow_model(sheet: Sheet) -> list[Part]:
    """The regions of a model that is trusted with them, in its order. Words that it left out are recovered."""
    sheet.opinion.ask()
    members: list[list[Word]] = [[] for _ in sheet.detections]
    smallest_first = sorted(range(len(members)), key=lambda i: sheet.detections[i].box.area)
    spare: list[Word] = []
    for word in sheet.words:
        next((members[i] for i in smallest_first if sheet.detections[i].box.holds(word.box)), spare).append(word)
    parts = [_detected_part(*pair, sheet) for pair in zip(sheet.detections, members, strict=True)]
    parts = attach_numbers(parts)
    for part in find_paragraphs(find_lines(spare, sheet.rules.down), sheet):
        part.recovered = True
        above = [p for p in parts if p.box.cy < part.box.cy and p.box.overlap_x(part.box) > 0]
        parts.insert(parts.index(max(above, key=lambda p: p.box.y1)) + 1 if above else 0, part)
    return parts


def _detected_part(detection: Detection, words: list[Word], sheet: Sheet) -> Part:
    lines = find_lines(words, sheet.rules.down) if detection.kind in PICTURES else rows_of(words)
    part = Part(detection.kind, union([detection.box, *(word.box for word in words)]), lines)
    if part.kind == "table" and words:
        part.table = build_table(words_in(lines), part.box, sheet.rules, sheet.vocabulary)
    elif part.kind == "paragraph" and lines:
        part.ends_full = len(lines) > 1 and lines[-1].box.width > 0.88 * part.box.width
        if marker := split_marker(part.text)[0]:
            part.kind, part.marker, part.level = "list_item", marker, 1
    return part
