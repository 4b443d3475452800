"""`create_dataset`: from agents or a record to a Minari data set."""

import contextlib
import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import gymnasium
import minari
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from hotdog_agents.datasets.environment import (
    default_expert,
    reference_scores,
    spec_of,
    with_unsigned_mask,
)
from hotdog_agents.datasets.episodes import Match, as_buffer, episodes_of, match_in
from hotdog_agents.datasets.labels import (
    Labeller,
    labels_of,
    learners_probabilities,
    true_action_values,
)
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import MAX_PLAYERS, MIN_PLAYERS, Rules, RulesLike, label
from hotdog_env.observation.layout import Layout
from hotdog_env.rollout.policy import AgentLike, name_of
from hotdog_env.support.common import Progress, silent
from hotdog_env.support.errors import HotDogError, brief, whole_number
from hotdog_env.support.files import StrPath

DEFAULT_GAMES = 1000
MAX_GAMES = 1_000_000  # tens of gigabytes, as Minari stores each episode by itself
EPISODES_AT_ONCE = 4096  # the solver shares work within a batch, which takes about 30 MB


def create_dataset(
    dataset_id: str,
    agents: Sequence[AgentLike] | None = None,
    rules: RulesLike | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    record: StrPath | None = None,
    action_values: bool = False,
    probabilities: bool = False,
    flat: bool = False,
    expert: AgentLike | None = None,
    progress: Progress = silent,
) -> minari.MinariDataset:
    """Store games as a Minari data set on `HotDog-v1`, in Minari's local folder.

    Each seat that the first agent holds in a game gives an episode, of its decisions alone. The
    other agents are the environment's opponents. The infos have the `seat` and the `deal`.

    Args:
        dataset_id: Minari's name for it, such as `"hotdog/odds-v0"`. It must be new.
        agents: 2 to 4 names, paths or policies, as `load_agent` takes them. With `record` they
            choose its games by their names, and can be left out if it has only one line-up.
        rules: A preset's name, a rules file, or a `Rules`. By default `standard`, or the record's.
        games: How many to play, up to a million, rounded up to fill all orders of the seats. The
            default is 1,000.
        seed: Of their dice, their coins and the agents' mixing.
        record: A file from `--record`, to take the games from instead of playing them.
        action_values: Add the info `action_values`: the expected return after each action, if both
            play perfectly from there on. It is for two players, under rules that `solve` takes.
        probabilities: Add the info `probabilities`: how likely the first agent was to take each
            action. It must have no memory.
        flat: Make an observation the vector alone, and put the `action_mask` among the infos.
        expert: The agent whose mean return is the upper reference score. Under a preset the default
            is `optimal` for two players and `trained` for more, and under other rules `odds`.
        progress: Called now and then as `progress(what, done, total)`.

    Returns:
        The data set, as `minari.load_dataset(dataset_id)` gives it from now on.

    Raises:
        HotDogError: An argument is not valid, the id is taken, the record is damaged or has no such
            games, an agent cannot be loaded or fails, or the files cannot be written. Nothing is
            left of the data set then.
    """
    if agents is not None:
        _check_agents(agents)
    if record is not None and games is not None:
        raise HotDogError("give games or record, not both")
    games = whole_number("games", DEFAULT_GAMES if games is None else games, 1, MAX_GAMES)

    with new_dataset(dataset_id) as folder, tempfile.TemporaryDirectory() as scratch:
        if record is not None:
            match = match_in(record, agents, None if rules is None else Rules.load(rules))
        elif agents is not None:
            match = Match(agents, Rules.load("standard" if rules is None else rules))
        else:
            raise HotDogError("give agents to play the games, or a record that holds them")

        labellers: dict[str, Labeller] = {}
        if probabilities:
            labellers["probabilities"] = learners_probabilities(match)
        if action_values:
            labellers["action_values"] = true_action_values(match, progress)
        if record is None:
            record = Path(scratch, "games.jsonl")
            self_play = len(set(match.names)) == 1  # every order of the seats is the same game
            match.bench(
                games=games, seed=seed, fixed_seats=self_play, record=record, progress=progress
            )

        learner, *opponents = match.names
        metadata = {
            "dataset_id": dataset_id,
            "algorithm_name": learner,
            "description": (
                f"Casino Hot Dog: the decisions of {learner} against {', '.join(opponents)}, "
                f"under the rules {label(match.rules)}."
            ),
            **reference_scores(
                match, default_expert(match) if expert is None else expert, progress
            ),
        }
        space = with_unsigned_mask(Layout(match.rules, len(match.agents)).observation_space(flat))
        actions = gymnasium.spaces.Discrete(NUM_ACTIONS)
        storage = MinariStorage.new(folder / "data", space, actions, spec_of(match, bool(flat)))
        storage.update_metadata({**metadata, "minari_version": minari.__version__})
        storage.update_episodes(_buffers(match, record, labellers, bool(flat), progress))
        if not storage.total_episodes:
            raise HotDogError("the first agent has no decision in any of these games")
    return minari.load_dataset(dataset_id)


def _check_agents(agents: Sequence[AgentLike]) -> None:
    if not isinstance(agents, list | tuple) or not MIN_PLAYERS <= len(agents) <= MAX_PLAYERS:
        raise HotDogError(f"agents must be a list of 2 to 4, one a seat, not {brief(agents)}")
    learner, *opponents = agents
    for opponent in opponents:
        both_named = all(isinstance(agent, str | Path) for agent in (learner, opponent))
        if name_of(opponent) == name_of(learner) and not (opponent is learner or both_named):
            raise HotDogError(
                f"two different agents are called {name_of(learner)}: give each a name of its own"
            )


def _buffers(
    match: Match,
    record: StrPath,
    labellers: dict[str, Labeller],
    flat: bool,
    progress: Progress,
) -> Iterator[EpisodeBuffer]:
    """Each episode in turn, so that a large data set takes little memory."""
    learner = match.names[0]
    total = sum(game.seats.count(learner) for game in match.games_in(record))
    episodes = (each for game in match.games_in(record) for each in episodes_of(game, learner))
    written = 0
    while batch := list(itertools.islice(episodes, EPISODES_AT_ONCE)):
        for episode, labels in zip(batch, labels_of(batch, labellers), strict=True):
            yield as_buffer(episode, labels, flat)
            written += 1
            progress("Writing episodes", written, total)


@contextlib.contextmanager
def new_dataset(dataset_id: str) -> Iterator[Path]:
    """A hidden folder to fill, which becomes the data set if nothing is raised."""
    try:
        namespace = parse_dataset_id(dataset_id)[0]
    except (TypeError, ValueError):
        raise HotDogError(
            "a data set's id is a name and a version, as in odds-v0 or hotdog/odds-v0, "
            f"not {brief(dataset_id)}"
        ) from None
    try:
        target = get_dataset_path(dataset_id)
        if os.path.lexists(target):
            raise HotDogError(
                f"the data set {dataset_id} exists already: give another version, or remove it "
                "with minari.delete_dataset"
            )
        with tempfile.TemporaryDirectory(prefix=".hotdog-", dir=get_dataset_path()) as scratch:
            folder = Path(scratch, "dataset").absolute()  # Minari fails to size a relative one
            folder.mkdir()
            yield folder
            if namespace is not None and namespace not in list_local_namespaces():
                create_namespace(namespace)
            folder.rename(target)
    except OSError as error:
        raise HotDogError(f"cannot write the data set {dataset_id}: {error}") from error
