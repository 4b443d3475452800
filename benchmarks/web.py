"""How quickly the server answers a move with 50 games open, beside its reply to a trivial request.

python benchmarks/web.py

Each game has a client of its own that moves about once a second and asks the coach after each move.
"""

import json
import random
import subprocess
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from timing import describe_machine, verdict

GAMES, SECONDS = 50, 20
RIVALS = [["trained"], ["optimal"], ["trained"] * 3, ["odds"] * 2]
direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def client(address: str, number: int) -> list[tuple[float, float]]:
    def call(path: str, body: object = None) -> tuple[Any, float]:
        began, sent = time.perf_counter(), None if body is None else json.dumps(body).encode()
        with direct.open(f"{address}api/{path}", sent, timeout=30) as response:
            return json.load(response), 1000 * (time.perf_counter() - began)

    chance, game, times = random.Random(number), {"over": True}, []
    end = time.monotonic() + SECONDS
    while time.monotonic() < end:
        time.sleep(chance.uniform(0.5, 1.5))
        if game["over"]:
            game, _ = call("games", {"rules": "standard", "agents": RIVALS[number % len(RIVALS)]})
        move = {"turn": game["turn"], "action": chance.choice(game["actions"] or [None])}
        game, took = call(f"games/{game['id']}/moves?since={game['turn']}", move)
        call(f"games/{game['id']}/coach")
        times.append((took, call("options")[1]))
    return times


if __name__ == "__main__":
    describe_machine()
    command = [sys.executable, "-m", "hotdog_app", "play", "--web", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = server.stdout.readline().split()[5]
            with ThreadPoolExecutor(GAMES) as pool:
                times = np.concatenate(list(pool.map(client, [address] * GAMES, range(GAMES))))
        finally:
            server.terminate()
    for name, column in zip(("a move", "a trivial request"), times.T, strict=True):
        median, high, most = np.percentile(column, [50, 99, 100])
        print(f"{name}: median {median:.1f} ms, 99th percentile {high:.1f}, slowest {most:.1f}")
    verdict(f"the slowest of {len(times)} moves", times[:, 0].max(), 100, False, " ms")
