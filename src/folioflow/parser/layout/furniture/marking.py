"""Guessing from a single page which parts are its running headers, footers and page numbers.

Where a document has more pages, assembly checks the guess against them.
"""

import re
from collections.abc import Iterator, Sequence

from folioflow.core.document import FURNITURE, PICTURES, Kind
from folioflow.core.geometry import merge_spans
from folioflow.core.languages import names_an_invoice
from folioflow.core.page_numbers import is_numbered_thing, is_page_number
from folioflow.core.raised import levelled
from folioflow.parser.layout.furniture.signs import (
    BIAS,
    WEIGHTS,
    Band,
    has_imprint,
    is_logo,
    is_only_title,
    reads_as_content,
    signs_of,
)
from folioflow.parser.layout.sheet import Part, Sheet
from folioflow.parser.layout.text.code import is_code, is_monospaced

# A snippet or a long screenshot has no furniture. A page is less oblong than this, and at least this many ems high.
_MOST_OBLONG, _FEWEST_EMS = 2, 22
# In page heights. A lower picture is a logo or an ornament, which furniture may lie beyond.
_TALLEST_LOGO = 0.12
# In characters. If less body than this is left, the page is a short note that has all its text near an edge.
_SHORTEST_BODY = 80
# The most bands at each edge. Text that is closer than this many ems is in one band.
_MOST_BANDS, _BAND_GAP = 3, 0.5
# In page heights: how far from the edge furniture reaches, a page number, and one that is close above the body.
_DEEPEST, _DEEPEST_NUMBER, _DEEPEST_CLOSE_NUMBER = 0.22, 0.2, 0.12
# In ems: the largest page number, and the largest text that is furniture only because it is level with some.
_LARGEST_NUMBER, _LARGEST_BESIDE = 1.8, 1.25
# Such text is also at most this many times as large as the furniture beside it.
_SIZE_RATIO = 1.2
# In ems: the widest gap between two parts that belong together, such as a label and its value.
_PAIR_GAP = 5
# In words: the longest line that names an invoice.
_LONGEST_TITLE = 8
# Text that was read with less confidence stays in the body, so that it is noticed.
_LEGIBLE = 0.5
# The layout model is slow, so it is asked only if a score this high, which is usual for it, would change the answer.
_USUAL_SCORE = 0.63
# What an "Artifact" tag adds to the score, and what an authoritative model's "text" label takes away.
_ARTIFACT_TAG, _TEXT_LABEL = 1.0, 1.0


def mark_furniture(parts: Sequence[Part], sheet: Sheet) -> None:
    """Label the headers, footers and page numbers among a page's parts."""
    page = sheet.bounds
    if (
        max(page.width, page.height) >= _MOST_OBLONG * min(page.width, page.height)
        or page.height < _FEWEST_EMS * sheet.em
    ):
        return
    labelled = [part for part in parts if part.kind in FURNITURE]
    _mark_edge(parts, sheet, "header")
    _mark_edge(parts, sheet, "footer")
    running = [part for part in parts if part.kind in ("header", "footer") and part.lines]
    guessed = [part for part in running if part not in labelled]
    # An invoice's margins say who is to be paid, and into which account.
    for part in running if _is_invoice(parts, sheet) else guessed if _is_short_note(parts, guessed) else ():
        part.kind = "paragraph"


def _bands_of(parts: Sequence[Part], sheet: Sheet, kind: Kind) -> Iterator[Band]:
    """Yield the outermost bands of text, from the top edge inwards for a header and from the bottom for a footer."""
    height = sheet.bounds.height
    depths = {
        part: (part.box.y0, part.box.y1) if kind == "header" else (height - part.box.y1, height - part.box.y0)
        for part in parts
        if part.kind not in PICTURES or part.box.height > _TALLEST_LOGO * height
    }
    spans = merge_spans(depths.values(), _BAND_GAP * sheet.em)
    for i, (near, far) in enumerate(spans[:_MOST_BANDS]):
        members = {part: end / height for part, (start, end) in depths.items() if near <= start <= far}
        numbers = sum(is_page_number(part.text) for part in members)
        # More numbers than a spread's two are values in a chart or a table.
        if numbers > 2:
            return
        gap = ((spans[i + 1][0] if i + 1 < len(spans) else height) - far) / sheet.em
        yield Band(kind, members, gap, numbers > 0, len(members) == len(depths))


def _may_be_furniture(part: Part, band: Band, sheet: Sheet) -> bool:
    """Whether nothing rules the part out, as a bullet, a footnote's mark or being the page's title does."""
    if part.kind != "paragraph" or band.depths[part] > _DEEPEST or part.confidence < _LEGIBLE:
        return False
    if _is_content(part, band, sheet):
        return False
    if is_code(part) and not is_monospaced(sheet.words) and not part.text.isdigit():
        return False
    is_plain = not (has_imprint(part) or band.numbered or is_logo(part, sheet))
    return not (band.kind == "header" and is_plain and is_only_title(part, sheet))


def _is_invoice(parts: Sequence[Part], sheet: Sheet) -> bool:
    """Whether a line in the upper half of the page is an invoice's title or number."""
    lines = (line for part in parts for line in part.lines if line.middle < sheet.bounds.cy)
    return any(
        len(line.words) <= _LONGEST_TITLE and not line.text[0].islower() and names_an_invoice(line.text)
        for line in lines
    )


def _is_short_note(parts: Sequence[Part], running: Sequence[Part]) -> bool:
    """Whether hardly any body is left without the supposed headers and footers."""
    body = [part for part in parts if part.kind not in FURNITURE]
    return all(part.kind == "paragraph" for part in body) and _length(body) < min(_SHORTEST_BODY, 2 * _length(running))


def _length(parts: Sequence[Part]) -> int:
    return sum(len(part.text) for part in parts)


def _mark_edge(parts: Sequence[Part], sheet: Sheet, kind: Kind) -> None:
    """Mark headers or footers band by band, until the body is reached."""
    for band in _bands_of(parts, sheet, kind):
        found = [part for part in band.depths if part.kind == kind or _is_furniture(part, band, sheet)]
        beside = [part for part in band.depths if part not in found and _is_beside(part, found, sheet.em)]
        found += [part for part in beside if not _is_content(part, band, sheet)]
        is_whole = len(found) == len(band.depths)
        if is_whole and band.is_all:
            return
        for part in found:
            part.kind = "page_number" if is_page_number(part.text) else kind
        if not is_whole:
            return


def _is_furniture(part: Part, band: Band, sheet: Sheet) -> bool:
    if not _may_be_furniture(part, band, sheet):
        return False
    if is_page_number(part.text):
        deepest = _DEEPEST_CLOSE_NUMBER if band.kind == "header" and band.gap < 1 else _DEEPEST_NUMBER
        return band.depths[part] < deepest and part.size < _LARGEST_NUMBER * sheet.em
    if _score(part, band, sheet) < 0 < _score(part, band, sheet) + _USUAL_SCORE * WEIGHTS["model_score"]:
        sheet.hints.ask()
    return _score(part, band, sheet) >= 0


def _score(part: Part, band: Band, sheet: Sheet) -> float:
    """Return a score that is zero or more if the part is more likely furniture than not."""
    score = BIAS + sum(WEIGHTS[name] * value for name, value in signs_of(part, band, sheet).items())
    return round(score + _ARTIFACT_TAG * (part.tag == "Artifact") - _TEXT_LABEL * part.called_text, 6)


def _is_content(part: Part, band: Band, sheet: Sheet) -> bool:
    """Whether it belongs to the body, by its own words, by a mark that refers to it, or by the part beside it."""
    if reads_as_content(part.text, band.kind) or (band.kind == "footer" and _is_referred_to(part, sheet)):
        return True
    level = [other for other in band.depths if other.lines and other.box.overlap_y(part.box) > 0]
    pairs = [(part, other) for other in level] + [(other, part) for other in level]
    return any(_belong_together(left, right, sheet.em) for left, right in pairs)


def _belong_together(left: Part, right: Part, em: float) -> bool:
    """Whether they are a clause's number and its text, a label and its value, or a table and a stray cell."""
    is_clause = left.text[-1] in ".)" and is_page_number(left.text)
    is_close = left.box.x0 < right.box.x0 < left.box.x1 + _PAIR_GAP * em
    return is_close and (
        is_clause or "table" in (left.kind, right.kind) or is_numbered_thing(f"{left.text} {right.text}")
    )


def _is_beside(part: Part, running: Sequence[Part], em: float) -> bool:
    """Whether it is a plain line that is level with a header or a footer, and so is one too."""
    if part.kind != "paragraph" or len(part.lines) != 1:
        return False
    level = [o for o in running if abs(part.box.cy - o.box.cy) < em / 2 and part.size < _SIZE_RATIO * o.size]
    is_small = part.size < _LARGEST_BESIDE * em and not part.bold
    return any(is_small or _is_rest_of(other, part) for other in level)


def _is_rest_of(line: Part, part: Part) -> bool:
    """Whether only a wide space parts them, as in a line whose letters are spaced out."""
    return part.font == line.font and -part.box.overlap_x(line.box) < part.size


def _is_referred_to(part: Part, sheet: Sheet) -> bool:
    """Whether the part starts with a number that also ends a word above it, as a footnote's number does."""
    number = re.match(r"(\d{1,3})\s?\D", levelled(part.text))
    mark = re.compile(rf".*(?:[^\d\s.,(\[–-][.,)]?|\d{{4}}){number[1]}[.,]?") if number else None
    return bool(mark and any(mark.fullmatch(levelled(word.text)) for word in sheet.words if word.box.y1 < part.box.y0))
