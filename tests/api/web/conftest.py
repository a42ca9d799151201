import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import chromium, firefox
from tests.support.served import KEY

expect.set_options(timeout=60_000)


def pytest_generate_tests(metafunc):
    if metafunc.definition.get_closest_marker("firefox"):
        metafunc.parametrize("_browser", ["chromium", "firefox"], indirect=True)


@pytest.fixture(scope="module")
def _playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def _chromium(_playwright):
    with chromium(_playwright) as browser:
        yield browser


@pytest.fixture(scope="module")
def _firefox(_playwright):
    with firefox(_playwright) as browser:
        yield browser


@pytest.fixture
def _browser(request):
    return request.getfixturevalue(f"_{getattr(request, 'param', 'chromium')}")


@pytest.fixture
def visit(_browser, served):
    """Opens a tab. No tab may raise an error, break the policy, open an alert or ask another host."""
    faults, contexts = [], []

    def visit(job=None, key=KEY, **options):
        contexts.append(_browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: faults.append(dialog))
        page.on("console", lambda message: "Failed to load" in message.text or faults.append(message.text))
        page.on("request", lambda request: served.url in request.url or faults.append(request.url))
        page.goto(f"{served.url}/#key={key}" if key else served.url)
        if key:
            expect(page.locator("#app")).to_be_visible()
        if job:
            page.goto(f"{served.url}/#{job.status_url}")
        return page

    yield visit
    for context in contexts:
        context.close()
    assert faults == []
