"""How units enter the game: at its start, in waves, and after death."""

from sparring.games.compiling import draw, part
from sparring.games.duel.constants import (
    BASE,
    BASE_KIND,
    BASE_X,
    FIRST_MINION,
    HERO,
    HERO_KIND,
    HP_PER_LEVEL,
    KINDS,
    LAST_STEP,
    MAX_MANA,
    MINION_GROWTH,
    NOBODY,
    POWER_PER_GOLD,
    POWER_PER_LEVEL,
    SKILLS,
    SPAWN_JITTER,
    START_JITTER,
    START_X,
    TOWER,
    TOWER_KIND,
    TOWER_X,
    UNITS,
    WAVE,
    WAVE_X,
)
from sparring.games.duel.heroes import HERO_TABLE, STATUSES
from sparring.games.duel.state import Record


@part
def _jitter(side: Record, most: float) -> float:
    return (draw(side.stream, 2001) / 1000 - 1) * most


@part
def _place(unit: Record, kind: int, x: float, y: float, strength: float) -> None:
    unit.kind, unit.x, unit.y = kind, x, y
    unit.hp = unit.max_hp = KINDS[kind].hp * strength
    unit.damage = KINDS[kind].damage * strength
    unit.vx = unit.vy = 0.0
    unit.attack_wait = unit.exposed = unit.missile_steps = 0
    unit.target, unit.bush = NOBODY, -1
    for status in range(len(STATUSES)):
        unit.statuses[status] = unit.inflicted[status] = 0


@part
def grow_hero(side: Record) -> None:
    """Turns levels and gold into strength. The share of health stays, so a level pays no hp reward."""
    hero, traits = side.units[HERO], HERO_TABLE[side.hero]
    side.power = 1 + POWER_PER_LEVEL * (side.level - 1) + POWER_PER_GOLD * side.gold
    hero.damage = traits.damage * side.power
    max_hp = traits.hp * (1 + HP_PER_LEVEL * (side.level - 1))
    if max_hp != hero.max_hp:
        hero.hp, hero.max_hp = hero.hp / hero.max_hp * max_hp, max_hp


@part
def spawn_hero(side: Record, x: float) -> None:
    hero = side.units[HERO]
    _place(hero, HERO_KIND, x + _jitter(side, START_JITTER), _jitter(side, START_JITTER), 0.0)
    hero.hp = hero.max_hp = 1.0
    grow_hero(side)
    side.mana, side.facing_x, side.facing_y = MAX_MANA, 1.0, 0.0
    side.respawn, side.since_wounded = 0, LAST_STEP


@part
def spawn_wave(side: Record) -> None:
    """As much of it as there are free slots."""
    count = 0
    for slot in range(FIRST_MINION, TOWER):
        unit = side.units[slot]
        # One that has just died keeps its slot for a step, so that a replay can show its end.
        if count < len(WAVE) and unit.hp <= 0 and not unit.died:
            kind, x, y = WAVE[count]
            x, y = WAVE_X + x + _jitter(side, SPAWN_JITTER), y + _jitter(side, SPAWN_JITTER)
            _place(unit, kind, x, y, 1 + MINION_GROWTH * side.clock)
            count += 1


@part
def start_side(side: Record, hero: int) -> None:
    """`hero` is the one drawn for this episode."""
    side.hero = hero if side.pinned_hero < 0 else side.pinned_hero
    side.clock = side.experience = side.kills = side.deaths = side.last_hits = side.last_cast = 0
    side.level, side.gold, side.cast_target, side.since_cast = 1, 0.0, NOBODY, LAST_STEP
    side.ended = side.combo = False
    for index in range(SKILLS):
        side.cooldowns[index] = side.shots[index].steps = 0
        side.shots[index].ended = False
    for slot in range(UNITS):
        unit = side.units[slot]
        unit.hp = unit.harm = 0.0
        unit.missile_steps = 0
        unit.attacked = unit.hit_by_hero = unit.died = False
    _place(side.units[TOWER], TOWER_KIND, TOWER_X, 0.0, 1.0)
    _place(side.units[BASE], BASE_KIND, BASE_X, 0.0, 1.0)
    spawn_hero(side, START_X)
    spawn_wave(side)
