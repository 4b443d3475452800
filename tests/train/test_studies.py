"""What a study needs of a run: curves, kept agents, a start, a callback, a learner of one's own."""

import csv

import numpy as np
import pytest
import torch
from torch import nn

from hotdog_agents import estimate_exploitability, exploit, load_agent
from hotdog_agents.policies.networks.agent_file import save_agent_file
from hotdog_env import HotDogError, Rules
from hotdog_env.observation.layout import Layout
from hotdog_train import save_agent, train
from hotdog_train.algorithms.common.networks import Perceptron
from hotdog_train.algorithms.common.thermometer import policy_scales
from support import SMALL_RUN, TINY, TINY_HIDDEN, positions, random_network

QUICK = {**SMALL_RUN, "judge": False}


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
@pytest.mark.slow
def test_every_seed_is_measured_and_kept_at_the_same_steps(tmp_path, algo):
    for seed in (1, 2):
        run = train(
            tmp_path / str(seed),
            **SMALL_RUN,
            algo=algo,
            seed=seed,
            steps=10_000,
            eval_every=3000,
            keep_every=4000,
        )
        assert [row["steps"] for row in run.metrics] == [0, 3000, 6000, 9000, 10_000]
        assert all("exploitability" in row for row in run.metrics)
        kept = sorted((run.folder / "agents").iterdir())
        assert [int(path.stem) for path in kept] == [4000, 8000]
        assert load_agent(kept[0], TINY).layers


def test_the_losses_the_divergence_and_the_speed_are_logged_apart(tmp_path):
    train(tmp_path, **QUICK, steps=4000, eval_every=2000)
    with open(tmp_path / "metrics.csv") as file:
        *_, last = csv.DictReader(file)
    row = {name: float(value) for name, value in last.items() if value}
    assert list(last)[:7] == [
        "steps",
        "seconds",
        "win_rate",
        "exploitability",
        "loss",
        "entropy",
        "learning_rate",
    ]
    assert row["loss"] == pytest.approx(row["policy_loss"] + row["value_loss"])
    assert min(row["kl"], row["value_loss"], row["steps_per_second"]) > 0


def test_the_progress_bar_shows_no_old_figure_as_current(tmp_path):
    said = []
    run = train(
        tmp_path, **SMALL_RUN, steps=20_000, judge=True, progress=lambda what, *_: said.append(what)
    )
    for row in run.metrics:
        (line,) = {what for what in said if what.startswith(f"At {row['steps']:,} steps")}
        assert ("exploitability" in line) == ("exploitability" in row)


def test_a_callback_sees_each_row_and_can_stop_the_run(tmp_path):
    calls = []

    def callback(steps, metrics, agent):
        calls.append((steps, metrics, agent))
        return False if steps >= 4000 else None

    run = train(tmp_path, **QUICK, steps=8000, eval_every=2000, callback=callback)
    assert [(steps, row) for steps, row, _ in calls] == [(row["steps"], row) for row in run.metrics]
    assert (run.steps, run.interrupted) == (4000, True)
    seen = positions(TINY)
    first, last, saved = (
        a.probabilities(*seen) for a in (calls[0][2], calls[-1][2], load_agent(run.agent, TINY))
    )
    assert np.array_equal(last, saved)
    assert not np.array_equal(first, saved)
    assert train(tmp_path, resume=True).steps == 8000


def test_what_a_callback_raises_is_passed_on_once_the_run_is_saved(tmp_path):
    def callback(steps, metrics, agent):
        if steps:
            raise ZeroDivisionError

    with pytest.raises(ZeroDivisionError):
        train(tmp_path, **QUICK, steps=4000, eval_every=2000, callback=callback)
    assert [row["steps"] for row in train(tmp_path, resume=True).metrics] == [0, 2000, 4000]


def first_agent(tmp_path, **settings):
    agents = []
    run = train(
        tmp_path, steps=1, judge=False, callback=lambda _, __, a: agents.append(a), **settings
    )
    return run, agents[0]


@pytest.mark.parametrize("algo", ["ppo", "mmd", "nfsp", "maskable-ppo"])
@pytest.mark.slow
def test_a_network_is_started_from_as_it_is_also_under_other_rules(tmp_path, algo):
    teacher = random_network("standard", hidden=24)
    save_agent_file(teacher, tmp_path / "teacher.safetensors")
    run, agent = first_agent(
        tmp_path / "run", rules="young", algo=algo, init=tmp_path / "teacher.safetensors", tables=8
    )
    seen = positions("young")
    assert run.settings.hidden == (24,)
    np.testing.assert_allclose(agent.probabilities(*seen), teacher.probabilities(*seen), atol=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("algo", ["ppo", "mmd"])
def test_a_good_start_is_not_undone(tmp_path, algo):
    start = "trained@0.2"
    run = train(tmp_path, init=start, rules="no-refill", algo=algo, steps=200_000, judge=False)
    before, after = (estimate_exploitability(each, "no-refill") for each in (start, run.agent))
    assert after < before + 3 * before.standard_error  # a new critic's word would triple it


def test_only_self_play_in_a_networks_own_game_goes_on_gently(tmp_path):
    save_agent_file(random_network(TINY_HIDDEN), tmp_path / "own.safetensors")
    game = {"rules": TINY_HIDDEN, "tables": 8, "init": tmp_path / "own.safetensors"}
    gentle = first_agent(tmp_path / "self", **game, gae_lambda=0.6)[0].settings
    usual = first_agent(tmp_path / "odds", **game, opponents=["odds"])[0].settings
    assert (gentle.entropy, gentle.gae_lambda) == (gentle.final_entropy, 0.6)
    assert gentle.learning_rate < usual.learning_rate == 2e-3


@pytest.mark.parametrize(("rules", "players"), [("standard", 2), (TINY, 3), (TINY_HIDDEN, 2)])
@pytest.mark.slow
def test_a_network_with_marks_plays_the_same_from_its_file_and_as_a_start(tmp_path, rules, players):
    torch.manual_seed(0)
    layout = Layout(Rules.load(rules), players)
    marked = Perceptron(layout, [16], 5, 2.0, policy_scales(layout, landings=layout.rules.hidden))
    save_agent_file(marked.to_network(), tmp_path / "marked.safetensors")
    game = {"rules": rules, "num_players": players, "tables": 8, "input_marks": True}
    run, started = first_agent(tmp_path / "run", **game, init=tmp_path / "marked.safetensors")
    seen = positions(rules, players)
    expected = marked.log_probabilities(*map(torch.tensor, seen)).T.exp().detach()
    assert run.settings.hidden == (16,)
    for agent in (load_agent(tmp_path / "marked.safetensors", rules, players), started):
        np.testing.assert_allclose(agent.probabilities(*seen), expected, atol=1e-4)


@pytest.mark.parametrize("algo", ["ppo", "dqn"])
def test_another_agent_is_cloned_first(tmp_path, monkeypatch, algo):
    monkeypatch.setattr("hotdog_train.algorithms.common.cloning.UPDATES", 200)
    monkeypatch.setattr("hotdog_train.algorithms.common.cloning.GAMES", 1000)
    _, agent = first_agent(tmp_path, **SMALL_RUN, algo=algo, init="threshold:4")
    observations, masks = positions(TINY)
    choices = (masks.sum(axis=1) > 1).nonzero()
    ours, theirs = (
        each.probabilities(observations, masks)[choices].argmax(axis=1)
        for each in (agent, load_agent("threshold:4", TINY))
    )
    assert (ours == theirs).mean() > 0.98


def test_a_start_whose_layout_does_not_fit_is_refused(tmp_path):
    save_agent_file(random_network(TINY), tmp_path / "open.safetensors")
    with pytest.raises(HotDogError, match="layout does not fit"):
        train(tmp_path / "run", rules=TINY_HIDDEN, init=tmp_path / "open.safetensors")
    assert not (tmp_path / "run").exists()


class Drifter:
    """A learner of one's own, which only ever grows keener to stop."""

    def __init__(self, settings):
        self.steps = 0
        self.actor = nn.Sequential(nn.Linear(44, 4), nn.Tanh(), nn.Linear(4, 5))

    def begin(self, seed):
        self.seed = seed

    def iterate(self, done, limit):
        self.steps += min(700, limit)
        self.actor[2].bias.data[0] += 1
        return {"keenness": self.actor[2].bias.data[0]}

    def agent(self):
        return self.actor

    def state(self):
        return {name: tensor.numpy() for name, tensor in self.actor.state_dict().items()}

    def load(self, state):
        self.actor.load_state_dict({name: torch.tensor(array) for name, array in state.items()})


@pytest.mark.parametrize("algo", [Drifter, "test_studies:Drifter"])
def test_a_learner_of_ones_own_is_run_measured_and_resumed(tmp_path, algo):
    train(tmp_path, rules=TINY, algo=algo, steps=2000, eval_every=1000)
    run = train(tmp_path, resume=True, steps=3000)
    assert [row["steps"] for row in run.metrics] == [0, 1000, 2000, 3000]
    assert np.diff([row["keenness"] for row in run.metrics[1:]]) == pytest.approx([2, 2], abs=1e-5)
    assert "keenness" in (tmp_path / "metrics.csv").read_text().partition("\n")[0]
    assert exploit(run.agent, TINY).exploitability > 0.1


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"__init__": lambda self, settings: None}, "lacks steps"),
        ({"iterate": lambda *_: {}}, "does not add to its steps"),
        ({"iterate": lambda *_: {"=SUM(A1)": 1}}, "must start with a letter"),
        ({"iterate": lambda *_: {"mood": "fine"}}, "no number"),
        ({"agent": lambda self: "odds"}, "must give a policy or a torch module"),
    ],
)
def test_a_learner_that_breaks_the_protocol_is_told_how(tmp_path, changes, cause):
    with pytest.raises(HotDogError, match=cause):
        train(tmp_path, rules=TINY, algo=type("Broken", (Drifter,), changes), steps=10)


class Functional(nn.Module):
    def __init__(self, activation):
        super().__init__()
        self.first, self.last, self.activation = nn.Linear(48, 16), nn.Linear(16, 5), activation

    def forward(self, observations):
        return self.last(self.activation(self.first(observations)))


@pytest.mark.parametrize("greedy", [False, True])
@pytest.mark.parametrize(
    "module",
    [
        lambda: nn.Sequential(
            nn.Linear(48, 8), nn.ReLU(), nn.Dropout(), nn.Linear(8, 5, bias=False)
        ),
        lambda: nn.Linear(48, 5),
        lambda: Functional(torch.tanh),
    ],
)
def test_a_plain_torch_mlp_is_saved(tmp_path, module, greedy):
    torch.manual_seed(0)
    module, (observations, masks) = module(), positions("standard")
    save_agent(module, tmp_path / "agent.safetensors", Rules(), 2, greedy=greedy)
    assert module.training
    logits = module.eval()(torch.tensor(observations)).masked_fill(torch.tensor(masks) == 0, -1e9)
    expected = torch.eye(5)[logits.argmax(1)] if greedy else logits.softmax(1).detach()
    played = load_agent(tmp_path / "agent.safetensors").probabilities(observations, masks)
    np.testing.assert_allclose(played, expected, atol=1e-5)


@pytest.mark.parametrize(
    ("module", "cause"),
    [
        (lambda: Functional(nn.functional.gelu), "more than linear layers"),
        (lambda: nn.Sequential(nn.Linear(48, 5), nn.Softmax(1)), "more than linear layers"),
        (lambda: nn.Sequential(nn.LayerNorm(48), nn.Linear(48, 5)), "more than linear layers"),
        (lambda: nn.Linear(48, 1), "five outputs"),
        (lambda: nn.Linear(47, 5), "takes 47 inputs.*has 48"),
    ],
)
def test_a_module_that_would_play_differently_is_refused(tmp_path, module, cause):
    with pytest.raises(HotDogError, match=cause):
        save_agent(module(), tmp_path / "agent.safetensors")
