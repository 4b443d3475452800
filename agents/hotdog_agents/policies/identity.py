"""The one identity of an agent, under which work on it may be kept and reused.

It is by content: a built-in name, or the bytes of weights or of a table. What a user's own code
does cannot be known from outside, so an agent that runs any has no identity.
"""

import hashlib
from collections.abc import Iterable

import numpy as np

from hotdog_env.support.errors import switch


def identity_of(policy: object) -> str | None:
    """A text that two loaded policies share only if they play alike, or None if there is none."""
    kind = type(policy)
    is_ours = kind.__module__.startswith("hotdog_agents.")  # which a user's subclass is not
    if not is_ours or not hasattr(policy, "identity") or "probabilities" in vars(policy):
        return None
    identity: str | None = policy.identity()
    return identity


def digest(*parts: object) -> str:
    """The SHA-256, in hexadecimal, of arrays and of plain values such as texts and numbers."""
    hashed = hashlib.sha256()
    for part in parts:
        if isinstance(part, np.ndarray):
            hashed.update(repr((part.dtype.str, part.shape)).encode())
            hashed.update(np.ascontiguousarray(part).data)
        else:
            hashed.update(repr(part).encode())
    return hashed.hexdigest()


def work_key(policy: object, name: str) -> str:
    """What work on an agent is kept under: its identity or, if it has none, its name."""
    return identity_of(policy) or f"code called {name}"


def may_resume(policies: Iterable[object], resume: bool | None) -> bool:
    """Whether kept work may be used. Unless the user has said, it takes agents with an identity."""
    return all(map(identity_of, policies)) if resume is None else switch("resume", resume)
