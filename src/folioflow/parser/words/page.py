"""Collecting a page's words from its text layer, and from OCR where the layer is missing or wrong."""

import re
from collections.abc import Sequence
from dataclasses import replace

from rapidfuzz.distance import Indel

from folioflow.core.raster import Image
from folioflow.models.vision.seam import Vision
from folioflow.parser.content import UNREADABLE, PageContent, Word
from folioflow.parser.words.amounts import with_dollar_signs
from folioflow.parser.words.directions import amend_upright
from folioflow.parser.words.leftovers import read_leftovers
from folioflow.parser.words.ocr import ocr_words
from folioflow.parser.words.other_scripts.repairs import with_broken_words_read
from folioflow.parser.words.strips import box_under, strip_under
from folioflow.parser.words.ticks.place import with_ticks
from folioflow.parser.words.trust import BROKEN, judge_layer

# Below this confidence, a word of an earlier OCR layer is preferred to ours.
_SURE = 0.9
# In ems: the widest piece of a letter that an earlier OCR layer's box cuts off, and how far from the box it can be.
_SLIVER_WIDTH, _SLIVER_GAP = 0.55, 0.15
# A word with a broken glyph before small letters, as a ligature is. Its own letters are context enough.
_LIGATURED = re.compile(rf"[A-Za-z]*{BROKEN.pattern}[a-z]{{2,}}")


def read_words(content: PageContent, vision: Vision, languages: Sequence[str] = ()) -> list[Word]:
    sound, fair = judge_layer(content, vision)
    sound = with_broken_words_read(sound, content.image, vision, languages) if languages else sound
    layer = _repair_broken_words(sound, content, vision)
    read = ocr_words(content.image, layer, vision, languages)
    words = [*layer, *(_prefer_earlier_ocr(word, fair) for word in read if not _is_sliver(word, layer))]
    words = amend_upright(words, content.image, lambda upright, image: _completed(upright, image, vision))
    for index, word in enumerate(words):
        word.index = index
    return words


def _completed(words: list[Word], image: Image, vision: Vision) -> list[Word]:
    """Add what neither a text layer nor the line detector gives: ticks, and lone digits and signs."""
    return with_dollar_signs(read_leftovers(with_ticks(words, image, vision), image, vision))


def _is_sliver(word: Word, layer: Sequence[Word]) -> bool:
    """Whether OCR has read the end of a word that an earlier OCR layer has, but with too short a box.

    Beside a number it is kept, since it may be a digit that the layer lacks.
    """
    return len(word.text) == 1 and any(
        other.invisible
        and word.box.width < _SLIVER_WIDTH * other.size
        and other.box.y0 < word.box.cy < other.box.y1
        and word.box.overlap_x(other.box) > -_SLIVER_GAP * other.size
        and not any(map(str.isdigit, other.text))
        for other in layer
    )


def _prefer_earlier_ocr(word: Word, earlier: list[Word]) -> Word:
    """Replace a low-confidence word's text with that of the scan's earlier OCR layer, if the two are similar."""
    for other in earlier if word.confidence < _SURE else ():
        if word.box.holds(other.box) and Indel.normalized_similarity(word.text, other.text) > 0.6:
            return replace(word, text=other.text)
    return word


def _repair_broken_words(layer: list[Word], content: PageContent, vision: Vision) -> list[Word]:
    """Use OCR on the text layer's words that have unmapped glyphs, such as ligatures and symbols."""
    contexts = {i: _with_neighbours(layer, i) for i, word in enumerate(layer) if BROKEN.search(word.text)}
    if not contexts:
        return layer
    readings = vision.read_lines([strip_under(context, content.image) for context in contexts.values()])
    for (i, context), reading in zip(contexts.items(), readings, strict=True):
        word, strip = layer[i], box_under(context)
        reach = word.box.grow(0.1 * word.size)
        own = [
            (character, confidence)
            for character, position, confidence in zip(
                reading.text, reading.positions, reading.confidences, strict=True
            )
            if not character.isspace()
            and (len(context) == 1 or reach.x0 <= strip.x0 + position * strip.width <= reach.x1)
        ]
        confidence = min((confidence for _, confidence in own), default=0)
        if confidence > 0.5 and len(own) >= len(BROKEN.sub("", word.text)):
            layer[i] = replace(word, text="".join(character for character, _ in own), confidence=confidence)
        else:
            layer[i] = replace(word, text=BROKEN.sub(UNREADABLE, word.text), confidence=0.0)
    return layer


def _with_neighbours(words: list[Word], index: int) -> list[Word]:
    """Return a word with its neighbours on the line, because OCR needs context to read a symbol."""
    word = words[index]
    if word.angle or _LIGATURED.fullmatch(word.text):
        return [word]
    near = word.box.grow(1.5 * word.size, 0)
    return [
        other
        for other in words[max(0, index - 1) : index + 2]
        if other.box.touches(near) and abs(other.box.cy - word.box.cy) < 0.4 * word.size
    ]
