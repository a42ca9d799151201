"""Keeping stored pages when a new reading of the same content fails on them."""

from folioflow.core.document import Document, known_properties, unread_regions
from folioflow.core.hashing import digest
from folioflow.core.packed import load_packed
from folioflow.export.upgrade import upgraded_document
from folioflow.store.corrections.records import without_corrections
from folioflow.store.tree import Tree


def stored_document(tree: Tree, name: str) -> Document | None:
    """Read a document's stored JSON. Return None if it is missing or damaged, or another's results have its path."""
    try:
        return upgraded_document(load_packed(tree.json(name).read() or b""))
    except (ValueError, LookupError, IsADirectoryError, NotADirectoryError):
        return None


def with_stored_pages(tree: Tree, document: Document) -> Document | None:
    """Replace the pages that failed with better stored ones of the same content. Return None if there are none."""
    if document.status not in ("partial", "failed") or not document.content_hash:
        return None
    stored = stored_document(tree, document.name)
    if not stored or stored.content_hash != document.content_hash:
        return None
    stored = without_corrections(tree, stored)
    old = {page.number: page for page in stored.pages}
    better = {
        page.number
        for page in document.pages
        if page.number in old and unread_regions(old[page.number]) < unread_regions(page)
    }
    if document.pages and not better:
        return None
    # A failed reading may lack the title on a page, or every property. The user's metadata is always the new one's.
    known = known_properties(stored) | known_properties(document)
    known |= {"source": document.source, "metadata": document.metadata}
    # Paragraphs, tables and heading levels run across pages, so one reading is kept whole where that loses nothing.
    if all(page.number in old and unread_regions(old[page.number]) <= unread_regions(page) for page in document.pages):
        return stored.model_copy(update=known)
    pages = [old[page.number] if page.number in better else page for page in document.pages]
    is_whole = not any(map(unread_regions, pages))
    return document.model_copy(
        update={
            **known,
            "pages": pages,
            "revision": digest(document.revision, stored.revision, length=16),
            "status": "completed" if is_whole else "partial",
            "error": None if is_whole else document.error,
        }
    )
