"""Scripted players. They read only what a policy sees, so they also play games that are isolated."""

from collections.abc import Callable
from typing import Any

import numpy as np

from sparring import Decision, Turn
from sparring.games.football.actions import Action, toward
from sparring.games.football.features import Facts, Owner, Situation
from sparring.games.football.position import GOAL, Mode
from sparring.games.football.spec import ACTION, FACTS, SITUATION

# In metres.
_SHOOTING_RANGE, _PRESSED, _OWN_THIRD, _WING = 20.0, 4.0, -18.0, 16.0
_LOOK_AHEAD_S = 0.4

Rule = Callable[[Facts, Situation], int]


class Scripted:
    def __init__(self, rule: Rule, env: Any, seeds: np.random.SeedSequence) -> None:
        self._rule = rule

    def decide(self, turn: Turn) -> Decision:
        seen = zip(
            turn.observations[FACTS.name].tolist(), turn.observations[SITUATION.name].tolist(), strict=True
        )
        actions = [[self._rule(Facts(*facts), Situation(*situation))] for facts, situation in seen]
        return Decision({ACTION.name: np.array(actions)})


def idle(facts: Facts, situation: Situation) -> int:
    return Action.IDLE


def builtin(facts: Facts, situation: Situation) -> int:
    return Action.BUILTIN_AI


def striker(facts: Facts, situation: Situation) -> int:
    """Chases the ball, runs at the goal and shoots. It clears under pressure, and crosses from a wing."""
    to_goal = GOAL - complex(facts.x, facts.y)
    if situation.mode != Mode.NORMAL:
        shoots = situation.mode in (Mode.PENALTY, Mode.FREE_KICK) and abs(to_goal) < _SHOOTING_RANGE
        kick = Action.HIGH_PASS if situation.mode in (Mode.CORNER, Mode.GOAL_KICK) else Action.SHORT_PASS
        if situation.owner == Owner.RIVAL:
            return Action.IDLE
        return _facing(situation, to_goal, Action.SHOT if shoots else kick)
    if situation.owner != Owner.ME:
        if situation.kick:  # The direction still aims it.
            return Action.IDLE
        flight = complex(facts.ball_velocity_x, facts.ball_velocity_y)
        return _running(facts, situation, complex(facts.ball_x, facts.ball_y) + _LOOK_AHEAD_S * flight)
    if to_goal.real < _WING and abs(facts.y) > _WING:
        return _facing(situation, to_goal - 10, Action.HIGH_PASS)
    if abs(to_goal) < _SHOOTING_RANGE:
        return _facing(situation, to_goal, Action.SHOT)
    if facts.x < _OWN_THIRD and abs(complex(facts.rival_x, facts.rival_y)) < _PRESSED:
        return _facing(situation, to_goal, Action.LONG_PASS)
    return _running(facts, situation, to_goal)


def _facing(situation: Situation, offset: complex, action: int) -> int:
    """That action, once the player is headed the right way."""
    return action if situation.direction == toward(offset) else toward(offset)


def _running(facts: Facts, situation: Situation, offset: complex) -> int:
    return _facing(situation, offset, Action.IDLE if facts.sprinting else Action.SPRINT)
