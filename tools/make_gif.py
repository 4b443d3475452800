"""Draw the README's animation: a short game between three agents."""

import tempfile
from pathlib import Path

from hotdog_agents import bench, read_records
from hotdog_app.play.names import seat_names
from hotdog_env.render.renderer import gif
from hotdog_env.support.files import write_atomically

with tempfile.TemporaryDirectory() as folder:
    record = Path(folder) / "games.jsonl"
    bench(["trained", "odds", "threshold:8"], num_players=3, games=30, seed=1, record=record)
    game = min(read_records(record), key=lambda game: len(game.tables()))

write_atomically(
    Path(__file__).parent.parent / "docs" / "game.gif",
    gif(game.tables(), game.rules, seat_names(game.seats)),
)
