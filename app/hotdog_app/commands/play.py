"""Play a game, in the terminal or in the browser."""

import argparse
import secrets

from hotdog_agents.console import count, note
from hotdog_agents.policies.loading import load_agent, prepare, shipped_network
from hotdog_agents.records.appending import append, check_appendable
from hotdog_agents.solver import load_value_function, two_player_rules
from hotdog_app.commands import common
from hotdog_app.match import Match
from hotdog_app.terminal.game import play
from hotdog_env.errors import HotDogError, require_extra, whole_number
from hotdog_env.rules import Rules, check_players

PORT = 8244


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
    parser.add_argument("--web", action="store_true", help="play in the browser")
    parser.add_argument(
        "--port", type=count, metavar="N", help=f"for --web (default: {PORT}; 0 takes a free one)"
    )
    parser.add_argument(
        "--no-browser", action="store_true", help="for --web: only print the address"
    )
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
    if flags.web:
        _in_browser(flags, rules, rivals)
    elif flags.port is not None or flags.no_browser:
        raise HotDogError("--port and --no-browser go with --web")
    else:
        _in_terminal(flags, rules, rivals)


def _in_browser(flags: argparse.Namespace, rules: Rules, rivals: list[str]) -> None:
    if flags.record is not None:
        raise HotDogError("--record is for the terminal: the page has a link to download the game")
    port = whole_number("--port", PORT if flags.port is None else flags.port, 0, 65535)
    seed = None if flags.seed is None else whole_number("seed", flags.seed, 0)
    require_extra("web", "--web")
    from hotdog_app.web.lobby import Lobby
    from hotdog_app.web.server import listen, serve

    with listen(port) as listener:
        serve(Lobby(rules, rivals, flags.allow_other_rules), listener, seed, not flags.no_browser)


def _in_terminal(flags: argparse.Namespace, rules: Rules, rivals: list[str]) -> None:
    players = len(rivals) + 1
    if flags.record is not None:
        common.check_outputs([flags.record], [*rivals, flags.rules])
        check_appendable(flags.record)
    with common.working() as bar:
        if flags.hints:
            load_value_function(two_player_rules(rules, players, "--hints"), bar)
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
