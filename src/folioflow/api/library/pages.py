"""The pages of the documents that were last looked at. A document's JSON is parsed once, and not for each page."""

import threading
import zlib
from dataclasses import dataclass
from functools import lru_cache

from folioflow.api.jobs.wire import PageNote
from folioflow.parser.formats import MEDIA_TYPES, RENDERED
from folioflow.store.corrections.blocks import versioned
from folioflow.store.inputs import source_version
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.results import damaged
from folioflow.store.salvage import stored_document
from folioflow.store.tree import Tree

_DOCUMENTS_KEPT = 16
# Only format 1 has no media type, and it had only PDFs and images.
_TYPES_WITH_PAGE_IMAGES = {None, *(MEDIA_TYPES[format] for format in RENDERED)}


@dataclass(frozen=True)
class StoredPages:
    content_hash: str
    """Of the source that the pages were read from. After a failure, the document's row has a later one."""
    has_page_images: bool
    notes: list[PageNote]
    compressed: dict[int, bytes]

    def json(self, number: int) -> bytes | None:
        return zlib.decompress(self.compressed[number]) if number in self.compressed else None


NO_PAGES = StoredPages("", False, [], {})


class PageCache:
    def __init__(self) -> None:
        self._read = lru_cache(_DOCUMENTS_KEPT)(_read)
        # A viewer asks for many pages at once. Only the first request should parse the document.
        self._locks = [threading.Lock() for _ in range(_DOCUMENTS_KEPT)]

    def get(self, tree: Tree, row: DocumentSummary) -> StoredPages:
        """Raises `FolioflowError` if the document's JSON is damaged or missing."""
        if row.page_count:
            info = tree.json(row.name).info()
            with self._locks[hash(row.doc_id) % len(self._locks)]:
                if pages := info and self._read(tree, row.name, source_version(info) or row.revision):
                    return pages
        # A failure that came after the pages were counted has a page count too.
        if row.status in ("completed", "partial") and row.page_count:
            raise damaged(tree.json(row.name))
        return NO_PAGES


def _read(tree: Tree, name: str, version: str) -> StoredPages | None:
    if not (document := stored_document(tree, name)):
        return None
    compressed = {page.number: zlib.compress(versioned(page).model_dump_json().encode(), 1) for page in document.pages}
    has_page_images = document.media_type in _TYPES_WITH_PAGE_IMAGES
    notes = [PageNote.of(page) for page in document.pages]
    return StoredPages(document.content_hash or "", has_page_images, notes, compressed)
