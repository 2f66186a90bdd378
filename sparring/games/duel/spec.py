"""The duel's spaces, with a name for every feature, and its `game_args`.

All is in the seat's own frame. Lengths are in hundredths of a unit, speeds in hundredths of a unit a step,
times in steps and shares in thousandths. `dx`, `dy` and `distance` are from the seat's own hero.
"""

from typing import Any

import numpy as np

from sparring import Array, GameSpec, InputError, Leaf
from sparring.games.duel.constants import AXIS_VALUES, BUTTONS, REWARD_TERMS, SKILLS, UNITS
from sparring.games.duel.heroes import HERO_NAMES, STATUSES

LENGTH_SCALE, SHARE_SCALE = 100, 1000
MAX_BLOWS = 500

STATE = np.dtype(
    [
        ("hero", "i2", len(HERO_NAMES)),  # One-hot.
        ("x", "i2"),
        ("y", "i2"),
        ("hp", "i2"),
        ("health", "i2"),  # Share.
        ("harm", "i2"),  # Damage taken in the last step.
        ("mana", "i2"),  # Of 100.
        ("level", "i2"),
        ("experience", "i2"),  # Hundredths of the way to the next level.
        ("gold", "i2"),
        ("power", "i2"),  # In thousandths. It multiplies a skill's damage.
        ("damage", "i2"),  # Of the next attack.
        ("attack_wait", "i2"),
        ("cooldowns", "i2", SKILLS),
        ("ready", "i2", SKILLS),  # Unlocked, cooled down and affordable.
        ("statuses", "i2", len(STATUSES)),  # Steps left.
        ("hidden", "i2"),  # In a bush and not exposed. An enemy that is very near may still see it.
        ("in_fountain", "i2"),
        ("under_tower", "i2"),  # In range of a standing enemy building.
        ("tower_aims_at_me", "i2"),
        ("attackers", "i2"),  # Visible enemies of any kind that are going for me.
        ("escort", "i2"),  # My minions near the enemy's foremost building.
        ("clock", "i2"),
        ("next_wave", "i2"),
        ("tower", "i2"),  # These four are shares of health.
        ("base", "i2"),
        ("rival_tower", "i2"),
        ("rival_base", "i2"),
        ("rival_dead", "i2"),
        ("rival_respawn", "i2"),
    ]
)
RIVAL = np.dtype(
    [
        ("present", "i2"),
        ("hero", "i2", len(HERO_NAMES)),
        ("dx", "i2"),
        ("dy", "i2"),
        ("distance", "i2"),
        ("vx", "i2"),
        ("vy", "i2"),
        ("hp", "i2"),
        ("health", "i2"),
        ("mana", "i2"),
        ("level", "i2"),
        ("power", "i2"),
        ("statuses", "i2", len(STATUSES)),
        ("cast", "i2", SKILLS),  # Set for CAST_SHOWN_STEPS after it used that skill.
        ("in_range", "i2"),  # Of my attack.
        ("reaches_me", "i2"),  # With its attack.
        ("under_tower", "i2"),  # In range of a building of mine.
    ]
)
# A foe or an ally. Slots 0 to 5 are minions, 6 is the tower and 7 the base: foe k is `target` k + 1.
TROOP = np.dtype(
    [
        ("present", "i2"),
        ("ranged", "i2"),  # A ranged minion.
        ("building", "i2"),  # 1 for the tower, 2 for the base.
        ("dx", "i2"),
        ("dy", "i2"),
        ("distance", "i2"),
        ("vx", "i2"),
        ("hp", "i2"),
        ("health", "i2"),
        ("blows", "i2"),  # Its hp in hundredths of my next attack, up to MAX_BLOWS. 100 or less is a kill.
        ("in_range", "i2"),  # Of my attack.
        ("incoming", "i2"),  # The damage of visible attacks in flight to it.
        ("attackers", "i2"),  # Visible units that are going for it.
        ("aims_at_hero", "i2"),
    ]
)
# Slot k is the rival's skill k + 1, while that is in flight and in sight.
THREAT = np.dtype(
    [
        ("present", "i2"),  # The skill's number, 1 to 3.
        ("dx", "i2"),
        ("dy", "i2"),
        ("vx", "i2"),  # A burst has no velocity.
        ("vy", "i2"),
        # How far I am from its path: positive on the side of (-vy, vx). For a burst, from its centre.
        ("miss", "i2"),
        ("reach", "i2"),  # It hits if the miss is no larger than this.
        ("steps", "i2"),  # Until it is abreast of me (0 once past), or until a burst goes off.
    ]
)

# [rows from low y, columns from low x, channels], around the hero. The channels are forbidden ground, bushes,
# and the highest of these marks that falls in the cell.
IMAGE_SIDE, IMAGE_CELL = 12, 1.5
ALLY_MARK, FOE_MARK, THREAT_MARK, RIVAL_MARK = 64, 128, 192, 255

ALLIES_LEAF, FOES_LEAF, IMAGE_LEAF, RIVAL_LEAF, SHOTS_LEAF, STATE_LEAF = (
    f"observation[{key!r}]" for key in ("allies", "foes", "image", "rival", "shots", "state")
)
BUTTON_LEAF, MOVE_LEAF, OFFSET_LEAF, TARGET_LEAF = (
    f"action[{key!r}]" for key in ("button", "move", "offset", "target")
)
RECORDS = {ALLIES_LEAF: TROOP, FOES_LEAF: TROOP, RIVAL_LEAF: RIVAL, SHOTS_LEAF: THREAT, STATE_LEAF: STATE}


def named(leaf: str, observations: Array) -> Array:
    """A view of [..., features] observations as [...] records."""
    return observations.view(RECORDS[leaf])[..., 0]


def pinned_heroes(heroes: Any) -> tuple[int, int]:
    """Each seat's row of HEROES, or -1 for both where each episode draws one."""
    if heroes == "random":
        return -1, -1
    names = heroes if isinstance(heroes, list | tuple) else (heroes, heroes)
    if len(names) != 2 or any(name not in HERO_NAMES for name in names):
        raise InputError(
            f"game_args.heroes must be random, one of {', '.join(HERO_NAMES)}, or a list of two heroes, "
            f"but is {heroes!r}"
        )
    return HERO_NAMES.index(names[0]), HERO_NAMES.index(names[1])


def _unit_list(key: str, slots: int, record: np.dtype[np.void]) -> Leaf:
    shape = (slots, record.itemsize // 2)
    return Leaf(root="observation", path=(key,), shape=shape, dtype="int16", units=True)


def _choice(key: str, values: int, shape: tuple[int, ...] = (), **more: Any) -> Leaf:
    elements = shape[0] if shape else 1
    more |= {"sizes": (values,) * elements, "starts": (0,) * elements}
    return Leaf(root="action", path=(key,), shape=shape, dtype="int64", masked=True, **more)


def _label_of(*buttons: str) -> dict[str, Any]:
    return {"button": ("button",), "used": tuple(name in buttons for name in BUTTONS), "mask_by_button": True}


def describe(heroes: Any = "random", **unknown: Any) -> GameSpec:
    """Refuses `game_args` that the game does not have.

    Args:
        heroes: `random` gives both seats the same hero, drawn for each episode. A name pins both seats, and a
            list of two names pins each.
    """
    if unknown:
        raise InputError(f"duel does not take game_args.{next(iter(unknown))}; it takes heroes")
    pinned_heroes(heroes)
    skills = BUTTONS[-SKILLS:]
    return GameSpec(
        observations=(
            _unit_list("allies", UNITS - 1, TROOP),
            _unit_list("foes", UNITS - 1, TROOP),
            Leaf(root="observation", path=("image",), shape=(IMAGE_SIDE, IMAGE_SIDE, 3), dtype="uint8"),
            _unit_list("rival", 1, RIVAL),
            _unit_list("shots", SKILLS, THREAT),
            Leaf(root="observation", path=("state",), shape=(STATE.itemsize // 2,), dtype="int16"),
        ),
        actions=(
            _choice("button", len(BUTTONS)),
            _choice("move", AXIS_VALUES, (2,), **_label_of("move", "skill 2")),
            _choice("offset", AXIS_VALUES, (2,), **_label_of(*skills)),
            _choice("target", UNITS, points_at=(("rival",), ("foes",)), **_label_of("attack", *skills)),
        ),
        seats=2,
        names=("blue", "red"),
        reward_terms=REWARD_TERMS,
    )
