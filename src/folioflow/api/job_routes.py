"""The routes that show, cancel and erase jobs."""

import asyncio
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Query

from folioflow.api.access import KEYED, problems
from folioflow.api.context import UNKNOWN_JOB, Caller, OwnJob, Server
from folioflow.api.jobs import removal
from folioflow.api.jobs.folder import JobFolder, list_jobs, read
from folioflow.api.jobs.records import JOB_ID, Submission
from folioflow.api.jobs.status import describe_job
from folioflow.api.jobs.wire import Job, JobList

router = APIRouter(responses=problems(KEYED))


def _refuse_member(own: OwnJob) -> None:
    if container := own[0].container:
        raise HTTPException(409, f"this is a member of the job {container.job_id}; cancel or erase that job")


_WHOLE_JOB: dict[str, Any] = {
    "dependencies": [Depends(_refuse_member)],
    "responses": problems(UNKNOWN_JOB | {409: "The id is a member's, which goes only with its job"}),
}


@router.get("/jobs")
async def jobs(
    tree: Caller,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
    before: Annotated[str | None, Query(pattern=f"^{JOB_ID.pattern}$", description="Jobs older than this one.")] = None,
) -> JobList:
    """List the jobs of this API key, newest first."""
    older = [job for job in await asyncio.to_thread(list_jobs, tree) if not before or job.job_id < before]
    found = await asyncio.gather(*(asyncio.to_thread(_unless_erased, job) for job in older[:limit]))
    next_url = f"/jobs?limit={limit}&before={older[limit - 1].job_id}" if len(older) > limit else None
    return JobList(jobs=[job for job in found if job], next_url=next_url)


def _unless_erased(job: JobFolder) -> Job | None:
    submission = read(job.record, Submission)
    return describe_job(job, submission, *job.state()) if submission else None


@router.get("/jobs/{job_id}", responses=problems(UNKNOWN_JOB))
def status(own: OwnJob) -> Job:
    """Get the job's status and progress. The final status is `completed`, `failed` or `cancelled`."""
    job, submission = own
    return describe_job(job, submission, *job.state())


@router.delete("/jobs/{job_id}", status_code=202, **_WHOLE_JOB)
async def cancel(own: OwnJob, server: Server) -> Job:
    """Cancel the job. A job that has already ended is returned unchanged."""
    await asyncio.to_thread(removal.cancel, *own)
    server.runner.wake()
    return await asyncio.to_thread(status, own)


@router.delete("/jobs/{job_id}/data", status_code=204, **_WHOLE_JOB)
def erase(own: OwnJob) -> None:
    """Cancel the job, and erase its record, upload, members, results, Parquet rows, page images and cache records."""
    removal.erase(*own)
