"""The library in the test's own process, over results that are published with no parsing."""

import hashlib
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from fastapi.testclient import TestClient

from folioflow.api.library.app import create_view_app
from folioflow.config.settings import load_settings
from folioflow.core.document import Document, Page
from folioflow.core.hashing import digest
from folioflow.store.publish import publish
from tests.support.reading import block
from tests.support.served import KEY, bearer
from tests.support.waiting import wait_until


@contextmanager
def library_of(out):
    # On a busy machine, even a small output may take long enough to list that the listing is kept for a while.
    with (
        patch("folioflow.store.library.index._FRESH_SECONDS", 0),
        TestClient(create_view_app(out, load_settings(), KEY), headers=bearer()) as http,
    ):
        yield http


def shelve(tree, name, *pages, content=None, **fields):
    """Publish a document, and return its URL. A page is a `Page`, a list of blocks, or the text of its one block."""
    pages = [
        page if isinstance(page, Page) else Page(number=n, blocks=[block(page)] if isinstance(page, str) else page)
        for n, page in enumerate(pages, 1)
    ]
    known = {"doc_id": digest(name, length=16), "source": f"/nowhere/{name}", "status": "completed"}
    known |= {"content_hash": content and hashlib.sha256(content).hexdigest(), "page_count": len(pages)}
    document = Document(name=name, revision=digest(repr(pages)), pages=pages, **known | fields)
    publish(tree, document, Path(), False)
    return f"/library/{tree.collection}/documents/{document.doc_id}"


def listed(http, path="/library/default/documents", **query):
    """The answer once the index has caught up with the output."""
    answer = {}

    def is_complete():
        answer.update(http.get(path, params=query).raise_for_status().json())
        return not answer["indexing"]

    wait_until(is_complete)
    return answer


def names(http, **query):
    return [document["name"] for document in listed(http, **query)["documents"]]
