"""Show a recorded game again, in the terminal or as a GIF."""

import argparse
import dataclasses
import itertools

from hotdog_agents import GameRecord, read_records
from hotdog_agents.console import count, note
from hotdog_app.commands import common
from hotdog_app.terminal.screen import Screen, seat_names
from hotdog_env.errors import HotDogError, require_extra, whole_number
from hotdog_env.files import write_atomically

MAX_GIF_FRAMES = 600


def add_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a record from hotdog play or hotdog bench")
    parser.add_argument("--game", type=count, default=1, metavar="N", help="which, counting from 1")
    parser.add_argument("--gif", metavar="FILE", help="write an animation instead")
    common.add_pause(parser)
    common.add_json(parser)


def _game(path: str, number: int) -> GameRecord:
    held = 0
    for held, game in enumerate(itertools.islice(read_records(path), number), 1):
        if held == number:
            return game
    raise HotDogError(f"there is no game {number:,} in {path}, which holds {held:,}")


def run(flags: argparse.Namespace) -> None:
    game = _game(flags.file, whole_number("--game", flags.game, 1, 10**12))
    tables, names = game.tables(), seat_names(game.seats)
    if not tables:
        raise HotDogError(f"nothing happened in game {flags.game} of {flags.file}")
    if flags.gif is not None:
        require_extra("render", "--gif")
        common.check_outputs([flags.gif], [flags.file])
        if len(tables) > MAX_GIF_FRAMES:
            raise HotDogError(f"the game has {len(tables)} steps; a GIF holds {MAX_GIF_FRAMES}")
        from hotdog_env.render.picture import gif

        write_atomically(flags.gif, gif(tables, game.rules, names))
        note(f"Wrote {flags.gif}")
    if flags.json:
        events = [dataclasses.asdict(event) for table in tables for event in table.events]
        common.print_json({"seats": game.seats, "winner": game.winner, "events": events})
    elif flags.gif is None:
        screen = Screen(game.rules, names, flags.pause)
        for table in tables:
            screen.tell(table)
        if tables[-1].phase != "over":
            screen.say("The game was left unfinished here.")
