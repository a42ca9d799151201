"""A job's results in the forms that its routes serve: page by page, with PP-DocLayout's labels."""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from folioflow.api.jobs.folder import JobFolder, read
from folioflow.api.jobs.records import Progress, StoredPage, Submission, page_numbers
from folioflow.api.jobs.wire import FileProperties
from folioflow.core.document import FURNITURE, Block, Cell, Document, Kind, Page, Table, is_native
from folioflow.core.packed import cell_rows
from folioflow.core.spans import has_maths
from folioflow.export.markdown import to_markdown

JSON, PAGED_MARKDOWN, WHOLE_MARKDOWN = "pages.json", "pages.md", "whole.md"
FIGURES = "figures"
_LABELS: dict[Kind, str] = {
    "title": "doc_title",
    "heading": "paragraph_title",
    "paragraph": "text",
    "list_item": "text",
    "table": "table",
    "formula": "display_formula",
    "code": "algorithm",
    "figure": "image",
    "chart": "chart",
    "seal": "seal",
    "caption": "figure_title",
    "footnote": "footnote",
    "header": "header",
    "footer": "footer",
    "page_number": "number",
}


def write_results(job: JobFolder, submission: Submission, document: Document) -> None:
    paged = document.model_copy(update={"pages": list(_with_repeated_headers(document.pages))})
    texts = {
        JSON: json.dumps(_as_json(job, submission, paged), ensure_ascii=False),
        PAGED_MARKDOWN: _paged_markdown(paged),
        WHOLE_MARKDOWN: to_markdown(document, figures=FIGURES),
    }
    for name, text in texts.items():
        job.tree.write(job.result(name), text.encode())


def partial_result(job: JobFolder, submission: Submission, progress: Progress, name: str) -> str:
    """Make the result `JSON` or `PAGED_MARKDOWN` of the pages that a job has read so far."""

    def stored_page(number: int) -> Page:
        stored = read(job.page(number), StoredPage) if number in progress.pages else None
        return stored.page if stored else Page(number=number, error="the job did not get to it")

    pages = list(_with_repeated_headers(map(stored_page, page_numbers(submission, progress))))
    document = Document(**job.input(submission).identity, revision="", status="partial", pages=pages)
    if name == PAGED_MARKDOWN:
        return _paged_markdown(document)
    document.pages = [page for page in pages if not page.error]
    unread = {"unread_pages": [page.number for page in pages if page.error]}
    return json.dumps(_as_json(job, submission, document) | unread, ensure_ascii=False)


def _as_json(job: JobFolder, submission: Submission, document: Document) -> dict[str, Any]:
    """Return what `wire.Result` describes."""
    listed = [{"page": page.number, "json": _page_json(page)} for page in document.pages]
    answer = {"format_version": 1, "job_id": job.job_id, "filename": submission.filename}
    return (
        answer
        | document.model_dump(mode="json", include={*FileProperties.model_fields, "metadata"})
        | {"pages": listed}
    )


def _paged_markdown(document: Document) -> str:
    return "\n".join(_page_markdown(document, page) for page in document.pages)


def _with_repeated_headers(pages: Iterable[Page]) -> Iterator[Page]:
    """Repeat the header of each table that continues from an earlier page, so that each page reads on its own."""
    head: Table | None = None
    for page in pages:
        blocks = []
        for block in page.blocks:
            if block.kind == "table" and block.table:
                # The pieces of a sheet's long table are all on one page.
                if block.continues and head and not is_native(block):
                    block = block.model_copy(update={"table": _under_header(block.table, head)})
                else:
                    head = block.table
            blocks.append(block)
        yield page.model_copy(update={"blocks": blocks})


def _under_header(table: Table, head: Table) -> Table:
    rows = head.header_rows
    header = [
        cell.model_copy(update={"row_span": min(cell.row_span, rows - cell.row)})
        for cell in head.cells
        if cell.row < rows
    ]
    body = [cell.model_copy(update={"row": cell.row + rows}) for cell in table.cells]
    return Table(rows=rows + table.rows, columns=table.columns, header_rows=rows, cells=header + body)


def _page_markdown(document: Document, page: Page) -> str:
    body = to_markdown(document.model_copy(update={"pages": [page]}))
    return "\n".join(filter(None, (f"## Page {page.number}\n", body, "---\n")))


def _page_json(page: Page) -> dict[str, Any]:
    blocks, order = [], 0
    for index, block in enumerate(page.blocks):
        order += (is_ordered := block.kind not in FURNITURE)
        blocks.append(
            {
                "block_label": _LABELS[block.kind],
                "block_content": _content(block),
                "block_bbox": [round(side) for side in block.box.scale(page.width, page.height)],
                "block_id": index,
                "block_order": order if is_ordered else None,
                **block.model_dump(include={"reader", "confidence", "flags", "anchor"}),
            }
        )
    return {"width": round(page.width), "height": round(page.height), "parsing_res_list": blocks}


def _content(block: Block) -> str:
    """Return a block's text, with a table as HTML and maths between dollar signs."""
    text = _table_html(block.table) if block.table else block.text
    if has_maths(block):
        text = f"$$ {text} $$" if block.kind == "formula" else re.sub(r"\\\((.+?)\\\)", r"$\1$", text)
    # A footnote's mark is in its text already.
    parts = {"formula": (text, block.marker), "list_item": (block.marker, text)}.get(block.kind, (text,))
    return " ".join(filter(None, parts))


def _table_html(table: Table) -> str:
    rows = (f"<tr>{''.join(map(_cell_html, row))}</tr>" for row in cell_rows(table))
    return f"<table>{''.join(rows)}</table>"


def _cell_html(cell: Cell) -> str:
    spans = f' rowspan="{cell.row_span}"' * (cell.row_span > 1)
    spans += f' colspan="{cell.column_span}"' * (cell.column_span > 1)
    return f"<td{spans}>{html.escape(cell.text, quote=False)}</td>"
