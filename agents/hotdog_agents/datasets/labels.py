"""What a data set can say of each decision beside what was done: true values, and probabilities."""

from collections.abc import Callable

import numpy as np

from hotdog_agents.datasets.episodes import Episode, Match
from hotdog_agents.policies.loading import load_agent
from hotdog_agents.solver.model.size import two_player_rules
from hotdog_agents.solver.solution import load_value_function
from hotdog_env import HotDogError
from hotdog_env.game.rules import expected_return
from hotdog_env.rollout.asking import distribution_fault
from hotdog_env.rollout.policy import has_memory
from hotdog_env.support.common import Array, Progress

# From n decisions' observations, masks and actions, to an (n, 5) array.
Labeller = Callable[[Array, Array, Array], Array]


def labels_of(episodes: list[Episode], labellers: dict[str, Labeller]) -> list[dict[str, Array]]:
    """Each episode's labels by name, each (decisions, 5). All are worked out in one batch."""
    observations = np.concatenate([episode.observations[:-1] for episode in episodes])
    masks = np.concatenate([episode.masks[:-1] for episode in episodes])
    actions = np.concatenate([episode.actions for episode in episodes])
    ends = np.cumsum([len(episode.actions) for episode in episodes])
    by_name = {
        name: np.split(labeller(observations, masks, actions), ends[:-1])
        for name, labeller in labellers.items()
    }
    return [{name: parts[at] for name, parts in by_name.items()} for at in range(len(episodes))]


def learners_probabilities(match: Match) -> Labeller:
    """Asks the learner again how likely each action was. It must have no memory."""
    name = match.names[0]
    try:
        policy = load_agent(match.agents[0], match.rules, len(match.agents))
    except HotDogError as error:
        raise HotDogError(f"probabilities=True needs the agent that played: {error}") from None
    if has_memory(policy):
        raise HotDogError(f"probabilities=True is for an agent without memory, which {name} has")

    def labeller(observations: Array, masks: Array, actions: Array) -> Array:
        answer = np.array(policy.probabilities(observations.copy(), masks.copy()), np.float64)
        for row, mask in enumerate(masks):
            if fault := distribution_fault(answer[row : row + 1], np.flatnonzero(mask)):
                raise HotDogError(f"the agent {name} returned {fault}")
        if not answer[np.arange(len(actions)), actions].all():
            raise HotDogError(f"the agent {name} would never play these games: has it changed?")
        legal = answer * masks
        probabilities: Array = legal / legal.sum(axis=1, keepdims=True)  # as they were sampled
        return probabilities

    return labeller


def true_action_values(match: Match, progress: Progress) -> Labeller:
    """Gives the return that follows each action, if both play perfectly; NaN where it is masked."""
    rules = two_player_rules(match.rules, len(match.agents), "action_values=True")
    value_function = load_value_function(rules, progress)

    def labeller(observations: Array, masks: Array, actions: Array) -> Array:
        distinct, places = np.unique(observations, axis=0, return_inverse=True)
        chances = value_function.action_values(value_function.read(distinct))[places]
        returns: Array = expected_return([chances, 1 - chances], seat=0)
        return returns

    return labeller
