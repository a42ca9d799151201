"""Making the document that is published from the one that was read and its corrections."""

from collections.abc import Sequence

from folioflow.core.chains import flow_of
from folioflow.core.document import Block, Document, Page
from folioflow.core.hashing import digest
from folioflow.core.properties import title_on_page
from folioflow.core.spans import has_maths
from folioflow.store.corrections.marks import with_marks_of
from folioflow.store.corrections.records import StoredCorrection


def corrected(document: Document, corrections: Sequence[StoredCorrection]) -> Document:
    """Apply those corrections that were placed in this document. With any, the result has a revision of its own."""
    wanted = {(each.target.page, each.index): each.steps[-1] for each in corrections if each.index is not None}
    if not wanted:
        return document
    pages = [page.model_copy(update={"blocks": list(page.blocks)}) for page in document.pages]
    numbered = {page.number: page for page in pages}
    for (number, index), block in wanted.items():
        numbered[number].blocks[index] = _in_place_of(numbered[number].blocks[index], block)
    _end_broken_chains(document.pages, pages)
    changes = sorted((place, block.model_dump_json()) for place, block in wanted.items())
    title = title_on_page(pages) if document.title == title_on_page(document.pages) else document.title
    revision = digest(document.revision, changes, length=16)
    return document.model_copy(update={"pages": pages, "title": title, "revision": revision})


def _in_place_of(read: Block, block: Block) -> Block:
    # A revision may have changed a link's target or a footnote's label, so the spans come from the new reading.
    own = {name: getattr(read, name) for name in ("box", "image", "anchor", "continues")}
    return with_marks_of(read, block.model_copy(update=own), has_maths(block))


def _end_broken_chains(read: Sequence[Page], pages: Sequence[Page]) -> None:
    """Clear `continues` where a correction has changed the shape of either piece, or put body text between them."""
    last: dict[str | None, Block] = {}
    for old_page, page in zip(read, pages, strict=True):
        for index, (old, new) in enumerate(zip(old_page.blocks, page.blocks, strict=True)):
            flow, new_flow = flow_of(old), flow_of(new)
            if flow != new_flow:
                last = {other: block for other, block in last.items() if other not in (flow, new_flow)}
            if new.kind == "heading" != old.kind:
                last = {other: block for other, block in last.items() if other == "footnote"}
            if new.continues and not (flow in last and _columns(last[flow]) == _columns(new)):
                page.blocks[index] = new.model_copy(update={"continues": False})
            if flow and flow == new_flow:
                last[flow] = new


def _columns(block: Block) -> int:
    return block.table.columns if block.table else 0
