"""Starting the server, on loopback."""

import contextlib
import errno
import gc
import mimetypes
import os
import socket
import threading
import webbrowser

import uvicorn

from hotdog_agents import load_agent
from hotdog_agents.solver.solution import load_value_function
from hotdog_app.play.coach import Coach
from hotdog_app.play.match import Match
from hotdog_app.web.games import Game
from hotdog_app.web.lobby import Lobby
from hotdog_app.web.routes import make_app
from hotdog_env import HotDogError, Rules

LOOPBACK = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Take the port, or with 0 a free one: before the slow start, so that a busy one is told."""
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError as error:
        cause = "it is busy" if error.errno == errno.EADDRINUSE else os.strerror(error.errno or 0)
        raise HotDogError(f"cannot listen on port {port}: {cause}. Choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def serve(lobby: Lobby, listener: socket.socket, seed: int | None, open_browser: bool) -> None:
    """Print the page's address, and serve it until Ctrl-C. `seed` is as for `make_app`."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it wrong, which breaks modules
    _warm_up()
    gc.freeze()  # a full collection would walk all of the compiler's objects while moves wait
    threading.Thread(target=lobby.solver.solve_all, daemon=True).start()
    _, port = listener.getsockname()
    address = f"http://{LOOPBACK}:{port}/"
    print(f"Casino Hot Dog is at {address} (Ctrl-C stops it)", flush=True)
    if open_browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    settings = uvicorn.Config(
        make_app(lobby, seed), log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
    print("The server has stopped.")


def _warm_up() -> None:
    """Play games unseen, so that no move has to wait for code to be compiled or loaded."""
    rules = Rules()
    value_function = load_value_function(rules)
    for names in (["optimal", "trained"], ["odds", "threshold:6"]):
        policies = [load_agent(name, rules) for name in names]
        game = Game(Match(rules, names, policies, seed=0, person=False))
        game.move(turn=0, action=None, skip=True)
        Coach(value_function).explain(game.positions[0].observations[0])
        game.record()
