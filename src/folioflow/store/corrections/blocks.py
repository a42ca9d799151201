"""What a reviewer is shown of a block, and what they send back. The client imports this, so it stays light."""

from datetime import datetime

from pydantic import BaseModel, ConfigDict, Field

from folioflow.core.document import Block, Kind, Page, Table
from folioflow.core.errors import FolioflowError
from folioflow.core.hashing import digest

MAX_CHARACTERS = 1_000_000


class VersionedBlock(Block):
    version: str = Field(description="It changes whenever the block does. Send it back with a correction.")
    corrected: bool


class VersionedPage(Page):
    blocks: list[VersionedBlock]  # type: ignore[assignment]


class Seen(BaseModel):
    """The block as the reviewer last saw it."""

    model_config = ConfigDict(extra="forbid")

    version: str


class Edit(Seen):
    """What to change in a block. With nothing but `version`, the block is accepted as it is."""

    kind: Kind | None = None
    level: int | None = Field(None, ge=1, le=9, description="A heading's level, or a list item's depth.")
    marker: str | None = Field(None, max_length=20, description="A list item's number or bullet. Empty for none.")
    text: str | None = Field(None, max_length=MAX_CHARACTERS, description="For any block but a table.")
    table: Table | None = Field(None, description="Its cells must cover the grid exactly once. `spans` are ignored.")


class Correction(BaseModel):
    id: str
    page: int
    block: int | None = Field(description="Its index in the page's blocks. Null if it no longer applies.")
    cause: str | None = Field(description="Why it no longer applies.")
    original: Block = Field(description="The block as it was read.")
    corrected: Block
    saved: datetime


class CorrectionList(BaseModel):
    corrections: list[Correction]


class ConflictError(FolioflowError):
    """A save was refused, because another reviewer or a run had changed the block. `current` is None if it is gone."""

    def __init__(self, message: str, current: VersionedBlock | None = None) -> None:
        super().__init__(message)
        self.current = current


def versioned(page: Page) -> VersionedPage:
    blocks = [versioned_block(page, index) for index in range(len(page.blocks))]
    return VersionedPage.model_construct(**{**dict(page), "blocks": blocks})


def versioned_block(page: Page, index: int) -> VersionedBlock:
    block = page.blocks[index]
    # With the image's hash, a block that reads the same on a changed page has another version.
    version = digest(page.image_hash, block.model_dump_json(), length=16)
    return VersionedBlock.model_construct(**dict(block), version=version, corrected=block.reader == "person")
