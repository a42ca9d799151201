"""A page between the stages: its blocks, with what later stages need to know about their look."""

from pydantic import BaseModel

from folioflow.document import Block


class Region(BaseModel):
    block: Block
    rotation: float = 0.0
    """Degrees clockwise by which the region's text is turned on the displayed page."""
    size: float = 0.0
    """The size of its type, in points."""
    bold: bool = False
    ends_full: bool = False
    """Its last line runs to the margin, as that of a paragraph cut by a column or a page does."""


class PageAnalysis(BaseModel):
    """The regions of one page in reading order, as the plain readers see them."""

    regions: list[Region]
