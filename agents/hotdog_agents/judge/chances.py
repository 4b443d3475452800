"""`win_chances`: how often each seat wins, with no sampling."""

from collections.abc import Sequence

from hotdog_agents.judge.exact.profile import Profile
from hotdog_agents.judge.exact.race import RaceValues
from hotdog_agents.judge.exact.running import run, warn_if_games_are_long
from hotdog_agents.judge.methods import choose_method, seat_agents
from hotdog_agents.solver.model.size import GameSize, warn_if_limit_bears
from hotdog_env.game.rules import RulesLike, without_round_limit
from hotdog_env.rollout.policy import AgentLike
from hotdog_env.support.errors import HotDogError, brief
from hotdog_env.support.progress import Progress, silent


def win_chances(
    agents: Sequence[AgentLike],
    rules: RulesLike = "standard",
    num_players: int | None = None,
    *,
    allow_other_rules: bool = False,
    trust_code: bool = False,
    resume: bool = True,
    progress: Progress = silent,
) -> tuple[float, ...]:
    """Each seat's exact chance to win, with the first roller chosen at random.

    It is for rules without refill: with hidden coins at any table, and with open coins for two
    players. The game is taken without its limit on rounds, and a warning says if that matters.

    Example:
        >>> round(win_chances(["threshold:4", "threshold:12"], "poker-hand")[0], 4)
        0.4208

    Args:
        agents: One for each seat, clockwise: policies, or anything else that `load_agent` takes.
        rules: A `Rules`, a preset's name, or the path of a rules file.
        num_players: If given, it must be the number of agents.
        allow_other_rules: Let an agent file play under rules that it was not trained for.
        trust_code: Let the run folder of a user's own algorithm run the class that it names.
        resume: Go on from what an interrupted call has left in the cache folder.
        progress: Called as `progress(what, done, total)` while the work goes on.

    Returns:
        The chances, by seat. They add up to 1, unless a game can go on for ever.

    Raises:
        HotDogError: If the rules are not covered or too large; or if an agent cannot be loaded, has
            memory, raises, or does not always give the same distribution over the legal actions.
    """
    if not isinstance(agents, list | tuple):
        raise HotDogError(f"win_chances takes a list of one agent a seat, not {brief(agents)}")
    seating = seat_agents(
        agents,
        rules,
        num_players,
        progress,
        allow_other_rules=allow_other_rules,
        trust_code=trust_code,
    )
    if not GameSize.of(seating.rules).finite:
        raise HotDogError(
            "exact chances need rules without refill, since a round with refill has no last draw. "
            "hotdog bench without --exact plays games instead"
        )
    choose_method("exact", seating)
    warn_if_limit_bears(seating.rules, seating.num_players)
    profile = Profile(seating.agents, seating.names, without_round_limit(seating.rules))
    values = RaceValues(profile, responses=False, moves=False)
    run(values, progress, resume)
    warn_if_games_are_long(values.from_the_start(values.tables.length), seating.rules)
    return values.by_seat(values.tables.own)
