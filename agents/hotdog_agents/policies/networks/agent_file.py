"""Agent files: safetensors, which run no code when they are read. docs/formats.md describes them.

One of a `Network` has the tensors `layers.N.weight` (outputs, inputs) and `layers.N.bias`, as torch
lays them out, and perhaps `input.mean`, `input.std` and `input.clip`. One of an `AlgorithmState`
has that algorithm's own. The rest is in the header's metadata.
"""

import contextlib
import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy

from hotdog_agents.outputs import MARK_KEY, Kind, mark
from hotdog_agents.policies.networks.network import (
    ACTIVATIONS,
    HEADS,
    MASKINGS,
    Network,
    Normalisation,
    checked_layers,
)
from hotdog_env.game.actions import NUM_ACTIONS
from hotdog_env.game.rules import as_dict, check_players, from_dict
from hotdog_env.observation.layout import VERSION, Layout
from hotdog_env.support.common import Array
from hotdog_env.support.errors import HotDogError, brief, one_of
from hotdog_env.support.files import StrPath, read_bytes, write_atomically

FORMAT = "casino-hotdog-agent"
# Version 2 is that of a `Network`, and 3 that of an `AlgorithmState`. Version 1 is only read.
FORMAT_VERSIONS = ("1", "2", "3")
MAX_FILE_BYTES = 256 * 2**20
_HEADER_START = 8  # a safetensors file begins with its header's length, in this many bytes


class AlgorithmState(NamedTuple):
    """An agent that only its algorithm's code can play.

    Attributes:
        algorithm: Its class, as `package.module:Class`.
        settings: The run's, as JSON holds them.
        layout: This has the game that it was trained on.
        has_memory: Whether the agent is a `MemoryPolicy`.
        steps: The decisions that it had learnt from.
        state: What the algorithm's `state()` gave.
    """

    algorithm: str
    settings: dict[str, Any]
    layout: Layout
    has_memory: bool
    steps: int
    state: dict[str, Array]


def save_agent_file(
    agent: Network | AlgorithmState, path: StrPath, kind: Kind | None = None
) -> None:
    """Write an agent file, atomically. Equal agents give equal bytes. `kind` marks an output."""
    metadata = {MARK_KEY: mark(kind)} if kind else {}
    if isinstance(agent, Network):
        tensors = layer_tensors(agent.layers)
        for part, values in zip(Normalisation._fields, agent.normalisation or (), strict=False):
            tensors[f"input.{part}"] = np.ascontiguousarray(values, np.float64)
        metadata |= {"format_version": "2", "activation": agent.activation}
        metadata |= {"head": agent.head, "masking": agent.masking}
    else:
        tensors = agent.state
        metadata |= {"format_version": "3", "algorithm": agent.algorithm, "steps": str(agent.steps)}
        metadata |= {"settings": json.dumps(agent.settings), "memory": json.dumps(agent.has_memory)}
    metadata |= {
        "format": FORMAT,
        "rules": json.dumps(as_dict(agent.layout.rules)),
        "num_players": str(agent.layout.num_players),
        "observation_layout": json.dumps(_stored_form(agent.layout)),
        "checksum": checksum(tensors),
    }
    data = _with_sorted_header(safetensors.numpy.save(tensors, metadata))
    if len(data) > MAX_FILE_BYTES:
        raise HotDogError(f"cannot write {path}: the state is over {MAX_FILE_BYTES // 2**20} MiB")
    write_atomically(path, data)


def read_agent_file(path: StrPath, name: str) -> Network | AlgorithmState:
    """Read an agent file, for the rules that it names. Results call a network `name`.

    Raises:
        HotDogError: The file is unreadable, too large, damaged, no agent, or of a later format.
    """
    data = read_bytes(path, MAX_FILE_BYTES, "the agent file")
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise HotDogError(f"{path} is damaged, or is not an agent file: {error}") from None
    metadata = _header(data).get("__metadata__") or {}
    if metadata.get("format") != FORMAT:
        raise HotDogError(f"{path} is a safetensors file, but not a Casino Hot Dog agent")
    if metadata.get("format_version") not in FORMAT_VERSIONS:
        raise HotDogError(
            f"{path} has the agent format version {brief(metadata.get('format_version'))}, and "
            f"this release reads up to version {FORMAT_VERSIONS[-1]}: upgrade casino-hotdog"
        )
    try:
        return _checked_agent(tensors, metadata, name)
    except KeyError as error:
        raise HotDogError(f"the agent file {path} is damaged: it lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise HotDogError(f"the agent file {path} is damaged: {error}") from None


def metadata_of(path: StrPath) -> dict[str, str]:
    """That of a safetensors file. It is empty for a missing, damaged or other file."""
    with (
        contextlib.suppress(OSError, safetensors.SafetensorError),
        safetensors.safe_open(path, "numpy") as file,
    ):
        return dict(file.metadata() or {})
    return {}


def stored_game(path: StrPath) -> Layout | None:
    """The game that an agent file or a table of moves is for; None if it is neither, or damaged."""
    metadata = metadata_of(path)
    with contextlib.suppress(KeyError, TypeError, ValueError):
        return Layout(from_dict(json.loads(metadata["rules"])), int(metadata["num_players"]))
    return None


def layer_tensors(layers: Sequence[tuple[Array, Array]]) -> dict[str, Array]:
    """A network's (inputs, outputs) weights and their biases, as a file holds them."""
    tensors = {}
    for depth, (weights, biases) in enumerate(layers):
        tensors[f"layers.{depth}.weight"] = np.ascontiguousarray(weights.T, np.float32)
        tensors[f"layers.{depth}.bias"] = np.ascontiguousarray(biases, np.float32)
    return tensors


def checksum(tensors: Mapping[str, Array]) -> str:
    """The SHA-256 of the tensors' names and bytes, in hexadecimal.

    Safetensors notices a file that is cut short, but not one whose numbers have changed.
    """
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def _stored_form(layout: Layout) -> dict[str, Any]:
    spans = {name: [where.start, where.stop] for name, where in layout.slices.items()}
    return {"version": VERSION, "features": layout.features, "fields": spans}


def _header_end(data: bytes) -> int:
    return _HEADER_START + int.from_bytes(data[:_HEADER_START], "little")


def _header(data: bytes) -> dict[str, Any]:
    header: dict[str, Any] = json.loads(data[_HEADER_START : _header_end(data)])
    return header


def _with_sorted_header(data: bytes) -> bytes:
    """Safetensors writes its header's keys in any order, so equal agents would hash differently."""
    end = _header_end(data)
    header = json.dumps(
        _header(data), sort_keys=True, separators=(",", ":"), ensure_ascii=False
    ).encode()
    return data[:_HEADER_START] + header.ljust(end - _HEADER_START) + data[end:]


def _checked_agent(
    tensors: dict[str, Array], metadata: dict[str, str], name: str
) -> Network | AlgorithmState:
    rules = from_dict(json.loads(metadata["rules"]))
    players = check_players(int(metadata["num_players"]))
    stored_layout = json.loads(metadata["observation_layout"])
    layout = Layout(rules, players, stored_layout["features"])
    # Version 0 differed only in scores past the present cap, so its networks read today's vector.
    one_of("the version of its layout", stored_layout["version"], ("v0", VERSION))
    if stored_layout | {"version": VERSION} != _stored_form(layout):
        raise HotDogError("its observation layout is not that of its rules")
    if metadata["format_version"] == "3":
        if metadata["checksum"] != checksum(tensors):
            raise HotDogError("its state does not match its checksum")
        settings = dict(json.loads(metadata["settings"]))
        has_memory = metadata["memory"] == "true"
        steps = int(metadata["steps"])
        return AlgorithmState(metadata["algorithm"], settings, layout, has_memory, steps, tensors)
    of_layers = {key: tensor for key, tensor in tensors.items() if not key.startswith("input.")}
    layers = layers_in(of_layers, layout.width, NUM_ACTIONS)
    normalisation = None
    if len(of_layers) < len(tensors):
        normalisation = _checked_normalisation(tensors, layout.width)
    if "checksum" in metadata and metadata["checksum"] != checksum(tensors):
        raise HotDogError("its weights do not match their checksum")
    activation = one_of("activation", metadata["activation"], ACTIVATIONS)
    head = one_of("head", metadata["head"], HEADS)
    masking = "exclude" if metadata["format_version"] == "1" else metadata["masking"]
    one_of("masking", masking, MASKINGS)
    return Network(layers, layout, activation, head, name, masking, normalisation)


def _checked_normalisation(tensors: dict[str, Array], inputs: int) -> Normalisation:
    found = Normalisation(*(tensors[f"input.{part}"] for part in Normalisation._fields))
    if any(part.shape != (inputs,) for part in found):
        raise HotDogError("the statistics of its inputs have the wrong shape")
    if not (np.isfinite(found.mean).all() and (found.std > 0).all() and (found.clip > 0).all()):
        raise HotDogError("the statistics of its inputs are out of range")
    return found


def layers_in(tensors: dict[str, Array], inputs: int, outputs: int) -> list[tuple[Array, Array]]:
    """The reverse of `layer_tensors`, for a network with so many inputs and outputs."""
    # Two tensors to a layer. Rounding up makes a missing one show as missing.
    names = [f"layers.{depth}" for depth in range(max(1, math.ceil(len(tensors) / 2)))]
    layers = [(tensors[f"{name}.weight"].T, tensors[f"{name}.bias"]) for name in names]
    return checked_layers(layers, inputs, outputs)
