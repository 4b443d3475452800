"""Whole games on the page. Any console error fails the test."""

import json
import re

import pytest
from playwright.sync_api import expect

from browsing import PHONE, game_of, needs_browser, press, settled, start, upload
from hotdog_env import Rules
from hotdog_env.game.rules import PRESETS

pytestmark = needs_browser


@pytest.fixture
def server(serve):
    return serve(Rules(), ["trained"])


def turn(server, page):
    return game_of(server, page)["turn"]


@pytest.mark.slow
def test_a_whole_game_of_two_by_keyboard_with_the_coach_and_a_reload(visit, server):
    page, moves = visit(server, reduced_motion="no-preference"), 0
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
        expect(page.locator("#prompt")).to_be_focused()
        keys = [key.lower() for key in page.locator("#actions kbd").all_inner_texts()]
        page.keyboard.press(keys[-1 if moves % 3 == 2 else 0])
        moves += 1
    assert moves > 5
    expect(page.locator("#prompt")).to_contain_text("win")
    expect(page.locator("#review")).to_contain_text("Luck")
    expect(page.locator("#minds")).to_contain_text("trained, with")
    expect(page.locator("#graph")).to_be_visible()
    page.uncheck("#coaching")
    expect(page.locator("#coach")).to_be_empty()
    sliding = page.evaluate("""() => {
      document.getElementById("coaching").click();
      return document.getElementById("track").getAnimations({ subtree: true }).length;
    }""")
    assert sliding == 0  # a redrawn track has its dogs in place at once


@pytest.mark.slow
def test_a_whole_game_of_four_in_danish_on_a_phone(visit, server):
    page, picks = visit(server, locale="da", viewport=PHONE, reduced_motion="reduce"), 0
    page.select_option("#players", "4")
    for seat in (1, 2, 3):
        page.select_option(f"#seat-{seat}", "random")
    start(page)
    while settled(page) == "asked":
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        assert page.evaluate("document.getAnimations().length") == 0
        picks += "til" in page.inner_text("#actions") and "Tag" in page.inner_text("#actions")
        ahead = int(page.locator(".score").first.inner_text()) >= 7
        press(page, "#actions button:last-child" if ahead else "#actions button")
    assert picks
    expect(page.locator("#log")).to_contain_text("vinder!")
    assert page.locator(".seat").count() == 4


def test_two_tabs_hold_two_games_and_a_double_click_plays_once(visit, server):
    one, other = visit(server), visit(server)
    start(one)
    start(other)
    before, lines = turn(server, other), one.locator("#log p").count()
    one.locator("#actions button").first.dblclick(delay=150)
    settled(one)
    said = one.locator("#log p").all_inner_texts()[lines:]
    this_round = said[: next((i for i, line in enumerate(said) if line.startswith("Round")), None)]
    assert sum(line.startswith("You draw") for line in this_round) == 1
    assert (one.url != other.url, turn(server, other)) == (True, before)


def test_watching_with_pause_step_and_skip_then_download_and_replay(visit, server):
    page = visit(server, pace=400, reduced_motion="no-preference")
    page.select_option("#seat-0", "odds")
    page.click("#start")
    page.click("#pause")
    assert settled(page) == "paused"
    before = page.inner_text("#log")
    page.click("#step")
    assert (settled(page), len(page.inner_text("#log")) > len(before)) == ("paused", True)
    page.click("#back")
    assert page.inner_text("#log") == before
    page.click("#skip")
    assert settled(page) == "over"
    with page.expect_download() as download:
        page.click("#download")
    header, game = download.value.path().read_text().splitlines()
    name = "<img src onerror=a>"
    lines = page.locator("#log p").count()
    page.click("#new-game")
    upload(page, f"{header}\n{json.dumps({**json.loads(game), 'seats': [name, 'b']})}")
    page.click("#skip")
    assert (settled(page), page.locator("#log p").count()) == ("over", lines)
    assert (page.locator(".who b").first.inner_text(), page.locator("img").count()) == (name, 0)


def test_both_languages_have_every_phrase_and_every_preset(visit, server):
    english, danish = visit(server).evaluate("""async () => {
      const keys = (o) => Object.entries(o).flatMap(([k, v]) =>
        typeof v === "object" ? keys(v).map((s) => `${k}.${s}`) : [k]);
      return Object.values((await import("./text.js")).languages).map(keys);
    }""")
    assert english == danish
    assert {f"presets.{name}" for name in PRESETS} < set(english)


@pytest.mark.parametrize(
    ("locale", "players", "face_down", "turned_up"),
    [
        ("en", "2", "a coin, face down", "odds turns up"),
        pytest.param("da", "4", "en skjult mønt", "vender", marks=pytest.mark.slow),
    ],
)
def test_a_game_of_poker(visit, server, locale, players, face_down, turned_up):
    page = visit(server, locale=locale, viewport=PHONE)
    page.select_option("#rules", "poker-short")
    page.select_option("#players", players)
    for seat in range(1, int(players)):
        page.select_option(f"#seat-{seat}", "odds")
    expect(page.locator("#lobby .how")).to_contain_text("bluf")
    start(page)
    hidden_hands, most_steps = 0, 0
    while settled(page) == "asked":
        picking = page.locator("[data-action='3']").count()
        own, *others = page.locator(".score").all_inner_texts()
        assert set(others) <= {"?", "0"} or picking
        assert "?" not in (others if picking else [own])
        hidden_hands += page.locator(f".coins [aria-label='{face_down}']").count() > 0
        most_steps = max(most_steps, page.locator("#minds li").count())
        press(page, "#actions button:last-child" if int(own) >= 7 else "#actions button")
    assert hidden_hands > 1
    expect(page.locator("#log")).to_contain_text(turned_up)
    assert most_steps > 1  # a whole round's mixes
    expect(page.locator("#review" if players == "2" else "#no-solver")).to_be_visible()
    assert not {"null", "undefined"} & set(re.findall(r"\w+", page.inner_text("body")))
