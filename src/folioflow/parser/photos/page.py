"""Reading a page's words, from a straightened copy if the page is a photo."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from folioflow.core.geometry import Box, corners
from folioflow.core.raster import Image, bounds, cut, grey, ink_of, snap
from folioflow.models.vision.seam import Vision
from folioflow.parser.content import UNREADABLE, PageContent, Word
from folioflow.parser.photos.guides import Guide, find_guides, text_guides
from folioflow.parser.photos.outline import Outline, find_outline
from folioflow.parser.photos.perspective import are_square, fit_perspective
from folioflow.parser.photos.warp import Warp
from folioflow.parser.words.ocr import ocr_words
from folioflow.parser.words.page import read_words

# As a share of the photo's longer side: how exactly the paper's edges are found, and how wide they are.
_EDGE_PRECISION, _EDGE_WIDTH = 0.002, 0.012
# In degrees: the most that text may still be tilted after its page was straightened, and what counts as level.
_MAX_TILT, _LEVEL = 3.0, 0.4
# In grey levels: the least contrast of print that OCR cannot read.
_PRINT_CONTRAST = 70
# The share of the characters that must be read again on the straightened page.
_MIN_KEPT = 0.97
# The grey level of a scan's paper, and the least share of its rim and of its printed part that have it.
_WHITE, _WHITE_RIM, _WHITE_PAPER = 245, 0.8, 0.5
_SAMPLE_STEP = 8


class Reading(NamedTuple):
    content: PageContent
    words: list[Word]
    warp: Warp | None = None
    """Set if `content` is a straightened copy."""


def read_page(content: PageContent, vision: Vision, languages: Sequence[str] = ()) -> Reading:
    """Read a page's words. A photo is straightened by the paper's edges, or else by the text's own lines.

    The straightened copy is used only if its text comes out straight, and it is cropped only if no text is cut off.
    """
    if content.words or not (frame := _photo_frame(content)):
        return Reading(content, read_words(content, vision, languages))
    is_white = _is_white(content.image, frame)
    outline = None if is_white else find_outline(cut(content.image, frame))
    kept, edges = np.array(corners(frame), float), []
    if outline:
        precision = _EDGE_PRECISION * max(frame.width, frame.height)
        edges = [Guide(side + frame[:2], precision) for side in outline.sides]
    is_cropped = outline is not None and not _has_text_outside(outline, cut(content.image, frame), vision)
    if outline and is_cropped:
        kept = outline.hull + frame[:2]
        if len(edges) >= len(corners(frame)) and (
            straight := _straightened(content, edges, frame, kept, vision, languages)
        ):
            return straight
    plain = Reading(content, read_words(content, vision, languages))
    # Rules are slow to find, and a white page whose lines and margins are square is a scan.
    if is_white and are_square(text_guides(plain.words), frame):
        return plain
    guides = find_guides(plain.words, content.image)
    if guides and (is_cropped or fit_perspective([*guides, *edges], frame).has_keystone):
        straight = _straightened(content, [*guides, *edges], frame, kept, vision, languages)
        if straight and _legible(straight.words) >= _MIN_KEPT * _legible(plain.words):
            return straight
    return plain


def _photo_frame(content: PageContent) -> Box | None:
    """The place of the picture that may be a photo: the whole page, or a PDF page's only content."""
    if not content.pictures:
        return bounds(content.image)
    frame = snap(max(content.pictures, key=lambda picture: picture.area), content.image)
    # The picture's outermost pixels are blended with the page.
    inner = frame.grow(-2)
    return inner if inner.area and not _has_ink_outside(frame.grow(2), content.image) else bounds(content.image)


def _has_ink_outside(box: Box, image: Image) -> bool:
    if snap(box, image) == bounds(image):
        return False
    cut(ink := ink_of(image), box)[:] = 0
    return cv2.hasNonZero(ink)


def _is_white(image: Image, frame: Box) -> bool:
    """Whether both the picture's rim and the paper among its print are white, so that no desk shows."""
    white = cut(grey(image), frame)[::_SAMPLE_STEP, ::_SAMPLE_STEP] >= _WHITE
    x, y, width, height = cv2.boundingRect((~white).view(np.uint8))
    rim = np.concatenate([white[0], white[-1], white[:, 0], white[:, -1]])
    return bool(width and rim.mean() > _WHITE_RIM and white[y : y + height, x : x + width].mean() > _WHITE_PAPER)


def _has_text_outside(outline: Outline, photo: Image, vision: Vision) -> bool:
    hull = outline.hull.round().astype(np.int32)
    page = cv2.fillConvexPoly(np.zeros(photo.shape[:2], np.uint8), hull, 1)
    cv2.polylines(page, [hull], isClosed=True, color=1, thickness=round(_EDGE_WIDTH * max(photo.shape)))
    desk = photo.copy()
    desk[page > 0] = cv2.mean(photo, 1 - page)[:3]
    return any(_is_text(word, desk) for word in ocr_words(desk, [], vision))


def _is_text(word: Word, desk: Image) -> bool:
    """Whether a word on the desk is text. OCR also finds lone characters and unreadable lines in the grain of wood."""
    if word.text != UNREADABLE:
        return len(word.text) > 1
    patch = cut(desk, word.box)
    return bool(patch.size and np.ptp(np.percentile(grey(patch), (5, 95))) > _PRINT_CONTRAST)


def _straightened(
    content: PageContent, guides: Sequence[Guide], frame: Box, kept: Image, vision: Vision, languages: Sequence[str]
) -> Reading | None:
    """Read the page with the guides' perspective undone. Returns None if its text is not straight then."""
    warp = Warp.of(fit_perspective(guides, frame).matrix, kept, content.image)
    if warp is None:
        return None
    page = PageContent(warp.image(content.image), content.scale)
    words = read_words(page, vision, languages)
    after = find_guides(words, page.image)
    rest = fit_perspective(after, bounds(page.image))
    if not words or rest.has_keystone or abs(rest.degrees) > _MAX_TILT:
        return None
    # Level text on a slanting panel was straighter before.
    lines = np.array([guide.ends for guide in after])
    if lines.size and _tilt(warp.pixels_in_photo(lines)) < min(_LEVEL, _tilt(lines) - _LEVEL):
        return None
    return Reading(page, words, warp)


def _tilt(lines: Image) -> float:
    """In degrees: how far the usual line is from level or upright, in the direction that is worse."""
    sides = abs(lines[:, 1] - lines[:, 0])
    tilts, directions = np.degrees(np.arctan2(sides.min(axis=1), sides.max(axis=1))), sides.argmax(axis=1)
    return max(float(np.median(tilts[directions == direction])) for direction in set(directions.tolist()))


def _legible(words: Sequence[Word]) -> float:
    """The number of characters that are probably right."""
    return sum(len(word.text) * word.confidence for word in words)
