"""Work that takes long: its time limit, its progress, and Ctrl-C."""

import itertools

import numpy as np
import pytest

from hotdog_agents import exploit, solve
from hotdog_agents.solver import solution
from hotdog_agents.solver.solution import load_value_function
from support import TINY, TINY_HIDDEN, TINY_REFILL

EACH_KIND = pytest.mark.parametrize("rules", [TINY, TINY_REFILL, TINY_HIDDEN])


class Reports(list):
    """Keeps each report of progress, and is Ctrl-C at the first that `stop_at` accepts."""

    def __init__(self, stop_at=lambda *report: False):
        self.stop_at = stop_at

    def __call__(self, *report):
        self.append(report)
        if self.stop_at(*report):
            raise KeyboardInterrupt


def interrupt(rules, stop_at, **options):
    with pytest.raises(KeyboardInterrupt):
        solve(rules, progress=Reports(stop_at), **options)


@EACH_KIND
def test_an_interrupted_first_sweep_is_gone_on_from(rules, cache):
    whole, rest = Reports(), Reports()
    expected = solve(rules, gap=1, cache=False, progress=whole)
    interrupt(rules, lambda what, done, total: done > 0.7 * total, gap=1)
    found = solve(rules, gap=1, progress=rest)
    assert rest[0][2] <= whole[0][2] / 2
    assert np.array_equal([found.lowers, found.uppers], [expected.lowers, expected.uppers])
    assert len(list(cache.rglob("*.safetensors"))) == 1


@EACH_KIND
def test_optimal_never_plays_by_half_a_sweep(rules, monkeypatch):
    solution._remembered.cache_clear()
    interrupt(rules, lambda what, done, total: done > total / 2)
    values = load_value_function(rules).values
    np.testing.assert_allclose(values, solve(rules, cache=False).values, atol=0.01)


@pytest.mark.parametrize("rules", [TINY_REFILL, TINY_HIDDEN])
def test_an_interrupted_narrowing_keeps_its_bounds(rules):
    first = solve(rules, gap=1, cache=False)
    interrupt(rules, lambda what, done, total: what.endswith("apart") and done == total, gap=0)
    reports = Reports()
    kept = solve(rules, gap=1, progress=reports)
    assert not reports
    assert (kept.uppers - kept.lowers).sum() < (first.uppers - first.lowers).sum()


def test_without_the_cache_an_interrupt_writes_nothing(cache):
    interrupt(TINY, lambda what, done, total: done > total / 2, cache=False)
    assert not list(cache.iterdir())


def test_with_no_time_the_judge_plays_no_games_and_its_bounds_still_hold():
    load_value_function(TINY_REFILL)
    reports = Reports()
    hurried = exploit("odds", TINY_REFILL, method="proven", minutes=0, gap=0, progress=reports)
    assert {what for what, *_ in reports} == {"First proven bounds"}
    fine = exploit("odds", TINY_REFILL, method="proven", gap=1e-3)
    assert hurried.lower <= fine.lower <= fine.upper <= hurried.upper


def test_every_stage_reports_in_small_steps():
    reports = Reports()
    solve(TINY_REFILL, gap=1e-4, progress=reports)
    for method in ("proven", "sampled"):
        exploit("odds", TINY_REFILL, method=method, gap=1, progress=reports)
    for (what, done, total), (next_what, next_done, _) in itertools.pairwise(reports):
        assert what != next_what or next_done - done <= max(total / 5, 1)
    assert {"Surveying the rounds", "Playing optimal against it"} <= {each[0] for each in reports}
