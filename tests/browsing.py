"""Driving the page in the system's Chromium, against a server in a thread of this process."""

import os
import shutil
import threading
import time

import pytest
import uvicorn
from playwright.sync_api import expect

from hotdog_app.web.lobby import Lobby
from hotdog_app.web.routes import make_app
from hotdog_app.web.server import listen
from serving import Client

BROWSER = (
    os.environ.get("HOTDOG_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")
)
UNUSED_FEATURES = [
    # These call out to the network. This list replaces Playwright's own, which has them too.
    *("AimEnabled", "HttpsUpgrades", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying"),
    *("OptimizationHints", "PreconnectToSearch"),
    # These hold back a new page's input, or cost each new window a second of work.
    *("PaintHolding", "SpareRendererForSitePerProcess", "PreloadTopChromeWebUI"),
    *("WebUIOmniboxAimPopup", "WebUIOmniboxPopup"),
]
QUIET = [
    *("--disable-background-networking", "--disable-component-update", "--disable-quic"),
    *("--disable-gpu", "--disable-software-rasterizer"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    f"--disable-features={','.join(UNUSED_FEATURES)}",
]
PHONE = {"width": 360, "height": 640}
LAPTOP = {"width": 1366, "height": 650}
NO_SETTLING = (
    "addEventListener('DOMContentLoaded', () => document.body.style.setProperty('--settle', '0ms'))"
)
KEEP_REAL_TIMER = "window.realTimeout = setTimeout.bind(window)"  # before any clock is faked
# Playwright's own waiting polls ever more slowly, up to twice a second.
SETTLED = """() => new Promise((done, fail) => {
  const game = document.getElementById("game");
  const check = () => !game.hidden && game.dataset.state !== "busy" && done(game.dataset.state);
  new MutationObserver(check).observe(game, { attributes: true });
  realTimeout(() => fail(new Error("the game did not settle")), 30000);
  check();
})"""

needs_browser = pytest.mark.skipif(
    not BROWSER and not os.environ.get("HOTDOG_REQUIRE_BROWSER"),
    reason="the browser tests were skipped: no chromium on the PATH, or in HOTDOG_BROWSER",
)
expect.set_options(timeout=30_000)


class ThreadServer(Client):
    """What `hotdog play --web` serves, without the seconds that a new process takes."""

    def __init__(self, rules, rivals, seed=1, port=0, solve=True):
        self.lobby = Lobby(rules, rivals)
        if solve:
            self.lobby.solver.solve_all()
        listener = listen(port)
        super().__init__(listener.getsockname()[1])
        app = make_app(self.lobby, seed)
        self._server = uvicorn.Server(uvicorn.Config(app, log_level="warning", lifespan="off"))
        self._thread = threading.Thread(target=self._server.run, args=[[listener]])
        self._thread.start()
        while not self._server.started:
            time.sleep(0.01)

    def stop(self):
        self._server.should_exit = self._server.force_exit = True
        self._thread.join()


class Visitor:
    """Opens pages, each in a browser profile of its own, and keeps their errors."""

    def __init__(self, browser):
        self.browser, self.contexts, self.errors = browser, [], []

    def __call__(self, server, pace=0, settling=False, **options):
        """With `settling`, the page's clock stands still until a test runs it."""
        defaults = {"locale": "en", "reduced_motion": "reduce"}  # animation is costly to draw
        context = self.browser.new_context(**defaults | options)
        self.contexts.append(context)
        context.on("console", lambda said: said.type == "error" and self.errors.append(said.text))
        context.on("weberror", lambda error: self.errors.append(str(error.error)))
        context.on(
            "request", lambda sent: sent.url.startswith(server.url) or self.errors.append(sent.url)
        )
        # A new tab is blank at first, and has no storage.
        context.add_init_script(f"if (location.host) localStorage.setItem('pace', '{pace}')")
        context.add_init_script(KEEP_REAL_TIMER)
        if settling:
            context.clock.install(time=0)
            context.clock.pause_at(60)
        else:
            context.add_init_script(NO_SETTLING)
        page = context.new_page()
        page.goto(server.url)
        expect(page.locator("#start")).to_be_focused()
        return page

    def close(self):
        """Return the errors, but for the browser's own word on a request that was refused."""
        for context in self.contexts:
            context.close()
        return [error for error in self.errors if "Failed to load resource" not in error]


def settled(page):
    """Wait until the game is shown and not busy, and return its state."""
    return page.evaluate(SETTLED)


def start(page):
    page.click("#start")
    return settled(page)


def game_of(server, page):
    return server.call(f"games/{page.url.partition('#')[2]}")


def upload(page, text):
    contents = text if isinstance(text, bytes) else text.encode()
    page.set_input_files("#upload", {"name": "games", "mimeType": "text/plain", "buffer": contents})


def replay(page, text):
    """Open a record of one game, at its first frame. The page's pace must be slow."""
    upload(page, text)
    page.click("#pause")
    assert settled(page) == "paused"
    while page.get_attribute("#back", "aria-disabled") == "false":
        page.click("#back")


def lose_server(page):
    """From now on, every call of the page fails."""
    page.evaluate("() => { window.fetch = () => Promise.reject(); }")


def press(page, selector):
    """A click that does not wait for anything to stop moving."""
    page.locator(selector).first.dispatch_event("click")
