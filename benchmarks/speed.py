"""The environments' speed beside their peers', in one run. `make peers` installs those.

python benchmarks/speed.py [aec batch rules threads scale ppo]

Play is random and legal. Observations, masks and the sampling of moves are timed too. Only
decisions are counted: a seat that passes is not.
"""

import os
import random
import sys
import time
from typing import Any

import numba
import numpy as np

from hotdog_env import Action, BatchEnv, Rules, hotdog_v1
from hotdog_env.game.rules import RulesLike
from hotdog_env.support.common import Array
from timing import Work, describe_machine, fresh_process, one_core, rates, verdict

os.environ["JAX_PLATFORMS"] = "cpu"
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")  # or torch crawls when the cores are shared
TABLES = 4096
JAX_STEPS = 10  # between two waits for JAX's results
TARGET_OVER_PGX = {2: 3.5, 3: 2, 4: 2}  # by the number of players
OTHER_RULES: dict[str, RulesLike] = {
    "poker": "poker",
    "four coin values": Rules(coins=[1, 1, 2, 2, 3, 3, 4], kennel=20, bones=[5, 11, 16]),
    "seven coin values": Rules(coins=[1, 2, 3, 4, 5, 6, 7]),
}


def aec_games(env: Any) -> Work:
    env.reset(seed=0)

    def game() -> int:
        env.reset()
        decisions = 0
        for agent in env.agent_iter():
            seen, _, terminated, truncated, _ = env.last()
            if terminated or truncated:
                env.step(None)
                continue
            masked = isinstance(seen, dict)
            legal = seen["action_mask"].nonzero()[0] if masked else range(env.action_space(agent).n)
            env.step(legal[int(random.random() * len(legal))])
            decisions += 1
        return decisions

    return game


def open_spiel_games(name: str) -> Work:
    from open_spiel.python import rl_environment

    env = rl_environment.Environment(name)

    def game() -> int:
        step, decisions = env.reset(), 0
        while not step.last():
            legal = step.observations["legal_actions"]
            asked = legal if step.is_simultaneous_move() else [legal[step.current_player()]]
            step = env.step([moves[int(random.random() * len(moves))] for moves in asked])
            decisions += len(asked)
        return decisions

    return game


def pgx_steps(name: str) -> Work:
    import jax
    import pgx
    from pgx.experimental import auto_reset

    env = pgx.make(name)
    step_all = jax.vmap(auto_reset(env.step, env.init))

    @jax.jit
    def step(state: Any, key: Any) -> tuple[Any, Any]:
        key, for_moves, for_chance = jax.random.split(key, 3)
        moves = jax.random.categorical(for_moves, jax.numpy.log(state.legal_action_mask))
        return step_all(state, moves, jax.random.split(for_chance, TABLES)), key

    key = jax.random.PRNGKey(0)
    carried = [jax.jit(jax.vmap(env.init))(jax.random.split(key, TABLES)), key]

    def steps() -> int:
        for _ in range(JAX_STEPS):
            carried[:] = step(*carried)
        jax.block_until_ready(carried)
        return JAX_STEPS * TABLES

    return steps


def jax_steps(players: int) -> Work:
    """As `pgx_steps`. A pgx state holds its observation, so here that is carried along too."""
    import jax

    from hotdog_env.jax import HotDog

    game = HotDog(players)
    step_all = jax.vmap(lambda state, moves, key: game.step(state, moves, key, restart=True))

    def shown(state: Any) -> tuple[Any, Any]:
        return jax.vmap(game.observe)(state), jax.vmap(game.action_masks)(state)

    @jax.jit
    def step(state: Any, seen: Any, decisions: Any, key: Any) -> tuple[Any, ...]:
        key, for_moves, for_chance = jax.random.split(key, 3)
        masks = seen[1].reshape(-1, game.num_actions)
        moves = jax.random.categorical(for_moves, jax.numpy.log(masks)).reshape(TABLES, players)
        state = step_all(state, moves, jax.random.split(for_chance, TABLES))
        asked = masks[:, Action.DRAW] | masks[:, Action.TAKE_DIE_0]
        return state, shown(state), decisions + asked.sum(), key

    key = jax.random.PRNGKey(0)
    state = jax.jit(jax.vmap(game.init))(jax.random.split(key, TABLES))
    carried = [state, jax.jit(shown)(state), key]

    def steps() -> int:
        state, seen, key = carried
        decisions = jax.numpy.int32(0)
        for _ in range(JAX_STEPS):
            state, seen, decisions, key = step(state, seen, decisions, key)
        carried[:] = jax.block_until_ready([state, seen, key])
        return int(decisions)

    return steps


# For each set of legal actions, as bits, six equally likely picks.
PICKS = np.array(
    [np.resize([a for a in range(5) if bits >> a & 1] or [0], 6) for bits in range(32)], np.uint8
)


@numba.njit(nogil=True)
def sample(masks: Array, seed: int, actions: Array) -> int:
    """Random legal moves, and how many of them are decisions."""
    decisions = 0
    for seat in range(np.uint64(len(actions))):
        mask = masks[seat]
        bits = mask[0] | mask[1] << 1 | mask[2] << 2 | mask[3] << 3 | mask[4] << 4
        seed = seed * 6364136223846793005 + 1442695040888963407
        actions[seat] = PICKS[np.uint64(bits), np.uint64((seed >> 32 & 0xFFFFFFFF) * 6 >> 32)]
        decisions += bits > 1
    return decisions


def batch_steps(
    tables: int,
    threads: int = 1,
    reuse: bool = False,
    count: str = "decisions",
    players: int = 2,
    rules: RulesLike = "standard",
) -> Work:
    batch = BatchEnv(tables, players, rules, threads)
    last, actions = [batch.reset(seed=0)], np.zeros((tables, players), np.uint8)

    def step() -> int:
        decisions = sample(
            last[0].masks.reshape(-1, 5), random.getrandbits(62), actions.reshape(-1)
        )
        last[0] = batch.step(actions, out=last[0] if reuse else None)
        return decisions if count == "decisions" else tables

    for _ in range(8):  # away from the first round, where every table is at the same point
        step()
    return step


def filling(tables: int) -> Work:
    step = BatchEnv(tables).reset(seed=0)
    outputs = [array for array in vars(step).values() if isinstance(array, np.ndarray)]

    def fill() -> int:
        for array in outputs:
            array.fill(1)
        return tables

    return fill


def show_rates(contenders: dict[str, Work]) -> dict[str, float]:
    found = rates(contenders)
    for name, rate in found.items():
        print(f"{name:<34}{rate:>14,.0f} decisions a second")
    return found


def aec() -> None:
    import pettingzoo

    zoo = ("tictactoe_v3", "leduc_holdem_v4", "rps_v2")
    peers = {name: aec_games(pettingzoo.make("aec", f"classic/{name}")) for name in zoo}
    peers |= {f"OpenSpiel {name}": open_spiel_games(name) for name in ("pig", "goofspiel")}
    found = show_rates({"hotdog_v1.env()": aec_games(hotdog_v1.env())} | peers)
    fastest = max(found[name] for name in peers)
    verdict("hotdog_v1.env(), over the fastest peer", found["hotdog_v1.env()"] / fastest, 5)


def batch() -> None:
    with one_core():  # JAX starts its threads in here, so they keep to that core too
        games = ("kuhn_poker", "leduc_holdem", "tic_tac_toe")
        peers = {f"pgx {name}": pgx_steps(name) for name in games}
        ours = {}
        for players in TARGET_OVER_PGX:
            ours[f"BatchEnv, {players} players"] = batch_steps(TABLES, players=players)
            ours[f"BatchEnv, {players} players, out="] = batch_steps(
                TABLES, 1, True, players=players
            )
            ours[f"JAX, {players} players"] = jax_steps(players)
        found = show_rates(ours | peers)
    over_pgx = {name: found[name] / max(found[peer] for peer in peers) for name in ours}
    for players, target in TARGET_OVER_PGX.items():
        name = f"BatchEnv, {players} players"
        with_out = over_pgx[f"{name}, out="]
        verdict(
            f"{name}, over the fastest peer (with out=, {with_out:.2f}x)", over_pgx[name], target
        )
        verdict(f"JAX, {players} players, over the same", over_pgx[f"JAX, {players} players"], 1)
    found = rates(
        {"steps": batch_steps(TABLES, reuse=True, count="tables"), "fill": filling(TABLES)}
    )
    print(f"=> NumPy fills the same arrays {found['fill'] / found['steps']:.1f}x as fast\n")


def rules() -> None:
    games = {"standard": "standard", **OTHER_RULES}
    found = show_rates({name: batch_steps(TABLES, rules=each) for name, each in games.items()})
    shortfall = 100 * (1 - min(found[name] for name in OTHER_RULES) / found["standard"])
    verdict("the slowest of the other rules, below standard", shortfall, 10, False, "%")


def threads() -> None:
    found = rates({f"{count} threads": batch_steps(65_536, count) for count in (1, 2)})
    for name, rate in found.items():
        print(f"65,536 tables, {name:<19}{rate:>14,.0f} decisions a second")
    verdict("two threads over one", found["2 threads"] / found["1 threads"], 1.6)


def scale() -> None:
    sizes = (4096, 65_536, 1_000_000)
    ways = {"fresh": False, "out=": True}
    work = {f"{n} {way}": batch_steps(n, 1, ways[way], "tables") for n in sizes for way in ways}
    found = rates(work, turns=5)
    for tables in sizes:
        code = f"""
import numpy, psutil, hotdog_env
def play(tables):
    batch = hotdog_env.BatchEnv(tables)
    step, actions = batch.reset(0), numpy.zeros((tables, 2), "u1")
    for _ in range(20):
        batch.step(actions, out=step)
    return psutil.Process().memory_info().rss
print(-play(1) + play({tables}))
"""
        times = ", ".join(f"{1e9 / found[f'{tables} {way}']:.0f} ns {way}" for way in ways)
        print(
            f"{tables:>9,} tables: {times}; {int(fresh_process(code)[2]) / tables:.0f} bytes each"
        )
    print()


def ppo() -> None:
    from sb3_contrib import MaskablePPO

    from hotdog_env.sb3 import HotDogVecEnv

    class Timed(HotDogVecEnv):
        seconds = 0.0

        def step(self, actions: Array) -> Any:
            return self.timed(super().step, actions)

        def env_method(self, *arguments: Any, **named: Any) -> Any:
            return self.timed(super().env_method, *arguments, **named)

        def timed(self, call: Any, *arguments: Any, **named: Any) -> Any:
            began, result = time.perf_counter(), call(*arguments, **named)
            self.seconds += time.perf_counter() - began
            return result

    for opponent in ("threshold:6", "odds"):
        envs = Timed(512, [opponent], flat=True)
        model = MaskablePPO("MlpPolicy", envs, n_steps=32, batch_size=2048, n_epochs=4, seed=0)
        model.learn(1)
        envs.seconds, began = 0.0, time.perf_counter()
        model.learn(300_000)
        share = 100 * envs.seconds / (time.perf_counter() - began)
        verdict(f"HotDogVecEnv's share of MaskablePPO's time, {opponent}", share, 10, False, "%")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (aec, batch, rules, threads, scale, ppo)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    describe_machine()
    for name in sys.argv[1:] or parts:
        parts[name]()
