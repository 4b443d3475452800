"""What a newcomer meets on the page: figures, reloads, small screens and errors."""

import json
import re
import threading

import pytest
from playwright.sync_api import expect

from browsing import game_of, lose_server, needs_browser, replay, settled, start, upload
from hotdog_agents import TextPolicy
from hotdog_env import Rules
from support import SAMPLES

pytestmark = [needs_browser, pytest.mark.slow]
HEADER, GAME, *_ = (SAMPLES / "v1" / "games.jsonl").read_text().splitlines()
STANDARD = Rules()


def test_a_chance_reads_as_certain_only_if_it_is(serve, visit):
    page = visit(serve(STANDARD, ["odds"], solve=False))
    address = page.evaluate("document.querySelector('script[type=module]').src").replace(
        "app.js", "text.js"
    )
    words = page.evaluate(
        f"import('{address}').then((text) => [1, 0.99963, 0.5, 0].map((each) => text.chance(each)))"
    )
    assert words == ["100%", "> 99.9%", "50.0%", "0%"]


def test_a_reload_keeps_the_place_in_a_replay(serve, visit):
    page = visit(serve(STANDARD, ["odds"], solve=False), pace=3000)
    replay(page, f"{HEADER}\n{GAME}")
    for _ in range(3):
        page.click("#step")
        settled(page)
    before = page.inner_text("#log")
    page.reload()
    assert (settled(page), page.inner_text("#log")) == ("paused", before)


def test_at_four_players_on_a_small_phone(serve, visit):
    page = visit(serve(STANDARD, ["odds"] * 3), viewport={"width": 320, "height": 568})
    start(page)
    page.check("#coaching")
    expect(page.locator("#stand-in")).to_contain_text("The agent trained, which is not perfect")
    expect(page.locator(".who small")).to_contain_text(["on 0"] * 4)
    for control in page.locator("button:visible, select:visible, summary:visible").all():
        assert control.bounding_box()["height"] >= 44
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator("#track").bounding_box()["height"] > 120


def test_an_error_leaves_the_page_and_the_languages_and_can_be_closed(serve, visit):
    page = visit(serve(STANDARD, ["odds"], solve=False))
    start(page)
    lose_server(page)
    page.locator("#actions button").first.click()
    page.click("#retry")
    expect(page.locator("#trouble")).to_be_visible()
    expect(page.locator("#game")).to_be_visible()
    languages = page.locator("header select").bounding_box()
    assert page.locator("#trouble").bounding_box()["y"] >= languages["y"] + languages["height"]
    page.click("#dismiss")
    expect(page.locator("#trouble")).to_be_hidden()


def test_like_dice_are_no_choice_and_the_seed_is_shown_at_the_end(serve, visit):
    page = visit(serve(Rules.load("poker-hand"), ["threshold:1"], seed=1))
    picks = 0
    state = start(page)
    while state == "asked":
        expect(page.locator("#seed")).to_be_hidden()
        assert page.locator("[data-action='4']").count() == 0
        picks += page.locator("[data-action='3']").count()
        is_enough = int(page.locator(".score").first.inner_text()) > 5
        page.locator("#actions button").nth(-1 if is_enough else 0).click()
        state = settled(page)
    assert picks == 1
    expect(page.locator("#seed")).to_contain_text("--seed 1")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (HEADER[:60], "afbrudt eller beskadiget i første linje"),
        (f"{HEADER}\n{GAME[:80]}", "beskadiget"),
        (f"{HEADER}\n{json.dumps(json.loads(GAME) | {'rounds': []})}", "reglerne|beskadiget"),
    ],
    ids=["header", "game", "no rounds"],
)
def test_a_bad_record_gets_its_cause_in_danish(serve, visit, text, said):
    page = visit(serve(STANDARD, ["odds"], solve=False), locale="da")
    upload(page, text)
    expect(page.locator("#trouble:visible, #games:visible")).to_contain_text(re.compile(said, re.I))


def test_a_slow_model_is_waited_for_and_an_unreadable_reply_is_no_choice(serve, visit, monkeypatch):
    answered = threading.Event()
    model = TextPolicy(lambda messages: answered.wait() and "Hm", "standard", name="model")
    monkeypatch.setattr("hotdog_agents.policies.loading._language_model", lambda *_: model)
    server = serve(STANDARD, ["chat:model"], solve=False)
    page = visit(server)
    try:
        start(page)
        page.check("#coaching")
        page.locator("#actions button").first.click()
        expect(page.locator("#prompt")).to_contain_text("Waiting for the language model")
        assert game_of(server, page)["status"] == 200
    finally:
        answered.set()
    expect(page.locator("#coach")).to_contain_text("no readable reply")
