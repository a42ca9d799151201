"""From a PDF page's own coordinates to pixels of its render."""

from dataclasses import dataclass
from typing import Any

from folioflow.geometry import Box


@dataclass(frozen=True)
class Placement:
    visible: Box
    """The crop box. As everywhere in page space, y grows upwards."""
    rotation: int
    scale: float

    @classmethod
    def of(cls, page: Any, scale: float) -> "Placement":
        return cls(Box(*page.get_bbox()), page.get_rotation(), scale)

    def box(self, place: Box) -> Box:
        left, right = place.x0 - self.visible.x0, place.x1 - self.visible.x0
        top, bottom = self.visible.y1 - place.y1, self.visible.y1 - place.y0
        width, height = self.visible.width, self.visible.height
        for _ in range(self.rotation // 90):
            left, top, right, bottom = height - bottom, left, height - top, right
            width, height = height, width
        return Box(left, top, right, bottom).scale(self.scale, self.scale)
