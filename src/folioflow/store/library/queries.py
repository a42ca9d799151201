"""Reading the index: collections, documents that match a search, and the review queue."""

import json
import sqlite3
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

from folioflow.core.document import Flag, Status
from folioflow.core.errors import UsageError
from folioflow.store.library.answers import CollectionSummary, DocumentSummary, FoundDocument, Match, QueueItem
from folioflow.store.library.database import UNPUBLISHED, WHOLE_PAGE
from folioflow.store.library.folding import fold, snippet

_LARGEST = 2**31
_Number = Annotated[int, Field(ge=WHOLE_PAGE, le=_LARGEST)]
_PLACE = TypeAdapter(tuple[str, str, _Number, _Number])
_QUEUE = "documents join flagged on document = id where collection = ?"
_QUEUE_ORDER = ("sort_name", "doc_id", "page", "block")


class Search(BaseModel):
    """A document must meet all that is given. Case and accents are ignored, and no character is an operator."""

    name: str = Field("", max_length=500, description="Words, or parts of words, in its name or title.")
    text: str = Field("", max_length=500, description="A phrase, or a part of a word, within one of its blocks.")
    status: Status | None = None
    flag: Flag | None = Field(None, description="A flag on one of its blocks.")
    needs_review: bool | None = None
    metadata: list[Annotated[str, Field(pattern="=")]] = Field([], max_length=20, description="`KEY=VALUE`, exactly.")
    corrections: Literal["applied", "outdated"] | None = Field(None, description="It has such corrections.")
    offset: int = Field(0, ge=0, le=_LARGEST)
    limit: int = Field(50, ge=1, le=200)


def list_collections(database: sqlite3.Connection) -> list[CollectionSummary]:
    rows = database.execute(
        "select name, count(id), total(needs_review) from collections left join documents on collection = name "
        "group by name order by name"
    )
    return [CollectionSummary(name=name, documents=count, needs_review=flagged) for name, count, flagged in rows]


def find_documents(database: sqlite3.Connection, collection: str, search: Search) -> tuple[int, list[FoundDocument]]:
    """Return how many documents match, and the part of them that was asked for, by name."""
    phrase = fold(search.text)
    passage, passage_values = _first_passage(phrase) if phrase else ("0", [])
    conditions = _conditions(collection, search)
    # The outer query would otherwise look for each document's passage twice.
    database.execute(
        f"create temp table found as select id, {passage} as passage from documents "
        f"where {' and '.join(sql for sql, _ in conditions)} order by sort_name, doc_id",
        [*passage_values, *(value for _, values in conditions for value in values)],
    )
    (total,) = database.execute("select count(passage) from found").fetchone()
    rows = database.execute(
        "select summary, flags, flagged_blocks, blocks from found cross join documents using (id) "
        "left join passages on passages.id = passage where passage is not null order by found.rowid limit ? offset ?",
        [search.limit, search.offset],
    )
    return total, [
        FoundDocument.model_validate(
            json.loads(summary)
            | {"flags": json.loads(flags), "flagged_blocks": flagged, "match": blocks and _match(blocks, phrase)}
        )
        for summary, flags, flagged, blocks in rows
    ]


def find_unpublished(database: sqlite3.Connection, collection: str, doc_id: str) -> DocumentSummary | None:
    query = "select summary from documents where collection = ? and doc_id = ? and version = ?"
    row = database.execute(query, [collection, doc_id, UNPUBLISHED]).fetchone()
    return DocumentSummary.model_validate_json(row[0]) if row else None


def read_queue(
    database: sqlite3.Connection, collection: str, after: str | None, before: str | None, limit: int
) -> tuple[int, list[QueueItem]]:
    """Return the queue's length, and the items just after one cursor or just before one, in the queue's order."""
    place = f"({', '.join(_QUEUE_ORDER)})"

    def count(comparison: str, cursor: str) -> int:
        query = f"select count(*) from {_QUEUE} and {place} {comparison} (?, ?, ?, ?)"
        return int(database.execute(query, [collection, *_place_of(cursor)]).fetchone()[0])

    (total,) = database.execute(f"select count(*) from {_QUEUE}", [collection]).fetchone()
    start, end = count("<=", after) if after else 0, count("<", before) if before else total
    start = max(start, end - limit) if before and not after else start
    rows = database.execute(
        f"select {place[1:-1]}, summary, kind, flagged.flags from {_QUEUE} order by {place[1:-1]} limit ? offset ?",
        [collection, max(0, min(limit, end - start)), start],
    )
    return total, [
        QueueItem(
            doc_id=doc_id,
            name=json.loads(summary)["name"],
            page=page,
            block=None if block == WHOLE_PAGE else block,
            kind=kind,
            flags=json.loads(flags),
            position=position,
            cursor=urlsafe_b64encode(_PLACE.dump_json((sort_name, doc_id, page, block))).decode().rstrip("="),
        )
        for position, (sort_name, doc_id, page, block, summary, kind, flags) in enumerate(rows, start + 1)
    ]


def _place_of(cursor: str) -> tuple[str, str, int, int]:
    try:
        return _PLACE.validate_json(urlsafe_b64decode(cursor + "=="))
    except ValueError:
        raise UsageError("the cursor is not one that the queue gave") from None


def _conditions(collection: str, search: Search) -> list[tuple[str, list[object]]]:
    """Return each condition as SQL, with its values."""
    found: list[tuple[str, list[object]]] = [("collection = ? and needs_review is not null", [collection])]
    found += [("instr(words, ?)", [word]) for word in fold(search.name).split()]
    if search.status:
        found.append(("json_extract(summary, '$.status') = ?", [search.status]))
    if search.flag:
        found.append(("instr(flags, ?)", [json.dumps(search.flag)]))
    if search.needs_review is not None:
        found.append(("needs_review = ?", [search.needs_review]))
    if search.corrections:
        field = "$.corrections" if search.corrections == "applied" else "$.outdated_corrections"
        found.append(("json_extract(summary, ?)", [field]))
    # A key may itself hold an equals sign, so the pair is not split.
    has_pair = "exists (select 1 from json_each(summary, '$.metadata') where key || '=' || value = ?)"
    return found + [(has_pair, [pair]) for pair in search.metadata]


def _first_passage(phrase: str) -> tuple[str, list[object]]:
    """Return the SQL for a document's first passage with the phrase. One of under three letters has no trigrams."""
    trigrams = {phrase[start : start + 3].replace('"', '""') for start in range(len(phrase) - 2)}
    query = [" ".join(f'"{trigram}"' for trigram in trigrams)] if trigrams else []
    # The plus sign keeps SQLite from going through all the candidates for each document.
    is_candidate = "and +passages.id in (select rowid from trigrams where trigrams match ?)" if query else ""
    passages = f"select passages.id from passages where document = documents.id {is_candidate} and instr(folded, ?)"
    return f"({passages} order by passages.id limit 1)", [*query, phrase]


def _match(blocks: bytes, phrase: str) -> Match | None:
    for page, block, text in json.loads(zlib.decompress(blocks)):
        if found := snippet(text, phrase):
            return Match(page=page, block=block, snippet=found)
    return None
