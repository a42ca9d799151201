"""The routes that show one stored document."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Response
from fastapi.concurrency import run_in_threadpool

from folioflow.api.access import problems
from folioflow.api.files import FIGURE_ROUTE, attachment, file_route, stored_figure
from folioflow.api.images import Size
from folioflow.api.jobs.wire import PageList
from folioflow.api.library.context import NO_DOCUMENT, REVIEWED, Collection, DocId, Library, Reviewed, StoredDocument
from folioflow.api.library.pages import NO_PAGES, StoredPages
from folioflow.api.library.wire import DocumentDetails
from folioflow.core.errors import FolioflowError, describe
from folioflow.store.corrections.blocks import VersionedPage
from folioflow.store.library.answers import DocumentSummary
from folioflow.store.library.queries import find_unpublished
from folioflow.store.library.reading import failed, read_summary, with_corrections, with_flags
from folioflow.store.locations import Location
from folioflow.store.tree import Tree

# Checking a source means fetching it, which must not keep a large document's text waiting.
_CHECK_SECONDS = 3
_DAMAGED = "The document's stored files are damaged"
_NO_PAGE = "the document has no such page"
router = APIRouter(prefix="/library/{collection}/documents/{doc_id}", responses=problems(REVIEWED | {409: _DAMAGED}))


def _summary(library: Reviewed, tree: Collection, doc_id: DocId) -> DocumentSummary:
    """Describe a document, even one whose row is damaged or that only the manifest knows."""
    if not (summary := read_summary(tree, doc_id)):
        with library.index.reading(waits_for_listing=True) as (database, _):
            summary = find_unpublished(database, tree.collection, doc_id)
    if not summary:
        raise HTTPException(404, NO_DOCUMENT)
    return summary


_Summary = Annotated[DocumentSummary, Depends(_summary)]


def _pages(library: Reviewed, tree: Collection, summary: _Summary) -> StoredPages:
    try:
        return library.pages.get(tree, summary)
    except FolioflowError as error:
        raise HTTPException(409, str(error)) from None


_Pages = Annotated[StoredPages, Depends(_pages)]


@router.get("")
async def document(library: Reviewed, tree: Collection, summary: _Summary) -> DocumentDetails:
    """Get a document's summary, and whether its source is still the file that was read.

    A source that takes more than a few seconds to fetch counts as `present`. Its page images then give any cause.
    """
    summary, stored = await run_in_threadpool(_in_full, library, tree, summary)
    problem = await library.sources.check(summary, stored, _CHECK_SECONDS)
    return DocumentDetails(
        **dict(summary),
        has_page_images=stored.has_page_images,
        source_state=problem.state if problem else "present",
        source_note=problem and str(problem),
    )


def _in_full(library: Library, tree: Tree, summary: DocumentSummary) -> tuple[DocumentSummary, StoredPages]:
    try:
        return with_flags(tree, with_corrections(tree, summary)), library.pages.get(tree, summary)
    except FolioflowError as error:
        return failed(summary, error), NO_PAGES


@router.get("/pages")
def document_pages(stored: _Pages) -> PageList:
    """List the document's pages, with the status of each."""
    return PageList(pages=stored.notes)


@router.get("/pages/{number}", response_model=VersionedPage)
def document_page(stored: _Pages, number: int) -> Response:
    """Get one page's blocks, each with the `version` that a correction needs."""
    if not (page := stored.json(number)):
        raise HTTPException(404, _NO_PAGE)
    return Response(page, media_type="application/json")


@router.get("/pages/{number}/image", **file_route("image/webp", "The source is gone, has changed or cannot be opened"))
async def document_page_image(
    library: Reviewed, summary: _Summary, stored: _Pages, number: int, size: Size = "full"
) -> Response:
    """Get an image of the page, drawn from the source. The blocks' boxes refer to it. Only PDFs and images have one."""
    if number not in stored.compressed:
        raise HTTPException(404, _NO_PAGE)
    if not stored.has_page_images:
        raise HTTPException(404, "this file has no page images; only PDFs and images do")
    try:
        return Response(await library.sources.image(summary, stored, number, size), media_type="image/webp")
    except FolioflowError as error:
        raise HTTPException(409, f"page {number} cannot be drawn: {describe(error)}") from None


@router.get("/figures/{name}", **FIGURE_ROUTE)
def document_figure(found: StoredDocument, name: str) -> Response:
    """Get the picture that a block names in its `image`."""
    tree, row = found
    if not (picture := stored_figure(tree.figures(row.doc_id), name)):
        raise HTTPException(404, "the document has no such figure")
    return picture


@router.get("/markdown", **file_route("text/markdown", _DAMAGED))
def document_markdown(tree: Collection, summary: _Summary) -> Response:
    """Download the document's stored Markdown, with its corrections."""
    return _download(summary, tree.markdown(summary.name), "md", "text/markdown; charset=utf-8")


@router.get("/json", **file_route("application/json", _DAMAGED))
def document_json(tree: Collection, summary: _Summary) -> Response:
    """Download the document's stored JSON, with its corrections."""
    return _download(summary, tree.json(summary.name), "json", "application/json")


def _download(summary: DocumentSummary, file: Location, suffix: str, media_type: str) -> Response:
    # The name of a file that was never read may be no safe path, or be another document's.
    if not (summary.page_count and file.info()):
        raise HTTPException(404, f"the document has no results: {summary.error or 'the file is missing'}")
    return attachment(file.fs.open(file.path, "rb"), f"{summary.doc_id}.{suffix}", media_type)
