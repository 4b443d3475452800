"""The page changes or drops no choice in silence, and says what is wrong for as long as it is."""

import dataclasses
import threading
import types

import pytest
from playwright.sync_api import expect

from browsing import game_of, needs_browser, settled, start
from hotdog_agents import budget
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.web import solving
from hotdog_app.web.lobby import Lobby
from hotdog_env import HotDogError, Rules
from support import TINY, random_network

pytestmark = [needs_browser, pytest.mark.slow]

TOO_LARGE = Rules(coins=range(1, 21), kennel=200)


def test_an_agent_that_cannot_play_keeps_its_seat_and_says_why(visit, serve, tmp_path):
    run = str(tmp_path / "runs" / "my-own-ppo" / "agent.safetensors")
    save_agent_file(random_network("standard"), run)
    server = serve(Rules(), [run], solve=False)
    page = visit(server)
    for control, other, cause in [("#players", "3", "for 2 players"), ("#rules", "young", "young")]:
        before = page.input_value(control)
        page.select_option(control, other)
        assert page.input_value("#seat-1") == run
        expect(page.locator("#blocked")).to_contain_text("my-own-ppo cannot play")
        expect(page.locator("#blocked")).to_contain_text(cause)
        expect(page.locator("#start")).to_be_disabled()
        page.select_option("#language", "da")  # which has none of the server's English
        expect(page.locator("#blocked")).to_contain_text("antal spillere. Vælg en anden")
        page.select_option("#language", "en")
        page.select_option(control, before)
        expect(page.locator("#blocked")).to_have_text("")

    page.select_option("#players", "4")
    page.select_option("#seat-3", "random")
    page.select_option("#players", "2")
    page.reload()
    start(page)
    assert game_of(server, page)["names"] == ["You", run]
    assert page.locator(".who b").last.inner_text().endswith("my-own-ppo")
    page.click("#new-game")
    page.select_option("#players", "4")
    assert page.input_value("#seat-3") == "random"


def test_optimal_is_not_replaced_under_rules_that_are_too_large(visit, serve):
    with pytest.raises(HotDogError, match="too large to solve"):
        Lobby(TOO_LARGE, ["Optimal"])
    page = visit(serve(TOO_LARGE, ["odds"], solve=False))
    expect(page.locator("#cannot-play")).to_contain_text("no network for these rules")
    page.select_option("#rules", "no-refill")
    page.select_option("#seat-1", "optimal")
    page.select_option("#rules", "custom")
    assert page.input_value("#seat-1") == "optimal"
    expect(page.locator("#blocked")).to_contain_text("too large to solve")
    expect(page.locator("#start")).to_be_disabled()


def test_the_solvers_progress_is_shown_until_optimal_can_play(visit, serve, monkeypatch):
    clock, finish = types.SimpleNamespace(now=0), threading.Event()

    def slowly(rules, progress):
        if rules == Rules.load("standard"):
            progress("First bounds", 1, 100)
            clock.now = 61
            progress("First bounds", 4, 100)
            finish.wait()
        return load_value_function(rules)

    monkeypatch.setattr(solving, "load_value_function", slowly)
    monkeypatch.setattr(budget, "time", types.SimpleNamespace(monotonic=lambda: clock.now + 0.5))
    server = serve(Rules(), ["optimal"], solve=False)
    solver = threading.Thread(target=server.lobby.solver.solve_all, daemon=True)
    solver.start()
    waiting, playing = visit(server), visit(server)
    expect(waiting.locator("#blocked")).to_contain_text("Stage 1: 4% done. About 32 min more")
    expect(waiting.locator("#start")).to_be_disabled()
    playing.select_option("#seat-1", "odds")
    start(playing)
    expect(playing.locator("#coach progress")).to_have_attribute("value", "0.04")
    finish.set()
    solver.join()
    assert start(waiting) == "asked"
    expect(playing.locator("#chance")).to_contain_text("%")


def test_a_move_from_a_stale_tab_is_not_played_and_the_tab_says_so(visit, serve):
    server = serve(Rules(), ["odds"], solve=False)
    fresh, stale = visit(server), visit(server)
    start(fresh)
    stale.goto(fresh.url)
    settled(stale)
    fresh.keyboard.press("d")
    settled(fresh)
    before = game_of(server, fresh)["turn"]
    stale.click("#actions button")
    expect(stale.locator("#prompt")).to_contain_text("Your move was not played")
    assert (settled(stale), game_of(server, fresh)["turn"]) == ("asked", before)
    assert stale.inner_text("#log") == fresh.inner_text("#log")
    stale.keyboard.press("d")
    expect(stale.locator("#prompt")).not_to_contain_text("not played")


@pytest.mark.parametrize("noticed_by", ["waiting", "starting"])
def test_after_a_restart_with_other_flags_the_new_choices_are_offered(visit, serve, noticed_by):
    """Both rules files go by one key, so a start from the old page would play the wrong game."""
    old = serve(TINY, ["threshold:2"], solve=False)
    page = visit(old, settling=noticed_by == "starting")
    old.stop()
    serve(dataclasses.replace(TINY, kennel=7), ["threshold:3"], port=old.port, solve=False)
    if noticed_by == "starting":
        page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("started again with other choices")
    assert page.input_value("#seat-1") == "threshold:3"
    expect(page.locator("#lobby .how")).to_contain_text("space 7")


def test_while_the_server_is_gone_nothing_is_asked_and_then_the_banner_goes(visit, serve):
    server = serve(Rules(), ["threshold:30"], solve=False)
    page = visit(server)
    start(page)
    before = game_of(server, page)["turn"]

    def all_but_the_persons_move(route):
        is_persons = "action" in (route.request.post_data or "")
        route.continue_() if is_persons else route.abort()

    page.route("**/api/**", all_but_the_persons_move)
    page.keyboard.press("s")
    assert (settled(page), game_of(server, page)["turn"]) == ("halted", before + 1)
    expect(page.locator("#prompt")).to_contain_text("cannot go on")
    assert page.locator("#actions button").count() == 0
    page.select_option("#language", "da")
    expect(page.get_by_role("alert")).to_contain_text("Serveren svarer ikke")
    page.unroute("**/api/**")
    expect(page.locator("#trouble")).to_be_hidden()
    expect(page.locator("#game")).to_have_attribute("data-state", "asked")

    server.stop()
    serve(Rules(), ["threshold:30"], port=server.port, solve=False)
    page.keyboard.press("d")
    expect(page.get_by_role("alert")).to_contain_text("har ikke det spil længere")
    page.click("#again")
    expect(page.locator("#trouble")).to_be_hidden()


def test_the_first_page_offers_an_unfinished_game_and_no_finished_one(visit, serve):
    page = visit(serve(TINY, ["random"], solve=False))
    expect(page.locator("#unfinished")).to_be_hidden()
    start(page)
    address = page.url
    page.click("#new-game")
    page.reload()
    expect(page.locator("#unfinished li")).to_contain_text("Round 1: You, random")
    page.click("#unfinished a")
    while settled(page) == "asked":
        page.locator("#actions button").last.click()
    assert page.url == address
    page.click("#again")
    expect(page.locator("#start")).to_be_focused()
    expect(page.locator("#unfinished")).to_be_hidden()
