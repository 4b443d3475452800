"""PPO against the rival's best reply."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

from hotdog_agents import exploit, load_agent
from hotdog_env import HotDogError, Rules
from hotdog_env.game.actions import DRAW, STOP
from hotdog_train import TrainSettings, train
from hotdog_train.algorithms.ppo.best_replies import REPLY_SHARE, advantages_against_replies
from hotdog_train.runs.agents import make_algorithm
from support import SMALL_RUN, TINY, TINY_REFILL

STOP_OR_DRAW = [1, 1, 0, 0, 0]


@pytest.mark.parametrize(("draws", "reply"), [(0.9, 0), (0.1, 1)])
def test_in_matching_pennies_a_wrong_mix_is_pushed_back_at_once(draws, reply):
    """Seat 0 wins 1 by matching. Its rival mixes evenly, so plain self-play would see no fault."""
    probabilities = torch.tensor([[[1 - draws, draws, 0, 0, 0], [0.5, 0.5, 0, 0, 0]]])
    found = advantages_against_replies(
        advantages=torch.zeros(1, 2, 5),
        interplay=torch.tensor([[4.0, -4.0]]),
        probabilities=probabilities,
        masks=torch.tensor([[STOP_OR_DRAW] * 2]),
    )
    rival_draws = 0.5 + REPLY_SHARE * (reply - 0.5)
    gain_by_drawing = (2 * rival_draws - 1) - (1 - 2 * rival_draws)
    assert found[0, 0, DRAW] - found[0, 0, STOP] == pytest.approx(gain_by_drawing)


def test_a_rival_who_may_not_stop_is_not_taken_to():
    found = advantages_against_replies(
        advantages=torch.tensor([[[0.0] * 5, [9.0, 0, 0, 0, 0]]]),
        interplay=torch.tensor([[4.0, -4.0]]),
        probabilities=torch.tensor([[[0.5, 0.5, 0, 0, 0], [0, 1, 0, 0, 0]]]),
        masks=torch.tensor([[STOP_OR_DRAW, [0, 1, 0, 0, 0]]]),
    )
    assert found[0, 0, DRAW] - found[0, 0, STOP] == pytest.approx(2)


def test_random_moves_leave_the_variates_with_mean_zero_under_the_policy():
    torch.manual_seed(0)
    algorithm = make_algorithm(TrainSettings(rules=TINY_REFILL, tables=4000, best_replies=True))
    algorithm.policy.head.bias.data = torch.tensor([0.0, 3, 2, 0, 2])  # far from uniform
    algorithm.begin(0)
    seen, measure = [], algorithm.variates

    def watch(choices, measured):
        seen.extend([choices, measure(choices, measured)])
        return seen[-1]

    algorithm.variates = watch
    algorithm.iterate(0, 10**9)
    choices, variates = seen

    policy = choices.log_probabilities.exp()
    uniform = choices.masks / choices.masks.sum(dim=1, keepdim=True)
    trembles = algorithm.settings.trembles
    ratios = policy / ((1 - trembles) * policy + trembles * uniform)
    weights = torch.ones(variates.shape[:2])
    weights[choices.rows, choices.seats] = ratios.gather(1, choices.actions[:, None])[:, 0]

    def errors_from_zero(samples):
        return samples.mean(dim=0).abs() / samples.std(dim=0) * len(samples) ** 0.5

    assert errors_from_zero(variates * weights.prod(dim=1)[:, None, None]).max() < 4.5
    assert errors_from_zero(variates)[:, [STOP, DRAW, -1]].min() > 4.5


@pytest.mark.slow
def test_it_is_harder_to_exploit_than_plain_self_play(tmp_path):
    one_round = Rules(
        coins=[1, 2, 3], doubler=False, refill=False, kennel=1, bones=[], dice=[[1], [1]]
    )
    settings = {"hidden": [48, 48], "tables": 256, "rollout": 8, "batch_size": 512}
    settings |= {"entropy": 0.01, "final_entropy": 0.0002, "steps": 200_000, "eval_every": 200_000}

    def exploitability(best_replies):
        folder = tmp_path / str(best_replies)
        run = train(folder, rules=one_round, best_replies=best_replies, judge=False, **settings)
        return exploit(run.agent, one_round).exploitability

    assert exploitability(True) < 0.7 * exploitability(False)  # three seeds gave 0.15 to 0.44


def test_a_stopped_run_resumes_and_two_threads_give_the_same_agent(tmp_path):
    def agent(threads):
        folder = tmp_path / str(threads)
        train(folder, **SMALL_RUN, best_replies=True, steps=4000, threads=threads)
        run = train(folder, resume=True, steps=8000)
        assert run.settings.best_replies
        return load_agent(run.agent, TINY).layers[-1][0]

    assert np.array_equal(agent(1), agent(2))


@pytest.mark.parametrize(
    ("settings", "need"),
    [
        ({"num_players": 3}, "two players"),
        ({"rules": "poker"}, "open coins"),
        ({"opponents": ["self", "odds"]}, "no rival but the present self"),
        ({"pool_share": 0.1}, "no rival but the present self"),
        ({"remove_luck": False}, "remove_luck"),
    ],
)
def test_long_runs_use_it_where_it_applies_and_elsewhere_it_is_refused(settings, need):
    assert TrainSettings(minutes=10).best_replies
    assert not TrainSettings(minutes=10, **settings).best_replies
    with pytest.raises(HotDogError, match=f"best_replies needs {need}$"):
        TrainSettings(best_replies=True, **settings)


def test_what_ran_is_named_at_the_start_in_the_folder_and_in_a_comparison(hotdog, caplog):
    said = []
    options = {"minutes": 3, "judge": False, "progress": lambda what, *_: said.append(what)}
    run = train("ppo", **SMALL_RUN, **options, callback=lambda *_: False)
    assert (run.settings.algo, run.settings.algorithm) == ("ppo", "ppo-best-replies")
    assert "ppo-best-replies" in said[0]
    assert "--no-best-replies" in caplog.text
    assert json.loads(Path("ppo/settings.json").read_text())["algorithm"] == "ppo-best-replies"
    _, out, _ = hotdog("compare", "ppo", "--plot", "c.svg", "--plot-scores", "s.svg", "--csv", "t")
    for text in (out, *(Path(name).read_text() for name in ("c.svg", "s.svg", "t"))):
        assert "ppo-best-replies" in text
    assert TrainSettings(algo="ppo-best-replies") == TrainSettings(best_replies=True)
    assert TrainSettings(minutes=3, best_replies=False).algorithm == "ppo"
