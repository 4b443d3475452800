"""Which agents and rules can be judged. The rest are refused before any work is done."""

from hotdog_agents.policies import load_agent
from hotdog_agents.solver import GameSize, refuse_past_limits
from hotdog_env.game import Rules
from hotdog_env.rollout import AgentLike, AnyPolicy, Policy, has_memory, name_of
from hotdog_env.support import HotDogError

# The cost of an exact best response, as roughly measured. With refill, the cut-off bounds it.
SECONDS_PER_NODE = 2e-6
BYTES_PER_NODE = 200  # with its edges
ROUNDS_HELD_PER_ROLL = 4  # either player as the roller, in each of two threads


def check_judgeable(policy: AnyPolicy, name: str, rules: Rules) -> None:
    """Make sure that the best response to a policy can be computed.

    Args:
        policy: The agent.
        name: What an error calls it.
        rules: The game, for two players.

    Raises:
        HotDogError: If the rules cannot be solved, or the agent has memory.
    """
    size = GameSize.of(rules)
    size.check_solvable()
    if size.finite and not rules.hidden:  # hidden coins cost less to judge than to solve
        nodes_per_round = size.pairs + 2 * size.chase_entries(size.head_depth)
        seconds = SECONDS_PER_NODE * size.rounds * nodes_per_round
        memory = ROUNDS_HELD_PER_ROLL * size.rolls * nodes_per_round * BYTES_PER_NODE
        refuse_past_limits("judge", seconds, memory)
    if has_memory(policy):
        raise HotDogError(
            f"the agent {name} has memory, so it cannot be judged: the best response is found by "
            "asking about positions out of order, which is only right for an agent whose moves "
            "depend on the observation alone. Bench it against optimal instead"
        )


def load_judgeable(agent: AgentLike, rules: Rules, allow_other_rules: bool = False) -> Policy:
    """`load_agent` for two players, and then `check_judgeable`."""
    policy: Policy = load_agent(agent, rules, allow_other_rules=allow_other_rules)
    check_judgeable(policy, name_of(agent), rules)
    return policy
