"""Bringing a job's own results up to date when a reviewer corrects its document."""

from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.members import stored_members
from folioflow.api.jobs.records import JOB_ID, Ending, StoredPage, Submission, progress_of
from folioflow.api.jobs.results import write_results
from folioflow.core.document import Document
from folioflow.store.tree import Tree


def update_job(tree: Tree, document: Document) -> None:
    """Rewrite the pages and downloads of the job or member that made this document, if one did."""
    job = JobFolder(tree, document.name.partition("-")[0])
    if not (JOB_ID.fullmatch(job.job_id) and (upload := read(job.record, Submission))):
        return
    for folder, submission in stored_members(job) if "/" in document.name else [(job, upload)]:
        if folder.input(submission).doc_id == document.doc_id:
            _update(folder, submission, document)


def _update(job: JobFolder, submission: Submission, document: Document) -> None:
    for page in document.pages:
        job.write(job.page(page.number), StoredPage(page=page))
    if document.status == "completed":
        write_results(job, submission, document)
    if ending := read(job.ending, Ending):
        progress = ending.progress.model_copy(update=progress_of(document))
        job.write(job.ending, ending.model_copy(update={"progress": progress}))
