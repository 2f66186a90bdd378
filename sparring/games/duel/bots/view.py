"""All that a bot has to go on in one decision: what it sees, what it remembers, and its style."""

from typing import NamedTuple

import numpy as np

from sparring import Array
from sparring.games.compiling import draw, part
from sparring.games.duel.constants import SKILLS
from sparring.games.duel.spec import LENGTH_SCALE
from sparring.games.duel.state import Record

# The columns of an action.
BUTTON, MOVE_X, MOVE_Y, OFFSET_X, OFFSET_Y, TARGET = range(6)

# Lengths are in units, in the seat's own frame.
MIND = np.dtype(
    [
        ("stream", "u8", 1),
        ("hero", "i8"),
        ("x", "f8"),
        ("y", "f8"),
        ("going_home", "?"),
        # The rival as last seen.
        ("rival_hero", "i8"),
        ("rival_x", "f8"),
        ("rival_y", "f8"),
        ("rival_vx", "f8"),  # Smoothed, because a hero stands still for the step of each attack.
        ("rival_vy", "f8"),
        ("rival_hp", "f8"),
        ("rival_mana", "f8"),
        ("rival_power", "f8"),
        ("rival_level", "i8"),
        ("rival_ready_at", "i8", SKILLS),  # On the clock.
        ("rival_back_at", "i8"),  # The earliest that it can be at its base after a death.
        ("seen_at", "i8"),
        # Worked out anew in each decision.
        ("gap", "f8"),  # To the rival. Infinite if that is dead or long out of sight.
        ("edge", "f8"),  # Above 0 if an all-in would go my way.
        ("fighting", "?"),
        ("finishing", "?"),  # Going for the base, whatever else happens.
        ("defending", "?"),  # Going back for a rival who is at my buildings.
        ("bold", "?"),  # Whether to put up with a building's fire.
    ],
    align=True,
)


class View(NamedTuple):
    style: Record
    mind: Record
    me: Record  # STATE
    rival: Record  # RIVAL
    foes: Array  # [UNITS - 1] TROOP
    allies: Array
    shots: Array  # [SKILLS] THREAT
    buttons: Array  # [buttons] legal
    moves: Array  # [axes, values] legal for `move` and for a dash.
    targets: Array  # [buttons, 1, UNITS] legal
    action: Array  # The answer, which comes cleared.


@part
def units(fixed: float) -> float:
    """An observed length or speed."""
    return fixed / LENGTH_SCALE


@part
def happens(mind: Record, chance: float) -> bool:
    return draw(mind.stream, 1000) < chance * 1000
