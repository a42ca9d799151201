"""Cropping and rotating page images, which are RGB arrays of height × width × 3."""

import math
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import chain
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from folioflow.core.geometry import Box, Polygon, corners

Image: TypeAlias = NDArray[Any]
WHITE = (255, 255, 255)
# A larger page is shrunk to this, which still gives an A0 sheet 160 dpi.
MAX_PAGE_PIXELS = 40_000_000
# The edge threshold, in grey levels between neighbouring pixels. Bleed-through and paper grain stay below it, and faint
# pencil is above it.
INK_CONTRAST = 32
_BAR_SAMPLES = 12
_BAND = 128
_QUARTER_TURNS = {90.0: cv2.ROTATE_90_COUNTERCLOCKWISE, 180.0: cv2.ROTATE_180, 270.0: cv2.ROTATE_90_CLOCKWISE}
_RESULTS: dict[int, dict[object, tuple[object, Image]]] = {}


def bounds(image: Image) -> Box:
    return Box(0, 0, image.shape[1], image.shape[0])


def snap(box: Box, image: Image) -> Box:
    """The box grown to whole pixels and clipped to the image."""
    whole = Box(math.floor(box.x0), math.floor(box.y0), math.ceil(box.x1), math.ceil(box.y1)).clip(bounds(image))
    return whole if whole.area else Box(0, 0, 0, 0)


def cut(image: Image, box: Box) -> Image:
    """A view of the pixels under the box."""
    # This is called for every word and mark, so it avoids creating Box objects. Slicing clips the far edges.
    x0, y0, x1, y1 = box
    patch = image[max(0, math.floor(y0)) : max(0, math.ceil(y1)), max(0, math.floor(x0)) : max(0, math.ceil(x1))]
    return patch if patch.size else image[:0, :0]


def _kept(image: Image, name: object, compute: Callable[[], Image], version: object = None) -> Image:
    """Keep a result for as long as its image lives, if that is a rendered page. Another version replaces it.

    A rendered page is known by being read-only, which also means that the result stays true. The result is then too.
    """
    if image.flags.writeable or not image.flags.c_contiguous:
        return compute()
    if id(image) not in _RESULTS:
        weakref.finalize(image, _RESULTS.pop, id(image), None)
    results = _RESULTS.setdefault(id(image), {})
    if name not in results or results[name][0] != version:
        results[name] = version, compute()
        results[name][1].flags.writeable = False
    return results[name][1]


def once_per_page(compute: Callable[[Image], Image]) -> Callable[[Image], Image]:
    """Compute a function only once for a rendered page. Each caller gets a copy."""

    @wraps(compute)
    def cached(image: Image) -> Image:
        result = _kept(image, compute, lambda: compute(image))
        return result if result.flags.writeable else result.copy()

    return cached


def grey(image: Image) -> Image:
    """The image in grey. That of a rendered page is shared, and so is read-only."""
    return _kept(image, grey, lambda: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY))


def resize(image: Image, width: float, height: float) -> Image:
    size = (max(1, round(width)), max(1, round(height)))
    shrinks = size[0] * size[1] < image.shape[0] * image.shape[1]
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)


def shrink(image: Image, width: float, height: float) -> Image:
    """Resize a copy that is only searched. It is less smooth than that of `resize`, and takes a quarter of the time."""
    size = (max(1, round(width)), max(1, round(height)))
    # Linear interpolation skips no pixel as long as it at most halves the image.
    while image.shape[1] > 2 * size[0] and image.shape[0] > 2 * size[1]:
        image = cv2.resize(image, (-(-image.shape[1] // 2), -(-image.shape[0] // 2)))
    return cv2.resize(image, size)


@once_per_page
def ink_of(image: Image) -> Image:
    """Return a mask that is 1 at the edges of anything printed. It works for light text on a dark background too."""
    return edges_in(grey(image), (3, 3), INK_CONTRAST)


def edges_in(tones: Image, window: tuple[int, int], contrast: int) -> Image:
    """A mask that is 1 where the grey levels in a window, of this height and width, differ by over `contrast`."""
    edges, kernel, reach = np.empty(tones.shape, np.uint8), np.ones(window, np.uint8), window[0] // 2
    # A band stays in the processor's cache from one step to the next, which halves the time.
    for top in range(0, len(tones), _BAND):
        above = min(top, reach)
        steps = cv2.morphologyEx(tones[top - above : top + _BAND + reach], cv2.MORPH_GRADIENT, kernel)
        cv2.threshold(steps[above : above + _BAND], contrast, 1, cv2.THRESH_BINARY, edges[top : top + _BAND])
    return edges


def blobs(mask: Image) -> list[Box]:
    """The bounding box of each connected component of a mask."""
    return list(map(Box._make, blob_edges(mask).tolist()))


def blob_edges(mask: Image) -> Image:
    """Like `blobs`, as an array of N × 4 edges."""
    contours = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0] if cv2.hasNonZero(mask) else ()
    # A hole's contour runs the other way round. Asking OpenCV for the nesting is slow if there are many holes.
    outer = [cv2.boundingRect(contour) for contour in contours if cv2.contourArea(contour, True) <= 0]
    edges = np.array(outer, int).reshape(-1, 4)
    edges[:, 2:] += edges[:, :2]
    return edges


@dataclass(frozen=True)
class Turn:
    """Undoes a clockwise rotation of an image's content, and maps boxes between the two views."""

    degrees: float
    width: int
    height: int

    @classmethod
    def of(cls, image: Image, degrees: float) -> "Turn":
        return cls(degrees % 360, image.shape[1], image.shape[0])

    @property
    def upright_size(self) -> tuple[int, int]:
        cos, sin = abs(math.cos(math.radians(self.degrees))), abs(math.sin(math.radians(self.degrees)))
        return round(self.width * cos + self.height * sin), round(self.width * sin + self.height * cos)

    @cached_property
    def _matrix(self) -> Image:
        matrix = cv2.getRotationMatrix2D((self.width / 2, self.height / 2), self.degrees, 1.0)
        matrix[:, 2] += (np.array(self.upright_size) - (self.width, self.height)) / 2
        return matrix

    def image(self, image: Image) -> Image:
        if self.degrees % 90 == 0:
            return cv2.rotate(image, _QUARTER_TURNS[self.degrees]) if self.degrees else np.ascontiguousarray(image)
        # A tilted scan is needed upright for its words, for its layout and for the model.
        return _kept(image, Turn, lambda: self._warped(image), version=self)

    def _warped(self, image: Image) -> Image:
        return cv2.warpAffine(
            image, self._matrix, self.upright_size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE
        )

    def to_upright(self, box: Box) -> Box:
        """Map a box to the upright image.

        Its centre moves and its size is kept, which suits a word on a tilted page.
        """
        if not self.degrees:
            return box
        x, y = (self._matrix @ (box.cx, box.cy, 1)).tolist()
        width, height = (box.height, box.width) if round(self.degrees / 90) % 2 else (box.width, box.height)
        return Box(x, y, x, y).grow(width / 2, height / 2)

    def to_display(self, box: Box) -> Box:
        """Map an upright box to its bounding box on the displayed page."""
        if not self.degrees:
            return box
        return enclose(np.array(self.polygon_to_display(corners(box))))

    def polygon_to_upright(self, polygon: Polygon) -> Polygon:
        return _transform(polygon, self._matrix)

    def polygon_to_display(self, polygon: Polygon) -> Polygon:
        return _transform(polygon, cv2.invertAffineTransform(self._matrix))


def _transform(polygon: Polygon, matrix: Image) -> Polygon:
    return tuple((x, y) for x, y in (np.array([(x, y, 1) for x, y in polygon]) @ matrix.T).tolist())


def enclose(points: Image) -> Box:
    return Box(*points.min(axis=0).tolist(), *points.max(axis=0).tolist())


def long_runs(mask: Image, width: int, height: int) -> Image:
    """Keep the parts of a mask that can contain a solid bar of this size: a morphological opening."""
    runs = np.zeros(mask.shape, mask.dtype)
    if not mask.size:
        return runs
    width, height = width | 1, height | 1
    # Opening is slow for a long bar, so first find the rows and columns in which a sample of its pixels fits.
    across, down = (max(1, side // _BAR_SAMPLES) for side in (width, height))
    fits = _morph(mask[::down, ::across], cv2.MORPH_ERODE, width // across, height // down)
    x, y, columns, rows = cv2.boundingRect(fits)
    if not rows:
        return runs
    ys = slice(max(0, y * down - height), (y + rows) * down + height)
    xs = slice(max(0, x * across - width), (x + columns) * across + width)
    window: Any = (ys, xs)
    if height == 1:
        window = np.flatnonzero(fits.max(axis=1)), xs
    elif width == 1:
        window = ys, np.flatnonzero(fits.max(axis=0))
    runs[window] = _morph(mask[window], cv2.MORPH_OPEN, width, height)
    return runs


def _morph(mask: Image, operation: int, width: int, height: int) -> Image:
    bar = np.ones((height, width), np.uint8)
    return cv2.morphologyEx(np.ascontiguousarray(mask), operation, bar, borderType=cv2.BORDER_CONSTANT, borderValue=0)


def clear(mask: Image, boxes: Sequence[Box] | Image, dx: Image | float, dy: Image | float) -> None:
    """Zero the mask under many boxes, each grown by its margins."""
    # NumPy is slow to make an array of named tuples.
    numbers = boxes if isinstance(boxes, np.ndarray) else np.fromiter(chain.from_iterable(boxes), float)
    x0, y0, x1, y1 = numbers.reshape(-1, 4).T
    edges = np.stack([np.floor(x0 - dx), np.floor(y0 - dy), np.ceil(x1 + dx), np.ceil(y1 + dy)], axis=1)
    for left, top, right, bottom in edges.clip(0, max(mask.shape)).astype(int).tolist():
        mask[top:bottom, left:right] = 0


def cut_upright(image: Image, box: Box, rotation: float) -> Image:
    """Crop a block's box (0 to 1, as displayed), and rotate the crop so that its text is horizontal."""
    return level(cut(image, box.scale(image.shape[1], image.shape[0])), rotation)


def cut_quad(image: Image, quad: Image) -> Image:
    """Cut out a rectangle that is seen in perspective, given its corners in pixels, clockwise from its top left."""
    top, right, bottom, left = np.hypot(*(np.roll(quad, -1, axis=0) - quad).T)
    size = max(1, round(max(top, bottom))), max(1, round(max(left, right)))
    matrix = cv2.getPerspectiveTransform(quad.astype(np.float32), np.array(corners(Box(0, 0, *size)), np.float32))
    return cv2.warpPerspective(image, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)


def level(patch: Image, rotation: float) -> Image:
    """Rotate a crop of rotated text so that the text is horizontal."""
    if not patch.size:
        return patch
    turn = Turn.of(patch, rotation)
    upright = turn.image(patch)
    if rotation % 90 == 0:
        return upright
    # The crop is the bounding box of a tilted rectangle. Trim it to that rectangle, to remove neighbouring text.
    cos, sin = abs(math.cos(math.radians(rotation))), abs(math.sin(math.radians(rotation)))
    sides = np.linalg.lstsq([[cos, sin], [sin, cos]], [turn.width, turn.height])[0]
    surplus = np.clip(np.array(turn.upright_size) - np.maximum(sides, 4), 0, None) / 2
    return cut(upright, bounds(upright).grow(-surplus[0], -surplus[1]))
