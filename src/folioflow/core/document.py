"""The document model, which is also the schema of the JSON output."""

import math
from datetime import datetime
from typing import Annotated, Any, Literal

from pydantic import BaseModel, PlainSerializer

from folioflow.core.geometry import UNIT, Box

Kind = Literal[
    "title",
    "heading",
    "paragraph",
    "list_item",
    "table",
    "formula",
    "code",
    "figure",
    "chart",
    "seal",
    "caption",
    "footnote",
    "header",
    "footer",
    "page_number",
]
Reader = Literal["text_layer", "ocr", "vlm", "native", "person", "none"]
Status = Literal["completed", "partial", "refused", "failed"]
Flag = Literal[
    "low_confidence",
    "unreadable",
    "formula_as_text",
    "estimated",
    "recovered",
    "number_corrected",
    "vlm_retried",
    "vlm_cut_off",
    "vlm_looped",
    "vlm_empty",
    "vlm_invented",
    "vlm_dropped_text",
    "vlm_malformed",
    "vlm_unaligned",
    "vlm_failed",
    "described",
    "table_uncertain",
    "order_uncertain",
    "not_calculated",
    "picture_not_read",
    "speaker_notes",
]
Style = Literal["bold", "italic", "code", "raised", "lowered", "struck", "link", "footnote", "formula"]

PICTURES: frozenset[Kind] = frozenset({"figure", "chart", "seal"})
FURNITURE: frozenset[Kind] = frozenset({"header", "footer", "page_number"})
# These flags are only informational. Every other flag means that the block needs review.
NOTES: frozenset[Flag] = frozenset({"recovered", "number_corrected", "vlm_retried", "described", "speaker_notes"})
# These flags doubt how a block's words are arranged, and not the words.
LAYOUT_DOUBTS: frozenset[Flag] = frozenset({"table_uncertain", "order_uncertain"})
# The fields of a document that its file gives, and those that each of its chunks repeats.
PROPERTIES = frozenset({"title", "author", "created", "modified", "language", "media_type"})
REPEATED_IN_CHUNKS = PROPERTIES | {"source", "metadata"}


class Span(BaseModel):
    """A marked range of a text, `text[start:end]`, counted in Unicode code points."""

    start: int
    end: int
    style: Style
    target: str | None = None
    """A link's URL, or a footnote's label."""


class Cell(BaseModel):
    row: int
    column: int
    text: str = ""
    row_span: int = 1
    column_span: int = 1
    spans: list[Span] = []


class Table(BaseModel):
    """A grid that its cells, listed row by row, cover exactly once."""

    rows: int
    columns: int
    header_rows: int = 1
    # While a sheet is being published, this is a `PackedCells`.
    cells: Annotated[list[Cell], PlainSerializer(list, return_type=list[Cell])]

    def by_row(self) -> list[list[Cell]]:
        rows: list[list[Cell]] = [[] for _ in range(self.rows)]
        for cell in self.cells:
            rows[cell.row].append(cell)
        return rows

    def as_text(self) -> str:
        return "\n".join("\t".join(cell.text for cell in row) for row in self.by_row())


class Block(BaseModel):
    kind: Kind
    text: str = ""
    box: Box
    reader: Reader
    confidence: float = 1.0
    flags: list[Flag] = []
    level: int | None = None
    """A heading's level, or a list item's depth; both count from 1."""
    marker: str | None = None
    """A list item's bullet or number, a formula's number, or a footnote's mark, as printed."""
    table: Table | None = None
    image: str | None = None
    """A picture's file name in the document's figure folder."""
    continues: bool = False
    """It continues the previous paragraph, list item, footnote or table, after a column or page break."""
    spans: list[Span] = []
    anchor: str | None = None
    """The place in a file that has no page image, such as `Sheet1!B4:F20`, `slide 3` or `#section-id`."""

    @property
    def needs_review(self) -> bool:
        return not NOTES.issuperset(self.flags)


def is_native(block: Block) -> bool:
    """Whether a block is from a file with no page image, also if a person has corrected it."""
    return block.reader == "native" or (block.reader == "person" and (bool(block.anchor) or block.box == UNIT))


class Page(BaseModel):
    number: int
    width: float = 0.0
    height: float = 0.0
    blocks: list[Block] = []
    error: str | None = None
    image_hash: str | None = None
    """A hash of its pixels, which tells whether a revision has changed it. None if it has no image."""

    @property
    def needs_review(self) -> bool:
        return self.error is not None or any(block.needs_review for block in self.blocks)


def has_unreadable_text(page: Page) -> bool:
    return any("unreadable" in block.flags and block.reader != "native" for block in page.blocks)


def unread_regions(page: Page) -> float:
    """Count the regions whose VLM request failed, and the scanned pictures whose reading did.

    A page that failed as a whole counts as infinitely many.
    """
    return math.inf if page.error else sum(map(_has_failed, page.blocks))


def _has_failed(block: Block) -> bool:
    return "vlm_failed" in block.flags or (
        block.reader == "native" and bool(block.image) and "unreadable" in block.flags
    )


class Document(BaseModel):
    format_version: Literal[1, 2] = 2
    doc_id: str
    name: str
    collection: str = "default"
    source: str
    content_hash: str | None = None
    revision: str
    status: Status
    error: str | None = None
    page_count: int = 0
    title: str | None = None
    author: str | None = None
    created: datetime | None = None
    modified: datetime | None = None
    """The date that the file gives for its last change, or else its source's."""
    language: str | None = None
    """A BCP 47 tag, such as `en` or `pt-BR`."""
    media_type: str | None = None
    metadata: dict[str, str] = {}
    """The user's own keys and values."""
    pages: list[Page] = []

    def model_post_init(self, _: object) -> None:
        if self.title is None:
            titles = (block.text for page in self.pages for block in page.blocks if block.kind == "title")
            self.title = next(titles, None) or None

    @property
    def needs_review(self) -> bool:
        return self.status != "completed" or any(page.needs_review for page in self.pages)


def known_properties(document: Document) -> dict[str, Any]:
    """Return those of a document's `PROPERTIES` that are not None."""
    return document.model_dump(include=set(PROPERTIES), exclude_none=True)


class Place(BaseModel):
    page: int
    box: Box


class Chunk(BaseModel):
    """A passage for an index, and a row of the `chunks` table."""

    id: str
    doc_id: str
    revision: str
    name: str
    position: int
    kind: Kind
    text: str
    section: list[str]
    """The headings above it, outermost first."""
    page_start: int
    page_end: int
    boxes: list[Place]
    flags: list[Flag]
    needs_review: bool
    source: str = ""
    title: str | None = None
    context: str = ""
    """What to put before `text` when embedding it: the title, the section, and a table's lead-in and units."""
    anchor: str | None = None
    """That of its first block."""
    author: str | None = None
    created: datetime | None = None
    modified: datetime | None = None
    language: str | None = None
    media_type: str | None = None
    metadata: dict[str, str] = {}
