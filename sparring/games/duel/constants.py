"""The map and the numbers that all heroes share. Lengths are in units, and times in steps.

Each side has a frame of its own, in which its base is on the left: what one side has at (x, y) is at (-x, y)
for the other. Ranges are measured from centre to centre.
"""

import numpy as np

STEPS_PER_S = 7.5
LAST_STEP = 3000

# A side's units, by slot. The action `target` counts the enemy's in the same way.
HERO, FIRST_MINION, TOWER, BASE, UNITS = 0, 1, 7, 8, 9
NOBODY = -1

BUTTONS = ("none", "move", "attack", "skill 1", "skill 2", "skill 3")
NONE, MOVE, ATTACK, FIRST_SKILL = range(4)
SKILLS = 3
# Each axis of `move` and `offset` has five values, which stand for -2 to 2.
AXIS_VALUES, CENTRE = 5, 2
OFFSET_STEP = 1.2  # Two steps of a walking hero.
LEASH = 9.0  # `attack` walks toward targets up to this far away.

REWARD_TERMS = ("win", "hp", "tower", "gold", "experience", "mana", "death", "kill", "last_hit")

HALF_LENGTH, HALF_WIDTH = 30.0, 8.0
BODY = 0.5  # The radius of a hero or minion, against rocks and skillshots.
# Circles as (x, y, radius). Rocks stop walkers and skillshots; units and buildings are no obstacles.
ROCKS = np.array([(x, y, 1.2) for x in (-16.5, -5.5, 5.5, 16.5) for y in (-4.5, 4.5)])
BUSHES = np.array([(0.0, -5.6, 2.3), (0.0, 5.6, 2.3)])
# All on y = 0.
FOUNTAIN_X, BASE_X, WAVE_X, START_X, TOWER_X = -28.0, -21.0, -19.0, -14.0, -11.5
FOUNTAIN_RADIUS = 3.0

BUSH_SIGHT = 2.5  # From this near, a bush hides nothing.
EXPOSED_STEPS = 8  # For so long after an attack or a skill, neither bush nor fountain protects.
CAST_SHOWN_STEPS = 3

KIND = np.dtype(
    [
        ("hp", "f8"),
        ("damage", "f8"),
        ("interval", "i8"),  # From one attack to the next.
        ("range", "f8"),
        ("notice", "f8"),  # How far away it picks its targets.
        ("speed", "f8"),
        ("sight", "f8"),
    ]
)
KIND_NAMES = ("hero", "melee", "ranged", "tower", "base")
HERO_KIND, MELEE_KIND, RANGED_KIND, TOWER_KIND, BASE_KIND = range(5)
KINDS = np.array(
    [
        (0, 0, 0, 0, 0, 0, 10),  # The rest is in the hero's own table.
        (200, 14, 8, 1.3, 6.0, 0.4, 7),
        (130, 20, 8, 4.0, 6.0, 0.4, 7),
        (800, 80, 8, 6.5, 6.5, 0, 8),
        (500, 50, 8, 6.0, 6.0, 0, 8),
    ],
    KIND,
)
MELEE_RANGE = 2.5  # Attacks of a longer range send a missile, which always hits.
MISSILE_SPEED = 2.0
PROVOKED_STEPS = 12  # For so long, minions and buildings turn on a hero who has hurt theirs.
# A building takes only a share of a hero's damage unless a minion of that hero's is near it.
ESCORT_RANGE, UNESCORTED_SHARE = 7.0, 0.2

WAVE_EVERY = 100
# Each minion's kind, and where it appears from WAVE_X.
WAVE = ((MELEE_KIND, 0.0, -1.0), (MELEE_KIND, 0.0, 1.0), (RANGED_KIND, -1.5, 0.0))
SPAWN_JITTER, START_JITTER = 0.4, 1.5
MINION_GROWTH = 1 / 900  # Of health and damage, for each step on the clock when it appears.
RESPAWN_STEPS, RESPAWN_GROWTH = 70, 1 / 10

# Shares of the pool in each step.
HP_REGENERATION, MANA_REGENERATION, FOUNTAIN_REGENERATION = 0.0005, 0.002, 0.04
SLOWED_SPEED = 0.6

PASSIVE_GOLD, LAST_HIT_GOLD, KILL_GOLD = 0.25, 30, 150
KILL_CREDIT_STEPS = 45  # A death so soon after the rival's last blow is the rival's kill.
EXPERIENCE_RANGE = 10.0
MINION_EXPERIENCE, HERO_EXPERIENCE, LEVEL_EXPERIENCE = 25, 75, 100
MAX_LEVEL = 10
# A hero's power multiplies all its damage, and starts at 1. It outgrows health, so that even games end.
POWER_PER_GOLD, POWER_PER_LEVEL, HP_PER_LEVEL = 0.00125, 0.05, 0.07
MAX_MANA = 100.0
