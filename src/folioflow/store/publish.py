"""Writing and deleting a document's results. Readers see a document only once its `documents` row is there."""

import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from folioflow.core.document import PROPERTIES, Document
from folioflow.core.errors import NameTakenError, RefusedError
from folioflow.export.chunking.budget import DEFAULT, Budget
from folioflow.export.files import encode
from folioflow.export.parquet import to_parquet
from folioflow.store.corrections.applying import corrected
from folioflow.store.corrections.matching import Reading
from folioflow.store.corrections.records import delete_record, read_record, write_record
from folioflow.store.filesystems.urls import S3, has_scheme
from folioflow.store.locations import Location
from folioflow.store.metadata_update import set_metadata
from folioflow.store.ownership import check_owner, is_member, stored_row
from folioflow.store.salvage import stored_document, with_stored_pages
from folioflow.store.tree import CONTENT_TABLES, Tree

# The longest file name on most disks, less ".json".
_MAX_NAME_BYTES = 250
# What a disk raises if a folder is where a file should be, or the other way round.
_PATH_IN_USE = (IsADirectoryError, NotADirectoryError, FileExistsError)


class Publication(NamedTuple):
    has_pages: bool
    """Pages and chunks were written, and not only the row that records a failure."""
    kept_stored_pages: bool
    """Some of those pages are an earlier run's, because they failed in this one."""
    outdated_corrections: int = 0
    """How many of the document's corrections do not apply to this reading."""


def check_name(name: str) -> None:
    """Refuse a name that is no valid path below the output folder. An object's key may be any text."""
    for part in name.split("/"):
        if part in ("", ".", ".."):
            raise RefusedError("its name has an empty, '.' or '..' part; rename it")
        if len(part.encode()) > _MAX_NAME_BYTES:
            raise RefusedError(f"its name is longer than {_MAX_NAME_BYTES} bytes; rename it")


def publish(
    tree: Tree,
    document: Document,
    figures: Path,
    keep_headers: bool,
    budget: Budget = DEFAULT,
    searchable: Path | None = None,
    encoded: Mapping[str, bytes] | None = None,
    seems_new: bool = False,
) -> Publication:
    """Write a document's files, and its `documents` row last. Its stored corrections are applied.

    `searchable` is used if that file exists.
    `encoded` is the result of `encode_all`, if the caller has it. Otherwise one file at a time is made here.
    `seems_new` says that the manifest has no such document, which saves a request on S3 if the store agrees.
    Raises `RefusedError` if other results are in the way, and `NameTakenError` if another source has the name.
    """
    has_started = bool(seems_new and encoded and _start_new(tree, document.doc_id, encoded["pages"]))
    current = None if has_started else _take_name(tree, document)
    if salvaged := current and with_stored_pages(tree, document):
        document, encoded = salvaged, None
        # The new copy would have no text on the pages that failed.
        searchable = None if tree.searchable(document.name).info() else searchable
    if document.status not in ("completed", "partial"):
        _write_failure(tree, document, current)
        return Publication(has_pages=False, kept_stored_pages=False)
    _check_spelling(tree, document.name, current)
    outdated = 0
    if record := None if has_started else read_record(tree, document.doc_id):
        record.keep_headers, record.corrections = keep_headers, Reading(document).placed(record.corrections)
        outdated = sum(correction.index is None for correction in record.corrections)
    folder = tree.figures(document.doc_id)
    pictures = {block.image for page in document.pages for block in page.blocks if block.image}
    for picture in pictures:
        if not salvaged or (figures / picture).exists():
            tree.write(folder / picture, (figures / picture).read_bytes())
    # The copy goes first: it is the only file that can be refused once the others are stored, and those must stay.
    if searchable and searchable.exists():
        _write_named(tree, tree.searchable(document.name), searchable.read_bytes())
    elif current and not salvaged and current.content_hash != document.content_hash:
        _delete(tree.searchable(document.name))
    if record:
        write_record(tree, document, record)
        document, encoded = corrected(document, record.corrections), None

    def content(file: str) -> bytes:
        return encoded[file] if encoded else encode(document, file, keep_headers, budget)

    write_results(tree, document, content, skip="pages" if has_started else None)
    for old in folder.files() if current else ():
        if old.name not in pictures:
            old.delete()
    return Publication(has_pages=True, kept_stored_pages=bool(salvaged), outdated_corrections=outdated)


def write_results(tree: Tree, document: Document, content: Callable[[str], bytes], skip: str | None = None) -> None:
    """Write the Markdown, the JSON and the tables. `content` gives each file by the name that `encode` has for it."""
    _write_named(tree, tree.markdown(document.name), content("markdown"))
    _write_named(tree, tree.json(document.name), content("json"))
    _write_tables(tree, document.doc_id, content, skip)


def publish_failure(tree: Tree, document: Document) -> None:
    """Record the cause of a failed `publish`. If a new document was refused, delete the files that it left."""
    current = _take_name(tree, document)
    _write_failure(tree, document, current)
    if document.status == "refused" and not (current and current.page_count):
        _delete_files(tree, document.doc_id, document.name)


def clear_failure(tree: Tree, doc_id: str, name: str, content_hash: str | None) -> bool:
    """Make a document's row describe its stored JSON again. Return False if that is not of this content."""
    row, document = stored_row(tree, doc_id), stored_document(tree, name)
    if not (row and document and (document.revision, document.content_hash) == (row.revision, content_hash)):
        return False
    if row.status == "failed":
        tree.write(tree.table("documents", doc_id), to_parquet(document, "documents"))
    return True


def rechunk(tree: Tree, doc_id: str, name: str, budget: Budget) -> bool:
    """Cut new chunks from the stored JSON. Return False if that is damaged, or of another revision than the row."""
    row = stored_row(tree, doc_id)
    if row and not row.page_count:
        return True  # it was never read, so it has no chunks
    document = stored_document(tree, name)
    if not (row and document and row.revision == document.revision):
        return False
    tree.write(tree.table("chunks", doc_id), to_parquet(document, "chunks", budget))
    return True


def withdraw(tree: Tree, doc_id: str, name: str) -> None:
    """Delete a document's results and corrections. The row goes first, so that no reader finds it without blocks."""
    for table in ("documents", *CONTENT_TABLES):
        tree.table(table, doc_id).delete()
    _delete_files(tree, doc_id, name)
    delete_record(tree, doc_id)


def withdraw_unless_taken(tree: Tree, doc_id: str, name: str, source: str) -> None:
    """Delete the results of a file unless a member now has its name, or those of a member unless a file has."""
    row = stored_row(tree, doc_id) if "/" in name else None
    if not row or is_member(name, row.source) == is_member(name, source):
        withdraw(tree, doc_id, name)


def _start_new(tree: Tree, doc_id: str, pages: bytes) -> bool:
    """On S3, write the `pages` file unless there is one. No row is without it, so success means no row."""
    if has_scheme(tree.out.fs, S3):
        # `Tree.create` would also succeed if another source had stored the same pages.
        with suppress(OSError):
            tree.out.fs.pipe_file(tree.table("pages", doc_id).path, pages, mode="create")
            return True
    return False


def _take_name(tree: Tree, document: Document) -> Document | None:
    """Return the row that the document replaces. A file and a member of one name keep nothing of each other."""
    current = check_owner(tree, document.doc_id, document.source, document.content_hash, document.metadata)
    if current and is_member(current.name, current.source) != is_member(document.name, document.source):
        withdraw(tree, current.doc_id, current.name)
        return None
    return current


def _write_failure(tree: Tree, document: Document, current: Document | None) -> None:
    if current:
        # A failure has no metadata if its sidecar could not be read. The stored metadata then stays.
        metadata = document.metadata or current.metadata
        if metadata != current.metadata:
            set_metadata(tree, document.doc_id, document.name, metadata)
        # The row gives the cause, and still describes the revision whose pages and chunks are stored.
        page_count = current.page_count or document.page_count
        kept = {**current.model_dump(include={"revision", *PROPERTIES}), "page_count": page_count, "metadata": metadata}
        tree.write(tree.table("documents", document.doc_id), to_parquet(document.model_copy(update=kept), "documents"))
    else:
        _write_tables(tree, document.doc_id, lambda table: to_parquet(document, table))


def _write_tables(tree: Tree, doc_id: str, content: Callable[[str], bytes], skip: str | None = None) -> None:
    for table in (*CONTENT_TABLES, "documents"):
        if table != skip:
            tree.write(tree.table(table, doc_id), content(table))


def _write_named(tree: Tree, target: Location, data: bytes) -> None:
    """Write a file that is named after its source. On a disk, a.pdf and a.pdf.md/b.pdf both need markdown/a.pdf.md."""
    # Deleted documents leave empty folders behind, which must not be in the way.
    for folder, _, _ in os.walk(target.path, topdown=False) if target.is_local else ():
        with suppress(OSError):
            Path(folder).rmdir()
    try:
        tree.write(target, data)
    except _PATH_IN_USE:
        cause = "another document's results use that path, or a part of it; rename the file or its folder"
        raise RefusedError(f"{target.below(tree.base)} cannot be written: {cause}") from None


def _check_spelling(tree: Tree, name: str, current: Document | None) -> None:
    """Refuse A.pdf beside a.pdf on a disk that ignores case, where they would share one Markdown file."""
    other = stored_document(tree, name) if current is None and tree.out.is_local else None
    if other and other.name != name:
        raise NameTakenError(f"this disk takes its name for {other.name}; rename one, or use --root or --collection")


def _delete_files(tree: Tree, doc_id: str, name: str) -> None:
    """Delete a document's Markdown, JSON, searchable copy and pictures."""
    # A name that was refused was never made into a path.
    with suppress(RefusedError):
        check_name(name)
        for file in (tree.markdown(name), tree.json(name), tree.searchable(name)):
            _delete(file)
    for file in tree.figures(doc_id).files():
        file.delete()


def _delete(file: Location) -> None:
    """Delete a file that is named after its source, unless another document's folder or file is in its place."""
    if not file.is_local or Path(file.path).is_file():
        file.delete()
