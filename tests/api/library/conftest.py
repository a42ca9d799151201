import pytest

from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from tests.support.library import library_of


@pytest.fixture
def folder(tmp_path):
    return Tree(Location.of(tmp_path / "out"))


@pytest.fixture
def http(folder):
    with library_of(folder.out) as http:
        yield http
