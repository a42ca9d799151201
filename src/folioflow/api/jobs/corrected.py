"""Keeping a job's own results in step with the corrections of its document."""

from collections.abc import Sequence

from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.members import stored_members
from folioflow.api.jobs.records import JOB_ID, Ending, StoredPage, Submission, progress_of
from folioflow.api.jobs.results import write_results
from folioflow.core.document import Document, Page
from folioflow.store.corrections.matching import Reading
from folioflow.store.corrections.records import StoredCorrection, read_record, write_record
from folioflow.store.inputs import Input
from folioflow.store.tree import Tree


def corrections_for(job: JobFolder, submission: Submission, document: Document) -> list[StoredCorrection]:
    """Return the corrections of a document that a job has read. A rerun first stores a copy of the earlier job's."""
    record = read_record(job.tree, document.doc_id)
    if not record and submission.rerun_of and document.status in ("completed", "partial"):
        earlier = Input(job.upload, "/".join([submission.rerun_of, *submission.member_path]), job.tree.collection)
        if record := read_record(job.tree, earlier.doc_id):
            write_record(job.tree, document, record)
    return Reading(document).placed(record.corrections) if record else []


def update_job(tree: Tree, document: Document, pages: Sequence[Page]) -> None:
    """Rewrite these pages and the downloads of the job or member that made this document, if one did."""
    job = JobFolder(tree, document.name.partition("-")[0])
    if not (JOB_ID.fullmatch(job.job_id) and (upload := read(job.record, Submission))):
        return
    for folder, submission in stored_members(job) if "/" in document.name else [(job, upload)]:
        if folder.input(submission).doc_id == document.doc_id:
            _update(folder, submission, document, pages)


def _update(job: JobFolder, submission: Submission, document: Document, pages: Sequence[Page]) -> None:
    for page in pages:
        job.write(job.page(page.number), StoredPage(page=page))
    if document.status == "completed":
        write_results(job, submission, document)
    if ending := read(job.ending, Ending):
        progress = ending.progress.model_copy(update=progress_of(document))
        job.write(job.ending, ending.model_copy(update={"progress": progress}))
