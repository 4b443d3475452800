"""A recorded game, behind the same methods as a live one."""

from hotdog_agents import GameRecord
from hotdog_app.play.match import Step
from hotdog_app.play.outlook import Curtain, told_tables
from hotdog_env import Table
from hotdog_env.records.game_record import last_observations
from hotdog_env.render.text import YOU
from hotdog_env.support.arrays import Array


class Replay:
    """A recorded game that is stepped through as a `Match` is.

    Args:
        record: The game.
        text: A record file that holds this game alone, to be handed back by `record`.

    Raises:
        HotDogError: The recorded game breaks its rules, or nothing happened in it.
    """

    person = False

    def __init__(self, record: GameRecord, text: str) -> None:
        self.rules = record.rules
        self.names = list(record.seats)
        self._record = record
        self._text = text
        self._arrays = record.arrays()
        self._steps_played = 0
        # The frames of the opening, and then those of each step.
        self._frames: list[list[Table]] = [[]]
        for table in told_tables(record):
            if table.events[0].kind != "roll":  # a new round follows from the same decision
                self._frames.append([])
            self._frames[-1].append(table)
        self._curtain = Curtain(self.rules, person=self.names[0] == YOU)
        self._opening, _ = self._curtain.show(self._frames[0])

    @property
    def ended(self) -> bool:
        """Whether the record has no more steps. Its game may be unfinished."""
        return self._steps_played == len(self._frames) - 1

    def opening(self) -> list[Table]:
        """What happened before the first decision."""
        return self._opening

    def is_asked(self) -> bool:
        """Never: whoever watches has no decisions."""
        return False

    def show(self) -> tuple[Array, Array]:
        """Every seat's observation, float32 (seats, features), and mask, int8 (seats, 5)."""
        if self.ended:
            return last_observations(self._record)
        step = self._steps_played
        return self._arrays["observations"][step], self._arrays["masks"][step]

    def step(self, action: int) -> Step:
        """Play the next recorded step, whatever `action` is. A record holds no agent's mix."""
        actions = self._arrays["actions"][self._steps_played].tolist()
        self._steps_played += 1
        return Step(actions, [], *self._curtain.show(self._frames[self._steps_played]))

    def record(self, with_secrets: bool) -> str:
        """The whole game, which has no secret to keep from whoever gave it."""
        return self._text
