"""The best response to a policy, and so its exploitability.

With the agent's policy fixed, its opponent faces a Markov decision process. At two players backward
induction solves that, over all positions or over a sample of them. As in the solver, the race meets
a round only through its five endings. At any other table a response is learned. In reading order:

    The entry points
        exploitability    `exploit`
        admission         which method applies, and what is refused
        findings          what every method hands back
        time_limit        how one is stopped
        estimate          `estimate_exploitability`
    The methods `exact` and `proven`
        nodes             the records of a graph of positions
        oracle            asking the agent about positions and die picks
        forward, hashing  kernels that grow the graph
        backward          kernels that solve it
        graph             these together: from payoffs to the best response's value
        hidden_rounds     the same with hidden coins, by the solver's flows
        response          backward induction over pairs of spaces
        response_policy   the result as an agent
        importance        how much each round matters
        proven            with refill: passes with ever lower cut-offs
    The method `sampled`
        advantages        what each move is worth by the solver's values
        roulette          thinning a graph without bias
        sampled_graph     high and low estimates inside rounds
        sampled_race      the same over the race
        sampled_response  the response that is found, as an agent
        sampled           from repeated passes to bounds

The method `learned` is in `hotdog_train.responses`.
This package may import `arena`, `outputs`, `policies`, `solver` and `hotdog_env`.
"""

from hotdog_agents.judge.exploitability import EXPLOIT_GAP, EXPLOIT_MINUTES, Exploitation, exploit
from hotdog_agents.judge.findings import CONFIDENCE, Findings
from hotdog_agents.judge.methods import METHODS, check_judgeable
from hotdog_agents.judge.sampled.estimate import estimate_exploitability

__all__ = [
    "CONFIDENCE",
    "EXPLOIT_GAP",
    "EXPLOIT_MINUTES",
    "METHODS",
    "Exploitation",
    "Findings",
    "check_judgeable",
    "estimate_exploitability",
    "exploit",
]
