import pytest

from lab.browser import chromium


@pytest.fixture(scope="session")
def running_browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("chromium")) as running:
        yield running


@pytest.fixture
def browser(running_browser):
    """Any complaint on the console fails the test, unless it is that the API refused or was not there."""
    running_browser.take_requests()
    yield running_browser
    running_browser.leave()
    refused = "Failed to load resource", "/api/v1/"
    assert [
        text for text in running_browser.take_complaints() if not all(part in text for part in refused)
    ] == []
