"""The library routes' dependencies: the review key's check, and the collection and document named in the path."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from folioflow.api.access import KEYED, Bearer, own_collection
from folioflow.api.keys import Keys
from folioflow.api.library.pages import PageCache
from folioflow.api.library.sources import Sources
from folioflow.config.settings import Settings
from folioflow.core.document import Document
from folioflow.core.errors import UsageError
from folioflow.export.parquet import read_documents_row
from folioflow.store.library.index import Index
from folioflow.store.locations import Location
from folioflow.store.results import damaged, open_output
from folioflow.store.tree import Tree

REVIEWED = KEYED | {403: "The key is not a review key", 404: "There is no such collection, document or page"}
NO_DOCUMENT = "there is no such document"
_DOC_ID = re.compile(r"[0-9a-z]{1,64}")


class Library:
    def __init__(self, out: Location, settings: Settings, keys: Keys, has_jobs: bool) -> None:
        self.out, self.settings, self.keys, self.has_jobs = out, settings, keys, has_jobs
        self.index, self.pages, self.sources = Index(out), PageCache(), Sources(out, settings)

    def changed(self, tree: Tree, doc_id: str) -> None:
        """Bring the lists up to date with a document that was just written. This blocks."""
        self.index.update(tree, doc_id)

    @asynccontextmanager
    async def serving(self) -> AsyncIterator[None]:
        yield
        await asyncio.to_thread(self.index.close)
        await self.sources.close()


async def _reviewed(request: Request, bearer: Bearer) -> Library:
    library: Library = request.app.state.library
    if own_collection(library.keys, bearer) not in library.keys.reviewers:
        raise HTTPException(403, "this key sees only its own jobs; the library needs a review key")
    return library


Reviewed = Annotated[Library, Depends(_reviewed)]


def _collection(collection: str, library: Reviewed) -> Tree:
    try:
        return open_output(library.out.url, collection)
    except UsageError:
        raise HTTPException(404, "there is no such collection") from None


Collection = Annotated[Tree, Depends(_collection)]


def _doc_id(doc_id: str) -> str:
    if not _DOC_ID.fullmatch(doc_id):
        raise HTTPException(404, NO_DOCUMENT)
    return doc_id


DocId = Annotated[str, Depends(_doc_id)]


def _stored_document(tree: Collection, doc_id: DocId) -> tuple[Tree, Document]:
    file = tree.table("documents", doc_id)
    if (data := file.read()) is None:
        raise HTTPException(404, NO_DOCUMENT)
    if not (row := read_documents_row(data)):
        raise HTTPException(409, str(damaged(file)))
    return tree, row


StoredDocument = Annotated[tuple[Tree, Document], Depends(_stored_document)]
