"""The one coach of the terminal and the browser."""

import dataclasses
import functools
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from hotdog_agents import load_agent, solve
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.play.coach import Coach, Turn
from hotdog_app.play.decisions import best_actions, decimals_for
from hotdog_app.play.match import Match, Replay
from hotdog_app.play.review import ledger_of
from hotdog_app.web.advice import advice
from hotdog_app.web.games import Game
from hotdog_env import Action, Rules
from hotdog_env.game.rules import PRESETS
from hotdog_env.records.reading import entries_in
from hotdog_env.render.text import percentage
from recorded import record_of
from support import TINY, TINY_HIDDEN, TINY_REFILL

GAMES = 200
loaded = functools.cache(load_agent)


def reviewed(coach, names, seed, rules=TINY, choose=None):
    """The review of a game. With `choose`, a person in seat 0 acts on the coach's explanation."""
    policies = [loaded(name, rules) for name in names]
    match = Match(rules, names, policies, seed, person=choose is not None)
    turns, table = [], match.opening[-1]
    while table.phase != "over":
        observations, _ = match.show()
        step = match.step(choose(coach.explain(observations[0])) if choose else Action.STOP)
        turns.append(Turn(table, observations, step.actions))
        table = step.frames[-1]
    with mock.patch("hotdog_app.play.coach.ledger_of", wraps=ledger_of) as rounding:
        ledger = coach.review(turns, table, None)
    decisions, start, end, _ = rounding.call_args.args
    own, rival = (sum(each.cost for each in decisions if each.seat == seat) for seat in (0, 1))
    luck = end - start + own - rival
    return SimpleNamespace(ledger=ledger, decisions=decisions, own=-own, rival=rival, luck=luck)


@pytest.mark.slow
def test_mistakes_explain_the_results_and_luck_has_mean_zero():
    """Luck is what the mistakes leave over, so wrong costs would show as luck that lasts."""
    coach = Coach(load_value_function(TINY))
    for names in (["random", "optimal"], ["optimal", "random"]):
        reviews = [reviewed(coach, names, seed) for seed in range(GAMES)]
        own, rival, luck = np.array([(each.own, each.rival, each.luck) for each in reviews]).T
        error = luck.std() / np.sqrt(GAMES)
        assert luck.mean() == pytest.approx(0, abs=4 * error)
        of_random, of_optimal = (-own, rival) if names[0] == "random" else (rival, -own)
        assert of_random.mean() > 4 * error
        assert of_optimal == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("rules", [TINY, TINY_HIDDEN, dataclasses.replace(TINY, max_rounds=2)])
def test_the_lines_of_a_review_add_up_as_they_are_shown(rules):
    coach, listed = Coach(load_value_function(rules)), 0
    for seed in range(20):
        review = reviewed(coach, ["random"], seed, rules, lambda found: max(found.chances))
        ledger = review.ledger
        totals = [account.total for account in ledger.accounts]
        lines = [ledger.start, *totals, ledger.luck, ledger.limit or 0]
        assert sum(lines) == pytest.approx(ledger.end)
        assert totals == pytest.approx([100 * review.own, 100 * review.rival], abs=0.2)
        for account in ledger.accounts:
            points = [points for _, points in account.listed]
            assert sum(points) + account.others == pytest.approx(account.total)
            assert points == sorted(points, key=abs, reverse=True)
            assert all(
                each.table.players[each.seat].score is not None for each, _ in account.listed
            )
            listed += len(points)
    assert listed > 20


def highest_as_shown(found):
    decimals = decimals_for(found.chances.values())
    return max(found.chances, key=lambda action: percentage(found.chances[action], decimals))


@pytest.mark.parametrize("rules", [TINY_HIDDEN, TINY_REFILL], ids=["hidden", "refill"])
@pytest.mark.parametrize("choose", [highest_as_shown, lambda found: best_actions(found)[-1]])
def test_whoever_follows_the_coach_is_charged_nothing(rules, choose):
    coach = Coach(load_value_function(rules))
    assert {reviewed(coach, ["random"], seed, rules, choose).own for seed in range(15)} == {0}


@pytest.mark.parametrize(
    "preset",
    [pytest.param(name, marks=[] if "poker-" in name else pytest.mark.slow) for name in PRESETS],
)
def test_perfect_play_is_charged_nothing_though_its_rival_leaves_the_path(preset):
    rules = Rules.load(preset)
    coach = Coach(load_value_function(rules))
    games = 12 if rules.kennel < Rules.kennel else 1
    reviews = [reviewed(coach, ["optimal", "random"], seed, rules) for seed in range(games)]
    assert {review.own for review in reviews} == {0}
    assert sum(review.rival for review in reviews) > 0.01
    assert reviewed(coach, ["random"], 0, rules, highest_as_shown).own == 0
    if rules.hidden:  # it has answered a slip by an action that is not marked as best
        own = [each for review in reviews for each in review.decisions if each.seat == 0]
        assert any(each.action not in best_actions(each.explanation) for each in own)


def test_a_head_start_is_the_start_and_not_luck():
    (entry,) = entries_in(record_of(TINY, [([1, 2], [[1], [2]])], positions=[3, 0]).encode())
    value_function = load_value_function(TINY)
    start = advice(Game(Replay(entry.game(), "")), value_function)["review"]["start"]
    by_roller = solve(TINY, at=(3, 0)).value, 1 - solve(TINY, at=(0, 3)).value
    assert start == pytest.approx(100 * np.mean(by_roller), abs=0.05)
    assert start > 60


@pytest.mark.slow
@pytest.mark.parametrize("rival", ["trained", "trained@0.1"])
def test_nor_is_anything_charged_under_the_standard_rules(rival):
    coach = Coach(load_value_function(Rules()))
    assert reviewed(coach, [rival], 124, Rules(), highest_as_shown).own == 0


@pytest.mark.parametrize(
    ("chances", "decimals"),
    [([0.45, 0.5], 1), ([0.00446, 0.00383], 2), ([0.50002, 0.5], 3), ([0.5, 0.5 + 1e-9], 1)],
)
def test_a_worse_chance_never_reads_like_the_best(chances, decimals):
    assert decimals_for(chances) == decimals
