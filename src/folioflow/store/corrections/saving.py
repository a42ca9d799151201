"""Saving, undoing and discarding a correction. Each holds the document's lock and publishes it again."""

import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime

from folioflow.core.document import Document, Page
from folioflow.core.errors import FolioflowError, writing_to
from folioflow.export.chunking.budget import Budget
from folioflow.export.files import encode, encode_all
from folioflow.export.parquet import to_parquet
from folioflow.store.corrections.applying import corrected
from folioflow.store.corrections.blocks import ConflictError, Edit, VersionedBlock, versioned_block
from folioflow.store.corrections.editing import edited
from folioflow.store.corrections.matching import Reading
from folioflow.store.corrections.records import (
    Record,
    StoredCorrection,
    delete_record,
    read_record,
    without_corrections,
    write_record,
)
from folioflow.store.lock import locked
from folioflow.store.migration import migrate
from folioflow.store.ownership import stored_row
from folioflow.store.planning.manifest import Manifest
from folioflow.store.publish import write_results
from folioflow.store.results import damaged
from folioflow.store.salvage import stored_document
from folioflow.store.tree import Tree

OnPublish = Callable[[Document, Sequence[Page]], None]
"""Gets the corrected document, and those of its pages that may differ from the stored ones."""


class NotFoundError(FolioflowError):
    """The document or the correction does not exist, or no longer does."""


@dataclass
class Review:
    """A document while its lock is held. Get one from `reviewing`."""

    tree: Tree
    row: Document
    read: Document
    record: Record
    budget: Budget
    on_publish: OnPublish
    document: Document = field(init=False)
    """What was read, with the corrections applied."""

    def __post_init__(self) -> None:
        self._apply()

    def save(self, number: int, index: int, edit: Edit) -> VersionedBlock:
        """Correct a block, or accept it. Raises `ConflictError` if it has changed since the reviewer saw it."""
        block = self._page_as_seen(number, index, edit.version).blocks[index]
        if (new := edited(block, edit)) == block:
            return versioned_block(self._page(number), index)
        now = datetime.now(UTC)
        if not (correction := self._correction_at(number, index)):
            target = Reading(self.read).target(number, index)
            correction = StoredCorrection(id=uuid.uuid4().hex, target=target, steps=[], saved=now, index=index)
            self.record.corrections.append(correction)
        correction.steps.append(new)
        correction.saved = now
        self.publish()
        return versioned_block(self._page(number), index)

    def undo(self, number: int, index: int, version: str) -> VersionedBlock:
        """Take back the last save of a block."""
        page = self._page_as_seen(number, index, version)
        if not (correction := self._correction_at(number, index)):
            raise ConflictError("the block has no correction to undo", versioned_block(page, index))
        correction.steps.pop()
        if not correction.steps:
            self.record.corrections.remove(correction)
        self.publish()
        return versioned_block(self._page(number), index)

    def discard(self, correction_id: str) -> None:
        """Delete a correction that no longer applies. Raises `NotFoundError` if there is none of that id."""
        if not (correction := next((each for each in self.record.corrections if each.id == correction_id), None)):
            raise NotFoundError("the document has no such correction")
        if correction.index is not None:
            raise ConflictError("this correction applies; undo it on its block")
        self.record.corrections.remove(correction)
        self.publish()

    def publish(self, all_pages: bool = False) -> None:
        before = self.document.pages
        # After an undo, an earlier correction of the same block may apply again.
        self._apply()
        document = self.document
        changed = [page for page, old in zip(document.pages, before, strict=True) if all_pages or page != old]
        files = encode_all(document, self.record.keep_headers, self.budget)
        if self.row.status not in ("completed", "partial"):
            # A later revision has failed, and the row goes on saying so.
            row = self.row.model_copy(update={"revision": document.revision, "title": document.title})
            files["documents"] = to_parquet(row, "documents")
        write_record(self.tree, self.read, self.record)
        self.on_publish(document, changed)
        write_results(self.tree, document, files.__getitem__)
        if not self.record.corrections:
            delete_record(self.tree, document.doc_id)

    def _apply(self) -> None:
        self.record.corrections = Reading(self.read).placed(self.record.corrections)
        self.document = corrected(self.read, self.record.corrections)

    def _page(self, number: int) -> Page:
        return next((page for page in self.document.pages if page.number == number), Page(number=number))

    def _page_as_seen(self, number: int, index: int, version: str) -> Page:
        page = self._page(number)
        if not 0 <= index < len(page.blocks):
            raise ConflictError(f"page {number} has no block {index}; a run may have changed the document")
        if (current := versioned_block(page, index)).version != version:
            raise ConflictError("the block has changed since you opened it", current)
        return page

    def _correction_at(self, number: int, index: int) -> StoredCorrection | None:
        return next(
            (each for each in self.record.corrections if (each.target.page, each.index) == (number, index)), None
        )


@contextmanager
def reviewing(tree: Tree, doc_id: str, budget: Budget, on_publish: OnPublish = lambda *_: None) -> Iterator[Review]:
    """Lock a document and open it for corrections. Raises `NotFoundError` if it has been deleted.

    `budget` is for a document whose manifest entry has none. `on_publish` is called under the lock.
    """
    migrate(tree)
    with writing_to(tree.out.url), locked(tree, doc_id, uuid.uuid4().hex):
        if not (row := stored_row(tree, doc_id)):
            raise NotFoundError("there is no such document")
        stored = stored_document(tree, row.name)
        if not stored and row.status in ("refused", "failed"):
            raise NotFoundError("the document was not read, so it has no blocks")
        if not stored:
            raise damaged(tree.json(row.name))
        read = without_corrections(tree, stored).model_copy(update={"metadata": row.metadata})
        stored_record = read_record(tree, doc_id)
        record = stored_record or Record(keep_headers=_has_headers(tree, stored, budget))
        entry = Manifest(tree, [row.name]).get(doc_id)
        review = Review(tree, row, read, record, (entry and entry.budget) or budget, on_publish)
        if stored_record and review.document.revision != row.revision:
            review.publish(all_pages=True)  # an earlier save was cut short
        yield review


def _has_headers(tree: Tree, document: Document, budget: Budget) -> bool:
    """Tell from its Markdown whether a document was parsed with `--keep-headers`, which is not recorded."""
    stored = (tree.markdown(document.name).read() or b"").splitlines()
    kept, dropped = (encode(document, "markdown", keep, budget).splitlines() for keep in (True, False))
    headers = set(kept) - set(dropped)
    return 2 * len(headers.intersection(stored)) > len(headers) if headers else len(stored) == len(kept) > len(dropped)
