"""Reading the members of an API job, one after another, once its upload has been published."""

from collections.abc import AsyncGenerator, Sequence

from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.records import Ending, Progress, Submission, progress_of
from folioflow.api.jobs.status import without_password_hint
from folioflow.api.jobs.wire import Member
from folioflow.core.document import Document, Page
from folioflow.core.errors import NameTakenError, RefusedError
from folioflow.flows.support.job_documents import JobDocument
from folioflow.parser.formats import MEDIA_TYPES, RENDERED
from folioflow.tasks.storage import with_retries

_TYPES_WITH_PAGE_IMAGES = {MEDIA_TYPES[format] for format in RENDERED}


async def read_members(upload: JobDocument) -> str | None:
    """Read the members that have not ended. Return the cause if any failed; one that was refused does not count."""
    held = upload.held
    # Reading an archive among them adds to the list.
    while member := next((member for member in held.progress.members if not member.has_ended), None):
        folder = JobFolder(held.job.tree, member.job_id)
        submission = await with_retries(read, folder.record, Submission)
        assert submission
        document = _MemberDocument(held, upload.resources, upload.allowance, folder, submission)
        await document.end(await document.read_or_refuse(member))
    failed = [member for member in held.progress.members if member.status == "failed"]
    return f"{len(failed)} of its files could not be read: {failed[0].error}" if failed else None


class _MemberDocument(JobDocument):
    """A member. Its pages are counted as they are read, and can be seen once it has ended."""

    _read_pages: frozenset[int] = frozenset()

    async def read_or_refuse(self, member: Member) -> Document:
        self._note(status="running")
        await with_retries(self.folder.write, self.folder.progress, Progress(status="running"))
        refusal = RefusedError(member.error) if member.error else self.allowance.refusal
        try:
            outcome = await (self.record_failure(refusal) if refusal else self.run())
        except NameTakenError as error:
            return self._failure(error)
        assert outcome
        return outcome.document

    async def schedule(self, numbers: Sequence[int]) -> AsyncGenerator[int, None]:
        others = (member for member in self.held.progress.members if member.job_id != self.folder.job_id)
        self.check_pages(len(numbers) + sum(member.total_pages for member in others))
        self._note(total_pages=len(numbers))
        for number in numbers:
            yield number

    async def page_done(self, page: Page) -> None:
        self._read_pages |= {page.number}
        self._note(completed_pages=len(self._read_pages))

    async def end(self, document: Document) -> None:
        """Write the member's own record and ending, and then mark it as ended in the job's progress."""
        error = document.error and without_password_hint(document.error)
        found = {"page_count": document.page_count, "has_page_images": document.media_type in _TYPES_WITH_PAGE_IMAGES}
        progress = Progress(**progress_of(self.with_corrections(document)))
        ending = Ending(status="failed" if error else "completed", error=error, progress=progress)
        await with_retries(self.folder.write, self.folder.record, self.submission.model_copy(update=found))
        await with_retries(self.folder.write, self.folder.ending, ending)
        self._note(
            status="failed" if document.status == "partial" else document.status,
            error=error,
            total_pages=len(document.pages),
            completed_pages=sum(note.status == "completed" for note in ending.progress.pages.values()),
        )

    def _note(self, **changes: object) -> None:
        self.held.update_member(self.folder.job_id, **changes)
