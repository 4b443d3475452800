"""Photograph the page on two phones, a small laptop and a desktop, for a look at every screen.

python tools/make_screenshots.py FOLDER [small] [phone] [laptop] [desktop]

The README's picture is FOLDER/desktop-standard-2-en-drawing.png.
"""

import contextlib
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from hotdog_agents import bench

SCREENS = {"small": (320, 568), "phone": (390, 844), "laptop": (1366, 650), "desktop": (1200, 694)}
GAMES = [("standard", 2, "en"), ("poker", 2, "da"), ("standard", 4, "da"), ("poker", 4, "en")]
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
SEED = "3"
COACH_MS = 600  # for its answer to come
HURRY = """
localStorage.setItem("pace", "0");
addEventListener("DOMContentLoaded", () => document.body.style.setProperty("--settle", "0ms"));
"""


@contextlib.contextmanager
def serving() -> Iterator[str]:
    """Yield the address of a new server, whose games are the same each time."""
    command = [sys.executable, "-m", "hotdog_app", "play", "--web", "--no-browser", "--port", "0"]
    with subprocess.Popen([*command, "--seed", SEED], stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().split()[5]
        finally:
            server.terminate()


def open_page(browser: Browser, address: str, screen: str, locale: str) -> Page:
    width, height = SCREENS[screen]
    viewport = {"width": width, "height": height}
    page = browser.new_page(viewport=viewport, locale=locale, reduced_motion="reduce")
    page.add_init_script(HURRY)
    page.goto(address)
    return page


def shoot(page: Page, stem: Path, moment: str, whole: bool = False) -> None:
    page.evaluate("scrollTo(0, 0)")
    page.wait_for_timeout(COACH_MS)
    page.screenshot(path=f"{stem}-{moment}.png", full_page=whole)


def is_asked(page: Page) -> bool:
    page.wait_for_selector("#game:not([hidden]):not([data-state=busy])")
    return page.get_attribute("#game", "data-state") == "asked"


def photograph_game(page: Page, stem: Path, rules: str, players: int) -> None:
    """The first page, a choice of coins, a choice of dice, and the end."""
    page.select_option("#rules", rules)
    page.select_option("#players", str(players))
    shoot(page, stem, "lobby", whole=True)
    page.click("#start")
    wanted = {"drawing", "picking"}
    while is_asked(page):
        own_score = int(page.locator(".score").first.inner_text())
        is_late = page.locator("#log .roll").count() >= 3
        moment = "picking" if page.locator("[data-action='3']").count() else "drawing"
        if moment in wanted and is_late and own_score >= 5:
            wanted.remove(moment)
            shoot(page, stem, moment)
        page.locator("#actions button").nth(-1 if own_score > 8 else 0).click()
    shoot(page, stem, "over", whole=True)


def photograph_record(page: Page, stem: Path, record: Path) -> None:
    """The list of a record's games, and one of them replayed."""
    page.set_input_files("#upload", record)
    page.wait_for_selector("#games button")
    shoot(page, stem, "list")
    page.locator("#games button").nth(1).click()
    page.click("#pause")
    for _ in range(8):
        page.click("#step")
    shoot(page, stem, "replay")


def write_record(path: Path) -> None:
    """Some games, of which the third is damaged."""
    bench(["trained", "odds", "threshold:10", "random"], num_players=4, games=48, record=path)
    lines = path.read_text().splitlines()
    lines[3] = lines[3][:100]
    path.write_text("\n".join(lines))


def photograph_screen(browser: Browser, address: str, screen: str, record: Path) -> None:
    """Every game and the record at one size of screen. The pictures go beside the record."""
    folder = record.parent
    for rules, players, locale in GAMES:
        with open_page(browser, address, screen, locale) as page:
            photograph_game(page, folder / f"{screen}-{rules}-{players}-{locale}", rules, players)
    with open_page(browser, address, screen, "da" if screen == "phone" else "en") as page:
        photograph_record(page, folder / f"{screen}-record", record)


def main(folder: Path, screens: Iterable[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / "games.jsonl"
    write_record(record)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for screen in screens:
            with serving() as address:
                photograph_screen(browser, address, screen, record)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or SCREENS)
