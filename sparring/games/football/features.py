"""What a seat sees and may do. It always attacks toward +x, and most things are relative to its player.

This is plain Python: for so few players, and with caches that the engine has just emptied, NumPy is slower.
"""

import math
from enum import IntEnum
from typing import NamedTuple

from sparring.games.football.actions import DIRECTIONS, KICKS, Action, on_side
from sparring.games.football.position import GOAL, NOBODY, Control, Mode, Position

PLAYER_FEATURES = (
    *("playing", "ours", "is_me", "has_ball", "keeper", "booked", "tiredness"),
    *("x", "y", "velocity_x", "velocity_y", "speed"),
    *("from_me_x", "from_me_y", "nearness_to_me", "bearing_x", "bearing_y"),
    *("from_ball_x", "from_ball_y", "nearness_to_ball"),
)
_NEAR = 5.0  # The distance at which nearness is a half.
# From how far a kick, a shot or a slide can be meant.
_KICK_REACH, _SHOT_RANGE, _SLIDE_REACH = 8.0, 40.0, 8.0


class Owner(IntEnum):
    NOBODY = 0
    ME = 1
    MATE = 2
    RIVAL = 3


class Facts(NamedTuple):
    x: float
    y: float
    velocity_x: float
    velocity_y: float
    speed: float
    ball_x: float  # This and the other places are measured from the player.
    ball_y: float
    ball_nearness: float
    ball_velocity_x: float
    ball_velocity_y: float
    ball_height: float
    ball_climb: float
    goal_distance: float
    goal_bearing: float
    rival_x: float  # The nearest.
    rival_y: float
    rival_nearness: float
    keeper_x: float  # Theirs.
    keeper_y: float
    sprinting: float
    dribbling: float
    kick_age: float
    lead: float
    steps_left: float


class Situation(NamedTuple):
    mode: int
    owner: int
    direction: int  # The Action that is held, or IDLE.
    kick: int  # Counted from 1 among KICKS, or 0.


SITUATION_SIZES = Situation(len(Mode), len(Owner), len(DIRECTIONS) + 1, len(KICKS) + 1)


def observe(position: Position, control: Control, timed: bool) -> tuple[list[float], Facts, Situation]:
    """The first is each player's PLAYER_FEATURES, end to end.

    Args:
        timed: the clock is part of the game. A drill's time limit is not.
    """
    players, side, me, owner = position.players, control.side, control.player, position.owner
    turn = -1 if side else 1
    ball = turn * position.ball
    here, velocity = (ball, 0j) if me == NOBODY else (turn * players[me].place, turn * players[me].velocity)
    rows: list[float] = []
    rival, keeper = complex(2 * GOAL), 0j
    for number, (its_side, is_keeper, place, motion, playing, booked, tiredness) in enumerate(players):
        place, motion = turn * place, turn * motion
        from_me, from_ball = place - here, place - ball
        distance = abs(from_me)
        bearing = from_me / (distance or 1)
        rows += (playing, its_side == side, number == me, number == owner, is_keeper, booked, tiredness)
        rows += (place.real, place.imag, motion.real, motion.imag, abs(motion))
        rows += (from_me.real, from_me.imag, _nearness(distance), bearing.real, bearing.imag)
        rows += (from_ball.real, from_ball.imag, _nearness(abs(from_ball)))
        if playing and its_side != side:
            rival = from_me if distance < abs(rival) else rival
            keeper = from_me if is_keeper else keeper
    to_ball, to_goal, ball_velocity = ball - here, GOAL - here, turn * position.ball_velocity
    facts = Facts(
        *(here.real, here.imag, velocity.real, velocity.imag, abs(velocity)),
        *(to_ball.real, to_ball.imag, _nearness(abs(to_ball)), ball_velocity.real, ball_velocity.imag),
        *(position.ball_height, position.ball_climb, abs(to_goal), math.atan2(to_goal.imag, to_goal.real)),
        *(rival.real, rival.imag, _nearness(abs(rival)), keeper.real, keeper.imag),
        *(control.sprinting, control.dribbling, control.kick_age),
        *(turn * (position.score[0] - position.score[1]), timed * position.steps_left),
    )
    if owner in (NOBODY, me):
        who = Owner.NOBODY if owner == NOBODY else Owner.ME
    else:
        who = Owner.MATE if players[owner].side == side else Owner.RIVAL
    kick = control.kick and KICKS.index(control.kick) + 1
    return rows, facts, Situation(position.mode, who, on_side(side, control.direction), kick)


def legal_actions(facts: Facts, situation: Situation) -> list[bool]:
    """Leaves out what would have no effect, or cannot be meant."""
    ball_distance, owner = math.hypot(facts.ball_x, facts.ball_y), situation.owner
    may_kick = owner == Owner.ME or (owner == Owner.NOBODY and ball_distance < _KICK_REACH)
    legal = [True] * len(Action)
    legal[Action.LONG_PASS] = legal[Action.HIGH_PASS] = legal[Action.SHORT_PASS] = may_kick
    legal[Action.SHOT] = may_kick and facts.goal_distance < _SHOT_RANGE
    legal[Action.SPRINT], legal[Action.RELEASE_SPRINT] = not facts.sprinting, bool(facts.sprinting)
    legal[Action.DRIBBLE] = owner == Owner.ME and not facts.dribbling
    legal[Action.RELEASE_DRIBBLE] = bool(facts.dribbling)
    legal[Action.RELEASE_DIRECTION] = situation.direction != Action.IDLE
    legal[Action.SLIDING] = owner == Owner.RIVAL and ball_distance < _SLIDE_REACH
    legal[Action.BUILTIN_AI] = False  # It is for the bot `builtin`.
    return legal


def _nearness(distance: float) -> float:
    """From 1 down to 0. Unlike the distance, it tells one metre from two as clearly as ten from fifty."""
    return _NEAR / (_NEAR + distance)
