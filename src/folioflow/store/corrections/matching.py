"""Finding the corrected blocks again in a new reading of their document: first the page, then the block on it."""

from collections.abc import Sequence
from functools import cached_property

from folioflow.core.document import LAYOUT_DOUBTS, NOTES, PICTURES, Block, Document, Page
from folioflow.core.geometry import UNIT
from folioflow.core.hashing import digest
from folioflow.store.corrections.records import StoredCorrection, Target

PAGE_CHANGED = "its page has changed, or is gone"
PAGE_NOT_READ = "the last run did not read its page"
NO_BLOCK = "the page was read differently, and no block matches any longer"
REPLACED = "a later correction has taken its place"
# In page sizes. It is under half a line, so that a block which has gained or lost a line is another block.
_SAME_EDGE = 0.004


class Reading:
    """An uncorrected document, in which blocks are looked up."""

    def __init__(self, document: Document) -> None:
        self._content_hash = document.content_hash
        self._pages = {page.number: page for page in document.pages if not page.error}
        self._failed = {page.number for page in document.pages if page.error}

    @cached_property
    def _text_hashes(self) -> dict[int, str]:
        return {number: _text_hash(page) for number, page in self._pages.items()}

    def target(self, number: int, index: int) -> Target:
        page = self._pages[number]
        target = Target(
            content_hash=self._content_hash,
            page=number,
            image_hash=page.image_hash,
            text_hash=self._text_hashes[number],
            block=page.blocks[index],
            occurrence=_twins(page, page.blocks[index]).index(index),
        )
        return target.model_copy(update={"equal_pages": self._equal_pages(target)})

    def placed(self, corrections: Sequence[StoredCorrection]) -> list[StoredCorrection]:
        """Give each correction its block here, or the cause why it has none. Of two for one block, the later wins."""
        taken: set[tuple[int, int]] = set()
        placed = []
        for correction in reversed(corrections):
            place = self._place(correction.target)
            if isinstance(place, str) or place in taken:
                update: dict[str, object] = {"index": None, "cause": place if isinstance(place, str) else REPLACED}
            else:
                taken.add(place)
                update = {"target": self.target(*place), "index": place[1], "cause": None}
            placed.append(correction.model_copy(update=update))
        return placed[::-1]

    def _place(self, target: Target) -> tuple[int, int] | str:
        """Return the target's page number and index, or why it has none."""
        is_same_file = target.content_hash == self._content_hash
        if not (page := self._pages.get(target.page if is_same_file else self._new_number(target))):
            return PAGE_NOT_READ if is_same_file or target.page in self._failed else PAGE_CHANGED
        twins = _twins(page, target.block)
        index = twins[target.occurrence] if len(twins) > target.occurrence else None
        if is_same_file or (page.image_hash and page.image_hash == target.image_hash):
            index = _with_same_box(page, target.block) if index is None else index
            return NO_BLOCK if index is None else (page.number, index)
        # Only the text says that the page is unchanged, so the block must be the same in every respect.
        if index is None or _shape(page.blocks[index]) != _shape(target.block):
            return PAGE_CHANGED
        return page.number, index

    def _new_number(self, target: Target) -> int:
        """Find the target's page in a revision. Return 0 if it has changed or is gone."""
        before, now = target.equal_pages, self._equal_pages(target)
        if len(now) > len(before) > 0:
            return min(now, key=lambda number: abs(number - target.page))
        if len(now) == len(before) > 0:
            return now[before.index(target.page)]
        # One of several equal pages has changed, and a correction of that one must not move to another.
        return target.page if target.page in now else 0

    def _equal_pages(self, target: Target) -> list[int]:
        return [number for number, page in self._pages.items() if self._is_equal(page, target)]

    def _is_equal(self, page: Page, target: Target) -> bool:
        if page.image_hash and target.image_hash:
            if page.image_hash == target.image_hash:
                return True
            # Another renderer gives other pixels, so the text counts too, where it says all that the block shows.
            block = target.block
            if block.reader != "text_layer" or block.kind in PICTURES or not set(block.flags) <= NOTES | LAYOUT_DOUBTS:
                return False
        return bool(_words(target.block)) and self._text_hashes[page.number] == target.text_hash


def _twins(page: Page, wanted: Block) -> list[int]:
    """Find the blocks with the same words in the same place."""
    words, place = _words(wanted), wanted.box.grow(_SAME_EDGE)
    return [i for i, block in enumerate(page.blocks) if block.box.share_in(place) > 0.5 and _words(block) == words]


def _with_same_box(page: Page, wanted: Block) -> int | None:
    """Find another reading of exactly the same part of the page's image."""
    found = [
        index
        for index, block in enumerate(page.blocks)
        if all(abs(new - old) <= _SAME_EDGE for new, old in zip(block.box, wanted.box, strict=True))
        # A table that continues another is stored without its repeated header, which its box includes.
        and not (block.table and block.continues != wanted.continues)
    ]
    return found[0] if len(found) == 1 and page.image_hash and wanted.box != UNIT else None


def _words(block: Block) -> str:
    # A native file's pictures are named by their content.
    picture = block.image if block.reader == "native" else None
    return " ".join(filter(None, (picture, *block.text.split())))


def _shape(block: Block) -> object:
    cells = block.table.cells if block.table else ()
    grid = [(cell.row, cell.column, cell.row_span, cell.column_span, cell.text) for cell in cells]
    return block.kind, block.level, block.marker, block.text, grid


def _text_hash(page: Page) -> str:
    """Hash a page's text. Its number is left out, since that changes when a page is put in before it."""
    return digest([(block.marker, block.text or _words(block)) for block in page.blocks if block.kind != "page_number"])
