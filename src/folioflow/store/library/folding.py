"""Comparing text without regard to case, accents, the shape of quotes or white space."""

import re
import unicodedata
from bisect import bisect_right

# Accents, a soft hyphen, and NUL, at which SQLite's text functions would stop.
_DROPPED = re.compile("[\u0300-\u036f\u00ad\0]")
# Unicode does not decompose these.
_PLAIN = {"‘": "'", "’": "'", "“": '"', "”": '"', "ø": "o", "ł": "l", "đ": "d", "ı": "i"}
_BEFORE, _AFTER = 60, 120


def fold(text: str) -> str:
    text = _DROPPED.sub("", unicodedata.normalize("NFKD", text)).casefold()
    if not text.isascii():
        for letter, plain in _PLAIN.items():
            text = text.replace(letter, plain)
        text = unicodedata.normalize("NFC", text)
    return " ".join(text.split())


def snippet(text: str, phrase: str) -> str | None:
    """Return the words around a folded phrase, or None if the text does not have it."""
    if (found := fold(text).find(phrase)) < 0:
        return None
    # Folding changes lengths, so the place is looked for in the text itself.
    start = bisect_right(range(len(text)), found, key=lambda end: len(fold(text[:end]))) - 1
    first, last = max(0, start - _BEFORE), start + len(phrase) + _AFTER
    return "…" * bool(first) + " ".join(text[first:last].split()) + "…" * (last < len(text))
