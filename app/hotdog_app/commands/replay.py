"""Show a recorded game again, in the terminal or as a GIF.

Hidden coins lie as they did for the person who played. Among agents, and in --json, all are shown.
"""

import argparse
import dataclasses

from hotdog_agents import GameRecord, read_records
from hotdog_app.commands import outputs, shared_flags
from hotdog_app.play import replayed_tables
from hotdog_app.terminal import seat_names, show_replay
from hotdog_env.render import gif
from hotdog_env.support import HotDogError, require_extra, whole_number
from hotdog_train.console import count

MAX_GAME_NUMBER = 10**12
MAX_GIF_FRAMES = 600  # they are all held in memory


def add_flags(parser: argparse.ArgumentParser) -> None:
    """Add the flags of `hotdog replay`."""
    parser.add_argument("file", metavar="FILE", help="a record from hotdog play or hotdog bench")
    parser.add_argument("--game", type=count, default=1, metavar="N", help="which, counting from 1")
    parser.add_argument("--gif", metavar="FILE", help="write an animation instead")
    shared_flags.add_pause(parser)
    shared_flags.add_json(parser)


def run(flags: argparse.Namespace) -> None:
    """Show the game: as a GIF, as JSON, as both, or else in the terminal."""
    game = _find_game(flags.file, whole_number("--game", flags.game, 1, MAX_GAME_NUMBER))
    tables = replayed_tables(game)
    if not tables:
        raise HotDogError(f"nothing happened in game {flags.game} of {flags.file}")
    names = seat_names(game.seats)
    if flags.gif is not None:
        require_extra("render", "--gif")
        outputs.check_files(written=[flags.gif], read=[flags.file])
        if len(tables) > MAX_GIF_FRAMES:
            raise HotDogError(f"the game has {len(tables)} steps; a GIF holds {MAX_GIF_FRAMES}")
    with outputs.files_afterwards({flags.gif: lambda: gif(tables, game.rules, names)}):
        if flags.json:
            events = [
                dataclasses.asdict(event) for table in game.tables() for event in table.events
            ]
            outputs.print_json({"seats": game.seats, "winner": game.winner, "events": events})
        elif flags.gif is None:
            show_replay(tables, game.rules, names, flags.pause)


def _find_game(path: str, number: int) -> GameRecord:
    games_read = 0
    for games_read, game in enumerate(read_records(path), 1):
        if games_read == number:
            return game
    raise HotDogError(f"there is no game {number:,} in {path}, which holds {games_read:,}")
