"""What the methods that give bounds hand back: bounds on the exploitability, and a response.

Such a method is a generator that yields ever better `Findings`. So it can be stopped by the clock
or by Ctrl-C, and what it last yielded still holds.
"""

import dataclasses
import warnings
from collections.abc import Iterator

from hotdog_agents.budget import Budget, OutOfTimeError
from hotdog_env.rollout.policy import AnyPolicy
from hotdog_env.support.errors import HotDogError, OutOfCallsError

GAME_VALUE = 0.5  # what perfect play wins against itself, at two players
CONFIDENCE = 0.999  # of bounds that come from samples
ROUNDING = 1e-9  # by which bounds may cross through floating-point error alone
USELESS_ERROR = 0.5  # a gain with this standard error could be anything


@dataclasses.dataclass(frozen=True)
class Findings:
    """What a method has found so far. Figures are win rates, less an equal share of the wins.

    Attributes:
        lower: A lower bound on what the best response gains.
        upper: An upper bound.
        response: The best opponent that was found.
        gain: What that opponent gains, as nearly as is known.
        standard_error: Of `gain`, if it comes from samples.
        seats: For a profile, each seat's own findings. The figures above are their means.
        win_chances: For a profile, each seat's when all keep to it.
    """

    lower: float
    upper: float
    response: AnyPolicy
    gain: float
    standard_error: float = 0.0
    seats: tuple["Findings", ...] = ()
    win_chances: tuple[float, ...] = ()

    @classmethod
    def trivial(cls, agent: AnyPolicy, num_players: int) -> "Findings":
        """What is known before any work: a response wins from its share of the games to all."""
        return cls(lower=0.0, upper=1 - 1 / num_players, response=agent, gain=0.0)

    @property
    def gap(self) -> float:
        """How far apart the bounds are."""
        return self.upper - self.lower

    def narrowed_by(self, other: "Findings") -> "Findings":
        """The tighter of each bound, with the response that is surest to gain, or gains most."""
        better = max(other, self, key=Findings._merit)
        lower = max(self.lower, other.lower)
        return dataclasses.replace(better, lower=lower, upper=min(self.upper, other.upper))

    def _merit(self) -> tuple[float, bool, float]:
        return max(self.lower, 0), self.standard_error < USELESS_ERROR, self.gain


def last_findings(
    method: Iterator[Findings], trivial: Findings, budget: Budget
) -> tuple[Findings, bool]:
    """A method's last findings, narrowed by the trivial ones; and whether Ctrl-C stopped it.

    Time does not stop it before its first findings. If Ctrl-C comes before them, or an agent's
    calls run out, that is raised.
    """
    findings = trivial
    interrupted = False
    try:
        for found in method:
            findings = trivial.narrowed_by(found)
            budget.has_result = True
    except OutOfTimeError:
        pass
    except OutOfCallsError as error:
        if findings is trivial:
            raise
        warnings.warn(f"these are the bounds so far: {error}", stacklevel=3)
    except KeyboardInterrupt:
        if findings is trivial:
            raise
        interrupted = True

    if findings.lower > findings.upper + ROUNDING:
        raise HotDogError(
            f"the bounds cross: the lower is {findings.lower:.6g} and the upper "
            f"{findings.upper:.6g}, so one of them is wrong. Try another seed, and check that the "
            "agent always gives the same probabilities for the same observation"
        )
    return findings, interrupted
