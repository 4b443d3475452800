"""What every method of judging hands back: bounds on the exploitability, and a response."""

import dataclasses

from hotdog_env.rollout import AnyPolicy

GAME_VALUE = 0.5  # what perfect play wins against itself, at two players
CONFIDENCE = 0.999  # of bounds that come from samples


@dataclasses.dataclass(frozen=True)
class Findings:
    """What a method has found so far. Figures are win rates, less an equal share of the wins.

    Attributes:
        lower: A lower bound on what the best response gains.
        upper: An upper bound.
        response: The best opponent that was found.
        gain: What that opponent gains, as nearly as is known.
        standard_error: Of `gain`, if it comes from samples.
    """

    lower: float
    upper: float
    response: AnyPolicy
    gain: float
    standard_error: float = 0.0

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
        better = max(other, self, key=lambda findings: (max(findings.lower, 0), findings.gain))
        lower = max(self.lower, other.lower)
        return dataclasses.replace(better, lower=lower, upper=min(self.upper, other.upper))
