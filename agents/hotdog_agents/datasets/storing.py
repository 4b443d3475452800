"""Writing a data set into Minari's local folder, whole or not at all."""

import contextlib
import os
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import gymnasium
import minari
from gymnasium.envs.registration import EnvSpec
from minari.data_collector import EpisodeBuffer
from minari.dataset.minari_dataset import parse_dataset_id
from minari.dataset.minari_storage import MinariStorage
from minari.namespace import create_namespace, list_local_namespaces
from minari.storage import get_dataset_path

from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.support.errors import HotDogError, brief


@contextlib.contextmanager
def new_dataset(dataset_id: str) -> Iterator[Path]:
    """A hidden folder to fill, which becomes the data set if nothing is raised.

    Raises:
        HotDogError: The id is malformed or taken, or Minari's folder cannot be written.
    """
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


def write_dataset(
    folder: Path,
    spec: EnvSpec,
    observation_space: gymnasium.Space[Any],
    metadata: dict[str, Any],
    buffers: Iterable[EpisodeBuffer],
) -> None:
    """Fill a folder from `new_dataset`. The episodes are written as they come.

    Raises:
        HotDogError: There are none.
    """
    action_space = gymnasium.spaces.Discrete(NUM_ACTIONS)
    storage = MinariStorage.new(folder / "data", observation_space, action_space, spec)
    storage.update_metadata({**metadata, "minari_version": minari.__version__})
    storage.update_episodes(buffers)
    if not storage.total_episodes:
        raise HotDogError("the first agent has no decision in any of these games")
