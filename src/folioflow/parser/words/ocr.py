"""Detecting and recognising text lines in parts of a page, in any orientation."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import cv2
import numpy as np

from folioflow.core.geometry import Box
from folioflow.core.raster import Image, Turn, cut, enclose, shrink, snap
from folioflow.models.vision.seam import Vision
from folioflow.parser.content import Word
from folioflow.parser.words.areas import (
    Cluster,
    clusters_of,
    has_letters,
    ocr_areas,
    sideways_ink,
    spare_ink,
    tiles,
    without_words,
)
from folioflow.parser.words.drawings import without_drawings
from folioflow.parser.words.lines import Line, read_either_way_up, side
from folioflow.parser.words.other_scripts.rereading import read_other_scripts
from folioflow.parser.words.scripts import without_look_alikes

# In pixels of the detector's input: how far a tile is searched beyond its edges.
_TILE_OVERLAP = 48


def ocr_words(image: Image, known: Sequence[Word], vision: Vision, languages: Sequence[str] = ()) -> list[Word]:
    """The words on the page that are not among the known ones. Lines in the extra `languages` go to Tesseract."""
    ink = spare_ink(image, known)
    clusters = clusters_of(ink)
    for area, _ in (bars := [cluster for cluster in clusters if known and not has_letters(cluster, image)]):
        cut(ink, area)[:] = 0
    if not (clusters := [cluster for cluster in clusters if cluster not in bars]):
        return []
    sideways = sideways_ink(ink, clusters)
    lines = _read_ink(image, sideways, 90, known, vision)
    # Closely set rows of short numbers look like sideways lines. Searched that way, they lose digits.
    if 2 * sum(len(w.text) for line in lines for w in line.words if round(w.angle / 90) % 2 == 0) > _characters(lines):
        lines, sideways = [], np.zeros_like(ink)
    whole = None if cv2.hasNonZero(sideways) else clusters
    ink -= sideways
    lines = [*_read_ink(image, ink, 0, known, vision, whole), *lines]
    lines = read_other_scripts(lines, image, known, vision, languages) if languages else lines
    lines = without_drawings(lines, known, image)
    _mark_bold(lines)
    sure = [*known, *(word for line in lines if line.is_other_script for word in line.words)]
    judged = iter(without_look_alikes([line.words for line in lines if not line.is_other_script], sure))
    return [word for line in lines for word in (line.words if line.is_other_script else next(judged))]


def _characters(lines: Sequence[Line]) -> int:
    return sum(len(word.text) for line in lines for word in line.words)


def _read_ink(
    image: Image, ink: Image, degrees: int, known: Sequence[Word], vision: Vision, clusters: list[Cluster] | None = None
) -> list[Line]:
    """Read the ink whose lines are rotated by `degrees`. `clusters` are its clusters, if they are already found."""
    if not cv2.hasNonZero(ink):
        return []
    turn = Turn.of(image, degrees)
    mask = turn.image(ink)
    if not (areas := ocr_areas(mask, clusters or clusters_of(mask), has_layer=bool(known))):
        return []
    clean = turn.image(without_words(image, known, [turn.to_display(area) for area, _ in areas]))
    return [
        Line(
            [replace(word, box=turn.to_display(word.box), angle=(word.angle + degrees) % 360) for word in words],
            weight,
            np.array(turn.polygon_to_display(quad.tolist()), np.float32),
        )
        for words, weight, quad, _ in _search(clean, mask, areas, vision)
    ]


def _search(image: Image, ink: Image, areas: Sequence[tuple[Box, float]], vision: Vision) -> list[Line]:
    level, upright = [], []
    for area, zoom in areas:
        for quad in (quad for tile in tiles(ink, area, zoom) for quad in _find(image, ink, area, tile, zoom, vision)):
            # The digit 1 is also taller than it is wide, but not by this much.
            if side(quad, 3) > 2.5 * side(quad, 1):
                upright.append(np.roll(quad, -1, axis=0))
            else:
                level.append(quad)
    return [line for group in (level, upright) for line in read_either_way_up(image, group, vision)]


def _find(image: Image, ink: Image, area: Box, tile: Box, zoom: float, vision: Vision) -> list[Image]:
    """Detect the lines whose centre is in a tile. The tile is searched with a margin."""
    if not cut(ink, tile).any():
        return []
    window = snap(tile.grow(_TILE_OVERLAP / zoom).clip(area), image)
    patch = shrink(cut(image, window), window.width * zoom, window.height * zoom)
    quads = vision.find_lines(patch) * (window.width / patch.shape[1], window.height / patch.shape[0])
    own = [_clip_to_tile(quad, tile, ink) for quad in (quads + window[:2]).astype(np.float32)]
    # A line with no ink under it is bleed-through from the other side of the sheet.
    inked = (quad for quad in own if min(side(quad, 1), side(quad, 3)) > 2 and cut(ink, enclose(quad)).any())
    return [quad for quad in inked if tile.holds(enclose(quad))]


def _clip_to_tile(quad: Image, tile: Box, ink: Image) -> Image:
    """Clip a line that continues into the next tile, so that the words in the overlap are not read twice."""
    box = enclose(quad)
    beyond = (box._replace(x1=tile.x0), box._replace(x0=tile.x1))
    if box.width > box.height and any(part.x0 < part.x1 and cut(ink, part).any() for part in beyond):
        quad[:, 0] = quad[:, 0].clip(tile.x0, tile.x1)
    return quad


def _mark_bold(lines: Sequence[Line]) -> None:
    """Mark words as bold if their strokes are clearly thicker, for their size, than those of most of the text."""
    weights = [line.weight for line in lines for _ in line.words]
    usual = median(weights) if weights else 0
    for line in lines:
        for word in line.words:
            word.bold = line.weight > 1.22 * usual
