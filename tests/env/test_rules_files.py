import dataclasses

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotdog_env import BatchEnv, HotDogError, Rules, hotdog_v1
from hotdog_env.game.rules import refuse_unhandled
from support import TINY, TINY_FILE, any_rules, legal

CLEAN = TINY_FILE.read_text()


def test_presets():
    assert Rules.load("standard") == Rules()
    assert Rules.load("Young") == Rules(doubler=False)
    assert Rules.load("no-refill") == Rules(refill=False)
    poker = Rules(refill=False, hidden=True)
    assert Rules.load("poker") == poker
    short = dataclasses.replace(poker, kennel=6, bones=[3], dice=[[1, 2], [3, "bone"]])
    assert Rules.load("poker-short") == short
    hand = dataclasses.replace(poker, kennel=1, bones=[], dice=[[1], [1]])
    assert Rules.load("poker_hand") == hand


def test_a_rule_that_is_not_handled_is_refused_once_it_is_off_its_default():
    @dataclasses.dataclass(frozen=True)
    class WithCats(Rules):
        cats: int = 0

    refuse_unhandled(WithCats(poops=2), ["poops"], "the judge")
    with pytest.raises(HotDogError, match="the judge does not handle the rule cats = 1"):
        refuse_unhandled(WithCats(poops=2, cats=1), ["poops"], "the judge")


def test_rules_are_frozen_and_ignore_order():
    assert Rules(coins=[2, 1], bones=[7, 2]) == Rules(coins=np.array([1, 2]), bones=(2, 7))
    assert hash(Rules(dice=[["bone", 1], [3]])) == hash(Rules(dice=[[1, "bone"], [3]]))
    with pytest.raises(dataclasses.FrozenInstanceError):
        Rules().kennel = 3


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        b"\xfe\xff" + CLEAN.encode("utf-16-be"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace('"bone"', '"Bone"').replace("kennel", "Kennel").encode(),
        f"# høm-høm\n{CLEAN}".encode("cp1252"),
    ],
    ids=["bom", "utf-16", "utf-16 unmarked", "big-endian", "crlf", "case", "code page"],
)
def test_a_file_as_people_save_it(tmp_path, saved):
    (tmp_path / "house.toml").write_bytes(saved)
    assert Rules.load(tmp_path / "house.toml") == TINY


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("kenel = 3", "unknown key 'kenel'.*did you mean 'kennel'"),
        ("kennel = 20\nKennel = 21", "given twice"),
        ('kennel = "far"', "kennel must be a whole number"),
        ("kennel = true", "kennel must be a whole number"),
        ("kennel = 201", "from 1 to 200, not 201"),
        ("doubler = 1", "doubler must be true or false"),
        ("coins = 3", "coins must be a list"),
        ("coins = []", "1 to 20 entries"),
        (f"coins = {[1] * 21}", "1 to 20 entries"),
        ("coins = [1.5]", "each of coins"),
        ("coins = [100]", "1 to 99"),
        ("poops = 0", "poops"),
        ("bones = [18]", r"kennel \(18\).*space 18"),
        ("bones = [0]", "bones"),
        ("dice = [[1]]", "exactly 2"),
        ('dice = [[1], ["boen"]]', "boen"),
        ("max_rounds = 100001", "100,000"),
        ("kennel = ", "not valid TOML"),
        ("coins = " + "[" * 5000, "not valid TOML"),
        ("#" * 70_000, "64 KiB"),
    ],
    ids=lambda value: value[:24],
)
def test_a_wrong_file_names_the_cause_and_the_file(tmp_path, text, cause):
    (tmp_path / "house.toml").write_text(text)
    with pytest.raises(HotDogError, match=cause) as error:
        Rules.load(str(tmp_path / "house.toml"))
    assert "house.toml" in str(error.value)


def test_unknown_rules_suggest_a_preset(tmp_path):
    with pytest.raises(HotDogError, match="did you mean 'no-refill'"):
        Rules.load("norefill")
    with pytest.raises(HotDogError, match="cannot read"):
        Rules.load(tmp_path)


@settings(max_examples=40)
@given(any_rules(largest=True), st.integers(2, 4))
def test_any_rules_inside_the_limits_stay_inside_their_bounds(rules, players):
    space = hotdog_v1.env(players, rules).observation_space("player_0")["observation"]
    batch, random = BatchEnv(32, players, rules), np.random.default_rng(0)
    step = batch.reset(seed=0)
    for _ in range(80):
        step = batch.step(legal(step.masks * [0.02, 1, 9, 1, 1], random))
        for seen in (step.observations, step.final_observations):
            assert ((space.low <= seen) & (seen <= space.high)).all()
        assert step.masks.any(axis=-1).all()


def test_scores_decode_exactly_and_saturate():
    env = hotdog_v1.parallel_env()
    env.reset(seed=1)
    saved = env.snapshot()
    for points, shown in [(255, 255), (256, 256), (2**24, 256)]:
        env._game._tables["players"]["points"][0, 0] = points
        env._game._tables["players"]["doubled"][0, 0] = False
        seen, _ = env.restore(env.snapshot())
        assert env.state_space.contains(env.state())
        assert seen["player_0"]["observation"][13] * 32 == shown
        env.restore(saved)
