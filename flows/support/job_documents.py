"""Reading and publishing the documents of an API job: what its upload and its members have in common."""

import math
from collections.abc import AsyncGenerator, Sequence

from prefect import get_run_logger

from folioflow.api.jobs.corrected import corrections_for
from folioflow.api.jobs.folder import JobFolder
from folioflow.api.jobs.members import store_members
from folioflow.api.jobs.records import Record, StoredPage, Submission, progress_of
from folioflow.api.jobs.results import write_results
from folioflow.core.document import Document, Page
from folioflow.core.errors import RefusedError
from folioflow.export.chunking.budget import Budget
from folioflow.flows.support.allowance import Allowance
from folioflow.flows.support.held_job import HeldJob, RunnerResources
from folioflow.flows.support.lifecycle import Attachments, Attempts, Lifecycle
from folioflow.flows.support.limits import open_limited_readers
from folioflow.parser.native import seam
from folioflow.parser.pipeline import Pipeline
from folioflow.parser.readers import Readers
from folioflow.store.corrections.applying import corrected
from folioflow.store.corrections.records import StoredCorrection
from folioflow.store.inputs import Fetched, Input
from folioflow.store.migration import migrate
from folioflow.store.publish import Publication, publish
from folioflow.store.summary import Summary
from folioflow.tasks.reading import CachedSteps, Guard
from folioflow.tasks.storage import with_retries

# Higher than a batch run's limit, because a job that has failed cannot be retried.
MAX_DEATHS = 10


class JobDocument(Lifecycle):
    """A document whose attempts are kept in the job's progress. It is retried at once, and published only once."""

    def __init__(
        self, held: HeldJob, resources: RunnerResources, allowance: Allowance, folder: JobFolder, submission: Submission
    ) -> None:
        # The API has its own limits, and the operator's password is not for everyone's uploads.
        max_pages = max(resources.settings.max_pages, submission.page_count, submission.max_pages or 0)
        overrides = {"max_file_mb": math.inf, "max_pages": max_pages, "password": None}
        attempts = Attempts(held.progress.retries, held.progress.deaths, submission.max_retries + 1, MAX_DEATHS)
        super().__init__(
            folder.input(submission), folder.tree, resources.settings.model_copy(update=overrides), attempts
        )
        self.page_count = submission.page_count
        self.held, self.folder, self.submission = held, folder, submission
        self.resources, self.allowance = resources, allowance
        self._corrections: list[StoredCorrection] = []

    async def read(self, file: Fetched, attachments: Attachments) -> Document:
        async with open_limited_readers(self.settings, self.submission.options, interactive=True) as (readers, guard):
            steps = _JobSteps(self, readers, self.resources, guard)
            pipeline = Pipeline(readers, steps, self.resources.page_slots(readers))
            parsed = await pipeline.read(self.item, file, attachments.figures, attachments.searchable, self)
        await with_retries(steps.usage.save, self.tree)
        if parsed.members and self.folder.job_id not in self.held.progress.unpacked:
            await self._add_members(parsed.members)
        return parsed.document

    def check_pages(self, count: int) -> None:
        if count > (limit := self.submission.max_pages or math.inf):
            raise RefusedError(f"it takes the job past the limit of {limit} pages (MAX_PAGES), so choose some pages")

    def start_retry(self, document: Document) -> bool:
        get_run_logger().warning("Trying again: %s", without_name(self.item, document.error or ""))
        self.held.retry()
        return True

    async def publish(self, document: Document, attachments: Attachments) -> Publication:
        async with self.held.writing:
            await with_retries(self.held.save)
            # It needs no lock in the store, because only the runner that holds the job's claim writes this document.
            return await with_retries(self._write, document, attachments)

    def with_corrections(self, document: Document) -> Document:
        """Return the document as it was published."""
        return corrected(document, self._corrections) if document.pages else document

    def store_page(self, page: Page) -> None:
        self.folder.write(self.folder.page(page.number), StoredPage(page=page))

    async def _add_members(self, found: Sequence[seam.Member]) -> None:
        self.allowance.admit(self.item, found)
        progress = self.held.progress
        async with self.held.writing:
            added = await with_retries(store_members, self.held.job, self.submission, found, progress.members)
            self.held.update(members=[*progress.members, *added], unpacked=[*progress.unpacked, self.folder.job_id])

    def _write(self, document: Document, attachments: Attachments) -> Publication:
        self._corrections = corrections_for(self.folder, self.submission, document)
        shown = self.with_corrections(document)
        for page in shown.pages:
            self.store_page(page)
        if shown.status == "completed":
            write_results(self.folder, self.submission, shown)
        # S3 has no empty prefixes. This file tells indexers that the collection exists after its last job is erased.
        if not (marker := self.tree.manifest / "jobs.jsonl").info():
            self.tree.write(marker, b"")
        migrate(self.tree)
        budget = Budget.of(self.settings.chunk_size, self.settings.chunk_tokenizer)
        return publish(self.tree, document, attachments.figures, False, budget, attachments.searchable)


class UploadDocument(JobDocument):
    """The uploaded file. Each page can be seen as soon as it is read."""

    def __init__(self, held: HeldJob, resources: RunnerResources) -> None:
        super().__init__(held, resources, Allowance(resources.settings), held.job, held.submission)

    async def schedule(self, numbers: Sequence[int]) -> AsyncGenerator[int, None]:
        self.check_pages(len(numbers))
        for number in numbers:
            yield number
            self.held.start_page(number)

    async def page_done(self, page: Page) -> None:
        await self.held.end_page(page)

    def store_page(self, page: Page) -> None:
        # After `page_done` has stored a page, only assembly and corrections change it.
        if self.submission.has_page_images or self._corrections:
            self.held.store_page(page)

    async def publish(self, document: Document, attachments: Attachments) -> Publication:
        if not self.held.progress.members:
            self.held.start_publishing()
        publication = await super().publish(document, attachments)
        if document.pages:
            self.held.update(**progress_of(self.with_corrections(document)))
        return publication


class _JobSteps(CachedSteps):
    """Keeps the file's name out of task names, and notes each cache record so that erasing the job can delete it."""

    def __init__(self, document: JobDocument, readers: Readers, resources: RunnerResources, guard: Guard) -> None:
        super().__init__(readers, resources.cache, Summary(), guard)
        self._job, self._item = document.held.job, document.item

    def task_name(self, label: str) -> str:
        return without_name(self._item, label)

    async def before_using(self, record: str) -> None:
        await with_retries(self._job.write, self._job.cache_notes / record, Record())


def without_name(item: Input, text: str) -> str:
    return text.replace(item.name, "").strip()
