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

from hotdog_agents import explain, load_agent
from hotdog_app.match import Match
from hotdog_app.web.games import Game
from hotdog_app.web.lobby import Lobby
from hotdog_app.web.routes import make_app
from hotdog_env import Rules
from hotdog_env.errors import HotDogError


def listen(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        busy = error.errno == errno.EADDRINUSE
        cause = "it is busy" if busy else os.strerror(error.errno or 0)
        raise HotDogError(f"cannot listen on port {port}: {cause}. Choose another --port") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up() -> None:
    """Play a game unseen, so that no move has to wait for code to be compiled or loaded."""
    for names in (["optimal", "trained"], ["odds", "threshold:6"]):
        game = Game(Match(Rules(), names, [load_agent(name) for name in names], 0, person=False))
        game.move(0, None, skip=True)
        explain(game.positions[0][0][0])
        game.record()


def serve(lobby: Lobby, listener: socket.socket, seed: int | None, browser: bool) -> None:
    mimetypes.add_type("text/javascript", ".js")  # Windows may have it wrong, which breaks modules
    _warm_up()
    gc.freeze()  # a full collection would walk all of the compiler's objects while moves wait
    threading.Thread(target=lobby.solve_all, daemon=True).start()
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/"
    print(f"Casino Hot Dog is at {address} (Ctrl-C stops it)", flush=True)
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    settings = uvicorn.Config(
        make_app(lobby, seed), log_level="warning", lifespan="off", ws="none", proxy_headers=False
    )
    with contextlib.suppress(KeyboardInterrupt):
        uvicorn.Server(settings).run([listener])
    print("The server has stopped.")
