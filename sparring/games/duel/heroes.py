"""The three heroes and their skills, and the same as tables for compiled code."""

from typing import NamedTuple

import numpy as np

# The forms of a skill.
STRIKE = 0  # Hits its target at once.
SHOT = 1  # Flies toward the target's position plus the offset, for its whole range.
BURST = 2  # Goes off at the target's position plus the offset, after its delay.
DASH = 3  # Takes the hero its range in the direction of `move`, or straight on, and empowers it.

STATUSES = ("stunned", "slowed", "marked", "empowered")
STUNNED, SLOWED, MARKED, EMPOWERED = range(4)
NO_STATUS = -1
COMBO_FACTOR = 2.0


class Skill(NamedTuple):
    name: str
    form: int
    mana: float
    cooldown: int
    range: float
    damage: float  # At power 1. A dash adds it to the empowered attack.
    status: int = NO_STATUS  # For whom it hits; a dash gives it to the hero itself.
    duration: int = 0
    doubled_by: int = NO_STATUS  # The combination: it pays double on a target that has this status.
    speed: float = 0.0
    radius: float = 0.0  # It hits centres within this plus BODY.
    delay: int = 0
    pierces: bool = False
    heroes_only: bool = False  # It can neither target nor hit minions. No skill touches a building.
    level: int = 1  # That unlocks it.


class Hero(NamedTuple):
    name: str
    hp: float
    damage: float
    interval: int  # From one attack to the next.
    range: float
    speed: float
    skills: tuple[Skill, Skill, Skill]


_BASH = Skill("bash", STRIKE, 25, 45, 2.8, 60, STUNNED, 7)
_CHARGE = Skill("charge", DASH, 15, 40, 4.5, 35, EMPOWERED, 20)
_EXECUTE = Skill("execute", STRIKE, 35, 130, 2.8, 120, doubled_by=STUNNED, heroes_only=True, level=3)

_SPARK = Skill("spark", SHOT, 12, 22, 8.0, 80, MARKED, 24, speed=1.3, radius=0.4)
_METEOR = Skill("meteor", BURST, 25, 50, 7.0, 100, SLOWED, 14, radius=1.5, delay=6)
_DETONATE = Skill("detonate", STRIKE, 35, 120, 6.0, 125, doubled_by=MARKED, heroes_only=True, level=3)

_VOLLEY = Skill("volley", SHOT, 18, 35, 8.0, 65, SLOWED, 16, speed=1.4, radius=0.4, pierces=True)
_ROLL = Skill("roll", DASH, 12, 35, 3.0, 40, EMPOWERED, 20)
_SNIPE = Skill("snipe", SHOT, 35, 120, 10.0, 100, STUNNED, 9, SLOWED, 1.5, 0.5, heroes_only=True, level=3)

HEROES = (
    Hero("knight", hp=760, damage=58, interval=6, range=2.0, speed=0.64, skills=(_BASH, _CHARGE, _EXECUTE)),
    Hero("mage", hp=560, damage=48, interval=7, range=4.8, speed=0.58, skills=(_SPARK, _METEOR, _DETONATE)),
    Hero("ranger", hp=520, damage=50, interval=6, range=5.5, speed=0.6, skills=(_VOLLEY, _ROLL, _SNIPE)),
)
HERO_NAMES = tuple(hero.name for hero in HEROES)
DASH_SLOT = 1  # Only this skill is ever a dash.


def _numbers(row: type[Skill] | type[Hero]) -> np.dtype[np.void]:
    fields = [(name, kind) for name, kind in row.__annotations__.items() if kind in (int, float, bool)]
    return np.dtype(fields, align=True)


# [heroes] and [heroes, skills] records, with the fields above that are numbers.
HERO_TABLE = np.array([hero[1:-1] for hero in HEROES], _numbers(Hero))
SKILL_TABLE = np.array([[skill[1:] for skill in hero.skills] for hero in HEROES], _numbers(Skill))
