"""The page, in the system's Chromium. Any console error fails the test."""

import json
import os
import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from serving import serving
from support import SAMPLES

BROWSER = (
    os.environ.get("HOTDOG_BROWSER") or shutil.which("chromium") or shutil.which("chromium-browser")
)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
PHONE = {"width": 360, "height": 740}

pytestmark = pytest.mark.skipif(
    not BROWSER and not os.environ.get("HOTDOG_REQUIRE_BROWSER"),
    reason="the browser tests were skipped: no chromium on the PATH, or in HOTDOG_BROWSER",
)
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served"), "--seed", "1") as running:
        yield running


@pytest.fixture(scope="module")
def browser():
    assert BROWSER, "no chromium was found"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=QUIET)


@pytest.fixture
def visit(browser, server):
    contexts, errors = [], []

    def open_page(pace=0, **options):
        contexts.append(browser.new_context(**{"locale": "en", **options}))
        page = contexts[-1].new_page()
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("request", lambda sent: sent.url.startswith(server.url) or errors.append(sent.url))
        page.add_init_script(f"localStorage.setItem('pace', '{pace}')")
        page.goto(server.url)
        expect(page.locator("#start")).to_be_focused()
        return page

    open_page.errors = errors
    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def settled(page):
    page.wait_for_selector("#game:not([hidden]):not([data-state=busy])")
    return page.get_attribute("#game", "data-state")


def start(page):
    page.click("#start")
    return settled(page)


def turn(server, page):
    return server.call(f"games/{page.url.partition('#')[2]}")["turn"]


def test_a_whole_game_of_two_by_keyboard_with_the_coach_and_a_reload(visit):
    page, moves = visit(), 0
    page.keyboard.press("Enter")
    while settled(page) == "asked":
        if moves == 1:
            expect(page.locator("#actions .chance").first).to_contain_text("% to win")
            before = page.inner_text("#seats"), page.inner_text("#log"), page.inner_text("#round")
            page.reload()
            settled(page)
            assert (
                page.inner_text("#seats"),
                page.inner_text("#log"),
                page.inner_text("#round"),
            ) == before
        expect(page.locator("#actions button").first).to_be_focused()
        may_stop = page.locator("[data-action='0']").count()
        page.keyboard.press("s" if may_stop and moves % 3 == 2 else "Enter")
        moves += 1
    assert moves > 5
    expect(page.locator("#prompt")).to_contain_text("win")
    expect(page.locator("#review")).to_contain_text("Luck")
    expect(page.locator("#minds")).to_contain_text("trained:")
    expect(page.locator("#graph")).to_be_visible()
    page.uncheck("#coaching")
    expect(page.locator("#coach")).to_be_empty()
    sliding = page.evaluate("""() => {
      document.getElementById("coaching").click();
      return document.getElementById("track").getAnimations({ subtree: true }).length;
    }""")
    assert sliding == 0  # a redrawn track has its dogs in place at once


def test_a_whole_game_of_four_in_danish_on_a_phone(visit):
    page, picks = visit(locale="da", viewport=PHONE, reduced_motion="reduce"), 0
    page.select_option("#players", "4")
    for seat in (1, 2, 3):
        page.select_option(f"#seat-{seat}", "random")
    start(page)
    while settled(page) == "asked":
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate("document.getAnimations().length") == 0
        picks += "til" in page.inner_text("#actions") and "Tag" in page.inner_text("#actions")
        ahead = int(page.locator(".score").first.inner_text()) >= 7
        page.locator("#actions button").nth(-1 if ahead else 0).click()
    assert picks
    expect(page.locator("#log")).to_contain_text("vinder!")
    assert page.locator(".seat").count() == 4


def test_two_tabs_hold_two_games_and_a_double_click_plays_once(visit, server):
    one, other = visit(), visit()
    start(one)
    start(other)
    before, lines = turn(server, other), one.locator("#log p").count()
    one.locator("#actions button").first.dblclick(delay=150)
    settled(one)
    said = one.locator("#log p").all_inner_texts()[lines:]
    this_round = said[: next((i for i, line in enumerate(said) if line.startswith("Round")), None)]
    assert sum(line.startswith("You draw") for line in this_round) == 1
    assert (one.url != other.url, turn(server, other)) == (True, before)


def test_watching_with_pause_step_and_skip_then_download_and_replay(visit, server, tmp_path):
    page = visit(pace=400)
    page.select_option("#seat-0", "odds")
    page.click("#start")
    page.click("#pause")
    assert settled(page) == "paused"
    before = turn(server, page)
    page.click("#step")
    assert (settled(page), turn(server, page)) == ("paused", before + 1)
    page.click("#skip")
    assert settled(page) == "over"
    with page.expect_download() as download:
        page.click("#download")
    header, game = download.value.path().read_text().splitlines()
    name = "<img src=x onerror=a()>"
    (tmp_path / "game").write_text(
        f"{header}\n{json.dumps({**json.loads(game), 'seats': [name, 'b']})}"
    )
    lines = page.locator("#log p").count()
    page.click("#new-game")
    page.set_input_files("#upload", tmp_path / "game")
    page.click("#skip")
    assert (settled(page), page.locator("#log p").count()) == ("over", lines)
    assert (page.locator(".who b").first.inner_text(), page.locator("img").count()) == (name, 0)


def test_trouble_is_put_into_words(visit):
    page = visit()
    page.set_input_files("#upload", SAMPLES / "v1" / "tiny.toml")
    expect(page.get_by_role("alert")).to_contain_text("cannot be replayed")
    start(page)
    page.route("**/api/**", lambda route: route.abort())
    page.locator("#actions button").first.click()
    expect(page.get_by_role("alert")).to_contain_text("server does not answer")
    page.unroute("**/api/**")
    page.click("#retry")
    expect(page.locator("#trouble")).to_be_hidden()
    assert settled(page) == "asked"
    assert all("Failed to load resource" in error for error in visit.errors)
    visit.errors.clear()


def test_both_languages_have_every_phrase(visit):
    english, danish = visit().evaluate("""async () => {
      const keys = (o) => Object.entries(o).flatMap(([k, v]) =>
        typeof v === "object" ? keys(v).map((s) => `${k}.${s}`) : [k]);
      return Object.values((await import("./text.js")).languages).map(keys);
    }""")
    assert english == danish
    assert len(english) > 50


@pytest.mark.parametrize(
    ("locale", "players", "face_down", "turned_up"),
    [("en", "2", "a coin, face down", "odds turns up"), ("da", "4", "en skjult mønt", "vender")],
)
def test_a_game_of_poker(visit, locale, players, face_down, turned_up):
    page = visit(locale=locale, viewport=PHONE)
    page.select_option("#rules", "poker")
    page.select_option("#players", players)
    page.select_option("#seat-1", "odds")
    expect(page.locator("#lobby .how")).to_contain_text("bluf")
    start(page)
    hidden_hands, coaching = 0, ""
    while settled(page) == "asked":
        picking = page.locator("[data-action='3']").count()
        own, *others = page.locator(".score").all_inner_texts()
        assert set(others) <= {"?", "0"} or picking
        assert "?" not in (others if picking else [own])
        hidden_hands += page.locator(f".coins [aria-label='{face_down}']").count() > 0
        coaching += page.inner_text("#coach")
        page.locator("#actions button").nth(-1 if int(own) >= 7 else 0).click()
    assert hidden_hands > 3
    expect(page.locator("#log")).to_contain_text(turned_up)
    assert "→" in coaching  # a whole round's mixes
    expect(page.locator("#review" if players == "2" else "#no-solver")).to_be_visible()
    assert not {"null", "undefined"} & set(re.findall(r"\w+", page.inner_text("body")))
