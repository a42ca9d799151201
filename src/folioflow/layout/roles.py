"""What each paragraph is: a heading, a caption, a list item, code, a footnote, or plain text."""

import re
from collections.abc import Sequence

from folioflow.content import Word
from folioflow.geometry import merge_spans
from folioflow.layout.lines import usual_font
from folioflow.layout.sheet import Part, Sheet
from folioflow.text import ends_sentence, section_depth, split_marker

_CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?s?\.?|tab(?:le|la|el|elle|ela|leau)?\.?|chart|diagram|exhibit|plate|scheme|graph|listing"
    r"|abb(?:ildung|\.)|gambar|рис(?:унок|\.)|таблица|[图表図])"
    r"\s*(?:[:：]|[A-Z]?\d+(?:[.-]\d+)*[a-z]?\b|[IVX]+\b)(?![,)]|\.\d|\s+[a-z])"
)
_MONOSPACED = re.compile(r"(?i)mono(?!type)|courier|consol|menlo|typewriter|cmtt|sftt|inconsolata|sourcecode")
_NOTE_MARK = re.compile(r"\d{1,3}\.?\s?\D|[*†‡§¹²³⁴⁵⁶⁷⁸⁹]")


def is_caption(text: str) -> bool:
    return bool(_CAPTION.match(text))


def is_monospaced(words: Sequence[Word]) -> bool:
    return all(_MONOSPACED.search(word.font) and not word.invisible for word in words)


def assign_roles(paragraphs: Sequence[Part], floats: Sequence[Part], sheet: Sheet) -> None:
    if not paragraphs:
        return
    prose = [part for part in paragraphs if len(part.text) > 160 and not part.bold]
    size = _body_size(prose) if prose else sheet.em
    font = usual_font([word for part in prose for word in part.words] or sheet.words)
    for part in paragraphs:
        marker = split_marker(part.text)[0]
        if is_caption(part.text) or _is_detected_caption(part, size, floats, sheet):
            part.kind = "caption"
        elif (
            is_monospaced(part.words)
            and not _MONOSPACED.search(font)
            and (len(part.lines) > 1 or "://" not in part.text)
        ):
            part.kind = "code"
        elif _is_heading(part, size, font, paragraphs, sheet):
            part.kind = "heading"
        elif _is_footnote(part, size, paragraphs, sheet):
            part.kind = "footnote"
        elif marker:
            part.kind, part.marker = "list_item", marker
    _nest_lists([part for part in paragraphs if part.kind == "list_item"], sheet.em)


def _body_size(prose: Sequence[Part]) -> float:
    """The largest size that holds a fair share of the prose: on some pages the footnotes outweigh the text."""
    sizes = sorted(part.size for part in prose for _ in part.words)
    return sizes[int(0.75 * len(sizes))]


def _is_detected_caption(part: Part, body_size: float, floats: Sequence[Part], sheet: Sheet) -> bool:
    beside = any(part.box.touches(other.box.grow(0, 2.5 * sheet.em)) for other in floats)
    return (
        beside
        and part.size < 0.95 * body_size
        and sheet.score("caption", part.box) > max(0.5, sheet.score("heading", part.box))
    )


def _is_heading(part: Part, body_size: float, body_font: str, paragraphs: Sequence[Part], sheet: Sheet) -> bool:
    text = part.text
    letters = [c for c in text if c.isalpha()]
    if (
        len(letters) < 2
        or len(text) > 160
        or len(part.lines) > 3
        or part.lines[-1].closed
        or "://" in text
        or "@" in text
    ):
        return False
    ratio = part.size / body_size
    numbered = section_depth(text) is not None
    if ratio < 0.85 or (split_marker(text)[0] and not numbered) or len(letters) < 0.5 * len(text.replace(" ", "")):
        return False
    following = [other for other in paragraphs if other.box.y0 > part.box.cy and other.box.overlap_x(part.box) > 0]
    signs = (
        (2.2 if ratio > 1.35 else 1.6 if ratio > 1.14 else 0.6 if ratio > 1.04 else -0.4 if ratio < 0.93 else 0)
        + 1.3 * part.bold
        + 0.45 * (part.bold and _introduces(part, following))
        + 0.5 * (part.font != body_font and not part.bold)
        + 0.6 * (all(c.isupper() for c in letters) and len(letters) > 3)
        + 0.6 * numbered
        + 1.8 * sheet.score("heading", part.box)
        + 0.4 * (len(part.words) <= 8)
        - 1.2 * (ends_sentence(text) and text[-1] not in "?:")
        - 0.5 * text.endswith(":")
        - 1.5 * (text[0].islower() or text[-1] in ",;")
        - 0.6 * (len(part.words) > 14)
        - 0.6 * (not following)
        - 1.5 * (part.words[0].reader == "ocr" and body_font != "")
    )
    return signs >= 1.7


def _introduces(part: Part, following: Sequence[Part]) -> bool:
    """Whether plain running text begins close below it."""
    below = min(following, key=lambda other: other.box.y0, default=None)
    return below is not None and not below.bold and len(below.text) > 80 and below.box.y0 - part.box.y1 < 2 * part.size


def _is_footnote(part: Part, body_size: float, paragraphs: Sequence[Part], sheet: Sheet) -> bool:
    if part.size > 0.94 * body_size or part.box.y0 < 0.5 * sheet.bounds.y1 or not _NOTE_MARK.match(part.text):
        return False
    below = (other for other in paragraphs if other.box.y0 > part.box.cy and other.box.overlap_x(part.box) > 0)
    return all(other.size < 0.96 * body_size for other in below)


def _nest_lists(items: Sequence[Part], em: float) -> None:
    """An item's depth is the number of indents in use to its left, in its column."""
    for item in items:
        outer = [
            other.box.x0
            for other in items
            if other.box.overlap_x(item.box) > 0 and 0.8 * em < item.box.x0 - other.box.x0 < 9 * em
        ]
        item.level = 1 + len(merge_spans(((x, x) for x in outer), 0.8 * em))
