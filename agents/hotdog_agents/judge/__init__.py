"""The best response to any policy, for two players.

It may import `arena`, `policies`, `solver` and `hotdog_env`.
"""

from hotdog_agents.judge.exploitability import (
    EXPLOIT_GAP,
    EXPLOIT_MINUTES,
    Exploitation,
    check_judgeable,
    estimate_exploitability,
    exploit,
)

__all__ = [
    "EXPLOIT_GAP",
    "EXPLOIT_MINUTES",
    "Exploitation",
    "check_judgeable",
    "estimate_exploitability",
    "exploit",
]
