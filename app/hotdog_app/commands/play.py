"""Play a game, in the terminal or in the browser."""

import argparse
import contextlib
import secrets
import tempfile

from hotdog_agents import bench
from hotdog_agents.console import note
from hotdog_agents.outputs import check_destination
from hotdog_agents.policies.loading import load_agent, load_agents
from hotdog_agents.policies.networks.shipped import shipped_network
from hotdog_agents.solver.model.size import has_value_function
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.commands.shared_flags import add_flag, add_keywords
from hotdog_app.play.coach import Coach, StandIn
from hotdog_app.play.match import Match
from hotdog_app.terminal.game import play_match
from hotdog_env import Rules
from hotdog_env.records.writing import check_appendable
from hotdog_env.support.errors import HotDogError, require_extra, whole_number
from hotdog_env.support.files import append_lines

DEFAULT_PORT = 8244
MAX_PORT = 65535
TRIAL_GAMES = 6000  # for a win rate within about a point
RANDOM_SEEDS = 10**9  # short enough to type, for playing the same deal again


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog play`."""
    about = f"one for each rival (default: the best shipped one): {shared_flags.AGENT_HELP}"
    add_flag(parser, "--against AGENT...", about)
    add_keywords(parser, load_agent, "--allow-other-rules")
    shared_flags.add_game(
        parser, "the same seed deals the same dice and coins (default: a new one)"
    )
    about = (
        "show each action's chance of winning, mark the best, and review the game; or, where "
        "perfect play is not known, what a trained agent would do"
    )
    add_flag(parser, "--hints", about)
    add_flag(parser, "--record FILE", "add the game to this record file")
    add_flag(parser, "--web", "play in the browser")
    add_flag(parser, "--port N", f"for --web (default: {DEFAULT_PORT}; 0 takes a free one)")
    add_flag(parser, "--no-browser", "for --web: only print the address")
    shared_flags.add_resume(parser)
    shared_flags.add_pause(parser)


def run(flags: argparse.Namespace) -> None:
    """Play one game in the terminal, or serve the page until Ctrl-C."""
    named: list[str] = flags.against
    rules, players = shared_flags.game(flags, named, len(named) + 1 if named[1:] else None)
    rivals = _rivals(named, rules, players)
    if flags.web:
        _in_browser(flags, rules, rivals)
    elif flags.port is not None or flags.no_browser:
        raise HotDogError("--port and --no-browser go with --web")
    else:
        _in_terminal(flags, rules, rivals)


def _rivals(named: list[str], rules: Rules, players: int) -> list[str]:
    """An agent for each rival's seat. A single one takes them all."""
    if not named:
        named = ["trained" if shipped_network(rules, players) else _for_house_rules(rules, players)]
    if len(named) == 1:
        return named * (players - 1)
    if len(named) != players - 1:
        raise HotDogError(f"--players {players} does not fit the {len(named)} agents of --against")
    return named


def _for_house_rules(rules: Rules, players: int) -> str:
    """`generalist` if it beats `odds` under these very rules, which takes a moment to measure."""
    with contextlib.suppress(HotDogError):  # they are past its limits
        trial = bench(["generalist"], rules, players, against="odds", games=TRIAL_GAMES).agents[0]
        if trial.low > 1 / players:
            note(f"You play against generalist, which wins {trial.win_rate:.0%} here against odds.")
            return "generalist"
    note("No shipped network beats odds under these rules, so you play against odds.")
    return "odds"


def _in_browser(flags: argparse.Namespace, rules: Rules, rivals: list[str]) -> None:
    if flags.record is not None:
        raise HotDogError("--record is for the terminal: the page has a link to download the game")
    port = DEFAULT_PORT if flags.port is None else whole_number("--port", flags.port, 0, MAX_PORT)
    seed = None if flags.seed is None else whole_number("seed", flags.seed, 0)
    require_extra("web", "--web")
    from hotdog_app.web.lobby import Lobby
    from hotdog_app.web.server import listen, serve

    with listen(port) as listener:
        lobby = Lobby(rules, rivals, flags.allow_other_rules, flags.trust_code)
        if flags.pause != shared_flags.DEFAULT_PAUSE:
            note("--pause is for the terminal: the page has a list of paces.")
        serve(lobby, listener, seed, open_browser=not flags.no_browser)


def _in_terminal(flags: argparse.Namespace, rules: Rules, rivals: list[str]) -> None:
    players = len(rivals) + 1
    if flags.record is not None:
        check_destination(flags.record, inputs=[*rivals, flags.rules])
        check_appendable(flags.record)
    coach: Coach | StandIn | None = None
    with outputs.working() as progress:
        if flags.hints and has_value_function(rules, players):
            coach = Coach(load_value_function(rules, progress))
        elif flags.hints:
            coach = StandIn(rules, players)
        policies = load_agents(
            rivals, rules, players, progress, flags.allow_other_rules, flags.trust_code
        )
    seed = secrets.randbelow(RANDOM_SEEDS) if flags.seed is None else flags.seed
    match = Match(rules, rivals, policies, seed)
    try:
        play_match(match, coach, flags.pause)
    finally:  # an interrupted game is recorded too
        if flags.record is not None:
            _keep_game(flags.record, match.record())


def _keep_game(path: str, lines: str) -> None:
    """A game cannot be played again, so if its record fails it goes to a temporary file."""
    try:
        append_lines(path, lines)
    except HotDogError as error:
        with tempfile.NamedTemporaryFile(prefix="hotdog-", suffix=".jsonl", delete=False) as spare:
            spare.write(lines.encode())
        raise HotDogError(f"{error}. The game is in {spare.name} instead") from None
    note(f"The game is in {path}")
