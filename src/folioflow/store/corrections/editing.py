"""The block that a reviewer's edit makes of another."""

from folioflow.core.document import Block, Cell, Flag, Kind, Table
from folioflow.core.errors import UsageError
from folioflow.core.text import BULLETS
from folioflow.store.corrections.blocks import MAX_CHARACTERS, Edit
from folioflow.store.corrections.marks import is_maths_meant, with_marks_of

MAX_CELLS = 100_000
_DEFAULT_LEVELS: dict[Kind, int] = {"title": 1, "heading": 2, "list_item": 1}


def edited(block: Block, edit: Edit) -> Block:
    """Return the block as a person's, with no doubts left. Raises `UsageError` for an edit that makes no sense."""
    kind = edit.kind or ("table" if edit.table else block.kind)
    if edit.table and kind != "table":
        raise UsageError(f"a {kind} has no table; send its text")
    if edit.level and kind not in _DEFAULT_LEVELS:
        raise UsageError("only a heading or a list item has a level")
    if edit.marker is not None and kind != "list_item":
        raise UsageError("only a list item's marker can be corrected")
    if edit.text is not None and kind == "table" and (edit.table or block.table):
        raise UsageError("a table's text comes from its cells; send the table")
    text = block.text if edit.text is None else "\n".join(edit.text.splitlines())
    if kind != block.kind:
        text = _with_marker(block, text)
    marker = block.marker if kind == block.kind else None
    if edit.marker is not None:
        marker = " ".join(edit.marker.split()) or None
    table = None
    if kind == "table" and (edit.table or block.table or text.strip()):
        table = _checked(edit.table or block.table or _split(text))
        text = table.as_text()
    # These two say what the text is, and not how sure it is.
    kept: set[Flag] = {"speaker_notes", "described"} if text == block.text else {"speaker_notes"}
    update = {
        "kind": kind,
        "text": text,
        "table": table,
        "level": edit.level or (block.level if kind == block.kind else _DEFAULT_LEVELS.get(kind)),
        "marker": marker,
        "reader": "person",
        "confidence": 1.0,
        "flags": [flag for flag in block.flags if flag in kept],
    }
    new = block.model_copy(update=update)
    return with_marks_of(block, new, is_maths_meant(block, new))


def _with_marker(block: Block, text: str) -> str:
    """Put the number of a list item or a formula into its text, since another kind has no place for it."""
    marker = block.marker
    if marker and block.kind == "list_item" and marker not in BULLETS + "-–*":
        return f"{marker} {text}"
    return f"{text} {marker}" if marker and block.kind == "formula" else text


def _split(text: str) -> Table:
    rows = [line.split("\t") for line in text.strip("\n").split("\n")]
    columns = max(map(len, rows))
    _check_size(len(rows), columns)
    padded = (row + [""] * (columns - len(row)) for row in rows)
    cells = [Cell(row=y, column=x, text=cell) for y, row in enumerate(padded) for x, cell in enumerate(row)]
    return Table(rows=len(rows), columns=columns, cells=cells)


def _check_size(rows: int, columns: int) -> None:
    if min(rows, columns) < 1 or rows * columns > MAX_CELLS:
        raise UsageError(f"a corrected table has from 1 to {MAX_CELLS:,} cells")


def _checked(table: Table) -> Table:
    """Return the table with its cells in order, or raise unless they cover its grid exactly once."""
    _check_size(table.rows, table.columns)
    if not 0 <= table.header_rows <= table.rows:
        raise UsageError(f"header_rows must be from 0 to {table.rows}")
    cells = sorted(table.cells, key=lambda cell: (cell.row, cell.column))
    if sum(len(cell.text) for cell in cells) > MAX_CHARACTERS:
        raise UsageError(f"a corrected table has up to {MAX_CHARACTERS:,} characters")
    free = {(y, x) for y in range(table.rows) for x in range(table.columns)}
    for cell in cells:
        bottom, right = cell.row + cell.row_span, cell.column + cell.column_span
        where = f"the cell in row {cell.row}, column {cell.column}"
        if not (0 <= cell.row < bottom <= table.rows and 0 <= cell.column < right <= table.columns):
            raise UsageError(f"{where} does not lie within the table")
        places = {(y, x) for y in range(cell.row, bottom) for x in range(cell.column, right)}
        if not places <= free:
            raise UsageError(f"{where} overlaps another")
        free -= places
    if free:
        raise UsageError("no cell covers row {}, column {}".format(*min(free)))
    tidy = list(map(_on_one_line, cells))
    return Table(rows=table.rows, columns=table.columns, header_rows=table.header_rows, cells=tidy)


def _on_one_line(cell: Cell) -> Cell:
    """In a table's text, tabs part the cells and line breaks the rows."""
    text = " ".join(cell.text.replace("\t", " ").splitlines())
    return cell if text == cell.text else cell.model_copy(update={"text": text})
