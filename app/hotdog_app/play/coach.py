"""The coach of a two-player game: seat 0's chance of winning, and what has moved it.

A chance is worked out from one seat's observation, so with hidden coins it is the chance as far as
that seat can know, against a rival who has played perfectly. Only `review` reads the rival's.
"""

import contextlib
import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

from hotdog_agents import load_agent
from hotdog_agents.solver.explanation import Explanation, explain_position
from hotdog_agents.solver.model.value_function import ValueFunction
from hotdog_app.play.decisions import PUPIL, RIVAL, Decision, best_actions
from hotdog_app.play.outlook import awaits_decision
from hotdog_app.play.review import Ledger, ledger_of
from hotdog_env import Action, HotDogError, Rules, Table
from hotdog_env.engine.rules import score
from hotdog_env.support.common import Array

LEAST_SHARE = 1e-6  # of perfect play's moves; anything less is the solver's own error


class Turn(NamedTuple):
    """A step that has been played."""

    table: Table  # the last one that was shown before it
    observations: Array  # (2, features): what each seat saw then
    actions: Sequence[int]  # by seat


class Coach:
    """Explains the positions of one game, and reviews its decisions."""

    def __init__(self, value_function: ValueFunction) -> None:
        self._value_function = value_function
        self._explained: dict[bytes, Explanation] = {}  # a page asks again after every move

    def explain(self, observation: Array) -> Explanation:
        """The position that a float32 (features,) observation shows, from the observer's seat."""
        key = observation.tobytes()
        if key not in self._explained:
            self._explained[key] = explain_position(self._value_function, observation)
        return self._explained[key]

    def chance_at(self, table: Table, observation: Array | None) -> float:
        """The pupil's chance to win at a table that a step gave, knowing nothing of what follows.

        `observation` is the pupil's, and is read only if the table awaits a decision.
        """
        if table.phase == "over":
            return float(table.winner == PUPIL)
        if not awaits_decision(table):
            return self._chance_between_rounds(table)
        assert observation is not None, "a table that awaits a decision has an observation"
        return max(self.explain(observation).chances.values())

    def review(self, turns: Sequence[Turn], last: Table, observation: Array | None) -> Ledger:
        """Split a game's outcome into mistakes and luck, up to the `last` table.

        It leaves out what the rival did with coins that still lie face down. `observation` is as
        for `chance_at`.
        """
        face_down = last.players[RIVAL].score is None
        decisions = []
        for number, turn in enumerate(turns):
            decisions.append(self._decision(number, turn, PUPIL))
            if not (face_down and turn.table.round == last.round):
                decisions.append(self._decision(number, turn, RIVAL))
        truncated = last.phase == "over" and last.winner is None
        start = turns[0].table if turns else last
        by_first_roller = [self._chance_before_roll(start, roller) for roller in (PUPIL, RIVAL)]
        lost_to_limit = self._chance_between_rounds(last) if truncated else None
        end = self.chance_at(last, observation)
        return ledger_of(decisions, sum(by_first_roller) / 2, end, lost_to_limit)

    def _chance_between_rounds(self, table: Table) -> float:
        """At the end of a round, or where a record breaks off with the dice alone."""
        has_ended = any(player.coins for player in table.players)
        return self._chance_before_roll(table, 1 - table.roller if has_ended else table.roller)

    def _chance_before_roll(self, table: Table, roller: int) -> float:
        """With the dogs where they are, and this seat about to throw the dice."""
        spaces = (table.players[roller].position, table.players[1 - roller].position)
        rollers_chance = float(self._value_function.values[spaces])
        return rollers_chance if roller == PUPIL else 1 - rollers_chance

    def _decision(self, number: int, turn: Turn, seat: int) -> Decision:
        observation = turn.observations[seat]
        players = list(turn.table.players)
        if players[seat].score is None:  # it lay face down, but its owner decided by it
            own = self._value_function.reader.read(observation[None])["players"][0, 0]
            players[seat] = dataclasses.replace(players[seat], score=score(own))
        table = dataclasses.replace(turn.table, players=tuple(players))
        action = Action(turn.actions[seat])
        explanation = self.explain(observation)
        # After a slip, perfect play keeps to the answer that deters it, though another is best.
        if action in best_actions(explanation) or explanation.mix[action] >= LEAST_SHARE:
            return Decision(number, table, seat, action, explanation, cost=0.0)
        cost = max(explanation.chances.values()) - explanation.chances[action]
        return Decision(number, table, seat, action, explanation, cost)


class StandIn:
    """Where there is no perfect play: the moves of the strongest shipped agent, called `name`."""

    def __init__(self, rules: Rules, num_players: int) -> None:
        for name in ("trained", "generalist", "odds"):
            with contextlib.suppress(HotDogError):
                self._policy = load_agent(name, rules, num_players)
                self.name = name
                break

    def mix(self, observation: Array, mask: Array) -> dict[Action, float]:
        """How often it takes each legal action, given one seat's observation and mask."""
        chances = self._policy.probabilities(observation[None], mask[None])[0]
        return {action: float(chances[action]) for action in Action if mask[action]}
