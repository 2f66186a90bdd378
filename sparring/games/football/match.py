"""One engine's episodes: it takes each seat's action, and tells the position and how an episode ends."""

from collections.abc import Sequence
from typing import Any

from sparring.games.football.actions import DIRECTIONS, KICKS, Action, on_side
from sparring.games.football.engine import borrow_engine, kick_off, library, resume, return_engine
from sparring.games.football.position import (
    METRES_X,
    METRES_Y,
    NOBODY,
    STEPS_PER_S,
    Control,
    Mode,
    Player,
    Position,
)
from sparring.games.football.scenario import Scenario

# The engine waits for ever at a set piece. After so many steps the built-in AI takes it.
SET_PIECE_STEPS = 20
_KICK_STEPS = 15  # A kick that was asked for has been made or given up by then.
_KEEPER = 0  # The engine's role.


class Match:
    """
    Attributes:
        decided: the rules have ended the episode, by full time or by the end of a drill's attack.
        out_of_time: a drill has reached its time limit.
    """

    position: Position

    def __init__(self) -> None:
        self._engine = borrow_engine()
        self._orders = [getattr(library().e_BackendAction, action.name.lower()) for action in Action]

    def start(self, scenario: Scenario, seed: int) -> None:
        self._scenario, config = scenario, scenario.configure(seed)
        self._seats = [(side, number) for side in (0, 1) for number in range(scenario.seats[side])]
        self._keepers = [
            [int(each.role) == _KEEPER for each in team] for team in (config.left_team, config.right_team)
        ]
        self._ends_on_turnover = config.end_episode_on_possession_change
        self._kicks = [(Action.IDLE.value, 0)] * len(self._seats)
        self._directions = [Action.IDLE.value] * len(self._seats)
        self._waited, self._side_in_possession = 0, NOBODY
        self.decided = self.out_of_time = False
        self.position = self._read(kick_off(self._engine, config))

    def step(self, actions: Sequence[int]) -> None:
        """Takes each seat's action, as that seat sees the pitch."""
        for seat, ((side, number), action) in enumerate(zip(self._seats, actions, strict=True)):
            action = Action.BUILTIN_AI if self._waited >= SET_PIECE_STEPS else on_side(side, action)
            self._engine.perform_action(self._orders[action], not side, number)
            kick, age = self._kicks[seat]
            if action in DIRECTIONS:
                self._directions[seat] = action
            if action in KICKS:
                self._kicks[seat] = action, 0
            elif kick:
                self._kicks[seat] = (kick, age + 1) if age < _KICK_STEPS else (Action.IDLE, 0)
        self._engine.step()
        info = self._engine.get_info()
        if self._scenario.is_drill:
            scored = bool(info.left_goals or info.right_goals)
            self.decided = scored or not info.is_in_play or self._changed_hands(info.ball_owned_team)
            self.out_of_time = not self.decided and info.step >= self._scenario.steps
        else:
            info = resume(self._engine, info)
            self.decided = info.step >= self._scenario.steps
        self.position = self._read(info)
        self._waited = self._waited + 1 if self.position.mode != Mode.NORMAL else 0

    def close(self) -> None:
        if self._engine is not None:
            return_engine(self._engine)
            self._engine = None

    def _changed_hands(self, side: int) -> bool:
        before = self._side_in_possession
        if side != NOBODY:
            self._side_in_possession = side
        return self._ends_on_turnover and before not in (NOBODY, self._side_in_possession)

    def _read(self, info: Any) -> Position:
        players = []
        # By index: iterating over one of the engine's lists ends in a C++ exception, which is slow.
        for side, team in enumerate((info.left_team, info.right_team)):
            for number, keeper in enumerate(self._keepers[side]):
                each = team[number]
                motion = _metres(each.position), _metres(each.direction) * STEPS_PER_S
                players.append(
                    Player(side, keeper, *motion, each.is_active, each.has_card, each.tired_factor)
                )
        ball, flight = info.ball_position, info.ball_direction
        return Position(
            players=players,
            ball=_metres(ball),
            ball_velocity=_metres(flight) * STEPS_PER_S,
            ball_height=ball[2],
            ball_climb=flight[2] * STEPS_PER_S,
            owner=self._player(info.ball_owned_team, info.ball_owned_player),
            mode=int(info.game_mode),
            score=(info.left_goals, info.right_goals),
            steps_left=self._scenario.steps - info.step,
            controls=[self._control(info, seat) for seat in range(len(self._seats))],
        )

    def _control(self, info: Any, seat: int) -> Control:
        side, number = self._seats[seat]

        def held(action: int) -> bool:
            return bool(self._engine.sticky_action_state(self._orders[action], not side, number))

        controllers = info.right_controllers if side else info.left_controllers
        player = self._player(side, controllers[number].controlled_player)
        latest = self._directions[seat]  # The engine lets go of it by itself too.
        direction = latest if latest and held(latest) else Action.IDLE
        return Control(side, player, direction, held(Action.SPRINT), held(Action.DRIBBLE), *self._kicks[seat])

    def _player(self, side: int, number: int) -> int:
        return NOBODY if number == NOBODY else number + side * self._scenario.squads[0]


def _metres(vector: Any) -> complex:
    return complex(vector[0] * METRES_X, vector[1] * METRES_Y)
