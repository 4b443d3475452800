"""A trained network that plays without torch, and the agent file that holds it."""

import dataclasses
import hashlib
import json
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import safetensors.numpy

from hotdog_agents.reading import certain, checked
from hotdog_env.engine.jit import allocating
from hotdog_env.engine.state import NUM_ACTIONS, Array
from hotdog_env.errors import HotDogError, brief, one_of
from hotdog_env.files import StrPath, read_bytes, write_atomically
from hotdog_env.layout import FEATURES, observation_fields, width
from hotdog_env.rules import Rules, as_dict, check_players, from_dict, label, without_round_limit

FORMAT, FORMAT_VERSION = "casino-hotdog-agent", 1
MAX_FILE_BYTES = 256 * 2**20
ACTIVATIONS, HEADS = ("relu", "tanh"), ("softmax", "greedy")
_CHUNK = 512  # rows that stay in the cache from layer to layer


@allocating
def _dense(signal: Array, weights: Array, biases: Array) -> Array:
    """signal @ weights + biases, summed in one fixed order.

    BLAS rounds a row differently by its place in the batch, which would make a seed's games depend
    on the batch size. This is about as fast, as it can skip the inputs that are zero.
    """
    out = np.empty((len(signal), len(biases)), np.float32)
    live, value = np.zeros(len(weights) + 4, np.uint32), np.zeros(len(weights) + 4, np.float32)
    for row in range(len(signal)):
        count, sums = 0, out[row]
        for index in range(len(weights)):
            live[np.uint64(count)], value[np.uint64(count)] = index, signal[row, index]
            count += signal[row, index] != 0
        for index in range(count, count + 4):
            live[index], value[index] = 0, 0
        for unit in range(len(sums)):
            sums[unit] = biases[unit]
        for at in range(0, count, 4):
            a, b, c, d = value[at], value[at + 1], value[at + 2], value[at + 3]
            i, j, k, m = live[at], live[at + 1], live[at + 2], live[at + 3]
            for unit in range(len(sums)):
                first = a * weights[i, unit] + b * weights[j, unit]
                sums[unit] += first + (c * weights[k, unit] + d * weights[m, unit])
    return out


def layout_of(rules: Rules, players: int, features: str) -> dict[str, Any]:
    fields = observation_fields(rules, players, features)
    spans = {name: [where.start, where.stop] for name, where in fields.items()}
    return {"version": "v0", "features": features, "fields": spans}


@dataclasses.dataclass(frozen=True, eq=False)
class Network:
    """A perceptron from observations to five scores, of which the legal ones choose the move."""

    layers: Sequence[tuple[Array, Array]]  # weights (inputs, outputs) and biases
    rules: Rules
    num_players: int
    features: str = "full"
    activation: str = "relu"
    head: str = "softmax"
    name: str = "network"
    thread_safe = True

    def scores(self, observations: Array) -> Array:
        out = np.empty((len(observations), NUM_ACTIONS), np.float32)
        for start in range(0, len(out), _CHUNK):
            signal = observations[start : start + _CHUNK]
            for depth, (weights, biases) in enumerate(self.layers):
                if depth and self.activation == "relu":
                    np.maximum(signal, 0, out=signal)
                elif depth:
                    np.tanh(signal, out=signal)
                signal = _dense(signal, weights, biases)
            out[start : start + _CHUNK] = signal
        return out

    def probabilities(self, observations: Array, masks: Array) -> Array:
        widths = len(self.layers[0][0]), width(self.rules, self.num_players)
        observations, masks = checked(observations, masks, widths, f"the agent {self.name}")
        # Actions by rows: NumPy reduces along the long axis far faster.
        scores = np.where(masks.T, self.scores(observations).T, -np.inf).astype(float, order="C")
        if self.head == "greedy":
            return certain(scores.argmax(axis=0))
        weights = np.exp(scores - scores.max(axis=0))
        return np.ascontiguousarray((weights / weights.sum(axis=0)).T)

    def save(self, path: StrPath) -> None:
        tensors = {}
        for depth, (weights, biases) in enumerate(self.layers):
            tensors[f"layers.{depth}.weight"] = np.ascontiguousarray(weights.T, np.float32)
            tensors[f"layers.{depth}.bias"] = np.ascontiguousarray(biases, np.float32)
        metadata = {
            "format": FORMAT,
            "format_version": str(FORMAT_VERSION),
            "rules": json.dumps(as_dict(self.rules)),
            "num_players": str(self.num_players),
            "observation_layout": json.dumps(
                layout_of(self.rules, self.num_players, self.features)
            ),
            "activation": self.activation,
            "head": self.head,
            "checksum": checksum(tensors),
        }
        write_atomically(path, _in_order(safetensors.numpy.save(tensors, metadata)))

    def check_fits(self, rules: Rules, players: int, other_rules: bool) -> None:
        if players != self.num_players:
            raise HotDogError(
                f"the agent {self.name} was trained for {self.num_players} players, not {players}"
            )
        trained, asked = label(self.rules), label(rules)
        if layout_of(rules, players, self.features) != layout_of(
            self.rules, players, self.features
        ):
            raise HotDogError(
                f"the agent {self.name} was trained on the rules {trained}, whose observation "
                f"layout does not fit the rules {asked}"
            )
        if not other_rules and without_round_limit(rules) != without_round_limit(self.rules):
            raise HotDogError(
                f"the agent {self.name} was trained on the rules {trained}, not {asked}; to let it "
                "try them, pass --allow-other-rules (allow_other_rules=True in Python)"
            )


def checksum(tensors: Mapping[str, Array]) -> str:
    """Safetensors notices a file that is cut short, but not one whose numbers have changed."""
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].tobytes())
    return digest.hexdigest()


def _header(data: bytes) -> tuple[dict[str, Any], int]:
    end = 8 + int.from_bytes(data[:8], "little")
    return json.loads(data[8:end]), end


def _in_order(data: bytes) -> bytes:
    """Sort the header, which safetensors writes in any order, so that equal agents hash alike."""
    header, end = _header(data)
    text = json.dumps(header, sort_keys=True, separators=(",", ":")).encode()
    return data[:8] + text.ljust(end - 8) + data[end:]


def load_network(path: StrPath, name: str) -> Network:
    data = read_bytes(path, MAX_FILE_BYTES, "the agent file")
    try:
        tensors = safetensors.numpy.load(data)
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise HotDogError(f"{path} is damaged, or is not an agent file: {error}") from None
    metadata = _header(data)[0].get("__metadata__") or {}
    if metadata.get("format") != FORMAT:
        raise HotDogError(f"{path} is a safetensors file, but not a Casino Hot Dog agent")
    if metadata.get("format_version") != str(FORMAT_VERSION):
        raise HotDogError(
            f"{path} has the agent format version {brief(metadata.get('format_version'))}, and "
            f"this release reads version {FORMAT_VERSION}: upgrade casino-hotdog"
        )
    try:
        return _from_parts(tensors, metadata, name)
    except KeyError as error:
        raise HotDogError(f"the agent file {path} is damaged: it lacks {error}") from None
    except (TypeError, ValueError) as error:
        raise HotDogError(f"the agent file {path} is damaged: {error}") from None


def _from_parts(tensors: dict[str, Array], metadata: dict[str, str], name: str) -> Network:
    rules = from_dict(json.loads(metadata["rules"]))
    players = check_players(int(metadata["num_players"]))
    layout = json.loads(metadata["observation_layout"])
    features = one_of("features", layout["features"], FEATURES)
    if layout != layout_of(rules, players, features):
        raise HotDogError("its observation layout is not that of v0 for its rules")
    layers, inputs = [], width(rules, players, features)
    for depth in range(max(1, -(-len(tensors) // 2))):
        weights, biases = (tensors[f"layers.{depth}.{part}"] for part in ("weight", "bias"))
        if biases.ndim != 1 or weights.shape != (len(biases), inputs):
            raise HotDogError(f"the weights of layer {depth} have the wrong shape")
        if not (np.isfinite(weights).all() and np.isfinite(biases).all()):
            raise HotDogError(f"the weights of layer {depth} are not all finite")
        layers.append((np.ascontiguousarray(weights.T, np.float32), biases.astype(np.float32)))
        inputs = len(biases)
    if inputs != NUM_ACTIONS:
        raise HotDogError(f"its last layer has {inputs} outputs instead of {NUM_ACTIONS}")
    if "checksum" in metadata and metadata["checksum"] != checksum(tensors):
        raise HotDogError("its weights do not match their checksum")
    activation = one_of("activation", metadata["activation"], ACTIVATIONS)
    head = one_of("head", metadata["head"], HEADS)
    return Network(layers, rules, players, features, activation, head, name)
