import pytest

from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.library import library_of


@pytest.fixture
def folder(tmp_path):
    return Tree(Location.of(tmp_path / "out"))


@pytest.fixture
def http(folder, monkeypatch):
    # On a busy machine, even a small output may take long enough to list that the listing is kept for a while.
    monkeypatch.setattr("folioflow.store.library.index._FRESH_SECONDS", 0)
    with library_of(folder.out) as http:
        yield http
