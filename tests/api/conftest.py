import threading
import uuid

import httpx
import pytest
import uvicorn

from folioflow.api.app import create_app
from folioflow.api.settings import load_api_settings
from folioflow.config.settings import load_settings
from folioflow.store.locations import Location
from tests.support.documents import CROPS, letter, otsl
from tests.support.served import KEY, OTHER_KEY, REVIEW_KEY, bearer, served_with
from tests.support.stack import free_port
from tests.support.vlm_server import StandInVlm
from tests.support.waiting import wait_until


@pytest.fixture(scope="session")
def _vlm():
    with StandInVlm() as server:
        yield server


@pytest.fixture
def vlm(_vlm):
    _vlm.answer = lambda seen: otsl(CROPS)
    _vlm.seen.clear()
    yield _vlm
    _vlm.hold = lambda seen: False
    wait_until(lambda: not _vlm.running)


@pytest.fixture(scope="module")
def _served(_vlm, prefect_url, tmp_path_factory):
    with served_with(_vlm, tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def served(_served, vlm):
    """The real thing, with a runner, Prefect and the stand-in VLM."""
    return _served


@pytest.fixture
def ledger(tmp_path):
    """Makes a PDF that no cache has seen, with one table for the VLM on each page."""

    def make(pages=1, name="ledger.pdf"):
        sentences = (f"Sheet {uuid.uuid4().hex[:8]} tells of the harvest." for _ in range(pages))
        return letter(tmp_path / name, *sentences, table=CROPS)

    return make


@pytest.fixture(scope="session")
def _idle(tmp_path_factory):
    limits = {"FOLIOFLOW_API_KEYS": f"{KEY},{OTHER_KEY}", "MAX_FILE_SIZE_MB": "1", "MAX_PAGES": "2", "MAX_JOBS": "3"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {**limits, "FOLIOFLOW_REVIEW_KEYS": REVIEW_KEY, "FOLIOFLOW_PASSWORD": "secret"}.items():
            patch.setenv(name, value)
        app = create_app(Location.of(tmp_path_factory.mktemp("idle")), load_api_settings(), load_settings())
    server = uvicorn.Server(uvicorn.Config(app, port=(port := free_port()), lifespan="off", log_config=None))
    (thread := threading.Thread(target=server.run)).start()
    wait_until(lambda: server.started)
    with httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=bearer(), timeout=60) as http:
        http.app = app
        yield http
    server.should_exit = True
    thread.join()


@pytest.fixture
def idle(_idle):
    """The API in this process with no runner, so that its jobs stay queued."""
    yield _idle
    for key in (KEY, OTHER_KEY):
        for job in _idle.get("/jobs", headers=bearer(key)).json()["jobs"]:
            _idle.delete(f"{job['status_url']}/data", headers=bearer(key))
