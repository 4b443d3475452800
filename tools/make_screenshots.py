"""Photograph the page, for the README and for a look at it at a desktop's and a phone's width.

python tools/make_screenshots.py FOLDER
"""

import shutil
import subprocess
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

SCREENS = {"desktop": (1200, 640, "en", "2"), "phone": (375, 812, "da", "4")}


def photograph(page: Page, stem: Path, players: str) -> None:
    def shoot(name: str) -> None:
        page.wait_for_timeout(700)
        page.screenshot(path=f"{stem}-{name}.png", full_page=True)

    page.select_option("#players", players)
    shoot("lobby")
    page.click("#start")
    wanted = {"drawing", "picking"}
    while page.wait_for_selector("#game:not([hidden]):not([data-state=busy])"):
        buttons = page.locator("#actions button")
        if not buttons.count():
            break
        own, *others = map(int, page.locator(".score").all_inner_texts())
        late = page.locator("#log .roll").count() >= 4
        moment = "picking" if page.locator("[data-action='3']").count() else "drawing"
        if moment in wanted and late and (moment == "picking" or min(own, max(others)) >= 5):
            wanted.remove(moment)
            shoot(moment)
        buttons.nth(-1 if own > max(*others, 7) else 0).click()
    shoot("over")


if __name__ == "__main__":
    command = [sys.executable, "-m", "hotdog_app", "play", "--web", "--no-browser", "--port", "0"]
    with subprocess.Popen([*command, "--seed", "3"], stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[5]
            with sync_playwright() as playwright:
                quiet = ["--disable-background-networking", "--disable-component-update"]
                browser = playwright.chromium.launch(
                    executable_path=shutil.which("chromium"), args=quiet
                )
                for name, (width, height, locale, players) in SCREENS.items():
                    page = browser.new_page(
                        viewport={"width": width, "height": height}, locale=locale
                    )
                    page.add_init_script("localStorage.setItem('pace', '0')")
                    page.goto(address)
                    photograph(page, Path(sys.argv[1]) / name, players)
        finally:
            server.terminate()
