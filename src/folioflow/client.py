"""The Python client of the job API and the library. It imports nothing heavier than httpx and pydantic."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import Any, Self
from urllib.parse import quote

import httpx
from pydantic_core import from_json, to_json

from folioflow.api.jobs.wire import Job, JobList, Member, OutputFormat
from folioflow.api.library.client import Library
from folioflow.api.library.wire import FromIndex, Overview
from folioflow.config.options import Read
from folioflow.core.backoff import Backoff
from folioflow.core.document import Page
from folioflow.core.errors import FolioflowError, ServiceError, describe
from folioflow.parser.formats import IMAGES, Format, sniff
from folioflow.store.corrections.blocks import ConflictError, VersionedBlock
from folioflow.store.library.answers import CollectionSummary

__all__ = ["ApiError", "Client", "ConflictError", "Job", "JobError", "Library", "Member"]

FIRST_DELAY, LONGEST_DELAY = 0.5, 15.0
_FIRST_POLL, _LONGEST_POLL = 0.1, 2.0
# After these failures the server has not created a job, so even a submission is safe to retry.
_NOT_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)
_NOT_TAKEN = (429, 503)
_PROXY_FAILED = (502, 504)
_MISUSE = (httpx.UnsupportedProtocol, httpx.LocalProtocolError)
# Servers of earlier releases have only these routes.
_EARLIER_ROUTES: dict[Format, str] = {"pdf": "/parse/pdf", **dict.fromkeys(IMAGES - {"heic"}, "/parse/image")}
_NO_PARSE_ROUTE = "the server has no /parse; one of an earlier release takes only PDFs and images, without metadata"


class ApiError(FolioflowError):
    """The server refused a request."""

    def __init__(self, status: int, detail: str) -> None:
        super().__init__(f"{detail} ({status})")
        self.status, self.detail = status, detail


class JobError(FolioflowError):
    """A job that was waited for failed, or was cancelled."""

    def __init__(self, job: Job) -> None:
        super().__init__(f"job {job.job_id} failed: {job.error}" if job.error else f"job {job.job_id} was cancelled")
        self.job = job


class Client:
    """A client of the job API.

    A request is retried for up to `patience` seconds while the server is unreachable or its queue is full.
    """

    def __init__(self, url: str, key: str, *, patience: float = 300) -> None:
        headers = {b"Authorization": b"Bearer " + key.encode()}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=httpx.Timeout(120, connect=10))
        self._patience = patience

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def submit(
        self,
        path: str | os.PathLike[str],
        *,
        read: Read = "auto",
        pages: str | None = None,
        output_format: OutputFormat = "both",
        metadata: Mapping[str, Any] | None = None,
    ) -> Job:
        """Upload a file, with your own `metadata` for it. Raises `RefusedError` for a kind of file that is not read."""
        query = {"read": read, "output_format": output_format, **({"pages": pages} if pages else {})}
        format = sniff(Path(path), Path(path).name)
        # An earlier server would drop the metadata without a word, so it gets a route that it does not know.
        route = "/parse" if metadata else _EARLIER_ROUTES.get(format, "/parse")
        fields = {"metadata": to_json(dict(metadata)).decode()} if metadata else {}
        with Path(path).open("rb") as file:
            form = {"file": (Path(path).name, file, "application/octet-stream")}
            try:
                return Job.model_validate_json(self._call("POST", route, params=query, data=fields, files=form))
            except ApiError as error:
                if (error.status, route) == (404, "/parse"):
                    raise ApiError(404, _NO_PARSE_ROUTE) from None
                raise

    def status(self, job: Job | Member | str) -> Job:
        return Job.model_validate_json(self._call("GET", _url(job)))

    def wait(
        self, job: Job | str, *, timeout: float | None = None, on_progress: Callable[[Job], None] | None = None
    ) -> Job:
        """Poll until the job completes, and return it.

        Raises `JobError` if the job fails or is cancelled. Raises `TimeoutError` after `timeout` seconds, and leaves
        the job running.
        """
        started, pause, last = monotonic(), _FIRST_POLL, None
        while True:
            found = self.status(job)
            if on_progress and found != last:
                on_progress(last := found)
            if found.status == "completed":
                return found
            if found.has_ended:
                raise JobError(found)
            left = float("inf") if timeout is None else started + timeout - monotonic()
            if left <= 0:
                raise TimeoutError(f"job {found.job_id} is still {found.status}")
            sleep(min(pause, left))
            pause = min(_LONGEST_POLL, 1.3 * pause)

    def markdown(self, job: Job | Member | str) -> str:
        return self._call("GET", f"{_url(job)}/result/markdown").decode()

    def json(self, job: Job | Member | str) -> dict[str, Any]:
        result: dict[str, Any] = from_json(self._call("GET", f"{_url(job)}/result/json"))
        return result

    def zip(self, job: Job | Member | str) -> bytes:
        """Download a ZIP file of the Markdown and its figures."""
        return self._call("GET", f"{_url(job)}/result/zip")

    def page(self, job: Job | Member | str, number: int) -> Page:
        """Get a page that has been read, even if the job has not completed."""
        return Page.model_validate_json(self._call("GET", f"{_url(job)}/pages/{number:d}"))

    def figure(self, job: Job | Member | str, name: str) -> bytes:
        """Download the picture that a block names in its `image`."""
        return self._call("GET", f"{_url(job)}/figures/{quote(name, safe='')}")

    def jobs(self) -> Iterator[Job]:
        """Yield all jobs of this API key, newest first."""
        url: str | None = "/jobs"
        while url:
            listed = JobList.model_validate_json(self._call("GET", url))
            yield from listed.jobs
            url = listed.next_url

    def cancel(self, job: Job | str) -> Job:
        return Job.model_validate_json(self._call("DELETE", _url(job)))

    def erase(self, job: Job | str) -> None:
        self._call("DELETE", f"{_url(job)}/data")

    def collections(self) -> list[CollectionSummary]:
        """List the library's collections. This needs a review key."""
        return Overview.model_validate_json(self._list("/library")).collections

    def library(self, collection: str = "default") -> Library:
        return Library(self._call, self._list, collection)

    def _list(self, path: str, **query: Any) -> bytes:
        """Get a list from the library's index, and ask again while the server says that it may be incomplete."""
        params = {name: value for name, value in query.items() if value is not None}
        backoff = Backoff(FIRST_DELAY, _LONGEST_POLL, seconds=self._patience)
        while FromIndex.model_validate_json(answer := self._call("GET", path, params=params)).indexing:
            if (pause := backoff.next_pause(None)) is None:
                raise TimeoutError("the server is still indexing the output")
            sleep(pause)
        return answer

    def _call(
        self, method: str, path: str, is_saved: Callable[[VersionedBlock], bool] | None = None, **request: Any
    ) -> bytes:
        """Send a request with retries, and return the response body.

        A submission that may have reached the server is not retried, because that could create a second job.
        A repeated save can conflict with its own first try, which `is_saved` tells from another reviewer's.
        """
        backoff, is_repeatable = Backoff(FIRST_DELAY, LONGEST_DELAY, seconds=self._patience), method != "POST"
        is_repeat = False
        while True:
            retry_after = None
            try:
                reply = self._http.request(method, path, **request)
            except httpx.TransportError as error:
                failure: FolioflowError = ServiceError(f"{self._http.base_url} did not answer ({describe(error)})")
                is_transient = isinstance(error, _NOT_SENT) or (is_repeatable and not isinstance(error, _MISUSE))
            else:
                if reply.is_success:
                    return reply.content
                if conflict := _conflict(reply):
                    if is_repeat and is_saved and conflict.current and is_saved(conflict.current):
                        return to_json(conflict.current)
                    raise conflict
                failure, retry_after = ApiError(reply.status_code, _detail(reply)), reply.headers.get("Retry-After")
                is_transient = reply.status_code in _NOT_TAKEN or (is_repeatable and reply.status_code in _PROXY_FAILED)
            if not is_transient or (pause := backoff.next_pause(retry_after)) is None:
                raise failure
            sleep(pause)
            is_repeat = True


def _url(job: Job | Member | str) -> str:
    return "/jobs/" + quote(job if isinstance(job, str) else job.job_id, safe="")


def _conflict(reply: httpx.Response) -> ConflictError | None:
    """Return the error for a save that was refused. No other refusal has a `current` block."""
    with suppress(ValueError, KeyError, TypeError):
        current = reply.json()["current"]
        return ConflictError(_detail(reply), current and VersionedBlock.model_validate(current))
    return None


def _detail(reply: httpx.Response) -> str:
    try:
        detail = reply.json()["detail"]
        return detail if isinstance(detail, str) else "; ".join(f"{e['loc'][-1]}: {e['msg']}" for e in detail)
    except (ValueError, KeyError, TypeError):
        return reply.reason_phrase
