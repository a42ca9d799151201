"""Which words of a text layer are really on the page."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import cv2
from rapidfuzz.distance import Indel

from folioflow.content import PageContent, Word
from folioflow.geometry import Box, union
from folioflow.raster import Image, bounds, cut, cut_upright, grey, resize
from folioflow.vision.seam import LINE_HEIGHT, Vision

# Controls, private use and the replacement character: no reader can make anything of these.
BROKEN = re.compile(r"[\x00-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff]")
_PLAUSIBLE = re.compile(r"\W*(?:[A-Z]?[a-z]*[aeiouy][a-z]*|[AEIOUY][a-z]*|[\d\W]+|[A-Za-z]{1,3})(?:\W+\w+)*\W*")
_MOJIBAKE = re.compile(r"[\xc0-\xff]{4}|[\xc2-\xc3][\x80-\xbf]")
_SYMBOL_FONT = re.compile(r"(?i)symbol|wingding|webding|dingbat|awesome")
_SAMPLE_LINES, _SAMPLE_WORDS = 4, 8
# How well a sample must agree with OCR. A font is either right or gibberish; an earlier OCR is right by degrees.
_FONT_AGREEMENT, _SCAN_AGREEMENT = 0.6, 0.96


def sound_words(content: PageContent, vision: Vision) -> list[Word]:
    """Ink that these leave uncovered goes to OCR, so a word that is dropped here is not lost."""
    tones = grey(content.image)
    words = _once([_mend(word) for word in content.words if _shows(word, tones)])
    scanned = [picture for picture in content.pictures if picture.area > 0.7 * bounds(tones).area]
    groups: dict[str | None, list[Word]] = defaultdict(list)
    for word in words:
        groups[None if word.invisible else word.font].append(word)
    unsound = set()
    for font, group in groups.items():
        if font is None:
            # Invisible text is worth keeping only as a good transcript of a picture.
            pictured = sum(any(picture.holds(word.box) for picture in content.pictures) for word in group)
            sound = 2 * pictured > len(group) and _agrees(group, content.image, vision, _SCAN_AGREEMENT)
        elif scanned and 2 * len(group) > len(words):
            # Some scanners hide their OCR behind the picture instead.
            sound = _agrees(group, content.image, vision, _SCAN_AGREEMENT)
        else:
            sound = not _is_suspect(group) or _agrees(group, content.image, vision, _FONT_AGREEMENT)
        if not sound:
            unsound.add(font)
    return [word for word in words if (None if word.invisible else word.font) not in unsound]


def _shows(word: Word, tones: Image) -> bool:
    """False for text in the paper's colour, under a plain patch, or drawn with no ink."""
    patch = cut(tones, word.box)
    if not patch.size:
        return False
    darkest, lightest, _, _ = cv2.minMaxLoc(patch)
    return lightest - darkest > 12


def _mend(word: Word) -> Word:
    """A lone glyph of a symbol font is a bullet; a stray one in a word is no reason to lose the word."""
    if len(word.text) == 1 and _SYMBOL_FONT.search(word.font) and _is_ornament(word):
        return replace(word, text="•", unmapped=False)
    if len(word.text) > 2 and BROKEN.match(word.text) and not BROKEN.search(word.text, 1) and word.text[0] >= "\uf000":
        return replace(word, text="•" + word.text[1:], unmapped=False)
    return word


def _is_ornament(word: Word) -> bool:
    if "symbol" in word.font.lower():
        return word.text in "\uf0b7\uf0a7\uf0a8\uf0de\uf02d"
    return word.text.isascii() or bool(BROKEN.match(word.text))


def _once(words: list[Word]) -> list[Word]:
    """Drop the copies that make a shadow or a false bold."""
    places: dict[tuple[str, int], list[Box]] = defaultdict(list)
    kept = []
    for word in words:
        band = int(word.box.cy // 32)
        near = (box for offset in (-1, 0, 1) for box in places.get((word.text, band + offset), ()))
        if not any(word.box.share_in(box) > 0.7 for box in near):
            places[word.text, band].append(word.box)
            kept.append(word)
    return kept


def _is_suspect(words: Sequence[Word]) -> bool:
    """Whether one font's words look odd enough to be worth a look at the pixels."""
    if sum(len(word.text) for word in words) < 8:
        return False
    odd = sum(
        word.unmapped
        or bool(BROKEN.search(word.text) or _MOJIBAKE.search(word.text))
        or (word.text.isascii() and not _PLAUSIBLE.fullmatch(word.text.lower() if word.text.isupper() else word.text))
        for word in words
    )
    return odd > 0.25 * len(words)


def _agrees(words: Sequence[Word], image: Image, vision: Vision, needed: float) -> bool:
    """Read a few of the lines from the picture, and compare."""
    lines = sorted(_lines(words), key=lambda line: -sum(len(word.text) for word in line))
    lines = lines[: max(_SAMPLE_LINES, len(lines) // 2)]
    lines = lines[:: max(1, len(lines) // _SAMPLE_LINES)][:_SAMPLE_LINES]
    claimed = _letters("".join(word.text for line in lines for word in line))
    if 2 * sum(map(_is_beyond_ocr, claimed)) > len(claimed) and not any(word.unmapped for word in words):
        return True
    readings = vision.read_lines([_strip(line, image) for line in lines])
    return Indel.normalized_similarity(claimed, _letters("".join(reading.text for reading in readings))) >= needed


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


def _strip(line: Sequence[Word], image: Image) -> Image:
    box = union(word.box for word in line).grow(0.15 * line[0].size)
    crop = cut_upright(image, box.scale(1 / image.shape[1], 1 / image.shape[0]), line[0].angle)
    return resize(crop, min(3200, crop.shape[1] * LINE_HEIGHT / crop.shape[0]), LINE_HEIGHT)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text))).casefold()


def _is_beyond_ocr(letter: str) -> bool:
    """PP-OCRv6 knows Latin, Chinese and Japanese, and so cannot judge a layer in another script."""
    return not (letter < "\u0250" or "\u3040" <= letter <= "\u30ff" or "\u3400" <= letter <= "\u9fff")
