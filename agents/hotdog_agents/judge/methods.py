"""Which method suits an agent and its rules. What cannot be done is refused before any work."""

from hotdog_agents.policies import load_agent
from hotdog_agents.solver import GameSize, refuse_past_limits, two_player_rules
from hotdog_env.game import Rules
from hotdog_env.rollout import AgentLike, AnyPolicy, Policy, has_memory, name_of
from hotdog_env.support import HotDogError

METHODS = ("auto", "exact", "sampled", "proven", "learned")

# The cost of an exact best response, as roughly measured. With refill, the cut-off bounds it.
SECONDS_PER_NODE = 2e-6
BYTES_PER_NODE = 200  # with its edges
ROUNDS_HELD_PER_ROLL = 4  # either player as the roller, in each of two threads

_INSTEAD = "hotdog exploit --method learned gives a lower bound for any agent, at any table"


def choose_method(method: str, policy: AnyPolicy, name: str, rules: Rules, players: int) -> str:
    """The method that is to be used.

    Args:
        method: One of `METHODS`. `auto` takes the strongest that applies.
        policy: The agent.
        name: What an error calls it.
        rules: The game.
        players: The number of seats.

    Returns:
        Any of `METHODS` but `auto`. Without refill, `proven` is `exact`.

    Raises:
        HotDogError: If the method that was asked for does not apply.
    """
    if method == "learned":
        return method
    try:
        check_judgeable(policy, name, rules, players)
    except HotDogError:
        if method == "auto":
            return "learned"
        raise
    finite = GameSize.of(rules).finite
    if method == "exact" and not finite:
        raise HotDogError(
            "the method exact needs rules without refill, since a round with refill has no last "
            "draw. The methods sampled and proven give bounds"
        )
    if method == "sampled" and rules.hidden:
        raise HotDogError("the method sampled needs open coins. Under these rules, exact applies")
    if method == "sampled" or (method == "auto" and not finite):
        return "sampled"
    return "exact" if finite else "proven"


def check_judgeable(policy: AnyPolicy, name: str, rules: Rules, players: int) -> None:
    """Make sure that the best response to a policy can be computed, or bounded from both sides.

    Args:
        policy: The agent.
        name: What an error calls it.
        rules: The game.
        players: The number of seats.

    Raises:
        HotDogError: If there are not two players, the rules cannot be solved, or the agent has
            memory.
    """
    try:
        _check_size(GameSize.of(two_player_rules(rules, players, "computing a best response")))
    except HotDogError as error:
        raise HotDogError(f"{error}. {_INSTEAD}") from None
    if has_memory(policy):
        raise HotDogError(
            f"the agent {name} has memory, so its best response cannot be computed: that is found "
            "by asking about positions out of order, which is only right for an agent whose moves "
            f"depend on the observation alone. {_INSTEAD}"
        )


def load_judgeable(agent: AgentLike, rules: Rules) -> Policy:
    """`load_agent` for two players, and then `check_judgeable`."""
    policy: Policy = load_agent(agent, rules)
    check_judgeable(policy, name_of(agent), rules, 2)
    return policy


def _check_size(size: GameSize) -> None:
    size.check_solvable()
    if size.finite and not size.rules.hidden:  # hidden coins cost less to judge than to solve
        nodes_per_round = size.pairs + 2 * size.chase_entries(size.head_depth)
        seconds = SECONDS_PER_NODE * size.rounds * nodes_per_round
        memory = ROUNDS_HELD_PER_ROLL * size.rolls * nodes_per_round * BYTES_PER_NODE
        refuse_past_limits("judge", seconds, memory)
