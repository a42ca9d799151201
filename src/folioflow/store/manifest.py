"""What earlier runs did with each document, readable in a few requests.

It is a log of segments. A run only ever adds segments, so that runs need no lock between them, and
of two entries for one document the later counts. An entry that is lost costs a reparse, through the cache.
"""

import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ValidationError

from folioflow.document import Status
from folioflow.files import Location
from folioflow.store.tree import Tree

_MAX_SEGMENTS = 8


class Entry(BaseModel):
    format_version: Literal[1] = 1
    doc_id: str
    name: str
    source: str
    status: Status | Literal["deleted"] | None = None
    """None while a run is at work on the document. If that run dies, the next one mends what it left."""
    error: str | None = None
    content_hash: str | None = None
    stamps: dict[str, str | None] = {}
    """The version last seen of the source, and of any other source with the same name and content."""
    pipeline: str = ""
    conditions: str | None = None
    """For a document that did not complete, a digest of the limits and the password that it met."""
    attempts: int = 0
    recorded_at: int = 0


class Manifest:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        self._entries: dict[str, Entry] = {}
        self._unsaved: list[Entry] = []
        self._segments: list[Location] = []
        self._lock = threading.Lock()
        self._clock = 0
        while not self._load():
            pass

    def get(self, doc_id: str) -> Entry | None:
        entry = self._entries.get(doc_id)
        return entry if entry and entry.status != "deleted" else None

    def entries(self) -> list[Entry]:
        return [entry for entry in self._entries.values() if entry.status != "deleted"]

    def record(self, entry: Entry) -> None:
        with self._lock:
            self._entries[entry.doc_id] = entry = self._dated(entry)
            self._unsaved.append(entry)

    def announce(self, entries: Iterable[Entry]) -> None:
        """Store, before any of their files is touched, that these documents are being worked on."""
        self._append([self._dated(entry.model_copy(update={"status": None})) for entry in entries])

    def save(self) -> None:
        with self._lock:
            unsaved = list(self._unsaved)
        self._append(unsaved)
        with self._lock:
            del self._unsaved[: len(unsaved)]

    def compact(self) -> None:
        """Merge the segments into one. Any that another run adds meanwhile stays as it is."""
        if len(self._segments) > _MAX_SEGMENTS:
            merged = Manifest(self._tree)
            known = list(merged._segments)
            merged._append(list(merged._entries.values()))
            for segment in known:
                segment.delete()
            self._segments = merged._segments[-1:]

    def _dated(self, entry: Entry) -> Entry:
        # Later than its predecessor even if that came from a machine whose clock is ahead.
        self._clock = max(time.time_ns(), self._clock + 1, self._entries.get(entry.doc_id, entry).recorded_at + 1)
        return entry.model_copy(update={"recorded_at": self._clock})

    def _append(self, entries: list[Entry]) -> None:
        if entries:
            segment = self._tree.manifest / f"{uuid.uuid4().hex}.jsonl"
            self._tree.write(segment, "".join(entry.model_dump_json() + "\n" for entry in entries).encode())
            self._segments.append(segment)

    def _load(self) -> bool:
        """False if another run's compaction took a segment away; its entries are then in a newer one."""
        self._segments = self._tree.manifest.files()
        for segment in self._segments:
            if (data := segment.read()) is None:
                return False
            for line in data.splitlines():
                with suppress(ValidationError):
                    entry = Entry.model_validate_json(line)
                    if entry.recorded_at >= self._entries.get(entry.doc_id, entry).recorded_at:
                        self._entries[entry.doc_id] = entry
        return True
