"""Nested state, such as an optimiser's, as the flat arrays that a checkpoint holds. No pickles."""

import json
from typing import Any

import numpy as np
import torch

from hotdog_env.support.arrays import Array

_OUTLINE = "outline"  # the nesting and the plain values, as the bytes of JSON


def flatten(tree: dict[str, Any]) -> dict[str, Array]:
    """Copy dicts, lists and tuples of tensors, arrays and plain values. Arrays go by their path."""
    arrays: dict[str, Array] = {}

    def outline(node: Any, path: str) -> Any:
        if isinstance(node, torch.Tensor):
            node = node.detach().cpu().numpy()
        if isinstance(node, np.ndarray):
            arrays[path] = node.copy()
            return {"array": path}
        if isinstance(node, dict):  # as pairs, since JSON's own keys cannot be numbers
            return {"dict": [[key, outline(item, f"{path}/{key}")] for key, item in node.items()]}
        if isinstance(node, list | tuple):
            return [outline(item, f"{path}/{index}") for index, item in enumerate(node)]
        return node

    text = json.dumps(outline(tree, "state"))
    return {**arrays, _OUTLINE: np.frombuffer(text.encode(), np.uint8)}


def unflatten(arrays: dict[str, Array]) -> dict[str, Any]:
    """The reverse of `flatten`. Arrays come back as tensors, and tuples as lists."""

    def rebuild(node: Any) -> Any:
        if isinstance(node, list):
            return [rebuild(item) for item in node]
        if not isinstance(node, dict):
            return node
        if "array" in node:
            return torch.tensor(arrays[node["array"]])
        return {key: rebuild(item) for key, item in node["dict"]}

    tree: dict[str, Any] = rebuild(json.loads(arrays[_OUTLINE].tobytes()))
    return tree
