"""No press plays a move that the person did not choose.

The page's clock stands still here, and is run by hand: the gaps are exact on a busy machine too.
"""

import pytest
from playwright.sync_api import expect

from browsing import LAPTOP, PHONE, game_of, lose_server, needs_browser, settled, start
from hotdog_env import Rules
from support import TINY

pytestmark = [needs_browser, pytest.mark.slow]

DOUBLE_PRESS_MS = 300
A_LOOK_MS = 1000
LONG_ROUND = Rules(coins=[1] * 20, doubler=False, refill=False)  # so Draw follows Draw


def next_question(page):
    """Wait until the buttons are there, or the result is, but let no time pass."""
    page.wait_for_selector("#game:not([hidden]) :is(#actions button, #again:not([hidden]))")


def look(page):
    next_question(page)
    page.clock.run_for(A_LOOK_MS)
    return settled(page)


@pytest.mark.parametrize("key", ["d", "Enter", "Space"])
def test_a_key_pressed_twice_counts_once(visit, serve, key):
    server = serve(LONG_ROUND, ["threshold:20"], solve=False)
    page = visit(server, settling=True)
    page.keyboard.press("Enter")  # on Start
    next_question(page)
    page.clock.run_for(DOUBLE_PRESS_MS)
    page.keyboard.press(key)
    assert look(page) == "asked"
    page.keyboard.press("Enter")  # however late, as the focus is on no button
    assert (settled(page), game_of(server, page)["turn"]) == ("asked", 0)

    page.keyboard.press("Tab")
    for coins in (2, 3):
        page.keyboard.press(key)
        expect(page.locator(".score").first).to_have_text(str(coins))
        next_question(page)
        page.clock.run_for(DOUBLE_PRESS_MS)
        page.keyboard.down(key)
        look(page)
        page.keyboard.down(key)  # it is still held down
        page.keyboard.up(key)
        assert (settled(page), game_of(server, page)["turn"]) == ("asked", coins - 1)

    lose_server(page)
    page.keyboard.press(key)
    assert settled(page) == "halted"  # which puts "New game" where Draw was
    expect(page.locator("#again")).to_have_css("pointer-events", "none")


def test_a_double_tap_counts_once_and_no_double_press_leaves_the_result(visit, serve):
    server = serve(TINY, ["random"])
    page = visit(server, settling=True, has_touch=True, viewport=PHONE)
    page.tap("#start")
    while look(page) == "asked":
        box = page.locator("#actions button").last.bounding_box()
        spot = box["x"] + box["width"] - 10, box["y"] + box["height"] - 10
        page.tap("h1")  # the browser counts a run of taps by the real clock, so end the last one
        with page.expect_response("**/moves*"):
            page.touchscreen.tap(*spot)
        page.wait_for_selector("body.settling", state="attached")
        next_question(page)
        before = page.url, game_of(server, page)["turn"]
        page.clock.run_for(DOUBLE_PRESS_MS)
        page.touchscreen.tap(*spot)
        look(page)
        assert (page.url, game_of(server, page)["turn"]) == before
    for key in ("Enter", "Space", "d"):
        page.keyboard.press(key)
    assert (page.url, settled(page)) == (before[0], "over")

    page.focus("#again")
    page.keyboard.press("Enter")
    expect(page.locator("#start")).to_be_focused()
    page.clock.run_for(DOUBLE_PRESS_MS)
    page.evaluate("() => { start.onclick = () => { window.started = true; }; }")
    page.keyboard.press("Enter")
    assert page.evaluate("window.started") is None


@pytest.mark.parametrize("viewport", [PHONE, LAPTOP], ids=["phone", "laptop"])
def test_a_late_tap_on_skip_hits_nothing(visit, serve, viewport):
    server = serve(LONG_ROUND, ["threshold:20"], solve=False)
    page = visit(server, pace=1600, viewport=viewport)
    start(page)
    page.keyboard.press("s")
    box = page.locator("#skip").bounding_box()
    page.click("#skip")
    assert settled(page) == "asked"
    before = game_of(server, page)["turn"]
    for across, down in [(0.02, 0.02), (0.5, 0.5), (0.98, 0.98)]:
        page.mouse.click(box["x"] + across * box["width"], box["y"] + down * box["height"])
    assert (settled(page), game_of(server, page)["turn"]) == ("asked", before)


def test_the_keys_play_and_change_no_list_and_the_dice_have_letters(visit, serve):
    server = serve(LONG_ROUND, ["threshold:1"], solve=False)
    page = visit(server)
    start(page)
    for focused, key in [("#language", "d"), ("#pace", "s")]:
        page.focus(focused)
        page.keyboard.press(key)
        settled(page)
    assert (page.input_value("#language"), page.input_value("#pace")) == ("en", "0")
    assert page.locator("#actions kbd").all_inner_texts() == ["A", "B"]
    before = game_of(server, page)["turn"]
    for digit in "12345":
        page.keyboard.press(digit)
    assert (settled(page), game_of(server, page)["turn"]) == ("asked", before)
    page.keyboard.press("b")
    settled(page)
    events = [event for frame in game_of(server, page)["frames"] for event in frame["events"]]
    assert next(event["die"] for event in events if event["kind"] == "move") == 1
