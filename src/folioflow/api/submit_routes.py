"""The routes that create a job."""

import asyncio
import math
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query, Request

from folioflow.api import checks, uploads
from folioflow.api.access import KEYED, problems
from folioflow.api.context import UNKNOWN_JOB, Caller, OwnJob, Parts, Server
from folioflow.api.jobs.folder import JobFolder
from folioflow.api.jobs.queue import enqueue, unfinished
from folioflow.api.jobs.records import Progress, Submission, new_job_id
from folioflow.api.jobs.status import describe_job
from folioflow.api.jobs.wire import Job, OutputFormat
from folioflow.config.options import Options, Read, validated
from folioflow.core.errors import UsageError
from folioflow.core.scratch import scratch_folder, writing_to_scratch
from folioflow.parser.formats import RENDERED, Format
from folioflow.store.inputs import fetch
from folioflow.store.metadata import MAX_METADATA_BYTES
from folioflow.store.tree import Tree

_FIELDS = {
    "file": {"type": "string", "format": "binary"},
    "metadata": {
        "type": "string",
        "contentMediaType": "application/json",
        "maxLength": MAX_METADATA_BYTES,
        "description": "A JSON object of your own keys and values, for the document, its chunks and its members.",
        "examples": ['{"owner": "accounts"}'],
    },
}
_FORM = {"type": "object", "required": ["file"], "properties": _FIELDS}
_UPLOAD: dict[str, Any] = {
    "status_code": 202,
    "openapi_extra": {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}}},
    "responses": problems({413: "The file is too large", 415: "The file is of another kind"}),
}
_REFUSALS = {400: "The file is damaged, encrypted or empty, or has too many pages", 429: "The queue is full"}
router = APIRouter(responses=problems(KEYED | _REFUSALS))


async def _options(
    _: Caller,
    server: Server,
    read: Annotated[Read, Query(description="What the VLM reads: the hard regions, all of them, or none.")] = "auto",
    pages: Annotated[str | None, Query(max_length=500, description="Such as 1-3,7,10-. All by default.")] = None,
) -> Options:
    if read == "vlm" and not server.has_vlm:
        raise uploads.invalid("query", "read", "this server has no VLM")
    try:
        return validated(Options, read=read, pages=pages)
    except UsageError as error:
        raise uploads.invalid("query", "pages", str(error).removeprefix("pages: ")) from None


_Options = Annotated[Options, Depends(_options)]


@router.post("/parse", **_UPLOAD)
async def parse(
    request: Request, server: Server, tree: Caller, options: _Options, output_format: OutputFormat = "both"
) -> Job:
    """Submit any supported file: a PDF, an image, an Office file, a web page, a mail, text, CSV or a ZIP archive.

    Markdown, CSV and plain text are known by the file's name. A mail's attachments and an archive's files are read
    too, and are listed in the job's `members`.
    """
    return await _take_upload(request, None, server, tree, options, output_format)


@router.post("/parse/pdf", **_UPLOAD)
async def parse_pdf(
    request: Request, server: Server, tree: Caller, options: _Options, output_format: OutputFormat = "both"
) -> Job:
    """Submit a PDF for parsing. Once the job is accepted, it survives crashes and restarts of the server."""
    return await _take_upload(request, "pdf", server, tree, options, output_format)


@router.post("/parse/image", **_UPLOAD)
async def parse_image(
    request: Request, server: Server, tree: Caller, options: _Options, output_format: OutputFormat = "both"
) -> Job:
    """Submit a PNG, JPEG, WebP or TIFF image for parsing. Each frame of a TIFF is a page."""
    return await _take_upload(request, "image", server, tree, options, output_format)


@router.post(
    "/jobs/{job_id}/rerun",
    status_code=202,
    responses=problems(UNKNOWN_JOB | {415: "The member is of a kind that is not read"}),
)
async def rerun(own: OwnJob, server: Server, options: _Options) -> Job:
    """Create a new job from this job's file, without uploading it again. It keeps the metadata and corrections.

    `pages` defaults to this job's selection. A member's id makes a job of that member alone.
    """
    job, earlier = own
    options = options.model_copy(update={"pages": options.pages or earlier.options.pages})
    await _check_room(server)
    if job.container and not await asyncio.to_thread(job.upload.info):
        raise HTTPException(400, "this member was not unpacked, so there is no file to read")
    with scratch_folder() as scratch, writing_to_scratch():
        path = (await asyncio.to_thread(fetch, job.upload, scratch, math.inf)).path
        changes = {"job_id": new_job_id(), "options": options, "container": None, "member_path": [], **_limits(server)}
        submission = earlier.model_copy(update={**changes, "rerun_of": job.input(earlier).name})
        if not submission.page_count:
            format = await checks.check_any(server, path, submission.safe_name)
            submission = await _with_pages(server, submission, path, format)
        return await _admit(server, job.tree, submission, path)


async def _take_upload(
    request: Request, kind: checks.Kind | None, server: Parts, tree: Tree, options: Options, output_format: OutputFormat
) -> Job:
    await _check_room(server)
    with scratch_folder() as scratch, writing_to_scratch():
        path = scratch / "upload"
        upload = await uploads.receive(request, server.api.max_bytes, path)
        submission = Submission(
            job_id=new_job_id(),
            filename=upload.filename,
            output_format=output_format,
            options=options,
            page_count=0,
            metadata=upload.metadata,
            **_limits(server),
        )
        if kind:
            format = await checks.check_kind(server, path, submission.safe_name, kind, upload.media_type)
        else:
            format = await checks.check_any(server, path, submission.safe_name)
        return await _admit(server, tree, await _with_pages(server, submission, path, format), path)


def _limits(server: Parts) -> dict[str, Any]:
    return server.api.model_dump(include={"max_retries", "max_pages", "max_file_mb"})


async def _with_pages(server: Parts, submission: Submission, path: Path, format: Format) -> Submission:
    page_count = await checks.count_pages(server, path, format)
    return submission.model_copy(update={"page_count": page_count, "has_page_images": format in RENDERED})


async def _check_room(server: Parts) -> None:
    """Answer 429 if the queue is full, before the upload is read. `enqueue` makes the binding check later."""
    if len(await asyncio.to_thread(unfinished, server.out)) >= server.api.max_jobs:
        raise _queue_full(server)


async def _admit(server: Parts, tree: Tree, submission: Submission, path: Path) -> Job:
    """Check the job's page count and add it to the queue, or answer 400 or 429."""
    count, limit = len(submission.page_numbers), server.api.max_pages
    if submission.page_count and not count:
        raise HTTPException(400, f"`pages` selects nothing; the last page is {submission.page_count}")
    if count > limit:
        raise HTTPException(400, f"{count} pages are too many; the limit is {limit} (MAX_PAGES), so choose some pages")
    job = JobFolder(tree, submission.job_id)
    if not await asyncio.to_thread(enqueue, job, submission, path, server.api.max_jobs):
        raise _queue_full(server)
    server.runner.wake()
    return describe_job(job, submission, Progress(), None)


def _queue_full(server: Parts) -> HTTPException:
    return HTTPException(429, f"the queue is full, with {server.api.max_jobs} jobs (MAX_JOBS)", {"Retry-After": "60"})
