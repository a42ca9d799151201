"""The routes' dependencies: the server's shared objects, the caller's collection, and the job named in the path."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from folioflow.api.access import Bearer, own_collection
from folioflow.api.images import PageImages
from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.records import JOB_OR_MEMBER_ID, Submission
from folioflow.api.keys import Keys
from folioflow.api.metrics import Metrics
from folioflow.api.runner import RunnerProcess
from folioflow.api.settings import ApiSettings
from folioflow.config.settings import Settings
from folioflow.parser.workers import WorkerPool
from folioflow.store.locations import Location
from folioflow.store.tree import Tree


@dataclass(frozen=True)
class Parts:
    out: Location
    api: ApiSettings
    settings: Settings
    keys: Keys
    metrics: Metrics
    runner: RunnerProcess
    checkers: WorkerPool
    images: PageImages

    @property
    def has_vlm(self) -> bool:
        return bool(self.settings.vlm_url or self.settings.vlm_local)


UNKNOWN_JOB = {404: "This key has no such job"}


async def _parts(request: Request) -> Parts:
    parts: Parts = request.app.state.parts
    return parts


Server = Annotated[Parts, Depends(_parts)]


async def caller(server: Server, bearer: Bearer) -> Tree:
    """Return the collection that belongs to the request's API key, or answer 401.

    No route declares a body parameter, because FastAPI would read the body before this check.
    """
    return Tree(server.out, own_collection(server.keys, bearer))


Caller = Annotated[Tree, Depends(caller)]


def _own_job(job_id: str, tree: Caller) -> tuple[JobFolder, Submission]:
    job = JobFolder(tree, job_id)
    if not (JOB_OR_MEMBER_ID.fullmatch(job_id) and (submission := read(job.record, Submission))):
        raise HTTPException(404, "there is no such job")
    return job, submission


OwnJob = Annotated[tuple[JobFolder, Submission], Depends(_own_job)]
