"""The environment in words: it tells a seat all that it may know, and nothing else."""

import random

import numpy as np
import pytest

from hotdog_agents import TextPolicy
from hotdog_env import HotDogError, Rules, TextEnv, hotdog_v1
from hotdog_env.rollout.asking import ask


def any_move(text, chance):
    moves = text.splitlines()[-1].removeprefix("Legal moves: ").rstrip(".").split(", ")
    return chance.choice(moves + moves[1:])


def test_a_seat_is_told_every_reveal_once_and_its_words_are_played():
    text_env, plain, chance = TextEnv(3, "poker"), hotdog_v1.env(3, "poker"), random.Random(0)
    text_env.reset(seed=1)
    plain.reset(seed=1)
    read, reveals, seen = dict.fromkeys(plain.agents, ""), 0, None
    for agent in text_env.agent_iter():
        text, reward, over, _, info = text_env.last()
        assert (agent, reward, over, info["replaced"]) == (
            plain.agent_selection,
            *plain.last()[1:3],
            0,
        )
        assert text_env.observation_space(agent).contains(text)
        read[agent] += info["events"]
        if (table := plain.table()) != seen:
            reveals, seen = reveals + sum(event.kind == "reveal" for event in table.events), table
        move = None if over else any_move(text, chance)
        text_env.step(move and f"Hm. {move.upper()}!")
        plain.step(move and ["stop", "draw", "refill", "die 0", "die 1"].index(move))
    assert reveals > 10
    assert [text.count(" up (") for text in read.values()] == [reveals] * 3


def test_an_unreadable_reply_is_the_default_move_and_is_flagged():
    env = TextEnv(rules="poker")
    env.reset(options={"dice": [1, 3], "draws": [[3], [4]]})
    with pytest.raises(HotDogError, match="is a text"):
        env.step(1)
    env.step("Woof")
    env.step("draw")
    assert env.table().players[0].status == "stopped"
    assert [info["replaced"] for info in env.infos.values()] == [1, 0]


def all_that_seat_0_reads(env):
    """Its text, a model's messages, and the error for an agent that fails."""
    chats, table = [], env.unwrapped._game
    agent = TextPolicy(lambda messages: chats.append(messages), env.rules, env.num_players)
    agent.probabilities(table.observations[:1], table.masks[:1])
    first = np.zeros(1, np.int64)
    with pytest.raises(HotDogError) as failure:
        ask("it", lambda *_: None, table.layout, table._tables, first, first)
    return env.observe("player_0"), chats, str(failure.value)


@pytest.mark.parametrize("refill", [False, True])
def test_dealing_the_hidden_coins_again_changes_no_text(refill):
    env, other = (TextEnv(3, Rules(hidden=True, refill=refill)) for _ in range(2))
    env.reset(seed=2)
    chance, differed = random.Random(0), 0
    for turn, _ in enumerate(env.agent_iter(120)):
        if env.table().phase != "drawing":
            env.step(None if env.table().phase == "over" else "die 0")
            continue
        texts, coins = [], []
        for seed in (turn, turn + 1000):
            other.restore(env.snapshot(), seed=seed, seat=0)
            texts.append(all_that_seat_0_reads(other))
            coins.append(other.table().players)
        assert texts[0] == texts[1]
        differed += coins[0] != coins[1]
        env.step(any_move(env.last()[0], chance))
    assert differed > 20


def test_the_story_of_two_deals_is_the_same_until_the_coins_are_turned_up():
    texts = []
    for rivals in ([1, "doubler", 2], [5, 4, 3]):
        env = TextEnv(rules="poker")
        env.reset(seed=0, options={"first_roller": 0, "dice": [1, 3], "draws": [[3, 1, 1], rivals]})
        texts.append([env.infos[agent]["events"] + env.observe(agent) for agent in env.agents])
    assert (texts[0][0] == texts[1][0], texts[0][1] == texts[1][1]) == (True, False)
    assert "3 coins face down" in texts[0][0]
