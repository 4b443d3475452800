"""The observation vectors, field by field. `help(hotdog_v1)` says what each field holds."""

from collections.abc import Sequence

import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import BONE, DECIDING, PICKING, STOPPED
from hotdog_env.jaxgame import rules
from hotdog_env.jaxgame.arrays import only_if
from hotdog_env.jaxgame.state import Game, Table
from hotdog_env.jaxgame.vectors import Entry, Ratio
from hotdog_env.observation.fields import (
    LEAD_CAP,
    highest_score,
    most_draws,
    pip_scale,
    score_scale,
)
from hotdog_env.observation.layout import Layout

Fields = dict[str, list[Entry]]  # some entries of some fields


def seen_by(
    game: Game, layout: Layout, table: Table, observers: Sequence[int]
) -> list[list[Entry]]:
    """The entries of each of these seats' observations."""
    common = _dice(game, table)
    in_view = [_in_view(game, table, seat) for seat in game.seats]
    coins = [_coins(game, layout, table, seat) for seat in game.seats]
    rows = []
    for observer in observers:
        clockwise = [(observer + step) % game.num_players for step in game.seats]
        shown = clockwise[: layout.hands]  # the seats whose coins it sees
        parts = [
            common,
            *(in_view[seat] for seat in clockwise),
            *(coins[seat] for seat in shown),
            *(_position_lead(game, table, observer, rival) for rival in clockwise[1:]),
            *(_score_lead(game, table, observer, rival) for rival in shown[1:]),
        ]
        names = [field.name for field in layout.fields]
        rows.append([entry for name in names for part in parts for entry in part.get(name, [])])
    return rows


def world_state(game: Game, layout: Layout, table: Table) -> list[Entry]:
    """The entries of what seat 0 would see with all coins face up."""
    return seen_by(game, layout.state_layout, table, [0])[0]


def _share(count: Array, whole: int) -> Ratio:
    """An entry from 0 to 1."""
    return Ratio(count, whole, 0, whole)


def _dice(game: Game, table: Table) -> Fields:
    """What is the same for every observer."""
    running = ~rules.is_over(table)
    return {
        "picking": [table.phase == PICKING],
        "pips": [_share(only_if(running, face), pip_scale(game.rules)) for face in table.dice],
        "bone": [running & (face == BONE) for face in table.dice],
    }


def _in_view(game: Game, table: Table, seat: int) -> Fields:
    """What everyone may know of a seat."""
    player = table.players[seat]
    position = table.positions[seat]
    kennel = game.rules.kennel
    drawing = rules.is_deciding(table, seat)
    in_round = table.phase == DECIDING
    picking = table.phase == PICKING
    running = ~rules.is_over(table)
    landings = [only_if(running, rules.landing(game, position, face)) for face in table.dice]
    most = most_draws(game.rules)
    coins_out = rules.coins_out(game, player)
    in_bag = only_if(drawing, game.bag_size - coins_out)
    return {
        "roller": [table.roller == seat],
        "position": [_share(position, kennel)],
        "drawing": [drawing],
        "stopped": [in_round & (player.status == STOPPED)],
        "first": [picking & (table.first == seat)],
        "second": [picking & (table.second == seat)],
        "draws": [
            Ratio(only_if(in_round, jnp.minimum(player.draws, most)), game.bag_size, 0, most)
        ],
        "coins_out": [_share(only_if(in_round, coins_out), game.bag_size)],
        "poop_chance": [Ratio(in_bag, game.rules.poops, 0, game.bag_size, inverted=True)],
        "may_refill": [drawing & rules.may_refill(game, player)],
        "landing": [_share(space, kennel) for space in landings],
        "landing_wins": [space == kennel for space in landings],
    }


def _coins(game: Game, layout: Layout, table: Table, seat: int) -> Fields:
    """What a seat's coins show."""
    player = table.players[seat]
    in_round = table.phase == DECIDING
    # With open coins, those of a seat that is done no longer matter.
    matter = in_round if game.rules.hidden else rules.is_deciding(table, seat)
    highest = highest_score(game.rules)
    score = jnp.minimum(rules.score(player), highest)
    return {
        "score": [Ratio(only_if(in_round, score), score_scale(game.rules), 0, highest)],
        "doubled": [matter & player.doubled],
        "doubler_on_table": [matter & (rules.coins_out(game, player, "doubler") > 0)],
        "coins_on_table": [
            _share(only_if(matter, rules.coins_out(game, player, number)), game.bag.count(number))
            for number in sorted(set(game.rules.coins))
        ],
    }


def _position_lead(game: Game, table: Table, observer: int, rival: int) -> Fields:
    lead = table.positions[observer] - table.positions[rival]
    kennel = game.rules.kennel
    return {"position_lead": [Ratio(lead, kennel, -kennel, kennel)]}


def _score_lead(game: Game, table: Table, observer: int, rival: int) -> Fields:
    in_round = table.phase == DECIDING
    scale = score_scale(game.rules)
    lead = rules.score(table.players[observer]) - rules.score(table.players[rival])
    shown_lead = only_if(in_round, jnp.clip(lead, -scale, scale))
    outranks = rules.standing(game, table, observer) > rules.standing(game, table, rival)
    return {
        "score_lead": [Ratio(shown_lead, scale / LEAD_CAP, -scale, scale)],
        "outranks": [in_round & outranks],
    }


def shown(layout: Layout, vectors: Array) -> Array:
    """(..., width) vectors of a layout, from those of `layout.written`."""
    if layout.written is layout:
        return vectors
    entries = layout.portable_map[1].astype("float32")
    space = layout.vector_space()
    mapped = jnp.matmul(vectors, entries[:, :-1].T, precision="highest") + entries[:, -1]
    return jnp.clip(mapped, space.low, space.high)
