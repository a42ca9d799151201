"""A document's whole paragraphs, tables and pictures by section, each with its captions."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from folioflow.core.chains import Placed, chains, joined
from folioflow.core.document import FURNITURE, PICTURES, Block, Page, is_native
from folioflow.core.languages import is_table_caption

HEADINGS = ("title", "heading")
# In page heights. A caption with no table or picture this close is attached to a neighbour in reading order.
_NEAR = 0.08


@dataclass(eq=False)
class Unit:
    block: Block
    sources: list[Placed]
    """The original blocks: several if it continues across columns or pages."""
    captions: list["Unit"] = field(default_factory=list)

    @property
    def floats(self) -> bool:
        return self.block.kind == "table" or self.block.kind in PICTURES


@dataclass
class Section:
    path: list[str]
    """The headings above its body, outermost first."""
    headings: list[Unit]
    """The consecutive headings that start it."""
    body: list[Unit]


def sections_of(pages: Sequence[Page]) -> list[Section]:
    path: list[Block] = []
    sections = [Section([], [], [])]
    page = None
    for unit in _units_of(pages):
        # A slide with no title does not belong under the title of the slide before.
        if is_native(unit.block) and page not in (None, unit.sources[0].page):
            path = [heading for heading in path if heading.kind == "title"]
            if unit.block.kind not in HEADINGS:
                sections.append(Section([heading.text for heading in path], [], []))
        page = unit.sources[0].page
        if unit.block.kind not in HEADINGS or not unit.block.text:
            sections[-1].body.append(unit)
            continue
        if sections[-1].body:
            sections.append(Section([], [], []))
        path = [*(heading for heading in path if (heading.level or 1) < (unit.block.level or 1)), unit.block]
        sections[-1].path = [heading.text for heading in path]
        sections[-1].headings.append(unit)
    return sections


def _units_of(pages: Sequence[Page]) -> list[Unit]:
    """List the blocks without headers and footers, with continuations merged and captions attached."""
    read = (chain for chain in chains(pages) if not isinstance(chain, Page))
    units = [Unit(joined(chain), chain) for chain in read if chain[0].block.kind not in FURNITURE]
    floats_on: dict[int, list[int]] = defaultdict(list)
    for i, unit in enumerate(units):
        for page in {source.page for source in unit.sources} if unit.floats else ():
            floats_on[page].append(i)
    attached = set()
    for i, caption in enumerate(units):
        if caption.block.kind == "caption":
            # The boxes of a file without page images say little, and most are the whole page.
            on_page = () if is_native(caption.block) else floats_on[caption.sources[0].page]
            near = [j for j in on_page if _distance(caption, units[j]) < _NEAR]
            adjacent = [j for j in (i - 1, i + 1) if 0 <= j < len(units) and units[j].floats]
            if hosts := near or adjacent:
                _, host = min((_mismatch(caption, units[j], i < j), j) for j in hosts)
                units[host].captions.append(caption)
                attached.add(caption)
    return [unit for unit in units if unit not in attached]


def _distance(caption: Unit, host: Unit) -> float:
    page, block = caption.sources[0]
    boxes = (source.block.box for source in host.sources if source.page == page)
    return min((max(0, -block.box.overlap_x(box)) + max(0, -block.box.overlap_y(box)) for box in boxes), default=_NEAR)


def _mismatch(caption: Unit, host: Unit, comes_first: bool) -> float:
    """Score how badly a caption matches a table or a picture. The lowest score wins.

    The score is their distance, plus penalties if the caption names the other kind or is on the unusual side. Captions
    are usually above a table and below a picture.
    """
    is_table = host.block.kind == "table"
    names_other = is_table != is_table_caption(caption.block.text)
    return _distance(caption, host) + _NEAR * names_other + 0.01 * (comes_first != is_table)
