"""Digests of seeded games through every interface, made with public names alone.

Only what the first release had goes into a digest, so a new field or info key changes none. What
the second added has set-ups and an interface of its own.
"""

import dataclasses
import functools
import hashlib
import json
import tempfile
from pathlib import Path

import gymnasium
import numpy as np

from hotdog_agents import bench, load_agent
from hotdog_env import BatchEnv, Rules, hotdog_v1, observation_fields

ODD = Rules(
    coins=[1, 1, 2, 7],
    doubler=False,
    poops=2,
    refill=True,
    kennel=11,
    bones=[2, 9],
    dice=[[1, "bone", 4], [2, 2, 5, "bone"]],
    max_rounds=6,  # few enough that some games are truncated
)
# By name: the number of players, and the other arguments of the environment.
FIRST_SET_UPS = {
    "standard-2": (2, {"rules": "standard"}),
    "standard-4-shaped": (4, {"rules": "standard", "shaping": 0.05}),
    "young-3-basic": (3, {"rules": "young", "features": "basic"}),
    "no-refill-2-basic-shaped": (2, {"rules": "no-refill", "features": "basic", "shaping": -0.1}),
    "odd-2": (2, {"rules": ODD}),
    "odd-3-shaped": (3, {"rules": ODD, "shaping": 0.25}),
}
SECOND_SET_UPS = {
    "v1-standard-3": (3, {"rules": "standard", "version": "v1"}),
    "v1-poker-2": (2, {"rules": "poker", "version": "v1"}),
    "v0-odd-hidden-4-basic": (
        4,
        {"rules": dataclasses.replace(ODD, hidden=True), "features": "basic"},
    ),
}
OPPONENTS = ["odds", "random", "threshold:7"]
SEED = 2024
TABLES = 8
STEPS = 120  # enough for several games at each table
ACTION_CHANCES = [0.22, 0.48, 0.1, 0.1, 0.1]  # blind to the mask, so replacing is pinned too

INFO_KEYS = ("replaced", "action_mask", "seat", "terminal_observation", "TimeLimit.truncated")
TABLE_FIELDS = ("round", "roller", "dice", "phase", "first", "second", "winner")
PLAYER_FIELDS = ("position", "coins", "score", "doubled", "status", "poop_chance")
EVENT_FIELDS = (
    *("kind", "round", "seat", "dice", "coin", "score"),
    *("place", "die", "face", "origin", "position"),
)
STEP_FIELDS = (
    *("observations", "masks", "rewards", "replaced"),
    *("terminated", "truncated", "final_observations"),
)
AGENT_FIELDS = (
    *("name", "win_rate", "low", "high", "games", "wins", "truncated"),
    *("rating", "rating_low", "rating_high", "pairing_gain"),
    *("bust_rate", "stop_score", "refills_per_game", "rounds_per_game"),
)
RECORD_KEYS = ("seats", "first_roller", "positions", "rounds", "ending", "winner")


def rounded(floats):
    """Whole ten-thousandths, so that a processor's last bits do not count.

    The offset keeps the cut away from the short fractions that the game's numbers are.
    """
    return np.floor(np.asarray(floats, np.float64) * 10_000 + 1 / np.pi).astype(np.int64)


def plain(value):
    """JSON for a value. An array keeps its dtype and shape."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        numbers = rounded(value) if value.dtype.kind == "f" else value
        return [value.dtype.name, value.shape, numbers.ravel().tolist()]
    if isinstance(value, dict):
        return {key: plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple | np.ndarray):
        return [plain(part) for part in value]
    if isinstance(value, float | np.floating):
        return int(rounded(value))
    return value.item() if isinstance(value, np.generic) else value


def digest(values):
    total = hashlib.sha256()
    for value in values:
        total.update(json.dumps(plain(value), sort_keys=True).encode())
    return total.hexdigest()[:20]


def fields(thing, names):
    return [getattr(thing, name) for name in names]


def info_of(info):
    return {key: info[key] for key in INFO_KEYS if key in info}


def table_of(env):
    table = env.unwrapped.table()
    players = [fields(player, PLAYER_FIELDS) for player in table.players]
    events = [fields(event, EVENT_FIELDS) for event in table.events]
    return fields(table, TABLE_FIELDS), players, events


def space_of(space):
    if isinstance(space, gymnasium.spaces.Dict):
        return {key: space_of(part) for key, part in space.items()}
    bounds = [getattr(space, name, None) for name in ("low", "high", "n", "nvec")]
    return type(space).__name__, space.dtype.name, space.shape, bounds


def action_source():
    """`RandomState`, because NumPy promises that its stream never changes."""
    return functools.partial(np.random.RandomState(0).choice, 5, p=ACTION_CHANCES)


def starts(players):
    """The arguments of `reset`: a seed, the episode after it, and a chosen start."""
    yield {"seed": SEED}
    yield {}
    yield {"seed": SEED + 1, "options": {"first_roller": 1, "positions": [3, 5, 0, 4][:players]}}


def zoo(form, players, arguments, **more):
    """A PettingZoo environment."""
    others = {key: value for key, value in arguments.items() if key != "version"}
    module = hotdog_v1
    return getattr(module, form)(num_players=players, **others, **more)


def gym(make, arguments, **more):
    """A Gymnasium environment."""
    others = {key: value for key, value in arguments.items() if key != "version"}
    return make("hotdog_env:HotDog-v1", **others, **more)


def aec(players, arguments):
    env, choose = zoo("env", players, arguments), action_source()
    for start in starts(players):
        env.reset(**start)
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, info = env.last()
            yield agent, seen, reward, terminated, truncated, info_of(info)
            yield env.state(), table_of(env)
            env.step(None if terminated or truncated else choose())


def parallel(players, arguments, **more):
    env = zoo("parallel_env", players, arguments, **more)
    choose = action_source()
    for start in starts(players):
        yield env.reset(**start)[0], table_of(env)
        while env.agents:
            *result, infos = env.step({agent: choose() for agent in env.agents})
            yield result, [info_of(info) for info in infos.values()], env.state(), table_of(env)


def parallel_flat_and_cut_short(players, arguments):
    return parallel(players, arguments, flat=True, max_cycles=12)


def batch(players, arguments):
    env, choose = BatchEnv(TABLES, players, **arguments), action_source()
    yield fields(env.reset(seed=SEED), STEP_FIELDS)
    for _ in range(STEPS):
        yield fields(env.step(choose((TABLES, players))), STEP_FIELDS)


def one_seat(players, arguments):
    env = gym(gymnasium.make, arguments, opponents=OPPONENTS[: players - 1])
    choose = action_source()
    for start in starts(players):
        seen, info = env.reset(**start)
        yield seen, info_of(info), table_of(env)
        over = False
        while not over:
            seen, reward, terminated, truncated, info = env.step(choose())
            yield seen, reward, terminated, truncated, info_of(info), table_of(env)
            yield env.unwrapped.action_masks()
            over = terminated or truncated


def vector(players, arguments, **more):
    opponents = OPPONENTS[: players - 1]
    env = gym(gymnasium.make_vec, arguments, num_envs=TABLES, opponents=opponents, **more)
    choose = action_source()
    yield env.reset(seed=SEED)[0]
    for _ in range(STEPS):
        *result, info = env.step(choose(TABLES))
        yield result, info["seat"], info["action_mask"], info.get("final_obs")
        _, _, terminated, truncated = result
        yield info["replaced"][~(terminated | truncated)]


def vector_same_step(players, arguments):
    same_step = gymnasium.vector.AutoresetMode.SAME_STEP
    return vector(players, arguments, autoreset_mode=same_step, flat=True, seat=1)


def stable_baselines(players, arguments):
    from hotdog_env.sb3 import HotDogVecEnv

    env, choose = HotDogVecEnv(TABLES, OPPONENTS[: players - 1], **arguments), action_source()
    env.seed(SEED)
    yield space_of(env.observation_space), space_of(env.action_space), env.reset()
    for _ in range(STEPS):
        *result, infos = env.step(choose(TABLES))
        yield result, [info_of(info) for info in infos], env.action_masks()


def spaces(players, arguments):
    layout = observation_fields(arguments["rules"], players, arguments.get("features", "full"))
    yield [(name, where.start, where.stop) for name, where in layout.items()]
    for flat in (False, True):
        for form in ("env", "parallel_env"):
            env = zoo(form, players, arguments, flat=flat)
            yield env.possible_agents, space_of(env.state_space)
            for agent in env.possible_agents:
                yield space_of(env.observation_space(agent)), space_of(env.action_space(agent))
        for make in (gymnasium.make, functools.partial(gymnasium.make_vec, num_envs=2)):
            opponents = ["random"] * (players - 1)
            env = gym(make, arguments, opponents=opponents, flat=flat)
            yield space_of(env.observation_space), space_of(env.action_space)


def built_in_moves(players, arguments):
    env, choose = BatchEnv(8 * TABLES, players, arguments["rules"]), action_source()
    steps = [env.reset(seed=SEED)]
    steps += [env.step(choose((env.num_tables, players))) for _ in range(STEPS // 2)]
    observations = np.concatenate([np.concatenate(step.observations) for step in steps])
    masks = np.concatenate([np.concatenate(step.masks) for step in steps])
    for name in ("random", "threshold:0", "threshold:6", "threshold:15", "odds"):
        agent = load_agent(name, arguments["rules"], players)
        yield np.asarray(agent.probabilities(observations, masks), np.float64)


def bench_and_record(players, arguments):
    agents = [*OPPONENTS, "threshold:3", "threshold:12"][: players + 1]
    with tempfile.TemporaryDirectory() as folder:
        record = Path(folder, "games.jsonl")
        result = bench(agents, arguments["rules"], players, games=24, seed=SEED, record=record)
        _, *lines = record.read_text().splitlines()
    yield result.games, result.truncated, result.head_to_head
    yield [fields(agent, AGENT_FIELDS) for agent in result.agents]
    for game in map(json.loads, lines):
        yield [game[key] for key in RECORD_KEYS]


def views_and_new_deals(players, arguments):
    """What one seat is shown of a table, and what a search's `restore` deals."""
    env, choose = zoo("parallel_env", players, arguments), action_source()
    env.reset(seed=SEED)
    while env.agents:
        table = env.table(seat=1)
        yield [fields(each, PLAYER_FIELDS) for each in table.players]
        yield [fields(each, (*EVENT_FIELDS, "coins")) for each in table.events]
        yield env.restore(env.snapshot(), seed=table.round)[0]
        env.step({agent: choose() for agent in env.agents})


INTERFACES = (
    *(aec, parallel, parallel_flat_and_cut_short, batch),
    *(one_seat, vector, vector_same_step, built_in_moves, bench_and_record),
)
# By the folder of a release's samples: its interfaces and its set-ups.
RELEASES = {
    "v1": (INTERFACES, FIRST_SET_UPS),
    "v2": ((*INTERFACES, views_and_new_deals), SECOND_SET_UPS),
    # These two hold the bounds of the spaces, so they are pinned as the third release had them.
    "v3": (
        (stable_baselines, spaces),
        {
            name: (players, arguments | {"version": "v1"})
            for name, (players, arguments) in (FIRST_SET_UPS | SECOND_SET_UPS).items()
        },
    ),
}


def digests(interface, set_ups):
    """The digest of each set-up through this interface."""
    return {name: digest(interface(*set_up)) for name, set_up in set_ups.items()}
