"""A browser for the page's tests. Playwright is imported only by a test that needs it."""

import contextlib
import functools

import pytest

from hotdog_agents.solver.solution import load_value_function

_running = contextlib.ExitStack()
_solved_once = functools.cache(load_value_function)


@functools.cache
def _browser():
    from playwright.sync_api import sync_playwright

    from browsing import BROWSER, QUIET

    assert BROWSER, "no chromium was found"
    playwright = _running.enter_context(sync_playwright())
    return playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown(nextitem):
    """Tests in a row share a browser. No other may meet the event loop that Playwright holds."""
    if "visit" not in getattr(nextitem, "fixturenames", ()):
        _running.close()
        _browser.cache_clear()


@pytest.fixture
def visit():
    """Opens a server's first page. An error in its console fails the test."""
    from browsing import Visitor

    visitor = Visitor(_browser())
    yield visitor
    assert visitor.close() == []


@pytest.fixture
def serve(monkeypatch):
    """Starts servers that last as long as the test."""
    from browsing import ThreadServer

    monkeypatch.setattr(
        "hotdog_app.web.solving.load_value_function", lambda rules, _: _solved_once(rules)
    )
    servers = []

    def start(*arguments, **options):
        servers.append(ThreadServer(*arguments, **options))
        return servers[-1]

    yield start
    for server in servers:
        server.stop()
