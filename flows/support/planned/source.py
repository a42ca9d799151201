"""A file that a run was given: its versions, and its metadata."""

from collections.abc import AsyncGenerator, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import replace
from pathlib import Path

from folioflow.core.document import Document
from folioflow.core.errors import FolioflowError, NameTakenError, RefusedError, describe
from folioflow.flows.support.allowance import Allowance
from folioflow.flows.support.lifecycle import Attachments, Outcome
from folioflow.flows.support.planned.document import PlannedDocument, Reading, Unpacking
from folioflow.flows.support.planned.members import update_members
from folioflow.flows.support.planned.run import Run
from folioflow.store.filesystems.urls import S3, has_scheme
from folioflow.store.inputs import Fetched, Input
from folioflow.store.locations import Location
from folioflow.store.metadata_update import set_metadata
from folioflow.store.ownership import stored_row
from folioflow.store.planning.manifest import NOT_READ, Entry
from folioflow.store.publish import Publication, clear_failure
from folioflow.store.sidecars import SUFFIX, InvalidSidecarError, is_current, look_again, metadata_hash, read_metadata
from folioflow.tasks.storage import with_lock, with_retries

# How often a source that changes during the run is read.
_MAX_VERSIONS = 3


class SourceDocument(PlannedDocument):
    """New metadata goes to the stored results before anything is read, so it gets there even if the reading fails."""

    def __init__(self, run: Run, item: Input, deaths: int, on_opened: Callable[[], None]) -> None:
        unpacking = Unpacking(Allowance(run.plan.settings))
        super().__init__(run, item, run.plan.manifest.get(item.doc_id), deaths, unpacking)
        self._on_opened = on_opened
        self._has_published = False
        # A run that died may have left any metadata behind.
        self._stored_hash = self._last.metadata_hash if self._last and self._last.status else None
        self._metadata_hash: str | None = NOT_READ

    async def update(self) -> None:
        """If the source or its metadata changes meanwhile, start again, so that this is not left to the next run."""
        for _ in range(_MAX_VERSIONS):
            outcome, reading = await self.run(), self._reading
            self._has_published |= outcome is not None
            # Publishing has just checked the source, unless members have run since.
            is_checked = outcome and outcome.publication.has_pages and not reading.members
            latest = self.item if is_checked else await self._latest()
            if latest.has_version_of(self.item) and not reading.unpacking.is_outdated:
                if outcome:
                    return self._record(self._stamped(self._entry(outcome)), was_read=True)
                if reading.unchanged:
                    entry = reading.unchanged.model_copy(update={"read_at": reading.unchanged.published_at})
                    return self._record(self._stamped(entry), was_read=False)
            self.item, self.content_hash = replace(latest, metadata={}), None
            self._stored_hash, self._metadata_hash = None, NOT_READ
            self._reading = Reading(Unpacking(Allowance(self.settings)), self._plan.pipeline)
        raise FolioflowError("the file kept changing while it was read; it may still be being copied")

    async def fetch(self, scratch: Path) -> Fetched | None:
        if self.item.name.endswith(SUFFIX):
            document = self.item.name.rpartition("/")[2].removesuffix(SUFFIX)
            raise RefusedError(f"it is a sidecar, and there is no file named {document} beside it")
        if file := await self._fetch_new_object(scratch):
            await self._update_metadata(file)
            return None if self._reading.unpacking.is_outdated else file
        await self._update_metadata()
        if self._reading.unpacking.is_outdated:
            return None
        await self._resume()
        item, last, reading = self.item, self._last, self._reading
        # If the fetch fails, the source's version still shows whether the stored result is of this content.
        if last and item.version and last.stamps.get(item.source) == item.version:
            self.content_hash = last.content_hash
        if last and not self._has_published and self._plan.is_read(last, item):
            reading.unchanged = await self._run.rechunked(last, item.depth)
        return None if reading.unchanged else await super().fetch(scratch)

    async def is_covered(self, last: Entry, file: Fetched) -> bool:
        return not self._has_published and await with_retries(self._plan.covers, last, self.item, file.content_hash)

    async def read(self, file: Fetched, attachments: Attachments) -> Document | None:
        self._order = self._run.page_order(self.item, file)
        return await super().read(file, attachments)

    async def schedule(self, numbers: Sequence[int]) -> AsyncGenerator[int, None]:
        async with aclosing(super().schedule(numbers)) as scheduled:
            async for number in scheduled:
                yield number
        self._on_opened()

    async def publish(self, document: Document, attachments: Attachments) -> Publication | None:
        self._on_opened()
        return await super().publish(document, attachments)

    async def after_publishing(self, outcome: Outcome) -> None:
        await update_members(self._run, self.item, outcome, self._reading)

    def turn_away(self, error: NameTakenError) -> None:
        item, manifest = self.item, self._plan.manifest
        self._summary.count(item.source, "refused", describe(error))
        if owner := manifest.get(item.doc_id):
            turned_away = {**owner.turned_away, item.source: item.whole_version}
            manifest.record(owner.model_copy(update={"turned_away": turned_away}))

    async def _fetch_new_object(self, scratch: Path) -> Fetched | None:
        """Fetch an S3 object that has no stored results before its metadata, because its headers come with it."""
        item = self.item
        if has_scheme(item.location.fs, S3) and not (self._has_published or self._plan.manifest.get(item.doc_id)):
            self._metadata_hash = None
            # These recur when it is fetched again, and the record of the failure then has the metadata.
            with suppress(RefusedError, PermissionError):
                return await super().fetch(scratch)
        return None

    async def _update_metadata(self, file: Fetched | None = None) -> None:
        """Read the metadata, and give it to the stored results of the document and its members."""
        # With no hash, every later run tries again. That is of no use for a wrong sidecar or a forbidden source.
        self._metadata_hash = None
        try:
            has_none = self.item.location.is_local and not self.item.sidecar
            metadata = {} if has_none else await with_retries(read_metadata, self.item, file and file.reply)
            self.item = item = replace(self.item, metadata=metadata)
        except (InvalidSidecarError, PermissionError):
            self._metadata_hash = NOT_READ
            raise
        last, members = self._last, self._plan.manifest.members(item.name)
        is_new = metadata_hash(item.metadata) != self._stored_hash
        if is_new and (last or members or self._has_published) and await with_retries(self._owns_name):
            own = last or Entry(doc_id=item.doc_id, name=item.name, source=item.source)
            self._summary.metadata_updated += sum(await self._run.each(self._set_metadata, [own, *members], depth=1))
        self._metadata_hash = metadata_hash(item.metadata)

    async def _resume(self) -> None:
        """Undo a failure to read the metadata, so that the stored results count again and no page is read."""
        if self._stored_hash in (None, NOT_READ) and (entry := self._entry_of_results()):
            arguments = (self.tree, entry.doc_id, entry.name, entry.content_hash)
            if await with_lock(self.tree, entry.doc_id, clear_failure, *arguments, label=self.label("resume")):
                self._last = entry

    def _entry_of_results(self) -> Entry | None:
        """Return the entry of this source's stored pages, unless more than its metadata has failed since."""
        last = self._last
        if not last or last.source != self.item.source:
            return None
        return last.suspended if last.status == "failed" else last if last.status in ("completed", "partial") else None

    def _owns_name(self) -> bool:
        return not self._last or self._last.source == self.item.source or not Location.of(self._last.source).info()

    async def _set_metadata(self, entry: Entry) -> bool:
        def set_if_current() -> bool:
            if not is_current(self.item):
                self._reading.unpacking.is_outdated = True
                return False
            row = stored_row(self.tree, entry.doc_id)
            is_ours = not row or row.source in (entry.source, self.item.source)
            return is_ours and set_metadata(self.tree, entry.doc_id, entry.name, self.item.metadata)

        return await with_lock(self.tree, entry.doc_id, set_if_current, label=f"metadata {entry.name}")

    async def _latest(self) -> Input:
        # If the source does not answer, the attempt must still be recorded. The next run will see any change.
        with suppress(Exception):
            return await with_retries(look_again, self.item)
        return self.item

    def _stamped(self, entry: Entry) -> Entry:
        """Note in the entry which version of this source, and of its metadata, it stands for."""
        item = self.item
        if entry.source == item.source and entry.metadata_hash != self._metadata_hash:
            # Other sources of this name were compared with the old metadata.
            others: dict[str, object] = {"stamps": {}, "metadata_stamps": {}, "turned_away": {}}
            entry = entry.model_copy(update={**others, "metadata_hash": self._metadata_hash})
        if self._metadata_hash in (None, NOT_READ):
            entry = entry.model_copy(update={"suspended": self._entry_of_results()})
        stamps = {**entry.stamps, item.source: item.version}
        metadata_stamps = {**entry.metadata_stamps, item.source: item.metadata_version}
        return entry.model_copy(update={"stamps": stamps, "metadata_stamps": metadata_stamps})
