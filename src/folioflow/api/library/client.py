"""The client's methods for one collection of the library. `Client.library` makes one."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal
from urllib.parse import quote

from folioflow.api.jobs.wire import PageList, PageNote
from folioflow.api.library.wire import DocumentDetails, DocumentList, Queue
from folioflow.core.document import Block, Document, Flag, Kind, Status, Table
from folioflow.store.corrections.blocks import Correction, CorrectionList, Edit, VersionedBlock, VersionedPage
from folioflow.store.corrections.editing import edited
from folioflow.store.library.answers import FoundDocument, QueueItem

Call = Callable[..., bytes]
_LIMIT = 200


class Library:
    """A collection's documents, their review queue and their corrections. It needs a review key."""

    def __init__(self, call: Call, list_all: Call, collection: str) -> None:
        self._call, self._list = call, list_all
        self._collection = f"/library/{quote(collection, safe='')}"

    def documents(
        self,
        *,
        name: str | None = None,
        text: str | None = None,
        status: Status | None = None,
        flag: Flag | None = None,
        needs_review: bool | None = None,
        metadata: Mapping[str, str] | None = None,
        corrections: Literal["applied", "outdated"] | None = None,
    ) -> list[FoundDocument]:
        """List the documents that meet all that is given, by name."""
        query = {"name": name, "text": text, "status": status, "flag": flag, "needs_review": needs_review}
        pairs = [f"{key}={value}" for key, value in (metadata or {}).items()]
        found: list[FoundDocument] = []
        while True:
            more = {"metadata": pairs, "corrections": corrections, "offset": len(found), "limit": _LIMIT}
            answer = self._list(f"{self._collection}/documents", **query, **more)
            found += (part := DocumentList.model_validate_json(answer).documents)
            if len(part) < _LIMIT:
                return found

    def queue(self) -> Iterator[QueueItem]:
        """Yield the blocks that need review. You may correct them as you go."""
        after = None
        while True:
            answer = self._list(f"{self._collection}/queue", after=after, limit=_LIMIT)
            yield from (items := Queue.model_validate_json(answer).items)
            if len(items) < _LIMIT:
                return
            after = items[-1].cursor

    def document(self, doc_id: str) -> DocumentDetails:
        return DocumentDetails.model_validate_json(self._get(doc_id, ""))

    def pages(self, doc_id: str) -> list[PageNote]:
        return PageList.model_validate_json(self._get(doc_id, "/pages")).pages

    def page(self, doc_id: str, number: int) -> VersionedPage:
        return VersionedPage.model_validate_json(self._get(doc_id, f"/pages/{number:d}"))

    def image(self, doc_id: str, number: int, size: Literal["thumbnail", "full"] = "full") -> bytes:
        """Download a page as WebP."""
        return self._get(doc_id, f"/pages/{number:d}/image", params={"size": size})

    def figure(self, doc_id: str, name: str) -> bytes:
        return self._get(doc_id, f"/figures/{quote(name, safe='')}")

    def markdown(self, doc_id: str) -> str:
        return self._get(doc_id, "/markdown").decode()

    def json(self, doc_id: str) -> Document:
        return Document.model_validate_json(self._get(doc_id, "/json"))

    def correct(
        self,
        doc_id: str,
        page: int,
        index: int,
        block: VersionedBlock,
        *,
        kind: Kind | None = None,
        level: int | None = None,
        marker: str | None = None,
        text: str | None = None,
        table: Table | None = None,
    ) -> VersionedBlock:
        """Change a block, or with no changes accept it. `block` is as you last got it.

        Raises `ConflictError`, with the `current` block, if it has changed since.
        """
        edit = Edit(version=block.version, kind=kind, level=level, marker=marker, text=text, table=table)

        def is_saved(current: VersionedBlock) -> bool:
            return current.corrected and _content(current) == _content(edited(block, edit))

        body = edit.model_dump(mode="json", exclude_none=True)
        url = self._url(doc_id, f"/pages/{page:d}/blocks/{index:d}")
        return VersionedBlock.model_validate_json(self._call("PUT", url, is_saved, json=body))

    def undo(self, doc_id: str, page: int, index: int, block: VersionedBlock) -> VersionedBlock:
        """Take back a block's last correction. Raises `ConflictError` as `correct` does."""
        url = self._url(doc_id, f"/pages/{page:d}/blocks/{index:d}/undo")
        return VersionedBlock.model_validate_json(self._call("POST", url, json={"version": block.version}))

    def corrections(self, doc_id: str) -> list[Correction]:
        return CorrectionList.model_validate_json(self._get(doc_id, "/corrections")).corrections

    def discard(self, doc_id: str, correction_id: str) -> None:
        """Delete a correction that no longer applies."""
        self._call("DELETE", self._url(doc_id, f"/corrections/{quote(correction_id, safe='')}"))

    def _get(self, doc_id: str, path: str, **request: Any) -> bytes:
        return self._call("GET", self._url(doc_id, path), **request)

    def _url(self, doc_id: str, path: str) -> str:
        return f"{self._collection}/documents/{quote(doc_id, safe='')}{path}"


def _content(block: Block) -> dict[str, Any]:
    """What an edit decides. The server may add marks such as bold."""
    marks = {"table": {"cells": {"__all__": {"spans"}}}}
    return block.model_dump(include={"kind", "level", "marker", "text", "table"}, exclude=marks)
