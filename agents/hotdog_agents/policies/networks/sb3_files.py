"""Reading Stable-Baselines3's files without running code that they hold. This imports torch.

They are pickles, which can call anything that they name. Here one may name only a short list of
types, and the weights are read by torch's own reader of tensors alone.
"""

import base64
import contextlib
import io
import json
import pickle
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch

from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.files import read_bytes

MAX_PICKLE_BYTES = 2**30  # of one member of a zip, or of a file of statistics
# Those of a model's attributes that it takes to play it.
_NEEDED = (
    "policy_class",
    "policy_kwargs",
    "observation_space",
    "action_space",
    "_last_obs",
    "_last_original_obs",
)
# Any class that one of these modules defines is allowed.
_MODULES_OF_CLASSES = re.compile(
    r"(stable_baselines3|sb3_contrib)\.[\w.]*(policies|torch_layers|running_mean_std|vec_normalize|rmsprop_tf_like)"
    r"|gymnasium\.spaces\.(box|dict|discrete)|torch\.nn\.modules\.activation|torch\.optim\.[a-z]+"
)
_CONTAINERS = re.compile(
    r"collections:OrderedDict|numpy:(dtype|ndarray)"
    r"|numpy\._?core\.(multiarray:(_reconstruct|scalar)|numeric:_frombuffer)"
)


class _Dropped:
    """Stands in for a space's random generator, which playing does not need."""

    def __init__(self, *_: object) -> None:
        pass

    def __setstate__(self, _: object) -> None:
        pass


class _ListedTypesOnly(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if module.startswith("numpy.random."):
            return _Dropped
        if _CONTAINERS.fullmatch(f"{module}:{name}"):
            return super().find_class(module.replace("numpy.core", "numpy._core"), name)
        if _MODULES_OF_CLASSES.fullmatch(module) and name.isidentifier():
            found = super().find_class(module, name)
            if isinstance(found, type) and found.__module__ == module:
                return found
        raise HotDogError(
            f"it names {brief(f'{module}.{name}')}, which could run any code. If you trust it, "
            "pass --trust-code (trust_code=True in Python)"
        )


def _unpickled(data: bytes, trust_code: bool) -> Any:
    return (pickle.Unpickler if trust_code else _ListedTypesOnly)(io.BytesIO(data)).load()


@contextlib.contextmanager
def _naming_failures(path: Path, what: str) -> Iterator[None]:
    try:
        yield
    except HotDogError as error:
        raise HotDogError(f"will not load {path}: {error}") from None
    except ImportError as error:
        raise HotDogError(f"{path} needs code that is missing here: {error}") from error
    except Exception as error:  # unpickling can raise anything
        raise HotDogError(f"{path} is damaged, or is not {what}: {brief(str(error))}") from error


def read_model(path: Path, trust_code: bool) -> tuple[dict[str, Any], dict[str, Any]]:
    """A zip's attributes of `_NEEDED`, and its policy's weights."""
    with _naming_failures(path, "a Stable-Baselines3 model"), zipfile.ZipFile(path) as archive:
        if (
            max(archive.getinfo(name).file_size for name in ("data", "policy.pth"))
            > MAX_PICKLE_BYTES
        ):
            raise HotDogError("it is past the limit of 1 GiB")
        stored = json.loads(archive.read("data"))
        attributes = {name: stored.get(name) for name in _NEEDED}
        for name, value in attributes.items():
            if isinstance(value, dict) and ":serialized:" in value:
                attributes[name] = _unpickled(base64.b64decode(value[":serialized:"]), trust_code)
        weights = torch.load(io.BytesIO(archive.read("policy.pth")), "cpu", weights_only=True)
    return attributes, weights


def read_statistics(path: Path, trust_code: bool) -> Any:
    """What `VecNormalize.save` wrote."""
    data = read_bytes(path, MAX_PICKLE_BYTES, "the statistics")
    with _naming_failures(path, "a file of VecNormalize"):
        return _unpickled(data, trust_code)
