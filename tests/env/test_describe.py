import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from hotdog_env import BatchEnv, HotDogError, Rules, describe, hotdog_v1
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_table
from scenarios import alone, fists, start
from support import any_rules, legal

POKER = {"hidden": True, "refill": False}


def told(story, seat=0):
    return describe(story.show()[0][seat], story.layout.rules, story.layout.num_players)


def test_a_round_of_poker_in_words():
    story = start([3, 1], dice=("bone", 4), at=[4, 7], **POKER)
    fists(story, "doubler", None)
    assert told(story).splitlines() == [
        "Race to space 18: you on 4, the rival on 7. You rolled, so ties go to the rival.",
        "Die 0 shows bone (takes you to 7, the rival to 10). "
        "Die 1 shows 4 (takes you to 8, the rival to 11).",
        "You: drawing, score 6, coins 3 x2, still in the bag 1 1 2 2 4 5 poop.",
        "The rival: stopped, 1 coin face down.",
    ]
    fists(story, "poop", None)
    assert told(story).endswith("to pick a die: the rival. Second place, to get the other: nobody.")


def test_open_coins_at_three_players():
    story = start([2, "poop", 5], roller=2)
    fists(story, 1, None, None)
    race, _, *coins = told(story, seat=2).splitlines()
    assert race.endswith("You rolled, so ties go to rival 1, then rival 2.")
    assert coins == [
        "You: stopped, score 5.",
        "Rival 1: drawing, score 3, coins 1 2, still in the bag 1 2 3 4 5 x2 poop.",
        "Rival 2: bust.",
    ]


def test_a_rivals_hidden_coins_change_no_word():
    assert told(start([3, 1], **POKER)) == told(start([3, "doubler"], **POKER))


@settings(max_examples=6)
@given(any_rules(), st.integers(2, 4))
@example(Rules(coins=[1, 1, 2], hidden=True), 2)  # many refills
@example(Rules(coins=[1, 1, 2], kennel=3, bones=[]), 3)
def test_different_observations_have_different_texts(rules, players):
    batch, random, seen = BatchEnv(12, players, rules), np.random.default_rng(0), []
    step = batch.reset(0)
    for _ in range(20):
        step = batch.step(legal(step.masks * [0.3, 1, 3, 1, 1], random))
        seen += [*step.observations, *step.final_observations[step.terminated | step.truncated]]
    distinct = np.unique(np.concatenate(seen), axis=0)
    assert len({describe(each, rules, players) for each in distinct}) == len(distinct)


def test_scores_that_version_1_cuts_short_are_told_apart_by_the_lead():
    story, texts = alone(3), []
    for points in (300, 301):
        story.tables["players"]["points"][0, :2] = points, 290
        story.tables["players"]["status"] = 0
        texts.append(describe(observe_table(Layout(Rules(), 2), story.tables)[0][0]))
    assert texts[0].endswith("is 10.")
    assert texts[1].endswith("is 11.")


@pytest.mark.slow
def test_every_form_of_an_observation_has_the_same_text():
    forms = [hotdog_v1.parallel_env(rules="poker", features=each) for each in ("full", "basic")]
    full, basic = (env.reset(seed=1)[0]["player_1"] for env in forms)
    given = [full, basic, full["observation"], full["observation"].round(6).tolist()]
    assert len({describe(each, rules="poker") for each in given}) == 1


def test_what_is_no_observation_of_the_game_is_refused():
    seen = start([3, 1], at=[4, 7], **POKER).show()[0]
    for wrong, rules in [
        (seen[0], "standard"),
        (seen[0], "poker-short"),  # of the same length
        (seen, "poker"),
        (seen[0] * np.nan, "poker"),
        ({"obs": seen[0]}, "poker"),
        ("text", "poker"),
    ]:
        with pytest.raises(HotDogError, match="observation"):
            describe(wrong, rules)
