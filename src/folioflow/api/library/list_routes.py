"""The routes that list collections, search documents and step through the review queue."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Query

from folioflow.api.access import problems
from folioflow.api.library.context import REVIEWED, Collection, Reviewed
from folioflow.api.library.wire import DocumentList, Overview, Queue
from folioflow.core.errors import UsageError
from folioflow.store.library.queries import Search, find_documents, list_collections, read_queue

router = APIRouter(prefix="/library", responses=problems(REVIEWED))


@router.get("")
def overview(library: Reviewed) -> Overview:
    """List the collections in the output. Every route below `/library` needs a review key."""
    with library.index.reading() as (database, indexing):
        return Overview(has_jobs=library.has_jobs, collections=list_collections(database), indexing=indexing)


@router.get("/{collection}/documents")
def documents(library: Reviewed, tree: Collection, search: Annotated[Search, Query()]) -> DocumentList:
    """List a collection's documents by name, or search them."""
    with library.index.reading() as (database, indexing):
        total, found = find_documents(database, tree.collection, search)
    return DocumentList(total=total, documents=found, indexing=indexing)


@router.get("/{collection}/queue", responses=problems({400: "A cursor is not valid"}))
def queue(
    library: Reviewed,
    tree: Collection,
    after: Annotated[str | None, Query(description="The items that follow the one with this cursor.")] = None,
    before: Annotated[str | None, Query(description="The items just before the one with this cursor.")] = None,
    limit: Annotated[int, Query(ge=1, le=200)] = 50,
) -> Queue:
    """List the blocks of a collection that need review, and the pages that failed as a whole."""
    with library.index.reading() as (database, indexing):
        try:
            total, items = read_queue(database, tree.collection, after, before, limit)
        except UsageError as error:
            raise HTTPException(400, str(error)) from None
    return Queue(total=total, items=items, indexing=indexing)
