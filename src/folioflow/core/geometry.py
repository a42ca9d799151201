"""Axis-aligned boxes and convex polygons, measured from the top left."""

from collections.abc import Iterable
from typing import NamedTuple, TypeAlias


class Box(NamedTuple):
    # Layout calls these methods for pairs of words, so the busiest avoid the cost of calling `min` and `max`.
    x0: float
    y0: float
    x1: float
    y1: float

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def height(self) -> float:
        return self.y1 - self.y0

    @property
    def area(self) -> float:
        return max(0.0, self.x1 - self.x0) * max(0.0, self.y1 - self.y0)

    @property
    def cx(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def cy(self) -> float:
        return (self.y0 + self.y1) / 2

    def overlap_x(self, other: "Box") -> float:
        """The width that both share; a negative value is the gap between them."""
        return (other.x1 if other.x1 < self.x1 else self.x1) - (other.x0 if other.x0 > self.x0 else self.x0)

    def overlap_y(self, other: "Box") -> float:
        """The height that both share; a negative value is the gap between them."""
        return (other.y1 if other.y1 < self.y1 else self.y1) - (other.y0 if other.y0 > self.y0 else self.y0)

    def touches(self, other: "Box") -> bool:
        return self.x0 <= other.x1 and other.x0 <= self.x1 and self.y0 <= other.y1 and other.y0 <= self.y1

    def share_in(self, other: "Box") -> float:
        """The share of this box's area that lies inside the other."""
        return self.clip(other).area / self.area if self.area else float(other.holds(self))

    def holds(self, other: "Box") -> bool:
        """Whether the other box's centre is inside this one. So a word belongs to only one of two adjacent boxes."""
        return self.y0 <= (other.y0 + other.y1) / 2 < self.y1 and self.x0 <= (other.x0 + other.x1) / 2 < self.x1

    def clip(self, other: "Box") -> "Box":
        return Box(max(self.x0, other.x0), max(self.y0, other.y0), min(self.x1, other.x1), min(self.y1, other.y1))

    def grow(self, dx: float, dy: float | None = None) -> "Box":
        dy = dx if dy is None else dy
        return Box(self.x0 - dx, self.y0 - dy, self.x1 + dx, self.y1 + dy)

    def shift(self, dx: float, dy: float) -> "Box":
        return Box(self.x0 + dx, self.y0 + dy, self.x1 + dx, self.y1 + dy)

    def scale(self, sx: float, sy: float) -> "Box":
        return Box(self.x0 * sx, self.y0 * sy, self.x1 * sx, self.y1 * sy)


UNIT = Box(0.0, 0.0, 1.0, 1.0)
Polygon: TypeAlias = tuple[tuple[float, float], ...]


def corners(box: Box) -> Polygon:
    return (box.x0, box.y0), (box.x1, box.y0), (box.x1, box.y1), (box.x0, box.y1)


def around(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def union(boxes: Iterable[Box]) -> Box:
    (x0, y0, x1, y1), *rest = boxes
    for left, top, right, bottom in rest:
        x0, x1 = left if left < x0 else x0, right if right > x1 else x1
        y0, y1 = top if top < y0 else y0, bottom if bottom > y1 else y1
    return Box(x0, y0, x1, y1)


def merge_touching(boxes: Iterable[Box], margin: float = 0.0) -> list[Box]:
    """Merge boxes until no two lie within `margin` of each other."""
    merged: list[Box] = []
    for box in boxes:
        while near := list(filter(box.grow(margin).touches, merged)):
            merged = [other for other in merged if other not in near]
            box = union([box, *near])
        merged.append(box)
    return merged


def merge_spans(spans: Iterable[tuple[float, float]], gap: float = 0.0) -> list[tuple[float, float]]:
    """Merge intervals that lie within `gap` of each other, and return them in ascending order."""
    merged: list[tuple[float, float]] = []
    for start, end in sorted(spans):
        if merged and start <= merged[-1][1] + gap:
            merged[-1] = (merged[-1][0], max(merged[-1][1], end))
        else:
            merged.append((start, end))
    return merged
