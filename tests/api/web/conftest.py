import shutil
import uuid

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import chromium, firefox
from tests.support.served import KEY, Viewed, served_with
from tests.support.shelved import Shelf

expect.set_options(timeout=60_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("_browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="package")
def _playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="package")
def _chromium(_playwright):
    with chromium(_playwright) as browser:
        yield browser


@pytest.fixture(scope="package")
def _firefox(_playwright):
    with firefox(_playwright) as browser:
        yield browser


@pytest.fixture
def _browser(request):
    return request.getfixturevalue(f"_{getattr(request, 'param', 'chromium')}")


@pytest.fixture
def _open_tab(_browser):
    """No tab may raise an error, break the policy, open an alert or ask another host."""
    faults, contexts = [], []

    def open_tab(server, key, address, **options):
        contexts.append(_browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        page.on("request", lambda request: server.url in request.url or faults.append(request.url))
        if key:
            page.goto(f"{server.url}/#key={key}")
            expect(page.locator("#app")).to_be_visible()
        if address or not key:
            page.goto(f"{server.url}/#{address}" if address else server.url)
        return page

    yield open_tab
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="package")
def _served(_vlm, prefect_url, tmp_path_factory):
    with served_with(_vlm, tmp_path_factory.mktemp("served")) as served:
        yield served


@pytest.fixture
def visit(_open_tab, served):
    """Opens a tab on `folioflow serve`."""
    return lambda job=None, key=KEY, **options: _open_tab(served, key, job and job.status_url, **options)


@pytest.fixture(scope="package")
def library(tmp_path_factory):
    """`folioflow view`."""
    folder = tmp_path_factory.mktemp("library")
    Shelf(folder / "out", folder, "default").put("first.pdf", ["The first."])
    with Viewed(folder) as viewed:
        yield viewed
    assert "Traceback" not in viewed.log.read_text()


@pytest.fixture
def shelf(library, tmp_path):
    """A collection of the test's own in that library."""
    # A library that is slow to list answers from an earlier listing, and a test would wait for the page to ask again.
    shutil.rmtree(library.out / "collections", ignore_errors=True)
    return Shelf(library.out, tmp_path / "sources", f"test-{uuid.uuid4().hex[:8]}")


@pytest.fixture
def browse(_open_tab, library):
    """Opens a tab on that library, at an address such as `/library/default`."""
    return lambda address=None, server=library, key=KEY, **options: _open_tab(server, key, address, **options)
