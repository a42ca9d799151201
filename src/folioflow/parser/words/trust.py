"""Checking a PDF's text layer against the rendered page, to decide which words can be trusted."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import NamedTuple

import cv2
from rapidfuzz.distance import Levenshtein

from folioflow.core.raster import Image, bounds, cut, grey
from folioflow.models.vision.seam import Vision
from folioflow.parser.content import UNREADABLE, PageContent, Word
from folioflow.parser.words.strips import strip_under

# Control, private-use and replacement characters, which carry no readable text.
BROKEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_PLAUSIBLE = re.compile(r"\W*(?:[A-Z]?[a-z]*[aeiouy][a-z]*|[AEIOUY][a-z]*|[\d\W]+|[A-Za-z]{1,3})(?:\W+\w+)*\W*")
_MOJIBAKE = re.compile(r"[\xc0-\xff]{4}|[\xc2-\xc3][\x80-\xbf]")
_SYMBOL_FONT = re.compile(r"(?i)symbol|wingding|webding|dingbat|awesome")
_SAMPLE_LINES, _SAMPLE_WORDS = 6, 8
# The highest error rates allowed when OCR checks a sample: for a font, for an earlier OCR layer to be used as a hint,
# and for one to be kept. The first is loose, because a font is either right or gibberish.
_FONT_ERRORS, _FAIR_ERRORS, _SCAN_ERRORS = 0.35, 0.15, 0.025
_SURE = 0.97
# The confidence of an earlier OCR layer that passed: enough to publish, but not to overrule a VLM.
_EARLIER_OCR_CONFIDENCE = 0.95


class Verdict(NamedTuple):
    sound: list[Word]
    """The words that can be trusted. OCR reads any ink that they do not cover, so a rejected word is not lost."""
    fair: list[Word]
    """Words of an earlier OCR layer with too many errors to keep. They are used only as hints."""


def judge_layer(content: PageContent, vision: Vision) -> Verdict:
    """Check the text layer font by font, with OCR on a sample where it looks garbled or comes from a scan."""
    tones = grey(content.image)
    words = _without_overprints(
        [_normalise_bullet(word) for word in content.words if word.undrawn or _is_visible(word, tones)]
    )
    is_scan = any(picture.area > 0.7 * bounds(tones).area for picture in content.pictures)
    groups: dict[str | None, list[Word]] = defaultdict(list)
    for word in words:
        groups[None if word.invisible else word.font].append(word)
    sound: dict[int, Word] = {}
    fair: list[Word] = []
    for font, group in groups.items():
        # Some scanners make their OCR invisible, and others hide it behind the picture.
        if font is None or (is_scan and 2 * len(group) > len(words)):
            pictured = [word for word in group if any(picture.holds(word.box) for picture in content.pictures)]
            for part in _by_size(pictured):
                errors = _error_rate(part, content.image, vision)
                if errors <= _SCAN_ERRORS:
                    sound |= {id(word): replace(word, confidence=_EARLIER_OCR_CONFIDENCE) for word in part}
                elif errors <= _FAIR_ERRORS:
                    fair += part
        elif not _is_suspect(group) or _error_rate(group, content.image, vision) <= _FONT_ERRORS:
            sound |= {id(word): word for word in group}
        elif median(len(word.text) for word in group) <= 2:
            # A symbol font. The line detector would miss these words, so keep their boxes and let OCR read them there.
            sound |= {id(word): replace(word, text=UNREADABLE) for word in group}
    return Verdict([sound[id(word)] for word in words if id(word) in sound], fair)


def _by_size(words: list[Word]) -> list[list[Word]]:
    """Split off the small print, to be checked separately. An earlier OCR may have failed only there."""
    if not words:
        return []
    limit = 0.85 * median(word.size for word in words)
    small: list[Word] = []
    normal: list[Word] = []
    for line in _lines(words):
        (small if max(word.size for word in line) < limit else normal).extend(line)
    return [normal, small] if len(small) > 40 else [words]


def _is_visible(word: Word, tones: Image) -> bool:
    """Whether the word shows on the page. False if it has the background's colour, is covered, or is not drawn."""
    patch = cut(tones, word.box)
    if not patch.size:
        return False
    darkest, lightest, _, _ = cv2.minMaxLoc(patch)
    return lightest - darkest > 12


def _normalise_bullet(word: Word) -> Word:
    """Replace a symbol font's lone glyph, or a private-use character at the start of a word, with a bullet."""
    if len(word.text) == 1 and _SYMBOL_FONT.search(word.font) and _is_ornament(word):
        return replace(word, text="•", unmapped=False)
    if len(word.text) > 2 and BROKEN.match(word.text) and not BROKEN.search(word.text, 1) and word.text[0] >= "\uf000":
        return replace(word, text="•" + word.text[1:], unmapped=False)
    return word


def _is_ornament(word: Word) -> bool:
    if "symbol" in word.font.lower():
        return word.text in "\uf0b7\uf0a7\uf0a8\uf0de\uf02d"
    return word.text.isascii() or bool(BROKEN.match(word.text))


def _without_overprints(words: list[Word]) -> list[Word]:
    """Drop the duplicate words that make a shadow or fake bold.

    Where different words overlap, one was painted over. Only OCR can tell which, so both are dropped.
    """
    cells: dict[tuple[int, int], list[Word]] = defaultdict(list)
    kept, covered = [], set()
    for word in words:
        x0, y0, x1, y1 = word.box
        row, columns = int((y0 + y1) // 64), range(int(x0 // 128), int(x1 // 128) + 1)
        under = [
            other
            for y in (row - 1, row, row + 1)
            for x in columns
            for other in cells.get((y, x), ())
            if (box := other.box)[3] >= y0 and box[2] >= x0 and box[0] <= x1 and box[1] <= y1
        ]
        if under and any(other.text == word.text and word.box.share_in(other.box) > 0.7 for other in under):
            continue
        for other in under:
            if _collide(word, other):
                covered |= {id(word), id(other)}
        for column in columns:
            cells[row, column].append(word)
        kept.append(word)
    return [word for word in kept if id(word) not in covered]


def _collide(a: Word, b: Word) -> bool:
    alike = a.angle == b.angle and a.angle % 90 == 0 and max(a.size, b.size) < 1.6 * min(a.size, b.size)
    printed = not (a.invisible or b.invisible or a.field or b.field)
    lettered = min(sum(map(str.isalnum, word.text)) for word in (a, b)) >= 3
    return alike and printed and lettered and max(a.box.share_in(b.box), b.box.share_in(a.box)) > 0.45


def _is_suspect(words: Sequence[Word]) -> bool:
    """Whether one font's words look garbled enough to be checked with OCR."""
    if sum(len(word.text) for word in words) < 8:
        return False
    odd = sum(
        word.unmapped
        or bool(BROKEN.search(word.text) or _MOJIBAKE.search(word.text))
        or (word.text.isascii() and not _PLAUSIBLE.fullmatch(word.text.lower() if word.text.isupper() else word.text))
        for word in words
    )
    # Text with a shifted encoding may still look like words, but has an unusual share of vowels.
    letters = re.sub(r"[^a-z]", "", "".join(word.text for word in words).lower())
    vowels = sum(map(letters.count, "aeiouy"))
    return odd > 0.25 * len(words) or (len(letters) > 25 and not 0.25 < vowels / len(letters) < 0.62)


def _error_rate(words: Sequence[Word], image: Image, vision: Vision) -> float:
    """Estimate the words' character error rate, by comparing a sample of their lines with OCR."""
    lines = sorted(_lines(words), key=lambda line: -sum(len(word.text) for word in line))
    lines = lines[: max(_SAMPLE_LINES, len(lines) // 2)]
    lines = lines[:: max(1, len(lines) // _SAMPLE_LINES)][:_SAMPLE_LINES]
    claimed = _letters("".join(word.text for line in lines for word in line))
    if any(word.undrawn for line in lines for word in line):
        return 0.0
    if 2 * sum(map(_is_beyond_ocr, claimed)) > len(claimed) and not any(word.unmapped for word in words):
        return 0.0
    seen = [
        (letter, confidence)
        for reading in vision.read_lines([strip_under(line, image) for line in lines])
        for character, confidence in zip(reading.text, reading.confidences, strict=True)
        for letter in _letters(character)
    ]
    edits = Levenshtein.editops("".join(letter for letter, _ in seen), claimed)
    # With many differences the layer is wrong, whatever OCR's confidence. With few, count only the confident ones.
    doubtful = len(edits) / max(len(claimed), len(seen), 1)
    sure = sum(edit.tag != "insert" and seen[edit.src_pos][1] > _SURE for edit in edits) / max(len(seen), 1)
    return doubtful if doubtful > _FAIR_ERRORS else sure


def _lines(words: Sequence[Word]) -> Iterator[list[Word]]:
    line: list[Word] = []
    for word in words:
        if line:
            box, last = word.box, line[-1].box
            along, across = (box.overlap_y, box.overlap_x) if word.angle % 180 == 90 else (box.overlap_x, box.overlap_y)
            if len(line) == _SAMPLE_WORDS or along(last) < -1.5 * word.size or across(last) < 0.5 * word.size:
                yield line
                line = []
        line.append(word)
    yield line


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _is_beyond_ocr(letter: str) -> bool:
    """Whether PP-OCRv6 cannot read this letter. It knows only Latin, Chinese and Japanese."""
    return not (letter < "\u0250" or "\u3040" <= letter <= "\u30ff" or "\u3400" <= letter <= "\u9fff")
