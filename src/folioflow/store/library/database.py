"""The index's tables, and writing to them. One thread writes, while any number read."""

import json
import sqlite3
import zlib
from collections.abc import Iterable
from enum import IntEnum
from pathlib import Path

from folioflow.core.errors import FolioflowError
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.library.folding import fold
from folioflow.store.library.reading import ListedBlock, failed, unpublished
from folioflow.store.planning.manifest import Entry

# The version of a document that only the manifest knows.
UNPUBLISHED = "unpublished"
WHOLE_PAGE = -1
_PASSAGE_CHARACTERS = 30_000
_SCHEMA = """
pragma journal_mode = wal;
pragma synchronous = off;
pragma foreign_keys = on;
create table collections (name text primary key, manifest_version text);
-- A document's `needs_review`, `words` and `summary` are null until its row has been read.
create table documents (
    id integer primary key, collection text references collections on delete cascade, doc_id text, version text,
    next_step integer, sort_name text, words text, needs_review integer, flags text default '[]',
    flagged_blocks integer default 0, summary text, unique (collection, doc_id)
);
create index by_name on documents (collection, sort_name, doc_id, needs_review);
create index by_step on documents (next_step, needs_review desc, sort_name) where next_step is not null;
create table flagged (
    document integer references documents on delete cascade, page integer, block integer, kind text, flags text,
    primary key (document, page, block)
) without rowid;

-- A passage is a run of blocks: their folded texts, one a line, and the blocks themselves as compressed JSON.
create table passages (
    id integer primary key, document integer references documents on delete cascade, folded text, blocks blob
);
create index by_document on passages (document);
-- Trigrams need no spaces between words. They only narrow a search down, so their positions are not stored.
create virtual table trigrams using fts5(
    folded, content = passages, content_rowid = id, tokenize = 'trigram case_sensitive 1', detail = none, columnsize = 0
);
create trigger added after insert on passages begin
    insert into trigrams (rowid, folded) values (new.id, new.folded);
end;
create trigger removed after delete on passages begin
    insert into trigrams (trigrams, rowid, folded) values ('delete', old.id, old.folded);
end;
create temp table listed (doc_id text primary key, version text);
"""


class Step(IntEnum):
    """What is still to be read of a document. Until then, what was read of its last version is shown."""

    ROW = 1
    BLOCKS = 2


def create(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, check_same_thread=False)
    database.executescript(_SCHEMA)
    return database


def set_collections(database: sqlite3.Connection, names: list[str]) -> None:
    database.execute("delete from collections where name not in (select value from json_each(?))", [json.dumps(names)])
    database.executemany("insert or ignore into collections (name) values (?)", ([name] for name in names))


def set_versions(database: sqlite3.Connection, collection: str, versions: Iterable[tuple[str, str]]) -> None:
    """Take a collection's whole listing: delete the documents that are gone, and mark the new and changed ones."""
    database.execute("delete from listed")
    database.executemany("insert into listed values (?, ?)", versions)
    database.execute(
        "delete from documents where collection = ? and version != ? and doc_id not in (select doc_id from listed)",
        [collection, UNPUBLISHED],
    )
    database.execute(
        "insert into documents (collection, doc_id, version, next_step) select ?, doc_id, version, ? from listed "
        "where true on conflict (collection, doc_id) "
        "do update set version = excluded.version, next_step = excluded.next_step where version != excluded.version",
        [collection, Step.ROW],
    )


def set_manifest(database: sqlite3.Connection, collection: str, entries: Iterable[Entry]) -> None:
    """Replace the documents that only the manifest knows, and note the others' names, to read their rows in order."""
    database.execute("delete from documents where collection = ? and version = ?", [collection, UNPUBLISHED])
    for entry in entries:
        database.execute(
            "update documents set sort_name = ? where collection = ? and doc_id = ? and sort_name is null",
            [fold(entry.name), collection, entry.doc_id],
        )
        for summary in unpublished(entry):
            insert = "insert or ignore into documents (collection, doc_id, version) values (?, ?, ?)"
            if (added := database.execute(insert, [collection, summary.doc_id, UNPUBLISHED])).rowcount:
                _set_summary(database, added.lastrowid or 0, summary, None)


def set_row(database: sqlite3.Connection, document: int, summary: DocumentSummary | None) -> None:
    if summary:
        _set_summary(database, document, summary, Step.BLOCKS)
    else:
        database.execute("delete from documents where id = ?", [document])


def set_blocks(
    database: sqlite3.Connection, document: int, summary: DocumentSummary, blocks: Iterable[ListedBlock]
) -> None:
    database.execute("delete from flagged where document = ?", [document])
    database.execute("delete from passages where document = ?", [document])
    passage: list[ListedBlock] = []
    flags, flagged, characters = set(), 0, 0
    try:
        for block in blocks:
            flags.update(block.flags)
            if block.needs_review:
                flagged += block.block is not None
                place = [document, block.page, WHOLE_PAGE if block.block is None else block.block]
                database.execute(
                    "replace into flagged values (?, ?, ?, ?, ?)", [*place, block.kind, json.dumps(block.flags)]
                )
            if block.text:
                passage.append(block)
                characters += len(block.text)
            if characters > _PASSAGE_CHARACTERS:
                _add_passage(database, document, passage)
                passage, characters = [], 0
    except FolioflowError as error:
        _set_summary(database, document, failed(summary, error), None)
    if passage:
        _add_passage(database, document, passage)
    database.execute(
        "update documents set flags = ?, flagged_blocks = ?, next_step = null where id = ?",
        [json.dumps(sorted(flags)), flagged, document],
    )


def _set_summary(database: sqlite3.Connection, document: int, summary: DocumentSummary, step: Step | None) -> None:
    words = fold(f"{summary.name} {summary.title or ''}")
    database.execute(
        "update documents set sort_name = ?, words = ?, needs_review = ?, summary = ?, next_step = ? where id = ?",
        [fold(summary.name), words, summary.needs_review, summary.model_dump_json(), step, document],
    )


def _add_passage(database: sqlite3.Connection, document: int, blocks: list[ListedBlock]) -> None:
    folded = "\n".join(fold(block.text) for block in blocks)
    packed = zlib.compress(json.dumps([(block.page, block.block, block.text) for block in blocks]).encode(), 1)
    database.execute("insert into passages (document, folded, blocks) values (?, ?, ?)", [document, folded, packed])
