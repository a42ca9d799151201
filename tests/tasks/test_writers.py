from pathlib import Path
from unittest.mock import Mock

import pytest

from folioflow.store.locations import Location
from folioflow.store.tree import Tree
from folioflow.tasks import writers
from tests.support.documents import letter
from tests.support.runs import current_texts, run_parse


@pytest.mark.parametrize(
    ("out", "workers", "documents"), [("out", 2, 1000), ("out", 16, 5), ("memory://out", 16, 1000)]
)
def test_a_small_machine_a_short_run_and_a_remote_store_get_none(out, workers, documents):
    with writers.open_writers(Tree(Location.of(out)), workers, documents) as pool:
        assert pool is None


async def test_a_large_run_is_published_by_another_process(prefect_url, monkeypatch):
    for name in ("_FEWEST_WORKERS", "_FEWEST_DOCUMENTS", "_WRITERS"):
        monkeypatch.setattr(writers, name, 1)
    monkeypatch.setattr(writers, "publish", here := Mock())
    letter(Path("in/a.pdf"), "Written elsewhere.")

    assert (await run_parse("in", out="out"))["completed"] == 1

    assert current_texts("out") == ["Written elsewhere."]
    here.assert_not_called()
