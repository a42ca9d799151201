"""Finding the areas that need OCR: the ink that no word of the text layer covers."""

import math
from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from folioflow.core.geometry import Box, merge_touching
from folioflow.core.raster import (
    INK_CONTRAST,
    Image,
    blob_edges,
    blobs,
    bounds,
    clear,
    cut,
    grey,
    ink_of,
    long_runs,
    once_per_page,
    snap,
)
from folioflow.parser.content import Word, erase

# The mark height, in pixels, at which the detector has the best balance of accuracy and speed.
_MARK_HEIGHT = 13
_MAX_TILE_PIXELS = 2_500_000
# In pixels: ink this thick is no rule.
_THICK = 9
# In pixels: the end of a bar, with its edge.
_BAR_END = 3
Cluster = tuple[Box, list[Box]]


def spare_ink(image: Image, words: Sequence[Word]) -> Image:
    """The ink that is neither one of these words nor a straight line."""
    erase(words, spare := ink_of(image))
    if not cv2.hasNonZero(spare):
        return spare
    lines = cv2.bitwise_and(_straight_lines(image), spare)
    x, y, width, height = cv2.boundingRect(lines)
    if width:
        near = Box(x, y, x + width, y + height).grow(2 * _THICK)
        # Small text also merges into bars, but they are thicker than any rule.
        thick = cv2.dilate(long_runs(cut(spare, near), _THICK, _THICK), np.ones((_THICK, _THICK), np.uint8))
        cut(spare, near)[:] -= cv2.subtract(cut(lines, near), thick)
    return spare


@once_per_page
def _straight_lines(image: Image) -> Image:
    """Find the rules in all of the ink, because erasing the words breaks up those of a tight table."""
    ink = ink_of(image)
    length = max(60, min(ink.shape) // 20)
    return cv2.dilate(cv2.max(long_runs(ink, length, 1), long_runs(ink, 1, length)), np.ones((3, 3), np.uint8))


def clusters_of(ink: Image) -> list[Cluster]:
    """Cluster the marks (connected components) that are large enough to be letters. Returns each area and its marks."""
    found = blob_edges(ink)
    sides = found[:, 2:] - found[:, :2]
    marks = found[(sides.min(axis=1) >= 4) & (sides.max(axis=1) >= 7)]
    if not marks.size:
        return []
    reach = max(12, min(ink.shape) // 60) / 4
    blank = np.ones((ink.shape[0] // 4 + 1, ink.shape[1] // 4 + 1), np.uint8)
    clear(blank, marks / 4, reach, reach)
    areas = merge_touching(snap(patch.scale(4, 4), ink) for patch in blobs(1 - blank))
    centres = (marks[:, :2] + marks[:, 2:]) / 2
    held = ((area, marks[((centres >= area[:2]) & (centres < area[2:])).all(axis=1)]) for area in areas)
    return [(area, [Box(*mark) for mark in inside.tolist()]) for area, inside in held if inside.size]


def has_letters(cluster: Cluster, image: Image) -> bool:
    """False if all of its marks are plain bars, such as the double rule under a total."""
    for mark in cluster[1]:
        tones = grey(cut(image, mark))
        along = tones if mark.width > mark.height else tones.T
        middle = along[:, _BAR_END:-_BAR_END]
        if middle.shape[1] < len(middle) or np.ptp(middle, axis=1).max() > INK_CONTRAST:
            return True
    return False


def sideways_ink(ink: Image, clusters: Sequence[Cluster]) -> Image:
    """The part of the ink whose lines run up or down the page. The detector misses many such lines."""
    leans = [(area, _text_direction(cut(ink, area), marks)) for area, marks in clusters]
    sure = [(area, lean) for area, lean in leans if lean]
    sideways = np.zeros(ink.shape, ink.dtype)
    for area, lean in leans if any(lean < 0 for _, lean in sure) else ():
        # A single word or number does not show its direction, so it takes that of the nearest text that does.
        _, lean = min(
            sure, key=lambda other: math.hypot(min(0, area.overlap_x(other[0])), min(0, area.overlap_y(other[0])))
        )
        if lean < 0:
            cut(sideways, area)[:] = cut(ink, area)
    return sideways


def _text_direction(patch: Image, marks: Sequence[Box]) -> int:
    """Return 1 for horizontal text, -1 for sideways text, or 0 if it is unclear.

    Text merges into fewer pieces when it is smeared along its lines than across them.
    """
    sides = [(x1 - x0, y1 - y0) for x0, y0, x1, y1 in marks]
    thickness = median(map(min, sides))
    # At a usual resolution, many letters have merged into words already.
    runs = [width > height for width, height in sides if 0.4 * max(width, height) > min(width, height) >= thickness]
    if sum(runs) > max(3, len(marks) / 20, 0.9 * len(runs)):
        return 1
    smear = max(3, round(0.45 * thickness))
    smeared = (cv2.morphologyEx(patch, cv2.MORPH_CLOSE, np.ones(shape, np.uint8)) for shape in ((1, smear), (smear, 1)))
    across, down = (sum((x1 - x0) * (y1 - y0) > 20 for x0, y0, x1, y1 in blob_edges(mask).tolist()) for mask in smeared)
    length = sum(width - height for width, height in sides if max(width, height) > 2.5 * min(width, height) > 20)
    if across + 2 < 0.7 * down or (length > 100 and across <= down):
        return 1
    return -1 if down + 2 < 0.7 * across or (length < -100 and down <= across) else 0


def ocr_areas(ink: Image, clusters: Sequence[Cluster], has_layer: bool) -> list[tuple[Box, float]]:
    """Each area that may hold text, with the zoom at which to search it."""
    if has_layer:
        # On a page with a text layer, one or two marks are a bullet, an icon or a tall bracket.
        return [
            (area, _zoom(marks, area))
            for area, marks in clusters
            if len(marks) > 2 or any(mark.width > 1.8 * mark.height > 12 for mark in marks)
        ]
    # Without a text layer, search the whole page in as few calls as possible.
    whole = merge_touching((area for area, _ in clusters), max(ink.shape))
    return [(area, _zoom([mark for _, marks in clusters for mark in marks], area)) for area in whole]


def _zoom(marks: Sequence[Box], area: Box) -> float:
    thickness = median(min(mark.width, mark.height) for mark in marks)
    # Large headings must not shrink a page so far that its small print is missed.
    return min(max(_MARK_HEIGHT / thickness, min(1.0, 1100 / max(area.width, area.height))), 1.0)


def tiles(ink: Image, area: Box, zoom: float) -> list[Box]:
    """Cut an area that is too large for the detector along its white space."""
    if area.area * zoom**2 <= _MAX_TILE_PIXELS and max(area.width, area.height) * zoom <= 4000:
        return [area]
    patch = cut(ink, area)
    cuts = []
    for axis, profile in enumerate((patch.sum(axis=1), patch.sum(axis=0))):
        third = len(profile) // 3
        if len(profile) * zoom > 400:
            middle = np.convolve(profile[third : 2 * third], np.ones(5), "valid")
            cuts.append((middle.min() / max(1, middle.mean()), -len(profile), axis, third + 2 + int(middle.argmin())))
    _, _, axis, offset = min(cuts)
    if axis == 0:
        parts = area._replace(y1=area.y0 + offset), area._replace(y0=area.y0 + offset)
    else:
        parts = area._replace(x1=area.x0 + offset), area._replace(x0=area.x0 + offset)
    return [tile for part in parts for tile in tiles(ink, part, zoom)]


def without_words(image: Image, words: Sequence[Word], areas: Sequence[Box]) -> Image:
    """Return the image with the known words painted out, so that OCR does not read them again."""
    known = [word for word in words if not word.is_diagonal and any(area.touches(word.box) for area in areas)]
    image = image.copy() if known else image
    for word in known:
        patch = cut(image, word.box.grow(1, 0.06 * word.size + 1).clip(bounds(image)))
        patch[:] = np.median(np.concatenate([patch[0], patch[-1]]), axis=0)
    return image
