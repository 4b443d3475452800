"""The game and its states, as OpenSpiel's Python API wants them."""

from collections import Counter
from typing import Any

import numpy as np

from hotdog_env import engine
from hotdog_env.engine import (
    DRAWING,
    MAX_KINDS,
    OPENING,
    PICKING,
    ROLLING,
    TRUNCATED,
    WON,
    coin_of,
    face_of,
    view_table,
)
from hotdog_env.game import MAX_PLAYERS, MAX_VALUE, MIN_PLAYERS, NUM_ACTIONS, Action, Rules
from hotdog_env.observation import Layout, observe_table
from hotdog_env.support import require_extra, whole_number

require_extra("openspiel", "the OpenSpiel game")

import pyspiel  # noqa: E402

# OpenSpiel's walks need an end to every run of chance, so after this many rounds in a row in which
# all draw the poop at once, the game ends with no winner.
_PARAMETERS = {"players": 2, "rules": "standard", "max_idle_rounds": 100}
_DRAWS_A_ROUND = 1000  # for the declared length. With refill there is no true bound.
_TYPE = pyspiel.GameType(
    short_name="python_hotdog",
    long_name="Casino Hot Dog",
    dynamics=pyspiel.GameType.Dynamics.SIMULTANEOUS,
    chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
    information=pyspiel.GameType.Information.PERFECT_INFORMATION,
    utility=pyspiel.GameType.Utility.ZERO_SUM,
    reward_model=pyspiel.GameType.RewardModel.TERMINAL,
    max_num_players=MAX_PLAYERS,
    min_num_players=MIN_PLAYERS,
    provides_information_state_string=True,
    provides_information_state_tensor=False,
    provides_observation_string=True,
    provides_observation_tensor=True,
    parameter_specification=_PARAMETERS,
)


class HotDogGame(pyspiel.Game):  # type: ignore[misc]
    def __init__(self, params: dict[str, Any] | None = None) -> None:
        chosen: dict[str, Any] = {**_PARAMETERS, **(params or {})}
        self.layout = Layout(Rules.load(chosen["rules"]), chosen["players"])
        self.max_idle_rounds = whole_number("max_idle_rounds", chosen["max_idle_rounds"], 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=MAX_VALUE + 1,
            num_players=self.layout.num_players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=self.layout.rules.max_rounds * _DRAWS_A_ROUND,
        )
        super().__init__(_TYPE, info, chosen)

    def new_initial_state(self) -> "HotDogState":
        return HotDogState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> "_Observer":
        return _Observer(self.layout, bool(iig_obs_type and iig_obs_type.perfect_recall))


class HotDogState(pyspiel.State):  # type: ignore[misc]
    """Chance picks the first roller, then each die's face, then each fist's coin, one at a time."""

    def __init__(self, game: HotDogGame) -> None:
        super().__init__(game)
        self.games, self.tables = game.layout.games, engine.new_tables(1)
        self._outcomes: list[int] = []  # of the roll or the opening that is under way
        self._begun, self._idle_left = False, game.max_idle_rounds

    def is_terminal(self) -> bool:
        return bool(self.tables["phase"][0] >= WON)

    def current_player(self) -> Any:
        phase = self.tables["phase"][0]
        if phase >= WON:
            return pyspiel.PlayerId.TERMINAL
        if phase in (ROLLING, OPENING):
            return pyspiel.PlayerId.CHANCE
        return int(self.tables["first"][0]) if phase == PICKING else pyspiel.PlayerId.SIMULTANEOUS

    def returns(self) -> list[float]:
        return [engine.payoff(self.games[0], self.tables[0], s) for s in range(self.num_players())]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        game, table, index = self.games[0], self.tables[0], len(self._outcomes)
        if not self._begun:
            counts = dict.fromkeys(range(self.num_players()), 1)
        elif table["phase"] == ROLLING:
            counts = Counter(game["faces"][index, : game["num_faces"][index]].tolist())
        else:
            seat = table["players"][self._drawing()[index]]
            counts = {kind: engine.in_bag(game, seat, kind) for kind in range(game["kinds"])}
        return [(key, n / sum(counts.values())) for key, n in sorted(counts.items()) if n]

    def _legal_actions(self, player: int) -> list[int]:
        legal = engine.legal_actions(self.games[0], self.tables[0], player)
        return [action for action in range(NUM_ACTIONS) if legal >> action & 1]

    def _apply_actions(self, actions: list[int]) -> None:
        engine.answer(self.games[0], self.tables[0], np.array(actions, np.uint8))
        self._idle_left = self.get_game().max_idle_rounds
        self._open_if_ready()

    def _apply_action(self, action: int) -> None:
        game, table = self.games[0], self.tables[0]
        if not self._begun:
            engine.begin(game, table, action)
            self._begun = True
        elif table["phase"] == PICKING:
            self._apply_actions([action] * self.num_players())
        elif table["phase"] == ROLLING and self._outcomes:
            engine.roll(game, table, self._outcomes.pop(), action)
        else:
            self._outcomes.append(action)
            self._open_if_ready()

    def _drawing(self) -> list[int]:
        statuses = self.tables["players"]["status"][0, : self.num_players()]
        return [seat for seat, status in enumerate(statuses) if status == DRAWING]

    def _open_if_ready(self) -> None:
        table = self.tables[0]
        if table["phase"] == OPENING and len(self._outcomes) == len(self._drawing()):
            table["players"]["fist"][self._drawing()] = self._outcomes
            engine.open_fists(self.games[0], table)
            self._outcomes = []
            self._idle_left -= table["phase"] == ROLLING and not table["decided"]
            if not self._idle_left:
                table["phase"] = TRUNCATED

    def _action_to_string(self, player: int, action: int) -> str:
        if player != pyspiel.PlayerId.CHANCE:
            return Action(action).name
        if not self._begun:
            return f"seat {action} rolls first"
        if self.tables["phase"][0] == ROLLING:
            return f"die shows {face_of(action)}"
        return f"coin {coin_of(self.games[0], action) if action < MAX_KINDS else action}"

    def __str__(self) -> str:
        """Like an observation, this leaves out the round's number and the order of the coins."""
        table = view_table(self.games[0], self.tables[0])
        if table.phase == "over":
            return f"over, won by {table.winner}"
        seats = "; ".join(
            f"space {p.position} {p.status} {p.score}{' doubled' * p.doubled} "
            f"{sorted(map(str, p.coins))}"
            for p in table.players
        )
        return f"roller {table.roller}, dice {table.dice}, {table.phase} {self._outcomes}: {seats}"


class _Observer:
    def __init__(self, layout: Layout, recall: bool) -> None:
        self._layout = layout
        self._recall = recall
        self.tensor = np.zeros(layout.width, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, seen: HotDogState, player: int) -> None:
        self.tensor[:] = observe_table(self._layout, seen.tables)[0][player]

    def string_from(self, seen: HotDogState, player: int) -> str:
        return f"seat {player}: {seen.history_str() if self._recall else seen}"


def register_games() -> None:
    """Let `pyspiel.load_game` find the game."""
    pyspiel.register_game(_TYPE, HotDogGame)
