"""The routes that return a job's results."""

import asyncio
import io
from typing import IO, Annotated

from fastapi import APIRouter, HTTPException, Query, Response

from folioflow.api.access import KEYED, problems
from folioflow.api.context import UNKNOWN_JOB, OwnJob, Server
from folioflow.api.files import FIGURE_ROUTE, attachment, file_route, stored_figure
from folioflow.api.images import Size
from folioflow.api.jobs import results
from folioflow.api.jobs.archive import pack
from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.records import Ending, Progress, StoredPage, Submission, page_numbers
from folioflow.api.jobs.status import describe_pages
from folioflow.api.jobs.wire import PageList, Result
from folioflow.core.document import Page
from folioflow.core.errors import FolioflowError, describe

_NOT_COMPLETED = "The job is not completed"
_Partial = Annotated[bool, Query(description="If the job is not completed, give the pages that it has read.")]
router = APIRouter(prefix="/jobs/{job_id}", responses=problems(KEYED | UNKNOWN_JOB))


@router.get("/result/json", response_model=Result, responses=problems({409: _NOT_COMPLETED}))
def json_result(own: OwnJob, partial: _Partial = False) -> Response:
    """Download the result as JSON: the blocks of every page, with PP-DocLayout's labels."""
    return attachment(_result(*own, "json", partial), f"{own[0].job_id}.json", "application/json")


@router.get("/result/markdown", **file_route("text/markdown", _NOT_COMPLETED))
def markdown_result(own: OwnJob, partial: _Partial = False) -> Response:
    """Download the result as Markdown. Each page starts with `## Page N` and ends with `---`."""
    return attachment(_result(*own, "markdown", partial), f"{own[0].job_id}.md", "text/markdown; charset=utf-8")


@router.get("/result/zip", **file_route("application/zip", _NOT_COMPLETED))
def zip_result(own: OwnJob) -> Response:
    """Download a ZIP file with the document as one Markdown file, and the figures that it links to.

    Each member that was read has a folder of its own, below `members/`.
    """
    job = own[0]
    _require_completed(*job.state())
    return attachment(pack(*own), f"{job.job_id}.zip", "application/zip")


@router.get("/pages")
def pages(own: OwnJob) -> PageList:
    """List the job's pages, with the status of each."""
    job, submission = own
    return describe_pages(submission, job.state()[0])


@router.get("/pages/{number}", response_model=Page, responses=problems({409: "The page has not been read"}))
def page(own: OwnJob, number: int) -> Page | Response:
    """Get one page's blocks, as soon as that page has been read.

    Heading levels and running headers may still change until the job ends.
    """
    file = _with_page(*own, number).page(number)
    if not own[1].has_page_images and (record := file.read()):
        return Response(StoredPage.page_json(record), media_type="application/json")
    # Parsing adds the fields that a page of an earlier release lacks.
    if stored := read(file, StoredPage):
        return stored.page
    raise HTTPException(409, f"page {number} has not been read")


@router.get("/pages/{number}/image", **file_route("image/webp", "The page cannot be drawn"))
async def page_image(own: OwnJob, server: Server, number: int, size: Size = "full") -> Response:
    """Get an image of the page. The blocks' bounding boxes refer to this image. Only PDFs and images have one."""
    job = await asyncio.to_thread(_with_page, *own, number)
    if not own[1].has_page_images:
        raise HTTPException(404, "this file has no page images; only PDFs and images do")
    try:
        return Response(await server.images.get(job, number, size), media_type="image/webp")
    except FolioflowError as error:
        raise HTTPException(409, f"page {number} cannot be drawn: {describe(error)}") from None


@router.get("/figures/{name}", **FIGURE_ROUTE)
def figure(own: OwnJob, name: str) -> Response:
    """Get the picture that a block names in its `image`, once the document is stored."""
    job, submission = own
    if not (picture := stored_figure(job.tree.figures(job.input(submission).doc_id), name)):
        raise HTTPException(404, "the job has no such figure")
    return picture


def _with_page(job: JobFolder, submission: Submission, number: int) -> JobFolder:
    if number not in (submission.page_numbers or page_numbers(submission, job.state()[0])):
        raise HTTPException(404, "the job has no such page")
    return job


def _require_completed(progress: Progress, ending: Ending | None) -> None:
    if (status := (ending or progress).status) != "completed":
        raise HTTPException(409, f"the job is {status}, not completed")


def _result(job: JobFolder, submission: Submission, output_format: str, partial: bool) -> IO[bytes]:
    if submission.output_format not in (output_format, "both"):
        raise HTTPException(404, f"the job was not asked for {output_format}")
    name = results.JSON if output_format == "json" else results.PAGED_MARKDOWN
    progress, ending = job.state()
    if partial and (ending or progress).status != "completed":
        return io.BytesIO(results.partial_result(job, submission, progress, name).encode())
    _require_completed(progress, ending)
    file: IO[bytes] = job.files.fs.open(job.result(name).path, "rb")
    return file
