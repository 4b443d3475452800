"""The rules of the game, and nothing else: no chance, no observations, no rewards.

A table goes round ROLLING -> OPENING -> DECIDING -> OPENING -> ... -> PICKING -> ROLLING. It is
told the dice and first coins (`start_round`), the decisions (`answer`), and the coins that those
lead to (`open_fists`). No function changes its arguments.
"""

import functools

import jax
import jax.numpy as jnp
from jax import Array

from hotdog_env.engine.state import (
    BONE,
    BUST,
    DECIDING,
    DRAWING,
    NO_SEAT,
    OPENING,
    PICKING,
    ROLLING,
    STOPPED,
    TRUNCATED,
    WON,
)
from hotdog_env.game.actions import REFILL, STOP, TAKE_DIE_1
from hotdog_env.game.rules import SCORE_CAP, Coin
from hotdog_env.jaxgame.arrays import look_up, only_if, select
from hotdog_env.jaxgame.state import Game, Player, RoundStart, Table

# One player's coins.


def new_player() -> Player:
    """A player with a full bag and no score."""
    zero = jnp.int32(0)
    return Player(jnp.int32(DRAWING), zero, jnp.bool(False), zero, zero)


def coins_out(game: Game, player: Player, kind: Coin | None = None) -> Array:
    """How many coins the player has on the table: all of them, or those of one kind."""
    counted = sum(1 << coin for coin, each in enumerate(game.bag) if kind in (each, None))
    return jax.lax.population_count(player.on_table & counted)


def score(player: Player) -> Array:
    """The points, doubled if the doubler was drawn; 0 for a player who is bust."""
    points = jnp.where(player.doubled, 2 * player.points, player.points)
    return jnp.where(player.status == BUST, 0, jnp.minimum(points, SCORE_CAP))


def may_stop(player: Player) -> Array:
    """A player who has drawn nothing but the doubler must draw again."""
    return player.points > 0


def may_refill(game: Game, player: Player) -> Array:
    """Refilling needs more than half of the bag on the table."""
    return (2 * coins_out(game, player) > game.bag_size) & game.rules.refill


def refill(player: Player) -> Player:
    """Put the coins back in the bag. The points and the doubling stay."""
    return player._replace(on_table=jnp.int32(0))


def draw(game: Game, player: Player, coin: Array) -> Player:
    """Lay this coin on the table."""
    points = look_up([kind if isinstance(kind, int) else 0 for kind in game.bag], coin)
    is_poop = coin < game.rules.poops
    is_doubler = ~is_poop & (points == 0)
    return Player(
        status=jnp.where(is_poop, BUST, player.status),
        points=jnp.minimum(player.points + points, SCORE_CAP),
        doubled=player.doubled | is_doubler,
        draws=player.draws + 1,
        on_table=player.on_table | 1 << coin,
    )


# Ranking.


def standing(game: Game, table: Table, seat: int) -> Array:
    """A number that orders the seats by score. In a tie, the first after the roller is highest."""
    before_roller = table.roller - seat
    tie_priority = jnp.where(before_roller < 0, before_roller + game.num_players, before_roller)
    return score(table.players[seat]) * game.num_players + tie_priority


def rank(game: Game, table: Table) -> Table:
    """Find first and second place among those who are not bust."""
    standings = [standing(game, table, seat) for seat in game.seats]
    first = second = jnp.int32(NO_SEAT)
    for seat, player in enumerate(table.players):
        rivals_above = sum(jnp.int32(rival > standings[seat]) for rival in standings)
        first = jnp.where((player.status != BUST) & (rivals_above == 0), seat, first)
        second = jnp.where((player.status != BUST) & (rivals_above == 1), seat, second)
    return table._replace(first=first, second=second)


# The race.


def landing(game: Game, position: Array, face: Array) -> Array:
    """Where a die's face takes a dog."""
    kennel, bones = game.rules.kennel, game.rules.bones
    next_bone = [
        min((bone for bone in bones if bone > space), default=kennel) for space in range(kennel)
    ]
    by_pips = jnp.minimum(position + face, kennel)
    return jnp.where(face == BONE, look_up(next_bone, position), by_pips)


def move(game: Game, table: Table, mover: Array, face: Array) -> Table:
    """Move a seat's dog, if that is a seat, by a die's face. Reaching the kennel wins at once."""
    origin = sum(only_if(mover == seat, table.positions[seat]) for seat in game.seats)
    reached = landing(game, jnp.asarray(origin), face)
    positions = [jnp.where(mover == seat, reached, table.positions[seat]) for seat in game.seats]
    winner = jnp.where(reached == game.rules.kennel, mover, NO_SEAT)
    return table._replace(positions=positions, winner=winner)


def pass_dice(game: Game, table: Table, rounds: Array | int) -> Table:
    """Go on by this many rounds."""
    roller = (table.roller + rounds) % game.num_players
    return table._replace(phase=jnp.int32(ROLLING), round=table.round + rounds, roller=roller)


def end_round(game: Game, table: Table) -> Table:
    """Pass the dice on, unless this was the last round."""
    truncated = table._replace(phase=jnp.int32(TRUNCATED))
    return select(table.round >= game.rules.max_rounds, truncated, pass_dice(game, table, 1))


def take_die(game: Game, table: Table, takes_die_1: Array) -> Table:
    """First place moves by the die that it takes, and then second place by the other."""
    taken, left = select(takes_die_1, table.dice[::-1], table.dice)
    table = move(game, table, table.first, taken)
    table = select(table.winner != NO_SEAT, table, move(game, table, table.second, left))
    won = table._replace(phase=jnp.int32(WON))
    return select(table.winner != NO_SEAT, won, end_round(game, table))


# Who is asked, and what they may do.


def is_over(table: Table) -> Array:
    """Whether the game is won or truncated."""
    return table.phase >= WON


def is_deciding(table: Table, seat: int) -> Array:
    """Whether the seat must now stop, draw or refill."""
    return (table.phase == DECIDING) & (table.players[seat].status == DRAWING)


def legal_actions(game: Game, table: Table, seat: int) -> list[Array]:
    """Whether each action is legal. A seat that is not asked may only pass, with STOP."""
    player = table.players[seat]
    deciding = is_deciding(table, seat)
    picking = (table.phase == PICKING) & (table.first == seat)
    stop = jnp.where(deciding, may_stop(player), ~picking)
    return [stop, deciding, deciding & may_refill(game, player), picking, picking]


# What a table is told.


def begin(game: Game, roller: Array) -> Table:
    """A new game, before its first roll."""
    zero, nobody = jnp.int32(0), jnp.int32(NO_SEAT)
    return Table(
        phase=jnp.int32(ROLLING),
        round=jnp.int32(1),
        roller=roller,
        dice=[zero, zero],
        positions=[zero] * game.num_players,
        players=[new_player()] * game.num_players,
        first=nobody,
        second=nobody,
        winner=nobody,
    )


def start_round(game: Game, table: Table, start: RoundStart) -> Table:
    """Throw the dice, and have everyone draw from a full bag."""
    return pass_dice(game, table, start.idle_rounds)._replace(
        phase=jnp.int32(DECIDING),
        dice=start.dice,
        players=[draw(game, new_player(), coin) for coin in start.coins],
        first=jnp.int32(NO_SEAT),
        second=jnp.int32(NO_SEAT),
    )


def decide(table: Table, actions: list[Array]) -> Table:
    """Those who are drawing stop, refill or draw on. Their fists are still closed."""
    players = []
    for seat, (player, action) in enumerate(zip(table.players, actions, strict=True)):
        status = jnp.where(is_deciding(table, seat) & (action == STOP), STOPPED, player.status)
        players.append(select(action == REFILL, refill(player), player._replace(status=status)))
    return table._replace(phase=jnp.int32(OPENING), players=players)


def answer(game: Game, table: Table, actions: list[Array]) -> Table:
    """Take one legal action from each seat. A game that is over stays as it is."""
    picked = take_die(game, table, _any([action == TAKE_DIE_1 for action in actions]))
    undecided = select(table.phase == PICKING, picked, table)
    return select(table.phase == DECIDING, decide(table, actions), undecided)


def open_fists(game: Game, table: Table, coins: list[Array]) -> Table:
    """Lay down the coins of those who are drawing. When nobody is any more, rank the rest."""
    players = [
        select(player.status == DRAWING, draw(game, player, coin), player)
        for player, coin in zip(table.players, coins, strict=True)
    ]
    table = table._replace(phase=jnp.int32(DECIDING), players=players)
    ranked = rank(game, table)._replace(phase=jnp.int32(PICKING))
    finished = select(ranked.first == NO_SEAT, end_round(game, ranked), ranked)
    return select(_any([player.status == DRAWING for player in players]), table, finished)


def _any(flags: list[Array]) -> Array:
    return functools.reduce(jnp.logical_or, flags)
