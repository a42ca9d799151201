"""The records that the store holds about a job. Each has only one writer, or is written only once."""

import re
import time
import uuid
from typing import Any, Literal

from pydantic import BaseModel, Field

from folioflow.api.jobs.wire import FileProperties, Final, Member, OutputFormat, PageNote
from folioflow.config.options import Options
from folioflow.core.document import Document, Page

JOB_ID = re.compile(r"[0-9a-f]{32}")
JOB_OR_MEMBER_ID = re.compile(JOB_ID.pattern + r"(-[0-9]{1,9})?")
# This leaves room for the job's id and ".json" within the longest file name that disks allow.
_NAME_BYTES = 200


def new_job_id() -> str:
    """Make an id that starts with the time, so that ids sort in the order of submission."""
    return f"{time.time_ns() // 1000:014x}{uuid.uuid4().hex[-18:]}"


def time_of(job_id: str) -> float:
    return int(job_id[:14], 16) / 1e6


class Record(BaseModel):
    format_version: Literal[1] = 1


class Submission(Record):
    job_id: str
    filename: str
    """The name as the client sent it. It is only displayed, and never used as a path."""
    output_format: OutputFormat
    options: Options
    page_count: int
    """The pages in the whole file, whether or not they are selected. It is 0 if only reading the file will tell."""
    max_retries: int
    max_pages: int | None = None
    max_file_mb: float | None = None
    """The API's limits, for what shows only once the file is read. The jobs of earlier releases have none."""
    has_page_images: bool = True
    metadata: dict[str, str] = {}
    container: str | None = None
    """For a member, the name of the upload's document."""
    member_path: list[str] = []
    """For a member, its name in each archive or mail that lies around it, outermost first."""
    rerun_of: str | None = None
    """The name of the document that the job reads again, whose corrections it takes over."""

    @property
    def page_numbers(self) -> list[int]:
        return self.options.page_numbers(self.page_count)

    @property
    def safe_name(self) -> str:
        """The file's name, changed so that it is a valid file name on any system."""
        name = re.split(r"[/\\]", self.filename)[-1]
        name = "".join(c if c.isprintable() and c not in ':*?"<>|' else "_" for c in name)
        return name.encode()[-_NAME_BYTES:].decode(errors="ignore").strip(". ") or "upload"


class Progress(Record):
    """A job's progress. The runner that holds the job rewrites it after each change, and as a heartbeat."""

    claim: int = 0
    beat: int = 0
    released: bool = False
    flow_run_id: uuid.UUID | None = None
    status: Literal["queued", "running", "assembling"] = "queued"
    running: int = 0
    pages: dict[int, PageNote] = {}
    """The pages that were read or have failed."""
    retries: int = 0
    """Attempts that failed and were repeated."""
    deaths: int = 0
    """Runners that died while they held the job."""
    updated_at: float = 0.0
    properties: FileProperties | None = None
    members: list[Member] = []
    unpacked: list[str] = []
    """The ids of the job and the members whose own files are in `members`."""

    @property
    def may_have_published(self) -> bool:
        return self.status == "assembling" or bool(self.members)


def page_numbers(submission: Submission, progress: Progress) -> list[int]:
    """Return a job's pages, also if they were not counted before it ran."""
    return submission.page_numbers or sorted(progress.pages)


def progress_of(document: Document) -> dict[str, Any]:
    """Return the fields of `Progress` that a finished document gives."""
    notes = {page.number: PageNote.of(page) for page in document.pages}
    return {"pages": notes, "properties": FileProperties.model_validate(document, from_attributes=True)}


class Ending(Record):
    """How a job ended. It is created once, so if a cancellation and a completion race, the first one wins."""

    status: Final
    error: str | None = None
    progress: Progress
    at: float = Field(default_factory=time.time)


class StoredPage(Record):
    page: Page

    @staticmethod
    def page_json(record: bytes) -> bytes:
        """Cut the page out of a stored record without parsing it, since a sheet's may have millions of cells."""
        return record.partition(b'"page":')[2].removesuffix(b"}")
