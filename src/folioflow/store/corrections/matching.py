"""Finding the corrected blocks again in a new reading of their document: first the page, then the block on it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from folioflow.core.document import PICTURES, Block, Document, Page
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
        return Target(
            content_hash=self._content_hash,
            page=number,
            image_hash=page.image_hash,
            text_hash=self._text_hashes[number],
            block=page.blocks[index],
            occurrence=_twins(page, page.blocks[index]).index(index),
        )

    def placed(self, corrections: Sequence[StoredCorrection]) -> list[StoredCorrection]:
        """Give each correction its block here, or the cause why it has none. Of two for one block, the later wins."""
        taken: set[tuple[int, int]] = set()
        placed = []
        for correction in reversed(corrections):
            pages = list(self._unchanged_pages(correction.target))
            found = [(page.number, i) for page in pages if (i := _block_index(page, correction.target)) is not None]
            if place := next((place for place in found if place not in taken), None):
                taken.add(place)
                update = {"target": self.target(*place), "index": place[1], "cause": None}
            else:
                update = {"index": None, "cause": REPLACED if found else NO_BLOCK if pages else self._why(correction)}
            placed.append(correction.model_copy(update=update))
        return placed[::-1]

    def _why(self, correction: StoredCorrection) -> str:
        target = correction.target
        return (
            PAGE_NOT_READ if target.content_hash == self._content_hash or target.page in self._failed else PAGE_CHANGED
        )

    def _unchanged_pages(self, target: Target) -> Iterator[Page]:
        """Yield the pages that are the target's own, the nearest to its old place first."""
        if target.content_hash == self._content_hash:
            yield from filter(None, [self._pages.get(target.page)])
            return
        nearest = sorted(self._pages.values(), key=lambda page: abs(page.number - target.page))
        yield from (page for page in nearest if self._is_same_page(page, target))

    def _is_same_page(self, page: Page, target: Target) -> bool:
        if page.image_hash and target.image_hash:
            if page.image_hash == target.image_hash:
                return True
            # Another renderer gives other pixels, so the words count too. Not OCR's: it may read two scans alike.
            if target.block.reader != "text_layer" or target.block.kind in PICTURES:
                return False
        return bool(_words(target.block)) and self._text_hashes[page.number] == target.text_hash


def _block_index(page: Page, target: Target) -> int | None:
    """Find the block with the target's text and place. Failing that, another reader's text in exactly that place."""
    if len(twins := _twins(page, target.block)) > target.occurrence:
        return twins[target.occurrence]
    if not page.image_hash or target.block.box == UNIT:
        return None
    edges = target.block.box
    same_box = [
        index
        for index, block in enumerate(page.blocks)
        if all(abs(new - old) <= _SAME_EDGE for new, old in zip(block.box, edges, strict=True))
    ]
    return same_box[0] if len(same_box) == 1 else None


def _twins(page: Page, wanted: Block) -> list[int]:
    words = _words(wanted)
    return [
        index
        for index, block in enumerate(page.blocks)
        if block.box.share_in(wanted.box.grow(_SAME_EDGE)) > 0.5 and _words(block) == words
    ]


def _words(block: Block) -> str:
    # A native file's pictures are named by their content.
    picture = block.image if block.reader == "native" else None
    return " ".join(filter(None, (picture, *block.text.split())))


def _text_hash(page: Page) -> str:
    """Hash a page's words. Its number is left out, since that changes when a page is put in before it."""
    return digest(" ".join(_words(block) for block in page.blocks if block.kind != "page_number"))
