"""A document whose attempts are kept in the manifest. A run makes one attempt, and leaves the next to another."""

from abc import abstractmethod
from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing
from dataclasses import dataclass, field

from folioflow.core.document import Document, Page, has_unreadable_text
from folioflow.core.errors import DiskError, NameTakenError, describe
from folioflow.flows.support.allowance import Allowance
from folioflow.flows.support.lifecycle import Attachments, Attempts, Lifecycle, Outcome
from folioflow.flows.support.planned.run import Run
from folioflow.parser.finishing import Encoding
from folioflow.parser.native.seam import Member
from folioflow.parser.pipeline import Order, in_sequence
from folioflow.store.inputs import Fetched, Input
from folioflow.store.ownership import check_owner
from folioflow.store.planning.checks import MAX_ATTEMPTS
from folioflow.store.planning.manifest import Entry
from folioflow.store.publish import Publication
from folioflow.tasks.storage import with_lock, with_retries
from folioflow.tasks.writers import publish_if_current


@dataclass
class Unpacking:
    """What the documents that come out of one version of a source share."""

    allowance: Allowance
    names: set[str] = field(default_factory=set)
    is_outdated: bool = False
    """The source or its metadata has changed, so nothing more of this version is published."""


@dataclass
class Reading:
    """What one attempt has found, besides the document."""

    unpacking: Unpacking
    pipeline: str
    unchanged: Entry | None = None
    """The document's entry, if its stored result needed no reading."""
    members: list[Member] = field(default_factory=list)
    member_ids: list[str] = field(default_factory=list)
    encoded: dict[str, bytes] | None = None


class PlannedDocument(Lifecycle):
    """What a source and a member have in common."""

    def __init__(self, run: Run, item: Input, last: Entry | None, deaths: int, unpacking: Unpacking) -> None:
        plan = run.plan
        super().__init__(item, plan.tree, plan.settings, Attempts(0, deaths, MAX_ATTEMPTS, MAX_ATTEMPTS))
        self._run, self._plan, self._summary = run, plan, run.summary
        # A file and a member of one name share no history.
        self._last = last if last and bool(last.container) == bool(item.container) else None
        self._is_known = last is not None
        self._reading = Reading(unpacking, plan.pipeline)
        self._order: Order = in_sequence
        self._progress = self._page_share = 0.0

    @abstractmethod
    async def update(self) -> None:
        """Bring the stored result up to date, and record it."""

    @abstractmethod
    async def is_covered(self, last: Entry, file: Fetched) -> bool:
        """Return whether the stored result is already that of this content."""

    def turn_away(self, error: NameTakenError) -> None:
        self._summary.count(self.item.name, "refused", describe(error))

    async def run_and_record(self) -> None:
        """Update the document. Only a `DiskError` is raised; any other goes into the summary."""
        self._summary.running += 1
        try:
            await self.update()
        except DiskError:
            raise
        except NameTakenError as error:
            self.turn_away(error)
        except Exception as error:
            # The entry stays marked as in progress.
            self._summary.count(self.item.name, "failed", describe(error))
        finally:
            self._summary.running -= 1
        self._advance(1)

    async def read(self, file: Fetched, attachments: Attachments) -> Document | None:
        item, last, reading = self.item, self._last, self._reading
        # Publishing checks this in any case. Here it only saves reading a document whose name is taken.
        if self._is_known:
            await with_retries(check_owner, self.tree, item.doc_id, item.source, file.content_hash, item.metadata)
        if last and await self.is_covered(last, file):
            reading.unchanged = await self._run.rechunked(last, item.depth)
            if reading.unchanged:
                return None
        encoding = Encoding(self._plan.request.keep_headers, self._plan.budget)
        parsed = await self._run.pipeline.read(item, file, attachments.figures, attachments.searchable, self, encoding)
        reading.unpacking.allowance.admit(item, parsed.members)
        reading.pipeline, reading.members, reading.encoded = parsed.pipeline, parsed.members, parsed.encoded
        return parsed.document

    async def publish(self, document: Document, attachments: Attachments) -> Publication | None:
        plan, source, encoded = self._plan, self.item.outermost, self._reading.encoded
        choices = (plan.request.keep_headers, plan.budget, attachments.searchable)
        seems_new = not self.tree.out.is_local and plan.manifest.get(document.doc_id) is None
        arguments = (source, self.tree, document, attachments.figures, *choices, encoded, seems_new)
        writers = self._run.writers if encoded and source.location.is_local else None
        publication = await with_lock(
            self.tree, document.doc_id, publish_if_current, *arguments, label=self.label("publish"), writers=writers
        )
        self._reading.unpacking.is_outdated |= publication is None
        self._summary.outdated_corrections += publication.outdated_corrections if publication else 0
        return publication

    def label(self, step: str) -> str:
        return f"{step} {self.item.name}"

    async def schedule(self, numbers: Sequence[int]) -> AsyncGenerator[int, None]:
        self._summary.pages_found += len(numbers)
        self._page_share = 1 / len(numbers)
        async with aclosing(self._order(numbers)) as ordered:
            async for number in ordered:
                yield number

    async def page_done(self, page: Page) -> None:
        self._summary.pages += 1
        self._summary.pages_unreadable += has_unreadable_text(page)
        self._advance(self._page_share)

    def _advance(self, share: float) -> None:
        """Add a share of this document to the run's progress, up to one whole document."""
        step = min(share, 1 - self._progress)
        self._progress += step
        self._summary.progress += step

    def _record(self, entry: Entry, was_read: bool) -> None:
        assert entry.status and entry.status != "deleted"
        self._plan.manifest.record(entry)
        self._summary.count(entry.name, entry.status if was_read else "unchanged", entry.error, entry.status)
        if not was_read and entry.source == self.item.source:
            self._summary.add_unchanged(self._plan.manifest.members(entry.name))

    def _entry(self, outcome: Outcome) -> Entry:
        document, plan, last, reading = outcome.document, self._plan, self._last, self._reading
        # Earlier failures count only if they were of the same content and options.
        if last and (last.content_hash, last.pipeline) == (document.content_hash, reading.pipeline):
            self.attempts.failed = last.attempts
        note = "; the stored pages were kept" if outcome.publication.kept_stored_pages else ""
        return Entry(
            **document.model_dump(include={"doc_id", "name", "source", "status", "content_hash"}),
            error=document.error and document.error + note,
            container=self.item.container.name if self.item.container else None,
            members=reading.member_ids,
            # No model has a part in a refusal.
            pipeline=plan.native_pipeline if document.status == "refused" else reading.pipeline,
            # A revision that failed keeps the last one's chunks, and so their budget.
            budget=plan.budget if outcome.publication.has_pages or not last else last.budget,
            searchable=plan.settings.searchable_pdf,
            conditions=None if document.status == "completed" else plan.conditions,
            attempts=self.attempts.failed_after(document),
        )
