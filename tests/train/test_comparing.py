"""Comparing methods: other learners' folders, the statistics, and the command's outputs."""

import csv
import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from hotdog_agents import exploit
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env import HotDogError
from hotdog_train import compare, train
from hotdog_train.studies import trials
from hotdog_train.studies.results import Measure, chance_of_beating, mean_of_matches
from support import (
    ROOT,
    SAMPLES,
    SMALL_RUN,
    TINY,
    TINY_HIDDEN,
    TINY_REFILL,
    random_network,
    tolerance,
)

SCORE = Measure("score", "score", logged=True, lower_is_better=False)
OWN_RUN = SAMPLES / "v2" / "ppo-run"


def logs(method, *runs, column="reward"):
    """A method with a `metrics.csv` for each {steps: score}."""
    for seed, scores in enumerate(runs):
        path = Path(method, f"seed-{seed}", "metrics.csv")
        path.parent.mkdir(parents=True)
        rows = "".join(f"{steps},{score}\n" for steps, score in scores.items())
        path.write_text(f"steps,{column}\n{rows}")
    return method


def agents(method, seeds, rules=TINY, players=2):
    """A method with nothing but agent files."""
    for seed in seeds:
        for steps in (900, 1000):
            network = random_network(rules, players, seed=seed + steps)
            save_agent_file(network, Path(method, f"seed-{seed}", "agents", f"{steps}.safetensors"))
    return method


@pytest.mark.parametrize("rules", [TINY, TINY_HIDDEN])
def test_agent_files_alone_are_judged_exactly_and_only_once(tmp_path, monkeypatch, cache, rules):
    methods = [agents(tmp_path / "a", [0, 1], rules), agents(tmp_path / "b", [2], rules)]
    first = compare(methods, games=400)
    assert first.measure.label == "exact exploitability"
    finals = [tmp_path / f"a/seed-{seed}/agents/1000.safetensors" for seed in (0, 1)]
    exact = [exploit(path, rules).exploitability for path in finals]
    assert first.methods[0].final.value == pytest.approx(stats.gmean(exact))
    assert [point.steps for point in first.methods[0].curve] == [900, 1000]
    assert first.methods[1].final.low is None
    assert first.head_to_head[0][1].value + first.head_to_head[1][0].value == pytest.approx(1)

    for entry in list(cache.glob("comparisons/*"))[::2]:
        entry.write_bytes(entry.read_bytes()[:-1] + b"?")
    assert compare(methods, games=400) == first
    monkeypatch.setattr(trials, "exploit", None)
    monkeypatch.setattr(trials, "bench", None)
    assert compare(methods, games=400) == first


def test_where_the_judge_is_not_exact_agent_files_play_odds(tmp_path):
    methods = [agents(tmp_path / name, [seed], TINY_REFILL, 3) for seed, name in enumerate("ab")]
    comparison = compare(methods, games=60)
    assert comparison.measure.label == "win rate against odds"
    assert None not in (comparison.head_to_head[0][1], comparison.head_to_head[1][0])
    with pytest.raises(HotDogError, match="needs no refill"):
        compare(methods, metric="exact")


def test_the_documented_log_stands_beside_a_run_of_ours(tmp_path):
    page = (ROOT / "docs" / "studies.md").read_text()
    path = tmp_path / re.search(r"mine/\S+\.csv", page)[0]
    path.parent.mkdir(parents=True)
    path.write_text(re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    comparison = compare([tmp_path / "mine", OWN_RUN])
    assert [method.final.value for method in comparison.methods] == [0.52, 0.222]
    assert comparison.chance_of_beating[0][1].value == 1
    assert comparison.head_to_head == [[None, None], [None, None]]
    for caveat in ("mine has one run", "mine does not say what game", "end at different steps"):
        assert caveat in " ".join(comparison.caveats)


def test_the_quick_estimate_is_not_called_exact(tmp_path):
    run = shutil.copytree(OWN_RUN, tmp_path / "run")
    (run / "metrics.csv").write_text("steps,exploitability\n0,0.4\n100,0.1\n")
    comparison = compare([run])
    assert comparison.measure.label == "exploitability (quick estimate, as logged)"
    assert "is unfinished: scored at 100 of 200" in " ".join(comparison.caveats)


def test_runs_are_averaged_at_equal_steps_and_only_where_all_have_been(tmp_path):
    comparison = compare([logs(tmp_path / "a", {0: 0, 10: 1, 40: 4}, {0: 2, 20: 8}, {5: 1, 20: 4})])
    (method,) = comparison.methods
    assert [point.steps for point in method.curve] == [5, 10, 20]
    assert [point.mean.value for point in method.curve] == pytest.approx([5 / 3, 8 / 3, 14 / 3])
    expected = stats.ttest_1samp([4, 8, 4], 0).confidence_interval()
    assert dataclasses.astuple(method.final) == pytest.approx((16 / 3, *expected))
    assert "interpolates" in " ".join(comparison.caveats)


@pytest.mark.parametrize("shift", [0, 1, 3])
def test_intervals_from_three_runs_hold_the_truth(shift):
    random = np.random.default_rng(0)
    studies = 400
    held = np.zeros(2)
    for own, other in random.normal(size=(studies, 2, 3)):
        chance = chance_of_beating(own + shift, other, SCORE)
        held[0] += chance.low <= stats.norm.cdf(shift / 2**0.5) <= chance.high
        rates = 0.5 + 0.01 * np.subtract.outer(shift * own, other)
        match = mean_of_matches(np.stack([rates] * 3, axis=-1))
        held[1] += match.low <= 0.5 <= match.high
    assert held.min() / studies > 0.95 - tolerance(0.95, studies)


def test_the_chance_of_beating_counts_pairs_and_needs_four_clear_runs():
    assert chance_of_beating([1, 2, 3], [2, 0], SCORE).value == 4.5 / 6
    lower = dataclasses.replace(SCORE, lower_is_better=True)
    assert chance_of_beating([1, 2, 3], [2, 0], lower).value == 1.5 / 6
    assert chance_of_beating([1] * 3, [0] * 3, SCORE).low < 0.5
    assert chance_of_beating([1] * 4, [0] * 4, SCORE).low > 0.5


@pytest.mark.parametrize(
    "data",
    [
        b"\xef\xbb\xbfSteps, Win Rate\r\n0, 0.25\r\n\r\n1e3, 0.5\r\n",
        b"sep=;\nMy run\nstep;win_rate\n1000;0,5\n500;\n0;0,25\n",
        "steps\twin_rate\n0\t0.25\n1000.0\t0.5\n".encode("utf-16"),
        b'steps,win_rate\n0,"0,25"\n1000,"0,5"\n',
        b"steps,win_rate,\n0,0.25,\0\n1000,0.5\n",
        b"steps;win_rate\n0;0,25\n1.000;0,500\n",
        b'steps,win_rate\n0,25%\n"1,000",50.0%\n',
        "Kørsel;steps;1000\nseed;3\n\nsteps;win_rate\n0;0,25\n1\xa0000;0,5\n".encode("cp1252"),
        b'steps,win_rate,\n0,0.25,"a note on\ntwo lines"\n1000,0.5,\n',
    ],
)
def test_logs_as_people_save_them(tmp_path, data):
    (tmp_path / "Metrics.CSV").write_bytes(data)
    (run,) = compare([tmp_path]).methods[0].runs
    assert (run.steps, run.scores) == ([0, 1000], [0.25, 0.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,score\n1,2", "column steps"),
        ("steps,reward\n1,inf", "line 2: reward must be a plain, finite number"),
        ("steps,reward\n1,2\n2,3\n1,3", "line 4: the steps start afresh"),
        ("steps,gap\n1,2", "whether a lower gap is better"),
        ("steps;reward\n1.000;2", "steps 1.000 is ambiguous"),
        ("steps;reward\n1;1,375", "may be 1.375 or 1375"),
        ("steps;reward\n1;1.250", "may be 1.25 or 1250"),
        ('steps,reward,note\n1,2,"good\n2,3,\n3,4,\n', "line 2: a quote is opened"),
        ('steps,reward,note\n1,2,"good\n2,3,\n3,4,"bad\n', "line 2: a quote is opened"),
        ("steps,reward\n1,000,2", "more cells"),
        ("steps,a,b\n1,2,3", "--metric: a, b"),
        ("steps,reward\n", "logs nothing"),
    ],
)
def test_a_log_that_could_be_misread_is_refused(tmp_path, text, cause):
    (tmp_path / "metrics.csv").write_text(text)
    with pytest.raises(HotDogError, match=cause):
        compare([tmp_path])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("a hidden", "different games"),
        ("a three", "different games"),
        ("a a/seed-0", "count twice"),
        ("a log", "no measure in common"),
        ("a nowhere", "not a folder"),
        (".", "no run in"),
        ("log --metric rewar", "did you mean 'reward'"),
        ("log --plot x.jpg", ".pdf, .svg or .png"),
        ("log --csv log/seed-0/metrics.csv", "already uses"),
        ("a --curves-csv log/seed-0/metrics.csv", "will not write over"),
        ("a --csv a/seed-0/agents/900.safetensors", "will not write over"),
        ("a log --names x", "2 different names"),
    ],
)
def test_what_cannot_be_compared_is_refused(hotdog, arguments, cause):
    agents("a", [0])
    agents("hidden", [0], TINY_HIDDEN)
    agents("three", [0], players=3)
    logs("log", {1: 1})
    status, out, error = hotdog("compare", *arguments.split())
    assert (status, out) == (2, "")
    assert cause in error


def test_names_stay_text_in_every_output(hotdog):
    names = ["=1+1", r"_[b]$\oops$"]
    logs(names[0], {0: 1, 9: 2}, {0: 1, 9: 3})
    logs(names[1], {0: 1, 9: 1})
    files = "--csv t.csv --curves-csv c.csv --plot c.svg --plot-scores s.pdf --plot-chances m.png"
    status, out, _ = hotdog("compare", *names, *files.split())
    assert status == 0
    assert names[1] in out
    assert "1 (one run)" in out
    for table in ("t.csv", "c.csv"):
        rows = csv.DictReader(Path(table).read_text().splitlines())
        assert {row["method"] for row in rows} == {"'=1+1", names[1]}
    assert f"{names[1]} (n=1)" in Path("c.svg").read_text()
    assert b"Type3" not in Path("s.pdf").read_bytes()
    assert Path("m.png").read_bytes().startswith(b"\x89PNG")


def assert_holds(found, stored):
    """Whatever was stored is still there. Keys may have been added."""
    if isinstance(stored, dict):
        for key, value in stored.items():
            assert_holds(found[key], value)
    elif isinstance(stored, list):
        for own, value in zip(found, stored, strict=True):
            assert_holds(own, value)
    else:
        assert found == pytest.approx(stored, abs=0.01)


def test_a_stored_comparison_keeps_its_keys_and_figures(hotdog, monkeypatch):
    monkeypatch.chdir(SAMPLES / "v2")
    stored = json.loads(Path("comparison.json").read_text())
    _, out, _ = hotdog("compare", "ppo-run", "nfsp-run", "--games", "2000", "--json")
    del stored["versions"]
    assert_holds(json.loads(out), stored)


def test_a_number_of_three_places_is_read_as_the_files_others_are(tmp_path):
    (tmp_path / "metrics.csv").write_text("steps;reward\n1;0,5\n2;1,375\n3;1.250\n")
    assert compare([tmp_path]).methods[0].runs[0].scores == [0.5, 1.375, 1250]


def test_the_log_of_stable_baselines3_is_read_and_its_columns_are_named(hotdog):
    from stable_baselines3.common.logger import configure

    logger = configure("sb3", ["csv"])
    for steps, rate in ((100, 0.25), (200, 0.5)):
        logger.record("time/total_timesteps", steps)
        logger.record("time/iterations", steps // 100)
        logger.record("eval/success_rate", rate)
        logger.dump()
    logger.close()
    for columns, steps in (([], [100, 200]), (["steps=time/iterations"], [1, 2])):
        named = ["--columns", "win_rate=eval/success_rate", *columns]
        (run,) = json.loads(hotdog("compare", "sb3", *named, "--json")[1])["methods"][0]["runs"]
        assert (run["steps"], run["scores"]) == (steps, [0.25, 0.5])


def test_unlike_win_rates_are_not_set_side_by_side_in_silence(tmp_path):
    shares = logs(tmp_path / "shares", {0: 0.2, 9: 0.6}, column="win_rate")
    percents = logs(tmp_path / "percents", {0: 20, 9: 55}, column="win_rate")
    with pytest.raises(HotDogError, match="If that is in percent"):
        compare([shares, percents])
    run = train(tmp_path / "ours", **SMALL_RUN, steps=10, opponents="random")
    caveats = " ".join(compare([shares, run.folder]).caveats)
    assert re.search("No opponent is named .*shares.* measured against random", caveats)


@pytest.mark.parametrize("terminal", ["", "1"])
def test_ten_methods_keep_all_their_columns_at_80_characters(hotdog, monkeypatch, terminal):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TTY_COMPATIBLE", terminal or "0")
    _, out, _ = hotdog("compare", *(logs(f"method-{n}", {1: n}, {1: n + 0.5}) for n in range(10)))
    assert (out.count("100.0%"), out.count(" 0.0%")) == (45, 45)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_training_and_compare_give_the_exact_figure_at_any_table(tmp_path, players):
    game = {"rules": "poker-hand", "num_players": players}
    run = train(tmp_path, **SMALL_RUN | game, steps=2000, eval_every=1000, keep_every=1000)
    truth = exploit(run.agent, **game)
    assert (truth.exact, run.metrics[-1]["exploitability_error"]) == (True, 0)
    for metric, label in ((None, "exact exploitability"), ("exploitability", "(exact, as logged)")):
        comparison = compare([tmp_path], metric=metric)
        assert label in comparison.measure.label
        assert comparison.methods[0].final.value == pytest.approx(truth.exploitability, abs=1e-9)


def test_an_estimate_that_is_only_a_lower_figure_is_said_to_be(tmp_path, drawn_curve):
    said = []
    options = {"steps": 10, "eval_every": 10, "progress": lambda what, *_: said.append(what)}
    train(tmp_path, **SMALL_RUN | {"rules": "poker"}, **options)
    assert said[-1].endswith(" or more")
    assert "only lower figures" in " ".join(compare([tmp_path]).caveats)
