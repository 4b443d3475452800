"""Play a game in the terminal."""

import argparse
import secrets

from hotdog_agents.console import note
from hotdog_agents.loading import load_agent, prepare, shipped_network
from hotdog_agents.records.appending import append, check_appendable
from hotdog_agents.solver.size import two_player_rules
from hotdog_agents.solver.solution import values_to_play_by
from hotdog_app.commands import common
from hotdog_app.match import Match
from hotdog_app.terminal.game import play
from hotdog_env.errors import HotDogError
from hotdog_env.rules import Rules, check_players


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--against",
        nargs="+",
        metavar="AGENT",
        help=f"one for each rival (default: trained, or else odds): {common.AGENTS}",
    )
    common.add_game(parser, "the same seed deals the same dice and coins (default: a new one)")
    parser.add_argument(
        "--hints",
        action="store_true",
        help="two players: show each action's chance of winning, and review your costliest moves",
    )
    parser.add_argument("--record", metavar="FILE", help="add the game to this record file")
    common.add_pause(parser)
    common.add_other_rules(parser)


def _rivals(flags: argparse.Namespace, rules: Rules) -> list[str]:
    named: list[str] = flags.against or []
    if flags.players is None and named:
        check_players(len(named) + 1)
        return named
    players = check_players(common.players(flags))
    named = named or ["trained" if shipped_network(rules, players) else "odds"]
    if len(named) not in (1, players - 1):
        raise HotDogError(f"--players {players} does not fit the {len(named)} agents of --against")
    return named * (players - 1) if len(named) == 1 else named


def run(flags: argparse.Namespace) -> None:
    rules = Rules.load(flags.rules)
    rivals = _rivals(flags, rules)
    players = len(rivals) + 1
    if flags.record is not None:
        common.check_outputs([flags.record], [*rivals, flags.rules])
        check_appendable(flags.record)
    with common.working() as bar:
        if flags.hints:
            values_to_play_by(two_player_rules(rules, players, "--hints"), bar)
        prepare(rivals, rules, players, bar)
        other_rules = flags.allow_other_rules
        policies = [
            load_agent(name, rules, players, allow_other_rules=other_rules) for name in rivals
        ]
    seed = secrets.randbelow(10**9) if flags.seed is None else flags.seed
    match = Match(rules, rivals, policies, seed)
    try:
        play(match, flags.hints, flags.pause)
    finally:
        if flags.record is not None:
            append(flags.record, match.record())
            note(f"The game is in {flags.record}")
