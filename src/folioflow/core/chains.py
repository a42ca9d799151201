"""Joining the pieces of a paragraph or a table that `Block.continues` ties together."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from folioflow.core.document import Block, Page
from folioflow.core.packed import joined_tables, table_text
from folioflow.core.spans import joined_spans
from folioflow.core.text import join_lines

_FLOWS = {"paragraph": "text", "list_item": "text", "table": "table", "footnote": "footnote"}


class Placed(NamedTuple):
    page: int
    block: Block


def whole_blocks(pages: Iterable[Page]) -> Iterator[Block | Page]:
    """Yield the blocks in reading order, each merged with its continuations. A failed page is yielded as a `Page`."""
    return (chain if isinstance(chain, Page) else joined(chain) for chain in chains(pages))


def chains(pages: Iterable[Page]) -> list[list[Placed] | Page]:
    """Group the blocks in reading order, each with its continuations. A failed page is listed as a `Page`."""
    found: list[list[Placed] | Page] = []
    open_chains: dict[str, list[Placed]] = {}
    for page in pages:
        if page.error:
            found.append(page)
        for block in page.blocks:
            flow = flow_of(block)
            if block.continues and flow and flow in open_chains:
                open_chains[flow].append(Placed(page.number, block))
                continue
            found.append(chain := [Placed(page.number, block)])
            if flow:
                open_chains[flow] = chain
    return found


def flow_of(block: Block) -> str | None:
    """Name the sort of block that this one can continue, and be continued by. None if it stands alone."""
    return _FLOWS.get(block.kind)


def joined(chain: Sequence[Placed]) -> Block:
    """Merge a block and its continuations into one block."""
    pieces = [placed.block for placed in chain]
    first = pieces[0]
    if len(pieces) == 1:
        return first
    # Only VLM text can contain LaTeX, so the merged block counts as read by the VLM if any piece was.
    reader = "vlm" if any(piece.reader == "vlm" for piece in pieces) else first.reader
    if not first.table:
        text = join_lines(piece.text for piece in pieces)
        return first.model_copy(update={"text": text, "spans": joined_spans(text, pieces), "reader": reader})
    table = joined_tables([piece.table for piece in pieces if piece.table])
    return first.model_copy(update={"table": table, "text": table_text(table), "reader": reader})
