"""The engine and the plain rules, side by side, on random rules."""

from collections import deque

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hotdog_env import hotdog_v1, observation_fields
from reference.plain_rules import PlainGame
from support import any_rules, legal


class EnginesChance:
    """Hands the plain game the dice and coins that the engine met."""

    def __init__(self):
        self.events = deque()

    def add(self, table):
        self.events += [event for event in table.events if event.kind in ("roll", "draw")]

    def dice(self):
        return self.events.popleft().dice

    def coin(self, seat):
        event = self.events.popleft()
        assert (event.kind, event.seat) == ("draw", seat)
        return event.coin


def expected_fields(game, observer, face_up=False):
    """Each field as docs/environment.md defines it."""
    rules, count = game.rules, len(game.players)
    order = [(observer + step) % count for step in range(count)]
    players, running = [game.players[seat] for seat in order], not game.over
    picking = running and bool(game.ranking)
    deciding = running and not picking
    drawing = [deciding and player.status == "drawing" for player in players]
    scale = 2 ** sum(rules.coins).bit_length()
    most_pips = max([face for die in rules.dice for face in die if face != "bone"], default=1)
    scores = [player.score * deciding for player in players]
    landings = [game.landing(p.position, face) * running for p in players for face in game.dice]

    def of_hands(value):
        return [value(player) if on else 0 for player, on in zip(players, drawing, strict=True)]

    def rank(place):
        return scores[place], -((order[place] - game.roller - 1) % count)

    fields = {
        "picking": [picking],
        "roller": [seat == game.roller for seat in order],
        "pips": [0 if face == "bone" else running * face / most_pips for face in game.dice],
        "bone": [running and face == "bone" for face in game.dice],
        "position": [player.position / rules.kennel for player in players],
        "drawing": drawing,
        "stopped": [deciding and player.status == "stopped" for player in players],
        "score": [score / scale for score in scores],
        "doubled": of_hands(lambda player: "doubler" in player.drawn),
        "doubler_on_table": of_hands(lambda player: "doubler" in player.table),
        "first": [picking and game.ranking[:1] == [seat] for seat in order],
        "second": [picking and game.ranking[1:2] == [seat] for seat in order],
        "coins_on_table": [
            on * player.table.count(value) / rules.coins.count(value)
            for player, on in zip(players, drawing, strict=True)
            for value in sorted(set(rules.coins))
        ],
        "score_lead": [np.clip(4 * (scores[0] - score) / scale, -4, 4) for score in scores[1:]],
        "outranks": [deciding and rank(0) > rank(place) for place in range(1, count)],
        "position_lead": [(players[0].position - p.position) / rules.kennel for p in players[1:]],
        "poop_chance": of_hands(lambda player: player.bag.count("poop") / len(player.bag)),
        "may_refill": [2 in game.legal(seat) for seat in order],
        "landing": [space / rules.kennel for space in landings],
        "landing_wins": [space == rules.kennel for space in landings],
    }
    if rules.hidden:
        shown = players if face_up else players[:1]
        fields |= {
            "score": fields["score"][: len(shown)],
            "doubled": [deciding and "doubler" in player.drawn for player in shown],
            "doubler_on_table": [deciding and "doubler" in player.table for player in shown],
            "coins_on_table": [
                deciding * player.table.count(value) / rules.coins.count(value)
                for player in shown
                for value in sorted(set(rules.coins))
            ],
            "draws": [deciding * min(len(p.drawn) / len(game.coins), 8) for p in players],
            "coins_out": [deciding * len(p.table) / len(game.coins) for p in players],
        }
    return fields


def expected_state(game, observation_fields):
    """The state has an observation's fields, and those that compare scores."""
    names = [name for name in observation_fields if name not in ("score_lead", "outranks")]
    derived = names.index("position_lead")
    names[derived:derived] = ["score_lead", "outranks"]
    expected = expected_fields(game, 0, face_up=True)
    return np.concatenate([np.array(expected[name], float) for name in names])


@settings(max_examples=120)
@given(
    any_rules(),
    st.integers(2, 4),
    st.integers(0, 2**32),
    st.sampled_from([0.15, 1]),
)
def test_the_engine_follows_the_plain_rules(rules, players, seed, readiness_to_stop):
    env, random = hotdog_v1.parallel_env(players, rules), np.random.default_rng(seed)
    start, roller = random.integers(0, rules.kennel, players).tolist(), random.integers(players)
    seen, _ = env.reset(seed=seed, options={"positions": start, "first_roller": roller})
    chance, fields = EnginesChance(), observation_fields(rules, players)
    chance.add(env.table())
    plain = PlainGame(rules, start, roller, chance)
    for _ in range(60):
        table = env.table()
        assert not chance.events
        assert (table.round, table.roller, table.dice) == (plain.round, plain.roller, plain.dice)
        assert table.winner == plain.winner
        for seat, (ours, theirs) in enumerate(zip(table.players, plain.players, strict=True)):
            assert (ours.position, ours.score) == (theirs.position, theirs.score)
            assert (ours.status, list(ours.coins)) == (theirs.status, theirs.table)
            observation = seen[f"player_{seat}"]
            assert set(np.flatnonzero(observation["action_mask"])) == plain.legal(seat)
            assert env.observation_space(f"player_{seat}").contains(observation)
            expected = expected_fields(plain, seat)
            vector = np.concatenate([np.array(expected[name], float) for name in fields])
            np.testing.assert_allclose(observation["observation"], vector, atol=1e-6)
        np.testing.assert_allclose(env.state(), expected_state(plain, fields), atol=1e-6)
        assert env.state_space.contains(env.state())
        if plain.over:
            break
        masks = np.array([seen[agent]["action_mask"] for agent in env.agents])
        actions = legal(masks * [readiness_to_stop, 1, 1, 1, 1], random).tolist()
        seen, rewards, terminated, truncated, _ = env.step(
            dict(zip(env.agents, actions, strict=True))
        )
        chance.add(env.table())
        plain.step(actions)
        assert list(rewards.values()) == pytest.approx(plain.rewards())
        assert set(terminated.values()) == {plain.winner is not None}
        assert set(truncated.values()) == {plain.truncated}
