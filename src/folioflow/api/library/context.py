"""The library routes' dependencies: the review key's check, and the collection and document named in the path."""

import re
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request

from folioflow.api.access import KEYED, Bearer, own_collection
from folioflow.api.keys import Keys
from folioflow.config.settings import Settings
from folioflow.core.document import Document
from folioflow.core.errors import UsageError
from folioflow.export.parquet import read_documents_row
from folioflow.store.locations import Location
from folioflow.store.results import damaged, open_output
from folioflow.store.tree import Tree

REVIEWED = KEYED | {403: "The key is not a review key", 404: "There is no such collection, document or page"}
_DOC_ID = re.compile(r"[0-9a-z]{1,64}")


@dataclass(frozen=True)
class Library:
    out: Location
    settings: Settings
    keys: Keys
    has_jobs: bool

    def changed(self, tree: Tree, doc_id: str) -> None:
        """Bring the lists up to date with a document that was just written. This blocks."""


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


def _stored_document(doc_id: str, tree: Collection) -> tuple[Tree, Document]:
    file = tree.table("documents", doc_id)
    if not _DOC_ID.fullmatch(doc_id) or (data := file.read()) is None:
        raise HTTPException(404, "there is no such document")
    if not (row := read_documents_row(data)):
        raise HTTPException(409, str(damaged(file)))
    return tree, row


StoredDocument = Annotated[tuple[Tree, Document], Depends(_stored_document)]
