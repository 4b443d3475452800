"""Which agents can play a game, why the others cannot, and what the page is told of its rules."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from hotdog_agents.policies.loading import load_agent
from hotdog_agents.policies.networks.shipped import shipped_network
from hotdog_agents.solver.model.size import GameSize
from hotdog_app.play.match import agent_hashes
from hotdog_app.play.outlook import can_refill, has_near_limit
from hotdog_env.game.rules import Rules, as_dict, full_bag
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.errors import HotDogError

Obstacle = dict[str, str]  # a `code` that the page translates, and perhaps a `detail` in English


class Offer(NamedTuple):
    """The agents for one set of rules and one number of players.

    Attributes:
        policies: Those that can play, by name. `optimal` has None, as it waits for the solver.
        obstacles: The others, by name.
        hashes: Of those that can play, as they were loaded.
    """

    policies: dict[str, AnyPolicy | None]
    obstacles: dict[str, Obstacle]
    hashes: dict[str, str | None]


def make_offer(names: Sequence[str], rules: Rules, players: int, loading: dict[str, Any]) -> Offer:
    """Load each of these agents for a game, or note why it cannot play. This never solves."""
    offer = Offer({}, {}, {})
    for name in names:
        if name == "optimal":
            if obstacle := solver_obstacle(rules, players):
                offer.obstacles[name] = obstacle
            else:
                offer.policies[name] = None
        elif name == "trained" and not shipped_network(rules, players):
            offer.obstacles[name] = {"code": "not_shipped"}
        else:
            try:
                with warnings.catch_warnings(action="ignore"):
                    policy = load_agent(name, rules, players, **loading)
                offer.policies[name] = policy
            except HotDogError as error:
                offer.obstacles[name] = {"code": "misfit", "detail": str(error)}
    offer.hashes.update(agent_hashes(offer.policies, rules, players))
    return offer


def solver_obstacle(rules: Rules, players: int) -> Obstacle | None:
    """Why the solver does not apply to a game, or None if it does."""
    if players != 2:
        return {"code": "two_players"}
    if rules.hidden and can_refill(rules):
        return {"code": "hidden_refill"}
    try:
        GameSize.of(rules).check_solvable()
    except HotDogError as error:
        return {"code": "too_large", "detail": str(error)}
    return None


def described(rules: Rules) -> dict[str, Any]:
    """The rules' keys, with what the page would need the engine to work out."""
    return {
        **as_dict(rules),
        "bag": full_bag(rules),
        "can_refill": can_refill(rules),
        "near_limit": has_near_limit(rules),
    }
