"""List the games of a record, or show one again, in the terminal or as a GIF.

Hidden coins lie as they did for the person who played. Among agents, and in --json, all are shown.
"""

import argparse
import dataclasses
import itertools

from hotdog_agents.console import note
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.commands.shared_flags import add_flag
from hotdog_app.play.listing import no_such_game, summary
from hotdog_app.terminal.replay import ShownGame, list_games, show_replay, step_through
from hotdog_env.records.reading import Entry, read_entries
from hotdog_env.render.renderer import gif
from hotdog_env.support.errors import HotDogError, require_extra, whole_number

MAX_GAME_NUMBER = 10**12
MAX_GIF_FRAMES = 600  # they are all held in memory


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog replay`."""
    parser.add_argument("file", metavar="FILE", help="a record from hotdog play or hotdog bench")
    add_flag(parser, "--game N", "which, counting from 1", default=1)
    ways = parser.add_mutually_exclusive_group()
    add_flag(ways, "--list", "list the games, from --game on: their seats, winners and lengths")
    add_flag(ways, "--step", "go back and forth, and from game to game, by keys")
    add_flag(ways, "--gif FILE", "write an animation instead")
    shared_flags.add_pause(parser)


def run(flags: argparse.Namespace) -> None:
    """List the games, step through them, or show one."""
    number = whole_number("--game", flags.game, 1, MAX_GAME_NUMBER)
    if flags.step:
        if flags.json:
            raise HotDogError("--step is for a person, and does not go with --json")
        step_through(list(read_entries(flags.file)), number)
        return
    entries = read_entries(flags.file)
    games_read = 0
    for entry in entries:
        games_read = entry.number
        if games_read == number:
            break
    if games_read != number:
        raise no_such_game(number, games_read, flags.file)

    if not flags.list:
        _show_game(entry, flags)
        if not flags.json and next(entries, None):
            note(f"--game {number + 1} shows the record's next game, and --list lists them all.")
    elif flags.json:
        outputs.print_json({"games": [*map(summary, itertools.chain([entry], entries))]})
    else:
        list_games(itertools.chain([entry], entries))


def _show_game(entry: Entry, flags: argparse.Namespace) -> None:
    """As a GIF, as JSON, as both, or else in the terminal."""
    files = outputs.OutputFiles([(flags.gif, "replay-animation")], [flags.file], flags.overwrite)
    shown = ShownGame.of(entry)
    if flags.gif is not None:
        require_extra("render", "--gif")
        steps = len(shown.tables)
        if steps > MAX_GIF_FRAMES:
            raise HotDogError(f"the game has {steps} steps; a GIF holds {MAX_GIF_FRAMES}")
    with files.afterwards({flags.gif: lambda: gif(shown.tables, shown.rules, shown.names)}):
        if flags.json:
            game = entry.game()
            events = [
                dataclasses.asdict(event) for table in game.tables() for event in table.events
            ]
            outputs.print_json({"seats": game.seats, "winner": game.winner, "events": events})
        elif flags.gif is None:
            show_replay(shown, flags.pause)
