"""All the words of a page, each from the cheapest reader that is right."""

from dataclasses import replace

from folioflow.content import UNREADABLE, PageContent, Word
from folioflow.vision.seam import Vision
from folioflow.words.ocr import ocr_words
from folioflow.words.strips import strip_under
from folioflow.words.trust import BROKEN, sound_words

_SURE = 0.9


def read_words(content: PageContent, vision: Vision) -> list[Word]:
    layer = _respelt(sound_words(content, vision), content, vision)
    words = [*layer, *ocr_words(content.image, layer, vision)]
    for index, word in enumerate(words):
        word.index = index
    return words


def _respelt(layer: list[Word], content: PageContent, vision: Vision) -> list[Word]:
    """A sound font may still lack the meaning of a few glyphs, ligatures above all. OCR reads just those words."""
    broken = [i for i, word in enumerate(layer) if BROKEN.search(word.text)]
    readings = vision.read_lines([strip_under([layer[i]], content.image) for i in broken]) if broken else []
    for i, reading in zip(broken, readings, strict=True):
        word, text = layer[i], "".join(reading.text.split())
        confidence = min(reading.confidences, default=0)
        # A letter or two alone give OCR too little to go by.
        if confidence > (0.5 if len(text) > 3 else _SURE) and len(text) >= len(BROKEN.sub("", word.text)):
            layer[i] = replace(word, text=text, confidence=confidence)
        else:
            layer[i] = replace(word, text=BROKEN.sub(UNREADABLE, word.text), confidence=0.0)
    return layer
