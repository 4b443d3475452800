"""A browser for the page's tests. Playwright is imported only by a test that needs it."""

import pytest


@pytest.fixture(scope="module")  # not longer, as Playwright holds an event loop in this thread
def browser():
    from playwright.sync_api import sync_playwright

    from browsing import BROWSER, QUIET

    assert BROWSER, "no chromium was found"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def visit(browser):
    """Opens a server's first page. An error in its console fails the test."""
    from browsing import Visitor

    visitor = Visitor(browser)
    yield visitor
    assert visitor.close() == []


@pytest.fixture
def serve():
    """Starts servers that last as long as the test."""
    from browsing import ThreadServer

    servers = []

    def start(*arguments, **options):
        servers.append(ThreadServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
