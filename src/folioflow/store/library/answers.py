"""What the index says about documents and blocks. The client imports this, so it stays light."""

from pydantic import BaseModel, Field

from folioflow.core.document import Flag, Kind, Status


class CollectionSummary(BaseModel):
    name: str
    documents: int
    needs_review: int = Field(description="How many of its documents need review.")


class DocumentSummary(BaseModel):
    doc_id: str
    name: str
    title: str | None = None
    source: str = ""
    status: Status = Field(description="A document whose stored files are damaged counts as `failed`.")
    error: str | None = None
    page_count: int = 0
    media_type: str | None = None
    metadata: dict[str, str] = {}
    needs_review: bool = True
    revision: str = ""
    flags: list[Flag] = Field([], description="Those on its blocks.")
    flagged_blocks: int = Field(0, description="How many of its blocks need review.")
    corrections: int = Field(0, description="How many corrections apply to it.")
    outdated_corrections: int = Field(0, description="How many no longer apply.")


class Match(BaseModel):
    page: int
    block: int = Field(description="Its index in the page's blocks, from 0.")
    snippet: str = Field(description="The plain text around the match.")


class FoundDocument(DocumentSummary):
    match: Match | None = Field(None, description="In a search by text, the first block that has it.")


class QueueItem(BaseModel):
    """A block that needs review, or a page that failed as a whole."""

    doc_id: str
    name: str
    page: int
    block: int | None = Field(description="Its index in the page's blocks, from 0. Null for a whole page.")
    kind: Kind | None
    flags: list[Flag]
    position: int = Field(description="Its place in the whole queue, from 1.")
    cursor: str = Field(description="For `after` and `before`. It stays valid once the block is corrected.")
