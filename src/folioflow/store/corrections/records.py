"""The two files that a corrected document has besides its results: its corrections, and the document as it was read."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ValidationError

from folioflow.core.document import Block, Document
from folioflow.core.errors import FolioflowError
from folioflow.core.packed import load_packed
from folioflow.export.json_file import to_json
from folioflow.export.upgrade import upgraded_document
from folioflow.store.corrections.blocks import Correction
from folioflow.store.locations import Location
from folioflow.store.tree import Tree


class Target(BaseModel):
    """The block that a correction belongs to, with what is needed to find it in another reading."""

    content_hash: str | None
    page: int
    image_hash: str | None
    text_hash: str
    """Of all the page's text."""
    equal_pages: list[int] = []
    """The pages that cannot be told from this one, itself included."""
    block: Block
    occurrence: int
    """How many blocks before it on the page have the same text and place."""


class StoredCorrection(BaseModel):
    id: str
    target: Target
    """From the last reading that the correction applied to."""
    steps: list[Block]
    """The block after each save. Undoing removes the last."""
    saved: datetime
    index: int | None
    """The block's position on its page. None if the correction no longer applies."""
    cause: str | None = None

    def described(self) -> Correction:
        target = self.target
        blocks = {"original": target.block, "corrected": self.steps[-1]}
        return Correction(id=self.id, page=target.page, block=self.index, cause=self.cause, saved=self.saved, **blocks)


class Record(BaseModel):
    format_version: Literal[1] = 1
    keep_headers: bool
    """Whether the document's Markdown has its headers and footers."""
    corrections: list[StoredCorrection] = []


def read_record(tree: Tree, doc_id: str) -> Record | None:
    file = _record_file(tree, doc_id)
    if (data := file.read()) is None:
        return None
    try:
        return Record.model_validate_json(data)
    except ValidationError:
        raise _damaged(file) from None


def read_corrections(tree: Tree, doc_id: str) -> list[Correction]:
    record = read_record(tree, doc_id)
    return [correction.described() for correction in record.corrections] if record else []


def write_record(tree: Tree, uncorrected: Document, record: Record) -> None:
    """Store both files. This comes before the results are written, which lack the blocks that were replaced."""
    tree.write(_uncorrected_file(tree, uncorrected.doc_id), to_json(uncorrected))
    tree.write(_record_file(tree, uncorrected.doc_id), record.model_dump_json().encode())


def delete_record(tree: Tree, doc_id: str) -> None:
    _record_file(tree, doc_id).delete()
    _uncorrected_file(tree, doc_id).delete()


def without_corrections(tree: Tree, stored: Document) -> Document:
    """Return a stored document as it was read."""
    if not any(block.reader == "person" for page in stored.pages for block in page.blocks):
        return stored
    file = _uncorrected_file(tree, stored.doc_id)
    if (data := file.read()) is None and _record_file(tree, stored.doc_id).info():
        raise FolioflowError(f"{file.url} is missing; parse the document with --reprocess")
    try:
        return stored if data is None else upgraded_document(load_packed(data))
    except ValueError:
        raise _damaged(file) from None


def _record_file(tree: Tree, doc_id: str) -> Location:
    return tree.corrections / f"{doc_id}.json"


def _uncorrected_file(tree: Tree, doc_id: str) -> Location:
    return tree.uncorrected / f"{doc_id}.json"


def _damaged(file: Location) -> FolioflowError:
    return FolioflowError(f"{file.url} is damaged, or was written by a newer folioflow; restore it, or delete it")
