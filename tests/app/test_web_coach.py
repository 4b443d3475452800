"""What the page says of a game is true: its chances, its marks, its review and its rules."""

import dataclasses
import re

import pytest
from playwright.sync_api import expect

from browsing import game_of, needs_browser, press, replay, settled, start
from hotdog_agents import explain, read_records, solve
from hotdog_env import Rules
from recorded import THREE_WAY_TIE, WHY_IT_FELL, record_of
from support import TINY

pytestmark = [needs_browser, pytest.mark.slow]

NO_REFILL = Rules.load("no-refill")
SLOW = 1600
# Ann stops far too soon, and Bob takes the worse die. In round 2 he goes bust.
ROUNDS = [
    ([1, 5], [[1, "stop"], [2, "stop"]], 0),
    ([2, 3], [[3, 4], [1, "poop"]]),
]


def figures(page, rows):
    cells = page.locator(f"#review {rows} td:last-child").all_inner_texts()
    return [float(cell.replace("\N{MINUS SIGN}", "-")) for cell in cells]


def test_the_best_figure_is_marked_and_whoever_presses_it_is_charged_nothing(visit, serve):
    """This game reaches chances that are the same to one decimal."""
    page, most_decimals = visit(serve(NO_REFILL, ["threshold:10"], seed=16)), 0
    page.click("#start")
    while settled(page) == "asked":
        expect(page.locator("#actions .chance").first).to_contain_text("%")
        shown = [words.split("%")[0] for words in page.locator(".chance").all_inner_texts()]
        highest = f"#actions button:nth-child({shown.index(max(shown, key=float)) + 1})"
        assert page.locator(f"{highest}.best").count() == (len(shown) > 1)
        most_decimals = max(most_decimals, len(shown[0].split(".")[1]))
        press(page, highest)
    expect(page.locator("#review")).to_be_visible()
    assert (figures(page, ".part")[1], most_decimals > 1) == (0, True)


def test_each_frame_has_its_own_chance_and_the_review_explains_itself(visit, serve, tmp_path):
    text = record_of(NO_REFILL, ROUNDS)
    # The position at which the record breaks off, from a record that goes one step further.
    longer = [ROUNDS[0], ([2, 3], [[3, 4, "stop"], [1, "poop"]])]
    (tmp_path / "longer").write_text(record_of(NO_REFILL, longer))
    observations = next(read_records(tmp_path / "longer")).arrays()["observations"][:, 0]
    first, pick, second, last = (explain(each, NO_REFILL).value for each in observations)
    between_rounds = 1 - solve(NO_REFILL, at=(1, 5)).value  # Bob rolls next, from space 1

    page = visit(serve(NO_REFILL, ["odds"]), pace=SLOW)
    replay(page, text)
    for frame, chance in enumerate([first, pick, between_rounds, second, last]):
        if frame > 0:
            page.click("#step")
        expect(page.locator("#chance")).to_have_text(f"Chance that ann wins: {chance:.1%}")
    expect(page.locator("#prompt")).to_have_text("The record ends here.")

    (end,) = figures(page, ".sum")
    assert sum(figures(page, ".part")) == pytest.approx(end) == pytest.approx(100 * last, abs=0.05)
    assert sum(figures(page, ".mistake")) == pytest.approx(sum(figures(page, ".part")[1:3]))
    anns, bobs = page.locator("#review .mistake", has_text="Round 1").all_inner_texts()[::2]
    assert "dice 1 and 5: ann on space 0, drawing with 1; bob on space 0, drawing with 2" in anns
    assert re.search(r"ann chose “Stop” .*; “Draw” .* was better", anns)
    assert re.search(r"bob chose “(Stop|Take the 1)”", bobs)
    page.locator("#review .mistake", has_text="Take the 1").get_by_text("Show it").click()
    expect(page.locator("#chance")).to_contain_text(f"{pick:.1%}")
    expect(page.locator(".seat.first")).to_contain_text("bob")


def test_when_nobody_wins_no_chance_is_left(visit, serve):
    rules = dataclasses.replace(NO_REFILL, max_rounds=1)
    page = visit(serve(rules, ["odds"]), pace=SLOW)
    replay(page, record_of(rules, ROUNDS[:1], ending="truncated"))
    expect(page.locator("#coach")).to_contain_text("leave out that the game stops after round 1")
    page.click("#skip")
    expect(page.locator("#prompt")).to_contain_text("Nobody wins")
    expect(page.locator("#chance")).to_have_text("Chance that ann wins: 0%")
    expect(page.locator("#review")).to_contain_text("The limit on rounds")
    assert sum(figures(page, ".part")) == pytest.approx(0, abs=1e-9)


def test_when_the_coach_fails_no_old_figure_stays(visit, serve):
    page = visit(serve(TINY, ["random"]))
    start(page)
    expect(page.locator("#chance")).to_contain_text("%")
    page.route("**/coach", lambda route: route.abort())
    page.keyboard.press("d")
    expect(page.locator("#coach")).to_contain_text("does not answer")
    assert settled(page) == "asked"
    assert "%" not in page.inner_text("#chance")
    assert "to win" not in page.inner_text("#actions")
    page.unroute("**/coach")
    expect(page.locator("#chance")).to_contain_text("%")
    expect(page.locator("#coach")).not_to_contain_text("does not answer")


def test_how_to_play_tells_only_of_what_these_rules_have(visit, serve):
    bare = Rules(coins=[1], poops=3, doubler=False, dice=[[1], [2]], max_rounds=9)
    page = visit(serve(bare, ["odds"], solve=False))
    words = ["doubler", "put them back", "bone", "3 poops", "after round 9"]
    told = [word in page.inner_text("#lobby .how") for word in words]
    assert told == [False, False, False, True, True]
    page.select_option("#rules", "standard")
    assert [word not in page.inner_text("#lobby .how") for word in words] == told


def test_a_tie_is_explained(visit, serve):
    page = visit(serve(Rules(), ["odds"], solve=False), pace=SLOW)
    replay(page, record_of(Rules(), **THREE_WAY_TIE))
    page.click("#step")
    expect(page.locator("#log .tie")).to_have_text(WHY_IT_FELL)
    expect(page.locator("#prompt")).to_contain_text(WHY_IT_FELL[0])


@pytest.mark.parametrize("hidden", [False, True])
def test_the_agents_probabilities_name_their_step(visit, serve, hidden):
    """With coins of 1 alone, this rival draws after coins 1 and 2, and stops after the third."""
    rules = Rules(coins=[1] * 20, doubler=False, refill=False, hidden=hidden)
    server = serve(rules, ["threshold:3"], solve=False)
    page = visit(server)
    start(page)
    for key in "ddds":
        page.keyboard.press(key)
        settled(page)
    assert game_of(server, page)["frames"][-1]["first"] == 0
    expect(page.locator("#coach")).to_contain_text("had in mind in round 1")
    said = [
        f"When choosing after coin {coins}\nthreshold:3, with {coins}: {move} (100%)"
        for coins, move in [(1, "Draw"), (2, "Draw"), (3, "Stop")]
    ]
    with_hands = [words + "\n1" * coins for coins, words in enumerate(said, 1)]
    assert page.locator("#minds li").all_inner_texts() == (with_hands if hidden else said[2:])


def test_after_a_game_of_poker_a_mistake_is_shown_with_the_coins_up(visit, serve):
    rules = Rules.load("poker-hand")
    rounds = [([1, 1], [[5, 4, "stop"], [1, "stop"]], 0)]
    page = visit(serve(rules, ["odds"]), pace=SLOW)
    replay(page, record_of(rules, rounds, ["You", "bob"], "won", winner=0))
    assert page.locator(".score").all_inner_texts() == ["5", "?"]
    page.click("#skip")
    page.locator("#review .mistake", has_text="bob chose").get_by_text("Show it").click()
    assert page.locator(".score").all_inner_texts() == ["5", "1"]
