"""PP-DocLayoutV3's labels, and the PaddleOCR-VL pipeline's rules for turning its raw boxes into regions."""

from typing import NamedTuple

import numpy as np

from folioflow.document import Kind
from folioflow.geometry import Box
from folioflow.raster import Image
from folioflow.vision.seam import Detection, Layout

SIDE = 800
THRESHOLD = 0.3
# In the order of their class ids. Logos in the margins and the frame around a bibliography make no block.
KINDS: dict[str, Kind | None] = {
    "abstract": "paragraph",
    "algorithm": "code",
    "aside_text": "footer",
    "chart": "chart",
    "content": "paragraph",
    "display_formula": "formula",
    "doc_title": "title",
    "figure_title": "caption",
    "footer": "footer",
    "footer_image": None,
    "footnote": "footnote",
    "formula_number": "paragraph",
    "header": "header",
    "header_image": None,
    "image": "figure",
    "inline_formula": "formula",
    "number": "page_number",
    "paragraph_title": "heading",
    "reference": None,
    "reference_content": "paragraph",
    "seal": "seal",
    "table": "table",
    "text": "paragraph",
    "vertical_text": "paragraph",
    "vision_footnote": "caption",
}
LABELS = list(KINDS)
# A box that lies inside one of these is part of it.
ABSORBING = [
    LABELS.index(name) for name in ("chart", "display_formula", "doc_title", "inline_formula", "paragraph_title")
]
_PICTURES = {"image", "seal", "chart"}
_MIN_SIDE = 6


class Found(NamedTuple):
    label: str
    score: float
    box: Box


def as_layout(found: list[Found]) -> Layout:
    detections = [Detection(kind, box, score) for label, score, box in found if (kind := KINDS[label])]
    return Layout(detections, authoritative=True)


def select(rows: Image, width: int, height: int) -> list[Found]:
    """Regions in reading order, from rows of class id, score, four edges in pixels, and rank in that order."""
    rows = rows[rows[:, 1] > THRESHOLD].astype(np.float64)
    rows[:, 2:6] = rows[:, 2:6].round()
    rows = _without_absorbed(_without_backdrop(_suppress(rows), width, height))
    page = Box(0, 0, width, height)
    ordered = rows[np.argsort(rows[:, 6], kind="stable")].tolist()
    found = [Found(LABELS[int(row[0])], row[1], Box(*row[2:6]).clip(page)) for row in ordered]
    return _without_overlaps([each for each in found if each.box.area and each.label != "reference"])


def _shared_areas(boxes: Image, extra: int = 0) -> Image:
    """The area that each pair of boxes shares. The diagonal holds their own."""
    sides = np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2]) + extra
    return np.asarray(sides.clip(0).prod(axis=2))


def _suppress(rows: Image) -> Image:
    rows = rows[np.argsort(-rows[:, 1], kind="stable")]
    shared = _shared_areas(rows[:, 2:6], extra=1)
    areas = shared.diagonal()
    clash = shared / (areas[:, None] + areas - shared) >= np.where(rows[:, None, 0] == rows[:, 0], 0.6, 0.98)
    kept = np.ones(len(rows), bool)
    for i in range(len(rows)):
        if kept[i]:
            kept[i + 1 :] &= ~clash[i, i + 1 :]
    return rows[kept]


def _without_backdrop(rows: Image, width: int, height: int) -> Image:
    """A picture that fills the page is the scan itself."""
    edges = rows[:, 2:6].clip(0, (width, height, width, height))
    shares = (edges[:, 2:] - edges[:, :2]).prod(axis=1) / (width * height)
    backdrop = (rows[:, 0] == LABELS.index("image")) & (shares > (0.82 if width > height else 0.93))
    return rows if backdrop.all() else rows[~backdrop]


def _without_absorbed(rows: Image) -> Image:
    shared = _shared_areas(rows[:, 2:6])
    inside = shared / np.maximum(1, shared.diagonal())[:, None] >= 0.9
    np.fill_diagonal(inside, False)
    return np.asarray(rows[~inside[:, np.isin(rows[:, 0], ABSORBING)].any(axis=1)])


def _without_overlaps(found: list[Found]) -> list[Found]:
    shared = _shared_areas(np.array([each.box for each in found]).reshape(-1, 4))
    overlap = shared / np.minimum(shared.diagonal()[:, None], shared.diagonal())
    dropped: set[int] = set()
    for i, first in enumerate(found):
        if min(first.box.width, first.box.height) < _MIN_SIDE:
            dropped.add(i)
        for j in np.flatnonzero(overlap[i] > 0.5).tolist():
            if j <= i or {i, j} & dropped:
                continue
            if inline := {k for k in (i, j) if found[k].label == "inline_formula"}:
                dropped |= inline
            elif overlap[i, j] > 0.7 and not _may_overlap({first.label, found[j].label}):
                dropped.add(j if first.box.area >= found[j].box.area else i)
    return [each for i, each in enumerate(found) if i not in dropped]


def _may_overlap(labels: set[str]) -> bool:
    """Text may lie on a picture, and a picture in a table."""
    return len(labels) == 2 and bool(labels & _PICTURES)
