"""A game is two SIDE records, each in its own frame. Swapping them swaps the seats, and changes nothing else.

Timers count the steps that are left, and rest at 0.
"""

from typing import Any

import numpy as np

from sparring.games.duel.constants import REWARD_TERMS, SKILLS, UNITS
from sparring.games.duel.heroes import STATUSES

Record = Any  # One element of a structured array. Compiled code reads its fields as attributes.

# Places in `earned`.
WIN, HP, BUILDINGS, GOLD, EXPERIENCE, MANA, DEATH, KILL, LAST_HIT = range(len(REWARD_TERMS))

UNIT = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("vx", "f8"),  # How far it went in the last step.
        ("vy", "f8"),
        ("hp", "f8"),  # 0 for the dead, and in an empty slot.
        ("max_hp", "f8"),
        ("damage", "f8"),
        ("harm", "f8"),  # The damage that it took in the last step.
        # Its attack in flight. That lands before the next one starts, so one is enough.
        ("missile_x", "f8"),
        ("missile_y", "f8"),
        ("missile_damage", "f8"),
        ("missile_steps", "i2"),  # Until it lands; 0 if there is none.
        ("missile_target", "i2"),
        ("kind", "i2"),  # A row of KINDS.
        ("target", "i2"),  # The enemy slot that it went for in the last step, or NOBODY.
        ("attack_wait", "i2"),
        ("exposed", "i2"),
        ("bush", "i2"),  # The row of BUSHES in which it stands, or -1.
        ("statuses", "i2", len(STATUSES)),
        ("inflicted", "i2", len(STATUSES)),  # Statuses that take hold when this step ends.
        ("seen", "?"),  # By the enemy. Standing buildings always are.
        ("sheltered", "?"),  # A hero at rest in its fountain: nothing can target or hurt it.
        # Of the last step.
        ("attacked", "?"),
        ("hit_by_hero", "?"),
        ("died", "?"),  # With `hit_by_hero`, a last hit.
    ],
    align=True,
)

# A skillshot in flight, or a burst that is yet to go off.
PROJECTILE = np.dtype(
    [
        ("x", "f8"),
        ("y", "f8"),
        ("vx", "f8"),
        ("vy", "f8"),
        ("steps", "i2"),  # Until it fades or goes off; 0 if there is none.
        ("struck", "i2"),  # A bit for each enemy slot that it has hit.
        ("seen", "?"),
        ("ended", "?"),  # In the last step, at (x, y).
    ],
    align=True,
)

SIDE = np.dtype(
    [
        ("units", UNIT, UNITS),
        ("shots", PROJECTILE, SKILLS),  # One for each skill.
        ("stream", "u8", 1),
        ("earned", "f8", len(REWARD_TERMS)),  # In the last step, before the rival's are subtracted.
        ("facing_x", "f8"),  # The hero's, of length 1.
        ("facing_y", "f8"),
        ("mana", "f8"),
        ("gold", "f8"),
        ("power", "f8"),
        ("clock", "i4"),  # The same on both sides, like `ended`.
        ("hero", "i4"),  # A row of HEROES.
        ("pinned_hero", "i4"),  # -1 draws one for each episode.
        ("level", "i4"),
        ("experience", "i4"),  # All that it has gained.
        ("respawn", "i4"),
        ("since_wounded", "i4"),  # Steps since the rival hero hurt this one.
        ("cooldowns", "i4", SKILLS),
        ("last_cast", "i4"),  # The skill, from 0.
        ("cast_target", "i4"),  # Its enemy slot, or NOBODY.
        ("since_cast", "i4"),  # 1 just after the step of the cast.
        ("kills", "i4"),
        ("deaths", "i4"),
        ("last_hits", "i4"),
        ("combo", "?"),  # Whether a skill of its paid double in the last step.
        ("ended", "?"),
    ],
    align=True,
)
