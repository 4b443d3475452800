"""The game for OpenSpiel. After this import, `pyspiel.load_game("python_hotdog_v1")` finds it.

In `python_hotdog_v1` every decision is simultaneous, and a seat with nothing to decide passes with
STOP, as OpenSpiel's learners need. In `python_hotdog_turns` the seats choose in turn, each in
secret; it is for algorithms that need a sequential game, such as ISMCTS.

`information_state_string` has perfect recall. `information_state_tensor` recalls the present round
and no earlier one, so the game's type does not claim to provide it.

It needs the extra `[openspiel]`. It has explicit chance, and is played on the engine's own rules.
Its parameters are:

    players: 2 to 4.
    rules: A preset, or the path of a rules file.
    max_idle_rounds: OpenSpiel needs every run of chance to end. So after this many rounds in a
        row in which all draw the poop at once, the game ends with no winner.
"""

import contextlib
import math
from collections import Counter
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from hotdog_env.engine import rules as engine
from hotdog_env.engine.compose import new_tables
from hotdog_env.engine.state import (
    DECIDING,
    DRAWING,
    MAX_KINDS,
    OPENING,
    PICKING,
    POOP,
    ROLLING,
    TRUNCATED,
    WON,
    coin_of,
    face_of,
)
from hotdog_env.engine.steps import payoff
from hotdog_env.engine.viewing import view_table
from hotdog_env.game.actions import DRAW, NUM_ACTIONS, STOP, Action
from hotdog_env.game.rules import MAX_PLAYERS, MAX_VALUE, MIN_PLAYERS, Rules
from hotdog_env.game.views import Table, seen_by
from hotdog_env.observation.fields import most_draws
from hotdog_env.observation.layout import Layout
from hotdog_env.observation.writer import observe_table
from hotdog_env.support.errors import HotDogError, require_extra, whole_number

require_extra("openspiel", "the OpenSpiel game")

import pyspiel  # noqa: E402

__all__: list[str] = []

_PARAMETERS = {"players": 2, "rules": "standard", "max_idle_rounds": 100}
_SINGLE_PLAYER = pyspiel.PrivateInfoType.SINGLE_PLAYER
# The flags of one seat at one opening of fists. One for each kind of coin follows them.
_STOPPED, _REFILLED, _FACE_DOWN, _FIRST_KIND = range(4)
_DRAWS_A_ROUND = 1000  # for the declared length. With refill there is no true bound.


def _game_type(game: type["HotDogGame"], hidden: bool = False) -> Any:
    kinds = pyspiel.GameType.Information
    dynamics = pyspiel.GameType.Dynamics
    has_secrets = hidden or game.in_turns
    return pyspiel.GameType(
        short_name=game.short_name,
        long_name="Casino Hot Dog",
        dynamics=dynamics.SEQUENTIAL if game.in_turns else dynamics.SIMULTANEOUS,
        chance_mode=pyspiel.GameType.ChanceMode.EXPLICIT_STOCHASTIC,
        information=kinds.IMPERFECT_INFORMATION if has_secrets else kinds.PERFECT_INFORMATION,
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
    """`python_hotdog_v1`, in which every decision is simultaneous and idle seats pass."""

    short_name: ClassVar[str] = "python_hotdog_v1"
    in_turns: ClassVar[bool] = False

    def __init__(self, params: dict[str, Any] | None = None, rules: Rules | None = None) -> None:
        """`rules`, if given, are those that the parameter named when the game was pickled."""
        self._params: dict[str, Any] = {**_PARAMETERS, **(params or {})}
        rules = rules or Rules.load(self._params["rules"])
        self.layout = Layout(rules, self._params["players"])
        self.max_idle_rounds = whole_number("max_idle_rounds", self._params["max_idle_rounds"], 1)
        info = pyspiel.GameInfo(
            num_distinct_actions=NUM_ACTIONS,
            max_chance_outcomes=MAX_VALUE + 1,
            num_players=self.layout.num_players,
            min_utility=-1.0,
            max_utility=1.0,
            utility_sum=0.0,
            max_game_length=rules.max_rounds * _DRAWS_A_ROUND,
        )
        super().__init__(_game_type(type(self), rules.hidden), info, self._params)

    def new_initial_state(self) -> "HotDogState":
        return _StateInTurns(self) if self.in_turns else HotDogState(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        wanted = iig_obs_type or pyspiel.IIGObservationType(perfect_recall=False)
        own_eyes = wanted.public_info and wanted.private_info == _SINGLE_PLAYER
        if own_eyes or not (self.layout.rules.hidden or self.in_turns):
            return _Observer(self.layout, wanted.perfect_recall)
        if wanted.perfect_recall:
            raise HotDogError("where there are secrets, only a single player's observer has recall")
        return _FactoredObserver(wanted)

    def __reduce__(self) -> tuple[Any, ...]:
        # OpenSpiel's own pickling gives back an object without its Python attributes.
        return type(self), (self._params, self.layout.rules)


class HotDogGameInTurns(HotDogGame):
    """`python_hotdog_turns`, in which the seats that have a decision close their fists in turn.

    OpenSpiel's own `convert_to_turn_based` does the same, but loses `resample_from_infostate`.
    """

    short_name = "python_hotdog_turns"
    in_turns = True


class HotDogState(pyspiel.State):  # type: ignore[misc]
    """Chance picks the first roller, then each die's face, then each fist's coin, one at a time."""

    def __init__(self, game: HotDogGame) -> None:
        super().__init__(game)
        self.games = game.layout.games
        self.tables = new_tables(1)
        self._begun = False
        self._outcomes: list[int] = []  # of the roll or the opening that is under way
        self._idle_rounds_left = game.max_idle_rounds
        # Of this round: (the opening's number, seat, flag). A tuple, as states are often copied.
        self.round_so_far: tuple[tuple[int, int, int], ...] = ()
        self._hidden = game.layout.rules.hidden
        # Where there are secrets: for each seat, all that it has seen since the game began.
        self._memories = ["" for _ in self._seats] if self._hidden or game.in_turns else []

    def is_terminal(self) -> bool:
        return self._phase >= WON

    def current_player(self) -> Any:
        if self._phase >= WON:
            return pyspiel.PlayerId.TERMINAL
        if self._phase in (ROLLING, OPENING):
            return pyspiel.PlayerId.CHANCE
        return pyspiel.PlayerId.SIMULTANEOUS

    def returns(self) -> list[float]:
        return [payoff(self.games[0], self.tables[0], seat) for seat in self._seats]

    def chance_outcomes(self) -> list[tuple[int, float]]:
        game = self.games[0]
        index = len(self._outcomes)
        if not self._begun:
            counts = dict.fromkeys(self._seats, 1)
        elif self._phase == ROLLING:
            counts = Counter(game["faces"][index, : game["num_faces"][index]].tolist())
        else:
            player = self.tables[0]["players"][self._next_drawer()]
            counts = {kind: engine.in_bag(game, player, kind) for kind in range(game["kinds"])}
        total = sum(counts.values())
        return [(outcome, count / total) for outcome, count in sorted(counts.items()) if count]

    def legal_actions_mask(self, *player: int) -> list[int]:
        """As OpenSpiel's, which would write past its five flags for a joint action."""
        asked = player[0] if player else self.current_player()
        if asked == pyspiel.PlayerId.SIMULTANEOUS:
            raise HotDogError("at a simultaneous node, ask for one player's mask")
        mask: list[int] = super().legal_actions_mask(*player)
        return mask

    def view(self) -> Table:
        """The table as a spectator sees it."""
        return view_table(self.games[0], self.tables[0])

    def seen_from(self, seat: int | None) -> str:
        """The table as this seat sees it now, or an onlooker."""
        if not self._hidden:
            return _describe(self.view(), self._outcomes)
        return _describe(seen_by(self.view(), self.get_game().layout.rules, seat), [])

    def recalled_by(self, seat: int) -> str:
        """The seat's information state: the same for two histories that it cannot tell apart."""
        return self._memories[seat] if self._memories else str(self.history_str())

    def resample_from_infostate(self, player: int, sampler: Callable[[], float]) -> "HotDogState":
        """A state that this player cannot tell from this one, as ISMCTS needs.

        The rivals' face-down coins are dealt again, each deal as likely as the bags make it.

        Args:
            player: Who is searching.
            sampler: Gives numbers from 0 to 1.
        """
        while True:
            with contextlib.suppress(_IllegalActionError):  # a rival stopped on a lone doubler
                return self._dealt_again(self.full_history(), player, sampler)

    def _dealt_again(
        self, steps: list[Any], player: int, sampler: Callable[[], float]
    ) -> "HotDogState":
        """Play these steps of the history again, with other coins for the player's rivals."""
        is_face_down = self._hidden and self._phase in (OPENING, DECIDING)
        state: HotDogState = self.get_game().new_initial_state()
        history = iter(steps)
        for step in history:
            action = step.action
            if state.is_simultaneous_node() and step.player != pyspiel.PlayerId.SIMULTANEOUS:
                state.apply_actions([action, *(next(history).action for _ in self._seats[1:])])
                continue
            is_coin = state._phase == OPENING and action != POOP
            is_this_round = state.tables["round"] == self.tables["round"]
            if is_face_down and is_coin and is_this_round and state._next_drawer() != player:
                action = state._safe_coin(sampler())
            state.apply_action(action)
        return state

    def _safe_coin(self, uniform: float) -> int:
        """The next drawer's coin, given that it is no poop."""
        kinds, chances = np.transpose([each for each in self.chance_outcomes() if each[0] != POOP])
        return int(kinds[np.searchsorted(chances.cumsum()[:-1], uniform * chances.sum(), "right")])

    def _next_drawer(self) -> int:
        return self._drawing()[len(self._outcomes)]

    def _note(self, seat: int, flag: int) -> None:
        """Add to the round what a seat does at the coming opening."""
        opening = int(self.tables["players"]["draws"][0, seat])
        self.round_so_far += ((opening, seat, flag),)

    def _remember(self, actions: Any = ()) -> None:
        """Add to the memories the actions just played, which are public, and each seat's view."""
        for seat in range(len(self._memories)):
            self._memories[seat] += f"{list(actions)} {self.seen_from(seat)}\n"

    @property
    def _phase(self) -> int:
        return int(self.tables["phase"][0])

    @property
    def _seats(self) -> range:
        return range(self.num_players())

    def _drawing(self) -> list[int]:
        statuses = self.tables["players"]["status"][0]
        return [seat for seat in self._seats if statuses[seat] == DRAWING]

    def _legal_actions(self, player: int) -> list[int]:
        if player == pyspiel.PlayerId.SIMULTANEOUS:
            return list(range(math.prod(len(self._legal_actions(seat)) for seat in self._seats)))
        whole_number("player", player, 0, self.num_players() - 1)
        legal = engine.legal_actions(self.games[0], self.tables[0], player)
        return [action for action in range(NUM_ACTIONS) if legal >> action & 1]

    def _split_joint_action(self, joint: int) -> list[int]:
        """Each seat's action. OpenSpiel numbers joint actions with seat 0's as the lowest digit."""
        actions = []
        for seat in self._seats:
            legal = self._legal_actions(seat)
            joint, digit = divmod(joint, len(legal))
            actions.append(legal[digit])
        return actions

    def _apply_actions(self, actions: list[int]) -> None:
        if self._phase not in (DECIDING, PICKING) or len(actions) != self.num_players():
            raise HotDogError("apply_actions takes an action for each player, at a decision")
        table = self.tables[0]
        played = np.full(len(actions), STOP, np.uint8)
        for seat, action in enumerate(actions):
            if engine.is_asked(table, seat):
                _check_among(action, self._legal_actions(seat))
                played[seat] = action
            if engine.is_deciding(table, seat) and action != DRAW:
                self._note(seat, _STOPPED if action == STOP else _REFILLED)
        engine.answer(self.games[0], table, played)
        self._remember(played.tolist())
        self._idle_rounds_left = self.get_game().max_idle_rounds
        self._open_if_ready()

    def _apply_action(self, action: int) -> None:
        _check_among(action, self.legal_actions())
        if self.is_simultaneous_node():
            self._apply_actions(self._split_joint_action(action))
        elif self._phase == PICKING:
            self._apply_actions([action] * self.num_players())
        elif not self._begun:
            engine.begin(self.games[0], self.tables[0], action)
            self._begun = True
        elif self._phase == ROLLING and self._outcomes:
            engine.roll(self.games[0], self.tables[0], self._outcomes.pop(), action)
            self.round_so_far = ()
        else:
            self._outcomes.append(action)
            self._open_if_ready()

    def _open_if_ready(self) -> None:
        """Open the fists, once chance has put a coin in each that draws."""
        table = self.tables[0]
        if self._phase != OPENING or len(self._outcomes) < len(self._drawing()):
            return
        for seat, kind in zip(self._drawing(), self._outcomes, strict=True):
            table["players"]["fist"][seat] = kind
            self._note(seat, _FIRST_KIND + kind)
        engine.open_fists(self.games[0], table)
        self._outcomes = []
        self._remember()
        if self._phase == ROLLING and not table["decided"]:
            self._idle_rounds_left -= 1
        if not self._idle_rounds_left:
            table["phase"] = TRUNCATED

    def _action_to_string(self, player: int, action: int) -> str:
        if player == pyspiel.PlayerId.SIMULTANEOUS:
            return ", ".join(Action(each).name for each in self._split_joint_action(action))
        if player != pyspiel.PlayerId.CHANCE:
            return Action(action).name
        if not self._begun:
            return f"seat {action} rolls first"
        if self._phase == ROLLING:
            return f"die shows {face_of(action)}"
        return f"coin {coin_of(self.games[0], action) if action < MAX_KINDS else action}"

    def __str__(self) -> str:
        return _describe(self.view(), self._outcomes)


class _StateInTurns(HotDogState):
    """Holds each seat's choice apart from all that can be observed, until the last has chosen."""

    def __init__(self, game: HotDogGame) -> None:
        super().__init__(game)
        self._choices: dict[int, int] = {}

    def current_player(self) -> Any:
        return next(iter(self._waiting()), super().current_player())

    def _waiting(self) -> list[int]:
        asked = (seat for seat in self._seats if engine.is_asked(self.tables[0], seat))
        return [seat for seat in asked if seat not in self._choices]

    def _apply_action(self, action: int) -> None:
        if not (waiting := self._waiting()):
            super()._apply_action(action)
            return
        _check_among(action, self._legal_actions(waiting[0]))
        self._choices[waiting[0]] = action
        if len(waiting) == 1:
            choices, self._choices = self._choices, {}
            self._apply_actions([choices.get(seat, STOP) for seat in self._seats])

    def _dealt_again(
        self, steps: list[Any], player: int, sampler: Callable[[], float]
    ) -> HotDogState:
        """A rival's closed fist is a secret too. Each of its legal choices is as likely."""
        state = super()._dealt_again(steps[: len(steps) - len(self._choices)], player, sampler)
        for seat, choice in self._choices.items():
            legal = [choice] if seat == player else state.legal_actions()
            state.apply_action(legal[min(int(sampler() * len(legal)), len(legal) - 1)])
        return state

    def __str__(self) -> str:
        return f"{super().__str__()}; chosen {self._choices}"


class _Observer:
    """Gives a seat's observation, or with `perfect_recall` its information state.

    The information state's string forgets nothing. Its tensor has the observation and, as
    `this_round`, what each seat did at each opening of fists in the present round alone.
    """

    def __init__(self, layout: Layout, perfect_recall: bool) -> None:
        self._layout = layout
        self._perfect_recall = perfect_recall
        openings = most_draws(layout.rules) if perfect_recall else 0
        shape = (openings, layout.num_players, _FIRST_KIND + layout.games["kinds"][0])
        self.tensor = np.zeros(layout.width + math.prod(shape), np.float32)
        self.dict = {"observation": self.tensor[: layout.width]}
        self._this_round = self.tensor[layout.width :].reshape(shape)
        if perfect_recall:
            self.dict["this_round"] = self._this_round

    def set_from(self, state: HotDogState, player: int) -> None:
        observations, _ = observe_table(self._layout, state.tables)
        self.dict["observation"][:] = observations[player]
        self._this_round[:] = 0
        for opening, seat, flag in state.round_so_far:
            place = (seat - player) % self._layout.num_players
            is_face_down = place >= self._layout.hands and flag > _FIRST_KIND + POOP
            if opening < len(self._this_round):
                self._this_round[opening, place, _FACE_DOWN if is_face_down else flag] = 1

    def string_from(self, state: HotDogState, player: int) -> str:
        known = state.recalled_by(player) if self._perfect_recall else state.seen_from(player)
        return f"seat {player}: {known}"


class _FactoredObserver:
    """What is public, or some seats' own coins, or both. It has strings alone."""

    tensor = None

    def __init__(self, wanted: Any) -> None:
        self._wanted = wanted
        self.dict: dict[str, Any] = {}

    def set_from(self, state: HotDogState, player: int) -> None:
        """There is no tensor to set."""

    def string_from(self, state: HotDogState, player: int) -> str:
        parts = [state.seen_from(None)] if self._wanted.public_info else []
        for seat, hand in enumerate(state.view().players):
            whose = self._wanted.private_info
            if whose == pyspiel.PrivateInfoType.ALL_PLAYERS or (whose, seat) == (
                _SINGLE_PLAYER,
                player,
            ):
                parts.append(f"seat {seat} has {hand.score} {sorted(map(str, hand.coins))}")
        return "; ".join(parts)


class _IllegalActionError(HotDogError):
    """An action that is not among the legal ones."""


def _describe(table: Table, outcomes: list[int]) -> str:
    """Like an observation, this leaves out the round's number and the order of the coins."""
    if table.phase == "over":
        return f"over, won by {table.winner}"
    seats = "; ".join(
        f"space {player.position} {player.status} {player.score}"
        f"{' doubled' if player.doubled else ''} {sorted(map(str, player.coins))}"
        for player in table.players
    )
    return f"roller {table.roller}, dice {table.dice}, {table.phase} {outcomes}: {seats}"


def _check_among(action: int, legal: list[int]) -> None:
    if action not in legal:
        raise _IllegalActionError(f"illegal action {action}: the legal ones are {legal}")


for _game in (HotDogGame, HotDogGameInTurns):
    pyspiel.register_game(_game_type(_game), _game)
