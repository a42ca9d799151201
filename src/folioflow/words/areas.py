"""Where OCR has to look: the ink that no word of the text layer accounts for."""

from collections.abc import Sequence
from statistics import median

import cv2
import numpy as np

from folioflow.content import Word
from folioflow.geometry import Box, merge_touching
from folioflow.raster import Image, blobs, bounds, cut, ink_of, long_runs, snap

# The detector does best, for its cost, on marks of about this many pixels.
_MARK_HEIGHT = 13
_MAX_TILE_PIXELS = 2_500_000


def spare_ink(image: Image, words: Sequence[Word]) -> Image:
    """The ink that is neither one of these words nor a straight line."""
    ink = ink_of(image)
    for word in words:
        cut(ink, word.box.grow(0.15 * word.size + 1))[:] = 0
    length = max(60, min(ink.shape) // 20)
    lines = cv2.dilate(cv2.max(long_runs(ink, length, 1), long_runs(ink, 1, length)), np.ones((3, 3), np.uint8))
    # Small type runs together into bars too, but they are thicker than any rule.
    lines[cv2.dilate(long_runs(ink, 9, 9), np.ones((9, 9), np.uint8)) > 0] = 0
    ink[lines > 0] = 0
    return ink


def ocr_areas(ink: Image, has_layer: bool) -> list[tuple[Box, float]]:
    """Each area that may hold text, with the zoom at which to search it."""
    marks = [mark for mark in blobs(ink) if min(mark.width, mark.height) >= 4 and max(mark.width, mark.height) >= 7]
    if not marks:
        return []
    reach = max(12, min(ink.shape) // 60)
    patches = np.zeros((ink.shape[0] // 4 + 1, ink.shape[1] // 4 + 1), np.uint8)
    for mark in marks:
        cut(patches, mark.grow(reach).scale(0.25, 0.25))[:] = 1
    areas = []
    # With no layer all the page is searched, in as few calls as can be.
    for area in merge_touching((patch.scale(4, 4) for patch in blobs(patches)), 0 if has_layer else max(ink.shape)):
        inside = [mark for mark in marks if area.holds(mark)]
        # Beside a layer, a mark or two is a bullet, an icon or a tall bracket.
        if not has_layer or len(inside) > 2 or any(mark.width > 1.8 * mark.height > 12 for mark in inside):
            areas.append((snap(area, ink), _zoom(inside, area)))
    return areas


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
    """A copy in which words that are known already are painted out, so that OCR does not read them again."""
    known = [word for word in words if any(area.touches(word.box) for area in areas)]
    image = image.copy() if known else image
    for word in known:
        patch = cut(image, word.box.grow(1, 0.06 * word.size + 1).clip(bounds(image)))
        patch[:] = np.median(np.concatenate([patch[0], patch[-1]]), axis=0)
    return image
