"""Finding superscripts and subscripts: short runs of small type, set off the baseline of the text beside them."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import groupby
from typing import Literal

from folioflow.core.text import is_right_to_left
from folioflow.parser.intake.glyphs import Glyph
from folioflow.parser.intake.runs import Run

# Lengths are in ems of the text beside the run. Text beside a drop cap is smaller than the smallest size.
_SMALLEST, _LARGEST = 0.42, 0.9
_LEAST_RISE, _MOST_RISE = 0.17, 0.7
_LEAST_DROP, _MOST_DROP = 0.07, 0.45
# A typewriter raises full-size digits, by at least this much.
_FULL_SIZE_RISE = 0.25
# The widest gaps: within a word, before a note mark, and between a note's own mark and its text.
_TOUCHING, _SPACE, _INDENT = 0.15, 0.7, 3.5
# In characters, within a word and when drawn apart from it. A longer run is only smaller text.
_LONGEST, _LONGEST_APART = 16, 3
# A word on its own counts as raised only if it looks like this: 12, a, (iv), 3), or a list such as 1,4-6.
_NOTE_MARKS = re.compile(r"(?:[(\[]?(?:\d{1,3}|[A-Za-z]|[ivx]{2,4})(?:[)\]],?|[,–-]|(?=\.?$)))+\.?")
# The endings of 1st, 2nd, 1er and the like. They read rightly on the line, and a search finds them only there.
_ORDINAL = re.compile(r"(?i)st|nd|rd|th|er|[èe]?re|[èe]?me|nde")

Glyphs = list[Glyph]


def mark_shifts(words: list[Glyphs]) -> list[Glyphs]:
    """Set `shift` on the raised and lowered glyphs. A run that was drawn apart is joined to the word it touches."""
    words = [_within_word(word) for word in words]
    # The uneven sizes and baselines of a scan's OCR layer mean nothing.
    printed = sorted((word for word in words if not word[0].run.invisible), key=lambda word: _base(word).baseline)
    baselines = [_base(word).baseline for word in printed]
    sizes = [max([glyph.run.size for glyph in word]) for word in printed]

    def within(baseline: float, em: float) -> slice:
        low = bisect_left(baselines, baseline - _MOST_RISE * em)
        return slice(low, bisect_left(baselines, baseline + _MOST_DROP * em))

    def near(word: Glyphs, places: slice) -> list[Glyphs]:
        return [other for other in printed[places] if other and other is not word]

    @cache
    def is_small(baseline: float, size: float) -> bool:
        return size / max(sizes[within(baseline, size / _SMALLEST)], default=size) <= _LARGEST

    for word in sorted(printed, key=lambda word: word[0].start):
        run = _base(word)
        if is_small(run.baseline, run.size) and len(_text(word)) <= _LONGEST and not any(g.shift for g in word):
            _beside_words(word, near(word, within(run.baseline, run.size / _SMALLEST)))
    for word in printed:
        if word and word[-1].shift:
            _take_punctuation(word, near(word, within(_base(word).baseline, _base(word).size)))
    return [word for word in words if word]


def _within_word(word: Glyphs) -> Glyphs:
    if len(word) == 1 or word[0].run.invisible or all(glyph.run.baseline == word[0].run.baseline for glyph in word):
        return word
    base = _base(word)
    marked: Glyphs = []
    for shift, group in groupby(word, lambda glyph: _shift(glyph.run, base) or _typed_rise(glyph, base)):
        run = list(group)
        # The 4 of a fraction such as ¹⁄₄ is small, but stands on the baseline.
        if marked and marked[-1].shift and not shift and re.match(r"⁄\d", _text(run)):
            marked += [glyph._replace(shift="lowered") if glyph.text.isdecimal() else glyph for glyph in run]
            continue
        is_plain = len(_text(run)) > _LONGEST or _is_ordinal(marked, run)
        marked += run if is_plain else [glyph._replace(shift=shift) for glyph in run]
    return marked


def _beside_words(word: Glyphs, near: list[Glyphs]) -> None:
    """Mark a whole word as shifted if it is so against its neighbour. If they touch, move it into that neighbour."""
    run = _base(word)
    if not any(_shift(run, _base(other)) for other in near):
        return
    before, after = (min(_gaps(word, near, side), key=lambda pair: pair[0], default=None) for side in (1, -1))
    is_mark = bool(_NOTE_MARKS.fullmatch(_text(word)))
    if before and before[0] < _SPACE:
        gap, other = before
        shift = _shift(run, _base(other))
        fits = is_mark or len(_text(word)) <= _LONGEST_APART
        if shift and fits and gap < _TOUCHING and not is_right_to_left(_text(other)):
            other += word if _is_ordinal(other, word) else [glyph._replace(shift=shift) for glyph in word]
            word.clear()
            return
        is_raised = shift == "raised"
    else:
        opens_line = not before or before[0] > _INDENT
        reach = _INDENT if opens_line else _SPACE
        is_raised = after is not None and after[0] < reach and _shift(run, _base(after[1])) == "raised"
    if is_mark and is_raised:
        word[:] = [glyph._replace(shift="raised") for glyph in word]


def _take_punctuation(word: Glyphs, near: list[Glyphs]) -> None:
    """Join the comma or bracket that touches a word's shifted end to it. PDFium infers a space between them."""
    gap, after = min(_gaps(word, near, -1), key=lambda pair: pair[0], default=(_TOUCHING, []))
    if gap < _TOUCHING and not _text(after).strip(".,;:)]") and not is_right_to_left(_text(word)):
        word += after
        after.clear()


def _gaps(word: Glyphs, near: list[Glyphs], side: int) -> Iterator[tuple[float, Glyphs]]:
    """Yield the words on the same line before a word (`side` 1) or after it (-1), each with its distance in ems."""
    run = _base(word)
    for other in near:
        base = _base(other)
        first, second = (other, word)[::side]
        gap = (min(glyph.start for glyph in second) - max(glyph.end for glyph in first)) / base.size
        on_line = -_MOST_DROP < (run.baseline - base.baseline) / base.size < _MOST_RISE
        if on_line and gap > -_TOUCHING and (base.dx, base.dy) == (run.dx, run.dy):
            yield gap, other


def _shift(run: Run, base: Run) -> Literal["raised", "lowered"] | None:
    rise = (run.baseline - base.baseline) / base.size
    if not _SMALLEST <= run.size / base.size <= _LARGEST:
        return None
    return "raised" if _LEAST_RISE < rise < _MOST_RISE else "lowered" if _LEAST_DROP < -rise < _MOST_DROP else None


def _typed_rise(glyph: Glyph, base: Run) -> Literal["raised"] | None:
    is_high = glyph.run.baseline - base.baseline > _FULL_SIZE_RISE * base.size
    alike = glyph.run.font == base.font and glyph.run.size > _LARGEST * base.size
    return "raised" if is_high and alike and glyph.text.lstrip("-−").isdecimal() else None


def _is_ordinal(before: Glyphs, run: Glyphs) -> bool:
    return bool(before and before[-1].text[-1] in "0123456789IVX" and _ORDINAL.fullmatch(_text(run)))


def _base(word: Glyphs) -> Run:
    """Return the run that sets a word's baseline: the largest, and of those the first with letters or digits."""
    if len(word) == 1:
        return word[0].run
    return max(word, key=lambda glyph: (not glyph.shift, round(glyph.run.size, 1), glyph.text.isalnum())).run


def _text(word: Glyphs) -> str:
    return "".join(glyph.text for glyph in word)
