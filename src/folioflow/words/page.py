"""All the words of a page, each from the cheapest reader that is right."""

from dataclasses import replace

from folioflow.content import UNREADABLE, PageContent, Word
from folioflow.vision.seam import Vision
from folioflow.words.ocr import ocr_words
from folioflow.words.trust import BROKEN, sound_words


def read_words(content: PageContent, vision: Vision) -> list[Word]:
    layer = sound_words(content, vision)
    seen = ocr_words(content.image, [word for word in layer if not BROKEN.search(word.text)], vision)
    words = []
    for word in layer:
        if not BROKEN.search(word.text):
            words.append(word)
        elif found := [other for other in seen if word.box.touches(other.box) and _is_same_place(word, other)]:
            # OCR mends the spelling; the place and the style are still the layer's.
            seen = [other for other in seen if other not in found]
            text = " ".join(other.text for other in sorted(found, key=lambda other: other.box.x0))
            words.append(replace(word, text=text, reader="ocr", confidence=min(other.confidence for other in found)))
        else:
            words.append(replace(word, text=BROKEN.sub(UNREADABLE, word.text), confidence=0.0))
    return [replace(word, index=index) for index, word in enumerate([*words, *seen])]


def _is_same_place(word: Word, other: Word) -> bool:
    return other.text != UNREADABLE and (word.box.holds(other.box) or other.box.holds(word.box))
