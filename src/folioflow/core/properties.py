"""What a file says about itself, and how much of that can be believed."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import islice

from folioflow.core.document import FURNITURE, Page
from folioflow.core.filler import is_filler_author, is_filler_title
from folioflow.core.language_tags import language_of
from folioflow.core.languages import is_contents_title
from folioflow.core.sections import section_number

# In characters. Every chunk repeats these values.
_LONGEST_TITLE, _LONGEST_AUTHOR = 500, 1000
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u200b\ufeff]")
_UNDECODED = re.compile(r"[\ud800-\udfff\ufffd]")
# A heading is taken for the title if it is among so many first blocks. A date or a sender may stand above it.
_LEADING_BLOCKS = 3
# A text of so many characters would use the words of its own title, within so many blocks.
_TELLING_TEXT, _BLOCKS_SEARCHED = 2000, 1000
_WORD = re.compile(r"[^\W\d_]{4,}")
_EARLIEST = datetime(1800, 1, 1, tzinfo=UTC)
_MOST_AHEAD = timedelta(days=366)
# A date that was never set is written as day zero: of a spreadsheet, an old Mac, Unix or DOS.
_DAYS_ZERO = [datetime(*day, tzinfo=UTC) for day in ((1899, 12, 31), (1904, 1, 1), (1970, 1, 1), (1980, 1, 1))]


@dataclass(frozen=True)
class Properties:
    """The values as the file gives them. They may be blank, or filler that its producer wrote."""

    title: str | None = None
    author: str | None = None
    created: datetime | None = None
    modified: datetime | None = None
    language: str | None = None


def cleaned(declared: Properties, pages: Sequence[Page], source_date: datetime | None = None) -> Properties:
    """Return a document's properties. A value that is missing or filler is taken from the pages, or else is None."""
    title, author = _one_line(declared.title), _one_line(declared.author)[:_LONGEST_AUTHOR]
    return Properties(
        title=_best_title(title, pages),
        author=None if is_filler_author(author) else author,
        created=_in_utc(declared.created),
        modified=_in_utc(declared.modified) or _in_utc(source_date),
        language=language_of(_one_line(declared.language), pages),
    )


def title_on_page(pages: Sequence[Page]) -> str | None:
    """Return the title that a document gets if its file declares none."""
    return _best_title("", pages)


def _one_line(text: str | None) -> str:
    """Return the text without control characters and extra space. It is empty if some of it could not be decoded."""
    if not text or _UNDECODED.search(text):
        return ""
    return unicodedata.normalize("NFC", " ".join(_CONTROLS.sub(" ", text).split()))


def _is_title(text: str) -> bool:
    return len(text) <= _LONGEST_TITLE and not is_filler_title(text)


def _best_title(declared: str, pages: Sequence[Page]) -> str | None:
    titles = (_one_line(block.text) for page in pages for block in page.blocks if block.kind == "title")
    on_page = next(filter(None, titles), "")[:_LONGEST_TITLE]
    if not _is_title(declared):
        return on_page or _leading_heading(pages)
    return on_page if on_page and _is_left_over(declared, pages) else declared


def _is_left_over(title: str, pages: Sequence[Page]) -> bool:
    """Whether a title is that of the file from which this one was copied: a long text lacks most of its words."""
    texts = (block.text[:_TELLING_TEXT] for page in pages for block in page.blocks)
    text, words = " ".join(islice(texts, _BLOCKS_SEARCHED)).casefold(), _WORD.findall(title.casefold())
    return len(text) >= _TELLING_TEXT and 2 * sum(word in text for word in words) < len(words)


def _leading_heading(pages: Sequence[Page]) -> str | None:
    """Return the heading that the first page opens with, unless it names only a part of the document."""
    if not pages or pages[0].number != 1:
        return None
    leading = [block for block in pages[0].blocks if block.text and block.kind not in FURNITURE][:_LEADING_BLOCKS]
    if not (heading := next((block for block in leading if block.kind == "heading"), None)):
        return None
    text = _one_line(heading.text)
    names_one_sheet = len(pages) > 1 and heading.anchor == heading.text
    # A bare letter is more often a word, as in "A Guide to Fares".
    is_numbered = (number := section_number(text)) and not number.text.isalpha()
    names_a_part = names_one_sheet or is_numbered or is_contents_title(text)
    return text if _is_title(text) and not names_a_part else None


def _in_utc(time: datetime | None) -> datetime | None:
    """Convert a time to UTC, in which one without a zone is taken to be. Return None if it cannot be true."""
    if time is None:
        return None
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    is_unset = any(abs(time - zero) <= timedelta(days=1) for zero in _DAYS_ZERO)
    return time.astimezone(UTC) if _EARLIEST <= time <= datetime.now(UTC) + _MOST_AHEAD and not is_unset else None
