"""The best response to any two-player policy, and so its exploitability.

With the agent's policy fixed, its opponent faces a Markov decision process, which backward
induction solves. As in the solver, the race meets a round only through its five endings. In reading
order:

    Inside rounds
        nodes            the records of a graph of positions
        oracle           asking the agent about positions and die picks
        forward          kernels that grow the graph
        backward         kernels that solve it
        graph            these together: from payoffs to the best response's value
        hidden_rounds    the same with hidden coins, by the solver's flows
    Over the race
        response         backward induction over pairs of spaces
        response_policy  the result as an agent
        importance       how much each round matters
        narrowing        with refill: passes with ever lower cut-offs
    The entry points
        admission        what is refused
        exploitability   `exploit`
        estimate         `estimate_exploitability`

This package may import `arena`, `policies`, `solver` and `hotdog_env`.
"""

from hotdog_agents.judge.admission import check_judgeable
from hotdog_agents.judge.estimate import estimate_exploitability
from hotdog_agents.judge.exploitability import EXPLOIT_GAP, EXPLOIT_MINUTES, Exploitation, exploit

__all__ = [
    "EXPLOIT_GAP",
    "EXPLOIT_MINUTES",
    "Exploitation",
    "check_judgeable",
    "estimate_exploitability",
    "exploit",
]
