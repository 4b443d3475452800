"""By default no figure is wrong, no stranger's code runs, and no file is lost."""

import dataclasses
import errno
import json
import pickle
import shutil

import filelock
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.torch_layers import FlattenExtractor

from hotdog_agents import (
    Mixture,
    TextPolicy,
    bench,
    exploit,
    load_agent,
    read_records,
    solve,
    win_chances,
)
from hotdog_agents.judge import exact
from hotdog_agents.policies import table
from hotdog_env import HotDogError, Rules, hotdog_v1
from hotdog_env.sb3 import HotDogVecEnv
from hotdog_train import TorchPolicy, save_agent, train, train_seeds
from support import SAMPLES, SMALL_RUN, TINY, TINY_FILE, TINY_HIDDEN, tolerance


class Picker:
    """`threshold:3`, but it always takes one die."""

    def __init__(self, die):
        self._die, self._agent = die, load_agent("threshold:3", TINY)

    def probabilities(self, observations, masks):
        chances = self._agent.probabilities(observations, masks)
        chances[masks[:, 3] == 1] = [0, 0, 0, 1 - self._die, self._die]
        return chances


def test_an_interrupted_judge_goes_on_only_for_an_agent_that_is_known_to_be_the_same(monkeypatch):
    monkeypatch.setattr(exact, "FEWEST_SETS_TO_KEEP", 0)

    def after_an_interruption(first, second, **options):
        def interrupt(_, done, total):
            if done == total - 1:
                raise KeyboardInterrupt

        with pytest.raises(KeyboardInterrupt):
            exploit(first, TINY, progress=interrupt)
        totals = set()
        found = exploit(second, TINY, progress=lambda _, done, total: totals.add(total), **options)
        return found.exploitability, max(totals) == 1

    truth = exploit(Picker(1), TINY).exploitability
    assert after_an_interruption(Picker(0), Picker(1)) == (truth, False)
    assert after_an_interruption(Picker(1), Picker(1), resume=True) == (truth, True)
    assert after_an_interruption("odds", "odds")[1]
    assert not after_an_interruption("odds", "threshold:3")[1]


@pytest.mark.parametrize("setting", ["algo", "opponents"])
def test_a_run_folder_imports_nothing_that_the_user_has_not_named(setting, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    folder = shutil.copytree(SAMPLES / "v3" / "ppo-run", tmp_path / "runs" / "seed-0")
    (tmp_path / f"strangers_{setting}.py").write_text("open('ran', 'w').close()")
    stored = json.loads((folder / "settings.json").read_text())
    name = f"strangers_{setting}:Thing"
    stored["settings"][setting] = name if setting == "algo" else [name]
    (folder / "settings.json").write_text(json.dumps(stored))

    for call in (
        lambda: train(folder, resume=True),
        lambda: train_seeds("runs", [1], resume=True),
        lambda: train_seeds("runs", [1]),
    ):
        with pytest.raises(HotDogError, match="--trust-code"):
            call()
    assert not (tmp_path / "ran").exists()
    with pytest.raises(HotDogError, match="no attribute 'Thing'"):
        train(folder, resume=True, trust_code=True)
    assert (tmp_path / "ran").exists()


class OwnExtractor(FlattenExtractor):
    pass


class Touching:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_a_zip_and_its_statistics_run_no_code_unless_they_are_trusted(tmp_path):
    tables = HotDogVecEnv(2, flat=True)
    PPO("MlpPolicy", tables, policy_kwargs={"activation_fn": torch.nn.ReLU}).save(
        tmp_path / "plain"
    )
    PPO("MlpPolicy", tables, policy_kwargs={"features_extractor_class": OwnExtractor}).save(
        tmp_path / "own"
    )
    assert load_agent(tmp_path / "plain.zip").identity()
    assert load_agent(tmp_path / "own.zip", trust_code=True).identity() is None

    (tmp_path / "plain.vecnormalize.pkl").write_bytes(pickle.dumps(Touching(tmp_path / "ran")))
    for name in ("own.zip", "plain.zip"):
        with pytest.raises(HotDogError, match="--trust-code"):
            load_agent(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_an_agent_file_is_replaced_only_by_its_own_kind(hotdog, tmp_path):
    save_agent(torch.nn.Linear(42, 5), "mine", "poker-hand")
    save_agent(torch.nn.Linear(42, 5), "mine", "poker-hand")
    trained = (tmp_path / "mine").read_bytes()
    command = "exploit", "odds", "--rules", "poker-hand", "--out", "mine"
    assert hotdog(*command)[0] == 2
    assert (tmp_path / "mine").read_bytes() == trained
    assert hotdog(*command, "--overwrite")[0] == hotdog(*command)[0] == 0


def test_a_full_disk_does_not_cost_the_figure(hotdog, monkeypatch):
    def full(*_):
        raise HotDogError("cannot write it: No space left on device")

    monkeypatch.setattr(table, "write_atomically", full)
    status, out, err = hotdog(
        "exploit", "threshold:6", "--rules", "poker-hand", "--out", "response"
    )
    assert (status, "0.663865946" in out, "No space left" in err) == (2, True, True)


def test_a_record_is_written_where_files_cannot_be_locked(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOLCK, "No locks available")

    monkeypatch.setattr(filelock, "lock_descriptor", refuse)
    env = hotdog_v1.env()
    env.reset(seed=0)
    env.record(tmp_path / "games")
    env.record(tmp_path / "games")
    assert len(list(read_records(tmp_path / "games"))) == 2


@pytest.mark.parametrize(
    "make",
    [
        lambda: load_agent("trained", "young"),
        lambda: load_agent("odds", "young"),
        lambda: Mixture(["odds", "random"], rules="young"),
        lambda: TextPolicy(lambda _: "stop"),
    ],
)
def test_an_agent_that_knows_its_game_is_refused_in_another(make):
    for seat in (
        lambda agent: bench([agent, "odds"], "no-refill"),
        lambda agent: HotDogVecEnv(1, [agent], "no-refill"),
    ):
        with pytest.raises(HotDogError, match="not no-refill"):
            seat(make())


def test_exact_chances_count_the_limit_on_rounds_and_other_figures_refuse_it():
    rules = dataclasses.replace(TINY_HIDDEN, max_rounds=2)
    agents = ["threshold:2", "random"]
    played = bench(agents, rules, games=40_000, fixed_seats=True).agents
    chances = win_chances(agents, rules)
    assert sum(chances) < 0.9
    for chance, agent in zip(chances, played, strict=True):
        assert abs(chance - agent.win_rate) < tolerance(chance, agent.games)
    for call in (solve, lambda each: exploit("odds", each)):
        with pytest.raises(HotDogError, match="max_rounds = 2"):
            call(rules)


def test_a_module_is_judged_in_evaluation_mode_and_left_as_it_was():
    torch.manual_seed(0)
    module = torch.nn.Sequential(
        torch.nn.Linear(42, 8), torch.nn.BatchNorm1d(8), torch.nn.Linear(8, 5)
    )
    module[2].eval()
    found = exploit(TorchPolicy(module), "poker-hand").exploitability
    assert [each.training for each in module] == [True, True, False]
    assert not module[1].running_mean.any()
    assert found == exploit(TorchPolicy(module.eval()), "poker-hand").exploitability


class Ærlig:
    @dataclasses.dataclass
    class Settings:
        best_replies: bool = True

    steps = 0

    def __init__(self, settings):
        self.rules = settings.rules

    def iterate(self, done, limit):
        self.steps += limit

    def agent(self):
        return load_agent("threshold:3", self.rules)

    def state(self):
        return {}

    def begin(self, _):
        pass

    load = begin


def test_a_users_algorithm_may_have_any_name_and_any_setting(tmp_path):
    run = train(tmp_path, algo=Ærlig, rules=TINY, steps=10, eval_every=10, judge=False)
    assert run.settings.algorithm.endswith(":Ærlig")
    assert exploit(run.agent).exploitability == exploit("threshold:3", TINY).exploitability


def test_an_empty_rules_file_and_a_misspelt_option_are_refused(tmp_path):
    (tmp_path / "rules.toml").write_text("# to do\n")
    with pytest.raises(HotDogError, match="is empty"):
        Rules.load(tmp_path / "rules.toml")
    with pytest.raises(HotDogError, match="did you mean 'first_roller'"):
        hotdog_v1.env().reset(options={"first_roler": 1})


def test_a_warm_start_never_hands_over_a_worse_agent(tmp_path, caplog):
    start = {"rules": "poker-hand", "init": "trained", "steps": 20_000, "eval_every": 20_000}
    run = train(tmp_path / "ppo", **start, learning_rate=0.05, entropy=1.0, final_entropy=1.0)
    before = exploit("trained", "poker-hand").exploitability
    assert exploit(run.folder).exploitability == pytest.approx(before, abs=1e-5)
    (latest,) = (run.folder / "agents").iterdir()
    assert exploit(latest).exploitability > 2 * before
    assert "still the one that it began with" in caplog.text
    with pytest.raises(HotDogError, match="dqn cannot start from trained"):
        train(tmp_path / "dqn", algo="dqn", **start)


def test_a_warm_start_that_improves_is_handed_over(tmp_path):
    poor = train(tmp_path / "poor", **SMALL_RUN, steps=1, eval_every=1, judge=False)
    run = train(
        tmp_path / "run",
        **SMALL_RUN,
        init=poor.agent,
        steps=30_000,
        eval_every=30_000,
        judge=False,
        learning_rate=0.01,
    )
    assert exploit(run.agent).exploitability < exploit(poor.agent).exploitability - 0.02


def test_commands_take_the_game_from_the_agents(hotdog):
    run = SAMPLES / "v3" / "ppo-run"
    for command in (
        ["exploit", run],
        ["bench", run, "--against", "odds", "--games", 10],
        ["play", "--against", run],
    ):
        status, _, err = hotdog(*command)
        assert (status, "Taking the game from the agents' files" in err) == (0, True)
    status, _, err = hotdog("bench", run, SAMPLES / "v2" / "replies-run")
    assert (status, "disagree on the rules" in err) == (2, True)


def test_no_game_is_spent_on_a_copy(hotdog, tmp_path):
    game = "--rules", TINY_FILE, "--players", 4, "--games", 2400, "--json"
    short = json.loads(
        hotdog("bench", "random", "--against", "odds", *game, "--record", "games")[1]
    )
    spelt_out = json.loads(hotdog("bench", "random", "odds", "odds", "odds", *game)[1])
    assert len({each.deal for each in read_records(tmp_path / "games")}) == 600
    assert short["agents"][0]["low"] == spelt_out["agents"][0]["low"]
    rates = [each["win_rate"] for each in spelt_out["agents"][1:]]
    assert max(rates) - min(rates) < 2 * tolerance(0.3, 2400)


def test_an_empty_settings_file_is_refused(tmp_path):
    (tmp_path / "settings.toml").touch()
    with pytest.raises(HotDogError, match="is empty"):
        train(tmp_path / "run", config=tmp_path / "settings.toml")
