"""OTSL, the tag language in which VLMs write tables."""

import re

from folioflow.document import Cell, Table

_TAG = re.compile(r"<(fcel|ecel|lcel|ucel|xcel|ched|rhed|srow|nl)>")
_COVERED = ("lcel", "ucel", "xcel")
_MAX_CELLS = 100_000

Slot = tuple[str, str]


def parse_otsl(reply: str) -> Table | None:
    """The reply as a rectangular grid, or None if it holds no table."""
    preamble, *tokens = _TAG.split(reply)
    rows: list[list[Slot]] = [[("fcel", preamble.strip())] if tokens and preamble.strip() else []]
    for tag, raw in zip(tokens[::2], tokens[1::2], strict=True):
        text = " ".join(raw.replace("\\n", " ").split() if "\\(" not in raw else raw.split())
        if tag == "nl":
            rows.append([("fcel", text)] if text else [])
        else:
            # Text after a tag that should have none still belongs to the table.
            rows[-1].append(("fcel" if text and tag in _COVERED else tag, text))
    return _grid([row for row in rows if row])


def parse_pipe_rows(reply: str) -> Table | None:
    """Rows of values between bars, which is how charts come back."""
    lines = [line.strip().strip("|") for line in reply.splitlines() if re.search(r"[^\s|:-]", line)]
    if not any("|" in line for line in lines):
        return None
    return _grid([[("fcel", value.strip()) for value in line.split("|")] for line in lines])


def _grid(rows: list[list[Slot]]) -> Table | None:
    if not rows:
        return None
    width = _best_width(rows)
    if width * len(rows) > _MAX_CELLS:
        return None
    slots = [(row + [("ecel", "")] * width)[:width] for row in rows]
    taken: set[tuple[int, int]] = set()
    cells = []
    for r, row in enumerate(slots):
        for c, (_, text) in enumerate(row):
            if (r, c) in taken:
                continue
            right, bottom = c + 1, r + 1
            while right < width and row[right][0] == "lcel" and (r, right) not in taken:
                right += 1
            while bottom < len(slots) and _is_covered_from_above(slots[bottom][c:right]):
                bottom += 1
            taken.update((y, x) for y in range(r, bottom) for x in range(c, right))
            cells.append(Cell(row=r, column=c, text=text, row_span=bottom - r, column_span=right - c))
    tagged = next((r for r, row in enumerate(slots) if all(tag != "ched" for tag, _ in row)), 1)
    header_rows = max(tagged, *(cell.row_span for cell in cells if cell.row == 0))
    return Table(rows=len(slots), columns=width, header_rows=header_rows, cells=cells)


def _is_covered_from_above(slots: list[Slot]) -> bool:
    return slots[0][0] == "ucel" and all(tag in _COVERED for tag, _ in slots)


def _best_width(rows: list[list[Slot]]) -> int:
    """The width that adds and removes the fewest cells, and cuts off no text."""
    needed = max((c + 1 for row in rows for c, (_, text) in enumerate(row) if text), default=1)
    lengths = sorted(map(len, rows))
    return max(needed, lengths[(len(lengths) - 1) // 2])
