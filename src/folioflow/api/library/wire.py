"""The response models that the library's routes and the client share."""

from typing import Literal

from pydantic import BaseModel, Field

from folioflow.store.library.answers import CollectionSummary, DocumentSummary, FoundDocument, QueueItem

SourceState = Literal["present", "gone", "changed", "unreadable"]


class FromIndex(BaseModel):
    indexing: bool = Field(description="The output is still being read, so this may be incomplete. Ask again soon.")


class Overview(FromIndex):
    has_jobs: bool = Field(description="Whether this server also takes uploads. `folioflow view` does not.")
    collections: list[CollectionSummary]


class DocumentList(FromIndex):
    total: int
    documents: list[FoundDocument] = Field(description="By name.")


class Queue(FromIndex):
    total: int
    items: list[QueueItem] = Field(description="By document name, page and block.")


class DocumentDetails(DocumentSummary):
    has_page_images: bool = Field(description="True for a PDF or an image that was read.")
    source_state: SourceState
    source_note: str | None = Field(description="What is wrong with the source, if it is not `present`.")
