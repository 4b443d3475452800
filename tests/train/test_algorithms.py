"""The learners' insides."""

import dataclasses

import numpy as np
import pytest
import torch
from torch._subclasses import FakeTensorMode
from torch.overrides import TorchFunctionMode

from hotdog_agents import bench, exploit
from hotdog_env import BatchEnv, HotDogError, Rules
from hotdog_env.observation.layout import Layout
from hotdog_train import TorchPolicy, TrainSettings, train
from hotdog_train.algorithms.common.games import Decisions, Outcome, TrainingGames
from hotdog_train.algorithms.common.networks import Perceptron
from hotdog_train.algorithms.common.opponents import OpponentPool
from hotdog_train.algorithms.common.soap import SOAP
from hotdog_train.algorithms.dqn.replay import Memory, TransitionMaker
from hotdog_train.algorithms.ppo.critic import lambda_sums
from hotdog_train.algorithms.ppo.variates import VariateMeter
from hotdog_train.runs.agents import make_algorithm
from support import SMALL_RUN, TINY, TINY_HIDDEN, TINY_REFILL, positions

NO_LIMIT = 10**9


def started(**settings):
    torch.manual_seed(0)
    algorithm = make_algorithm(TrainSettings(**{**SMALL_RUN, **settings}))
    algorithm.begin(0)
    return algorithm


@pytest.mark.parametrize(
    ("rules", "algo", "steps", "bound"),
    [
        (TINY, "ppo", 300_000, 0.02),
        (TINY_HIDDEN, "ppo", 300_000, 0.02),
        (TINY_HIDDEN, "mmd", 300_000, 0.03),
        (TINY_HIDDEN, "nfsp", 400_000, 0.12),  # `random` is at 0.27
    ],
)
@pytest.mark.slow
def test_self_play_learns_to_be_hard_to_exploit(tmp_path, rules, algo, steps, bound):
    sizes = {"hidden": [48, 48], "tables": 512, "rollout": 8, "batch_size": 512}
    run = train(tmp_path, rules=rules, algo=algo, steps=steps, eval_every=steps, **sizes)
    assert exploit(run.agent, rules).exploitability < bound
    assert run.metrics[-1]["exploitability"] < run.metrics[0]["exploitability"] / 2


@pytest.mark.slow
def test_three_players_do_not_forget_the_lines_that_they_give_up(tmp_path):
    run = train(tmp_path, rules="poker-hand", num_players=3, steps=600_000, judge=False)
    assert exploit(run.agent, "poker-hand", 3).exploitability < 0.015  # or else it is about 0.06


def test_trembles_are_played_and_fall_with_the_entropy_bonus():
    algorithm = started(rules=TINY_HIDDEN, trembles=0.5, entropy=0.1, final_entropy=0.01)
    sure_to_stop, masks = torch.eye(5)[:1], torch.tensor([[1.0, 1, 0, 0, 0]])
    assert algorithm.behaviour(sure_to_stop, masks).tolist() == [[0.75, 0.25, 0, 0, 0]]
    assert algorithm.softness(1.0).trembles == pytest.approx(0.05)


@pytest.mark.parametrize("algo", ["ppo", "dqn", "maskable-ppo"])
@pytest.mark.slow
def test_learning_against_a_mix_of_fixed_opponents(tmp_path, algo):
    rivals = ["threshold:6", "threshold:2"]
    steps = 150_000
    settings = {"steps": steps, "learning_rate": 0.01, "eval_every": steps, "judge": False}
    run = train(tmp_path, **SMALL_RUN, algo=algo, opponents=rivals, **settings)
    assert bench([run.folder, "threshold:6"], TINY).agents[0].low > 0.62  # the ceiling is 0.70


def test_a_network_and_its_agent_file_give_the_same_probabilities():
    torch.manual_seed(0)
    network, twin = (Perceptron(Layout(TINY, 2), [16, 8], 5, gain=2.0) for _ in range(2))
    observations, masks = positions(TINY)
    twin.load_network(network.to_network())
    played = network.to_network().probabilities(observations, masks)
    assert played.std(axis=0)[0] > 0.1
    for each in (network, twin):
        logs = each.log_probabilities(torch.tensor(observations), torch.tensor(masks))
        np.testing.assert_allclose(played, logs.T.exp().detach(), atol=1e-5)


def test_self_play_learns_from_every_seat():
    def decisions(opponent):
        algorithm = started(num_players=3, opponents=[opponent])
        algorithm.iterate(0, NO_LIMIT)
        return algorithm.steps

    assert decisions("self") == pytest.approx(3 * decisions("random"), rel=0.15)


def test_lambda_sums_stop_at_the_end_of_a_game():
    errors, ended = torch.tensor([1.0, 2, 4, 8]).view(4, 1, 1), torch.tensor([0, 1, 0, 0]).bool()
    assert lambda_sums(errors, ended[:, None], 0.5).ravel().tolist() == [2, 2, 8, 8]


@pytest.mark.parametrize("rules", [TINY_REFILL, Rules(coins=[1, 1, 2], poops=3, hidden=True)])
def test_every_variate_has_mean_zero(rules):
    settings = TrainSettings(rules=rules, num_players=3, opponents=["self", "random"], tables=4000)
    opponents = OpponentPool(settings)
    opponents.past.append(None)  # never drawn
    games = TrainingGames(settings, opponents, VariateMeter)
    (meter,), seen = games.groups[0].listeners, []
    games.reset(0)
    for _ in range(25):
        asked = games.decisions()
        weights = asked.masks * [1, 3, 5, 1, 2]
        games.step(weights / weights.sum(axis=1, keepdims=True))
        seen.append(meter.variates)
    variates = np.concatenate(seen).astype(float)
    spreads = variates.std(axis=0)
    assert (spreads > 0.02).all()
    assert (np.abs(variates.mean(axis=0)) < 4.5 * spreads / len(variates) ** 0.5).all()


@pytest.mark.slow
def test_taking_the_luck_out_quietens_the_critics_targets():
    def value_loss(remove_luck):
        algorithm = started(remove_luck=remove_luck, hidden=[48, 48])
        return np.mean([algorithm.iterate(0.1, NO_LIMIT)["value_loss"] for _ in range(60)][-10:])

    assert value_loss(True) < value_loss(False) / 3


def test_soap_beats_adam_where_the_inputs_move_together():
    torch.manual_seed(0)
    inputs = torch.randn(512, 1) + 0.05 * torch.randn(512, 8)
    targets = 20 * (inputs[:, :2] - inputs[:, 2:4]) + 1

    def final_loss(make):
        torch.manual_seed(1)
        layer = torch.nn.Linear(8, 2)
        optimiser = make(layer)
        for step in range(400):
            optimiser.param_groups[0]["lr"] = 0.3 * (1 - step / 400)
            loss = (layer(inputs[step % 4 :: 4]) - targets[step % 4 :: 4]).square().mean()
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
        return loss.item()

    assert final_loss(SOAP) < final_loss(lambda layer: torch.optim.Adam(layer.parameters())) / 10


def test_mmds_penalty_holds_the_policy_near_the_last():
    def divergence(penalty):
        algorithm = started(algo="mmd", kl_penalty=penalty, epochs=4, optimiser="adam")
        return sum(algorithm.iterate(0.1, NO_LIMIT)["kl"] for _ in range(10))

    assert divergence(10) < divergence(0) / 3


def test_dqn_respects_the_mask_in_exploring_acting_and_targets():
    dqn = started(algo="dqn")
    observations, masks = positions(TINY)
    for network in (dqn.q_network, dqn.target):
        network.head.weight.data.zero_()
        network.head.bias.data = torch.tensor([0.0, 1, 100, 3, 4])  # refill is never legal
    asked = Decisions(None, None, observations, masks)
    best = (masks * np.arange(1, 6)).argmax(axis=1)
    assert np.array_equal(dqn.behaviour(asked, 1.0) > 0, masks > 0)
    assert np.array_equal(dqn.behaviour(asked, 0.0), np.eye(5)[best])
    assert dqn.targets(0, torch.tensor(observations), torch.tensor(masks)).tolist() == best.tolist()
    assert dqn.targets(torch.ones(1), torch.ones(1, observations.shape[1]), torch.zeros(1, 5)) == 1


def test_a_transition_runs_to_the_seats_next_decision_or_the_end():
    maker, mask = TransitionMaker(1, 2, 1), [1, 1, 0, 0, 0]

    def step(seats, seen, rewards, ended=False):
        observations = np.array(seen, np.float32)[:, None]
        masks = np.array([mask] * len(seats), np.int8)
        asked = Decisions(np.zeros(len(seats), int), np.array(seats), observations, masks)
        made = maker.step(asked, Outcome(np.array(seats), np.array([rewards]), np.array([ended])))
        parts = made.observations[:, 0], made.rewards, made.next_observations[:, 0]
        return list(zip(*parts, made.next_masks.any(axis=1), strict=True))

    assert step([0, 1], [10, 20], [0.5, -0.5]) == []
    assert step([1], [21], [0.25, -0.25]) == [(20, -0.5, 21, True)]
    assert step([0], [11], [1.0, -1.0], True) == [
        (10, 0.75, 11, True),
        (11, 1, 0, False),
        (21, -1.25, 0, False),
    ]
    assert step([0, 1], [12, 22], [0.0, 0.0]) == []


def test_a_reservoir_samples_the_whole_run_and_a_replay_its_end():
    random, reservoir, replay = np.random.default_rng(0), Memory(1000, reservoir=True), Memory(1000)
    for rows in np.arange(50_000).reshape(-1, 250):
        reservoir.add([rows], random)
        replay.add([rows], random)
    assert sorted(replay.columns[0]) == list(range(49_000, 50_000))
    assert reservoir.columns[0].mean() == pytest.approx(25_000, abs=4 * 50_000 / (12 * 1000) ** 0.5)


def test_an_opponent_with_memory_is_told_of_the_other_openings():
    class Listener:
        told = asked = 0

        def probabilities_at(self, observations, masks, **who):
            self.asked += len(masks)
            return masks / masks.sum(axis=1, keepdims=True)

        def observe_at(self, observations, **who):
            self.told += len(observations)

    listener = Listener()
    started(opponents=[listener]).iterate(0, NO_LIMIT)
    assert listener.told > 0
    assert listener.told + listener.asked == SMALL_RUN["tables"] * SMALL_RUN["rollout"]


def test_training_games_begin_where_they_are_told_to():
    settings = TrainSettings(positions=[12, 3], first_roller=1, tables=8)
    games = TrainingGames(settings, OpponentPool(settings))
    games.reset(0)
    expected = BatchEnv(8).reset(0, {"positions": [12, 3], "first_roller": 1}).observations[:, 0]
    assert np.array_equal(games.groups[0].tables.states(), expected)


def test_the_critic_refuses_a_rule_that_it_does_not_know():
    with_cats = dataclasses.make_dataclass(
        "WithCats", [("cats", int, 0)], bases=(Rules,), frozen=True
    )
    make_algorithm(TrainSettings(rules=with_cats(), tables=1))
    with pytest.raises(HotDogError, match="critic does not handle the rule cats"):
        make_algorithm(TrainSettings(rules=with_cats(cats=1), tables=1))


def test_soap_keeps_float64_off_the_device():
    """Fake tensors have a device and a type, and need no such hardware."""

    class AsOnAppleGpus(TorchFunctionMode):
        def __torch_function__(self, function, types, arguments=(), options=None):
            result = function(*arguments, **options or {})
            assert not (
                torch.is_tensor(result) and result.dtype == torch.float64 and not result.is_cpu
            )
            return result

    with FakeTensorMode(), AsOnAppleGpus():
        layer = torch.nn.Linear(3, 2, device="meta")
        optimiser = SOAP(layer)
        for weights in layer.parameters():
            weights.grad = torch.ones_like(weights)
        for _ in range(21):
            optimiser.step()
    assert optimiser.state[layer.weight]["input_basis"].device.type == "meta"


@pytest.mark.parametrize("where", [{"device": "meta"}, {"dtype": torch.float64}])
def test_a_torch_policy_gives_its_module_what_its_weights_are(where):
    class Probe(torch.nn.Linear):
        def forward(self, observations):
            assert (observations.device, observations.dtype) == (
                self.weight.device,
                self.weight.dtype,
            )
            return torch.zeros(len(observations), 5)

    observations, masks = positions(TINY, steps=2)
    played = TorchPolicy(Probe(1, 1, **where)).probabilities(observations, masks)
    np.testing.assert_allclose(played, masks / masks.sum(axis=1, keepdims=True))
