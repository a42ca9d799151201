"""Estimating a page's perspective from its guides.

Lines that are parallel on the page meet in a vanishing point in the photo. So a line's slope is a linear function of
where it crosses the photo's middle, and fitting that function to the level and to the upright guides gives both points.
"""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from folioflow.core.geometry import Box
from folioflow.core.raster import Image
from folioflow.parser.photos.guides import Guide

# A phone camera's usual focal length, as a share of the photo's diagonal. It affects only the page's proportions.
_FOCAL_LENGTH = 0.8
# The least error in slope that a guide is allowed, since paper is never quite flat.
_MIN_TOLERANCE = math.radians(0.4)
# How many of the longest guides are tried in pairs.
_TRIED = 24
# As a share of the photo's diagonal: guides that are closer than this may be pieces of one line.
_APART = 0.02
# The weight of what is assumed where the guides say nothing, as a share of their own weight.
_PRIOR = 1e-4
# The share of one direction's guides, by length, that only a perspective explains on a page that needs correction.
_MIN_GAIN = 0.3
# Their least length in diagonals, since the ends of a few ragged lines fall on a slant by chance.
_MIN_EVIDENCE = 0.12
# Against their length, the most of the guides that only a flat page explains.
_MAX_LOSS = 0.2


class Perspective(NamedTuple):
    matrix: Image
    """The homography from the photo to the page, at the photo's scale."""
    has_keystone: bool
    """The guides converge or slant in a way that no rotation explains."""
    degrees: float
    """The page's rotation from the nearest quarter turn."""


class _Family(NamedTuple):
    """The guides of one direction, measured from the photo's middle in units of its diagonal."""

    crossings: Image
    slopes: Image
    lengths: Image
    tolerances: Image
    are_rules: Image

    def agree(self, slope: float, convergence: float) -> Image:
        return np.asarray(abs(slope + convergence * self.crossings - self.slopes) < self.tolerances)

    def count(self, chosen: Image) -> int:
        """The number of different lines that the chosen guides lie on."""
        return 1 + int(np.count_nonzero(np.diff(np.sort(self.crossings[chosen])) > _APART))

    def support(self, slope: float, convergence: float) -> float:
        return float(self.lengths[self.agree(slope, convergence)].sum())


def fit_perspective(guides: Sequence[Guide], frame: Box) -> Perspective:
    """Find the perspective that most guides agree with. `frame` is the place of the whole photo."""
    diagonal = math.hypot(frame.width, frame.height)
    turn, level, upright = _families(guides, frame)
    if level.lengths.sum() >= upright.lengths.sum():
        a, b = _fit(level, 0)
        c, d = _fit(upright, -a)
    else:
        c, d = _fit(upright, 0)
        a, b = _fit(level, -c)
    # The slope that explains most if the page is only rotated. Rules cannot suggest one, since they may be a drawing.
    of_text = [*level.slopes[~level.are_rules], *-upright.slopes[~upright.are_rules]]
    flat = max(of_text, key=lambda slope: level.support(slope, 0) + upright.support(-slope, 0), default=0.0)
    # The columns are the two vanishing points, scaled so that a step on the page is as long in both directions.
    to_photo = np.array([[1, c, 0], [a, 1, 0], [-b, -d, 1]]) / (
        math.hypot(1, a, _FOCAL_LENGTH * b),
        math.hypot(1, c, _FOCAL_LENGTH * d),
        1,
    )
    to_middle = np.eye(3)
    to_middle[:2] = _rotation(turn) @ [[1, 0, -frame.cx], [0, 1, -frame.cy]] / diagonal
    return Perspective(
        np.diag([diagonal, diagonal, 1]) @ np.linalg.inv(to_photo) @ to_middle,
        _converges(level, (a, b), flat) or _converges(upright, (c, d), -flat),
        math.degrees(turn + math.atan(flat)),
    )


def are_square(guides: Sequence[Guide], frame: Box) -> bool:
    """Whether a rotation explains so many of the guides, in both directions, that they suggest no perspective."""
    families = _families(guides, frame)[1:]
    return all(family.support(0, 0) >= (1 - _MIN_GAIN) * family.lengths.sum() for family in families)


def _families(guides: Sequence[Guide], frame: Box) -> tuple[float, _Family, _Family]:
    """Return the guides' mean rotation in radians, and the level and the upright ones with that undone."""
    diagonal = math.hypot(frame.width, frame.height)
    ends = (np.array([guide.ends for guide in guides]).reshape(-1, 2, 2) - (frame.cx, frame.cy)) / diagonal
    steps = (ends[:, 1] - ends[:, 0]) @ (1, 1j)
    # Four times a guide's angle is the same for all four directions.
    turn = float(np.angle((abs(steps) ** 2 * np.exp(4j * np.angle(steps))).sum())) / 4
    ends = ends @ _rotation(turn).T
    return turn, _family(ends, guides, diagonal), _family(ends[..., ::-1], guides, diagonal)


def _rotation(turn: float) -> Image:
    return np.array([[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]])


def _family(ends: Image, guides: Sequence[Guide], diagonal: float) -> _Family:
    """Collect the guides that are nearer to level than to upright."""
    dx, dy = (ends[:, 1] - ends[:, 0]).T
    own = abs(dx) > abs(dy)
    slopes, lengths = dy[own] / dx[own], abs(dx[own])
    precisions = np.array([guide.precision for guide in guides])[own] / diagonal
    return _Family(
        ends[own, 0, 1] - slopes * ends[own, 0, 0],
        slopes,
        lengths,
        np.maximum(_MIN_TOLERANCE, 2 * precisions / lengths),
        np.array([guide.is_rule for guide in guides], bool)[own],
    )


def _fit(family: _Family, usual_slope: float) -> tuple[float, float]:
    """Return the slope at the photo's middle and its rate of change, ignoring the guides that disagree with most."""
    crossings, slopes, lengths = family[:3]
    longest = np.argsort(-lengths)[:_TRIED].tolist()
    tried = [(usual_slope, 0.0), *((slopes[i], 0.0) for i in longest)]
    for i, j in combinations(longest, 2):
        # Two pieces of one line say nothing about convergence.
        if abs(crossings[i] - crossings[j]) > abs(slopes[i] - slopes[j]) / 2 + _APART:
            convergence = (slopes[i] - slopes[j]) / (crossings[i] - crossings[j])
            tried.append((slopes[i] - convergence * crossings[i], convergence))
    own = family.agree(*max(tried, key=lambda model: family.support(*model)))
    if not own.any():
        return usual_slope, 0.0
    # A slope is the more exact, the longer its guide is.
    weights = lengths[own] ** 3 / (lengths[own] ** 3).sum()
    terms = np.stack([np.ones(own.sum()), crossings[own]], axis=1)
    prior = _PRIOR * np.diag([1, 0.01])
    slope, convergence = np.linalg.solve(
        terms.T * weights @ terms + prior, terms.T * weights @ slopes[own] + prior @ (usual_slope, 0)
    )
    return float(slope), float(convergence)


def _converges(family: _Family, model: tuple[float, float], flat_slope: float) -> bool:
    """Whether a model explains much more than parallel lines do.

    One slanting line is not enough, and two are a drawing, such as a funnel, unless the text shows it too.
    """
    converging, parallel = family.agree(*model), family.agree(flat_slope, 0)
    is_gained = converging & ~parallel
    gained, lost = family.lengths[is_gained].sum(), family.lengths[parallel & ~converging].sum()
    if gained - lost < max(_MIN_GAIN * family.lengths.sum(), _MIN_EVIDENCE) or lost > _MAX_LOSS * gained:
        return False
    is_seen_in_text = (is_gained & ~family.are_rules).any()
    return family.count(is_gained) > 1 and bool(is_seen_in_text or family.count(converging) > 2)
