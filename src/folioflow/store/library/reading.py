"""Reading what the index needs from an output. A damaged file becomes its document's cause, and is never raised."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import TypeAdapter

from folioflow.config.passwords import take_password
from folioflow.core.document import Flag, Kind
from folioflow.core.errors import FolioflowError, NameTakenError, UsageError
from folioflow.core.hashing import digest
from folioflow.export.parquet import read_table, rows_of
from folioflow.store.corrections.records import read_corrections
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.locations import Location
from folioflow.store.planning.manifest import Entry
from folioflow.store.results import damaged
from folioflow.store.tree import Tree

_BLOCKS_AT_ONCE = 500


class ListedBlock(NamedTuple):
    page: int
    block: int | None
    """None stands for a page that failed as a whole."""
    kind: Kind | None
    text: str
    flags: list[Flag]
    needs_review: bool


_BLOCK = TypeAdapter(ListedBlock)


def collections(out: Location) -> list[Tree]:
    """Return each collection that has results or a manifest."""
    default, folder = Tree(out), out / "collections"
    names = {tree.collection for tree in default.collections()}
    listed = folder.fs.ls(folder.path, detail=False) if folder.info() else []
    others = {default.collection, *(path.rstrip("/").rpartition("/")[2] for path in listed)} - names
    names.update(name for name in others if (Tree(out, name).base / "parquet" / "documents").info())
    return [Tree(out, name) for name in sorted(names) if not name.startswith(".")]


def read_summary(tree: Tree, doc_id: str) -> DocumentSummary | None:
    """Describe a document by its row alone. Return None if it has none."""
    file = tree.table("documents", doc_id)
    try:
        with _reading(file):
            if (data := file.read()) is None:
                return None
            if not (table := read_table(data)):
                raise damaged(file)
            row = next(rows_of(table))
            return DocumentSummary.model_validate(row | {"doc_id": doc_id, "source": _without_password(row["source"])})
    except FolioflowError as error:
        return failed(DocumentSummary(doc_id=doc_id, name=_any_name(tree, doc_id), status="failed"), error)


def with_corrections(tree: Tree, summary: DocumentSummary) -> DocumentSummary:
    try:
        with _reading(tree.corrections):
            applies = [correction.block is not None for correction in read_corrections(tree, summary.doc_id)]
    except FolioflowError as error:
        return failed(summary, error)
    return summary.model_copy(update={"corrections": applies.count(True), "outdated_corrections": applies.count(False)})


def failed(summary: DocumentSummary, error: FolioflowError) -> DocumentSummary:
    return summary.model_copy(update={"status": "failed", "error": str(error), "needs_review": True})


def read_blocks(tree: Tree, summary: DocumentSummary) -> Iterator[ListedBlock]:
    """Fetch a document's files now, and return its blocks and failed pages, which are decoded as they are taken.

    Taking them raises `FolioflowError` if a file is damaged.
    """
    blocks, pages = (tree.table(table, summary.doc_id) for table in ("blocks", "pages"))
    return chain(
        _blocks(blocks, _content(blocks)) if summary.page_count else (),
        _failed_pages(pages, _content(pages)) if summary.status == "partial" else (),
    )


def with_flags(tree: Tree, summary: DocumentSummary) -> DocumentSummary:
    flags, count = set(), 0
    try:
        for block in read_blocks(tree, summary):
            flags.update(block.flags)
            count += block.needs_review and block.block is not None
    except FolioflowError as error:
        return failed(summary, error)
    return summary.model_copy(update={"flags": sorted(flags), "flagged_blocks": count})


def unpublished(entry: Entry) -> Iterator[DocumentSummary]:
    """Yield the refusals and failures in a manifest entry, which may have no row.

    Nothing is written for a file whose name is taken, and writing the row may be what failed.
    """
    if entry.status in ("refused", "failed") and not entry.expired:
        known = entry.model_dump(include={"doc_id", "name", "status", "error"})
        yield DocumentSummary(**known, source=_without_password(entry.source))
    # The manifest never forgets a file that it turned away.
    for source in filterfalse(_was_removed, map(_without_password, entry.turned_away)):
        cause = str(NameTakenError.of(entry.name, _without_password(entry.source)))
        doc_id = digest(entry.doc_id, source, length=16)
        yield DocumentSummary(doc_id=doc_id, name=entry.name, source=source, status="refused", error=cause)


def _was_removed(source: str) -> bool:
    """Only a disk is asked, since a remote source could keep the index waiting."""
    with suppress(OSError):
        return Path(source).parent.exists() and not Path(source).exists()
    return False


def _content(file: Location) -> bytes:
    with suppress(PermissionError):
        return file.read() or b""
    return b""


def _blocks(file: Location, data: bytes) -> Iterator[ListedBlock]:
    page, index = None, 0
    with _reading(file):
        for number, *rest in _rows(file, data, ["page", "kind", "text", "flags", "needs_review"]):
            page, index = number, index + 1 if number == page else 0
            yield _BLOCK.validate_python((page, index, *rest))


def _failed_pages(file: Location, data: bytes) -> Iterator[ListedBlock]:
    for number, error in _rows(file, data, ["page", "error"]):
        if error is not None:
            yield ListedBlock(number, None, None, "", [], True)


def _rows(file: Location, data: bytes, columns: list[str]) -> Iterator[tuple[Any, ...]]:
    try:
        with pq.ParquetFile(pa.BufferReader(data)) as table:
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
    with suppress(FolioflowError):
        for (name,) in _rows(file, _content(file), ["name"]):
            return str(name)
    return doc_id


def _without_password(source: str) -> str:
    """Format 1 stored the password of an HTTP source."""
    try:
        return take_password(source)
    except UsageError:
        return ""
