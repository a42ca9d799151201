"""Reading what the index needs from an output. A damaged file becomes its document's cause, and is never raised."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from folioflow.config.passwords import take_password
from folioflow.core.document import Flag, Kind
from folioflow.core.errors import FolioflowError, NameTakenError, UsageError
from folioflow.core.hashing import digest
from folioflow.export.parquet import read_table, rows_of
from folioflow.store.corrections.records import read_corrections
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.locations import Location
from folioflow.store.planning.manifest import Manifest
from folioflow.store.results import damaged
from folioflow.store.tree import Tree

_BLOCK_COLUMNS = ["page", "kind", "text", "flags", "needs_review"]
_BLOCKS_AT_ONCE = 500


class ListedBlock(NamedTuple):
    page: int
    block: int | None
    """None stands for a page that failed as a whole."""
    kind: Kind | None
    text: str
    flags: list[Flag]
    needs_review: bool


def collections(out: Location) -> list[Tree]:
    """Return each collection that has results or a manifest."""
    default, folder = Tree(out), out / "collections"
    names = {tree.collection for tree in default.collections()}
    listed = folder.fs.ls(folder.path, detail=False) if folder.info() else []
    others = {default.collection, *(path.rstrip("/").rpartition("/")[2] for path in listed)} - names
    names.update(name for name in others if (Tree(out, name).base / "parquet" / "documents").info())
    return [Tree(out, name) for name in sorted(names) if not name.startswith(".")]


def read_summary(tree: Tree, doc_id: str, has_corrections: bool = True) -> DocumentSummary | None:
    """Describe a document by its row and its corrections, without its flags. Return None if it has no row."""
    file, summary = tree.table("documents", doc_id), None
    try:
        with _reading(file):
            if (data := file.read()) is None:
                return None
            if not (table := read_table(data)):
                raise damaged(file)
            summary = DocumentSummary.model_validate(next(rows_of(table)) | {"doc_id": doc_id})
        summary.source = _without_password(summary.source)
        for correction in read_corrections(tree, doc_id) if has_corrections else ():
            summary.corrections += correction.block is not None
            summary.outdated_corrections += correction.block is None
    except FolioflowError as error:
        return failed(summary or DocumentSummary(doc_id=doc_id, name=_any_name(tree, doc_id), status="failed"), error)
    return summary


def failed(summary: DocumentSummary, error: FolioflowError) -> DocumentSummary:
    return summary.model_copy(update={"status": "failed", "error": str(error), "needs_review": True})


def read_blocks(tree: Tree, summary: DocumentSummary) -> Iterator[ListedBlock]:
    """Fetch a document's files now, and return its blocks and failed pages, which are decoded as they are taken.

    Taking them raises `FolioflowError` if a file is damaged.
    """
    files = {table: tree.table(table, summary.doc_id) for table in ("blocks", "pages")}
    if summary.status != "partial":
        del files["pages"]
    fetched = {}
    for table, file in files.items() if summary.page_count else ():
        with suppress(PermissionError):
            fetched[table] = file.read()

    def blocks() -> Iterator[ListedBlock]:
        page, index = None, 0
        for row in _rows(files["blocks"], fetched.get("blocks"), _BLOCK_COLUMNS):
            page, index = row[0], index + 1 if row[0] == page else 0
            yield ListedBlock(page, index, *row[1:])
        if "pages" in files:
            for number, error in _rows(files["pages"], fetched.get("pages"), ["page", "error"]):
                if error is not None:
                    yield ListedBlock(number, None, None, "", [], True)

    return blocks() if summary.page_count else iter(())


def with_flags(tree: Tree, summary: DocumentSummary) -> DocumentSummary:
    flags, count = set(), 0
    try:
        for block in read_blocks(tree, summary):
            flags.update(block.flags)
            count += block.needs_review and block.block is not None
    except FolioflowError as error:
        return failed(summary, error)
    return summary.model_copy(update={"flags": sorted(flags), "flagged_blocks": count})


def unpublished(tree: Tree) -> Iterator[DocumentSummary]:
    """Yield the files that the manifest has as refused or failed. Some have no row.

    Nothing is written for a file whose name is taken, and writing the row may be what failed.
    """
    for entry in Manifest(tree).entries():
        if entry.status in ("refused", "failed") and not entry.expired:
            known = entry.model_dump(include={"doc_id", "name", "status", "error"})
            yield DocumentSummary(**known, source=_without_password(entry.source))
        for source in map(_without_password, entry.turned_away):
            cause = str(NameTakenError.of(entry.name, _without_password(entry.source)))
            doc_id = digest(entry.doc_id, source, length=16)
            yield DocumentSummary(doc_id=doc_id, name=entry.name, source=source, status="refused", error=cause)


def _rows(file: Location, data: bytes | None, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    try:
        with pq.ParquetFile(pa.BufferReader(data or b"")) as table:
            for batch in table.iter_batches(_BLOCKS_AT_ONCE, columns=columns, use_threads=False):
                yield from zip(*(batch[name].to_pylist() for name in columns), strict=True)
    except (pa.ArrowException, OSError, KeyError):
        raise damaged(file) from None


@contextmanager
def _reading(file: Location) -> Iterator[None]:
    try:
        yield
    except PermissionError:
        raise FolioflowError(f"{file.url} may not be read by this user") from None
    except (ValueError, KeyError):
        raise damaged(file) from None


def _any_name(tree: Tree, doc_id: str) -> str:
    """Find the name of a document whose row cannot be read."""
    file = tree.table("chunks", doc_id)
    with suppress(FolioflowError), _reading(file):
        for (name,) in _rows(file, file.read(), ["name"]):
            return str(name)
    return doc_id


def _without_password(source: str) -> str:
    """Format 1 stored the password of an HTTP source."""
    try:
        return take_password(source)
    except UsageError:
        return ""
