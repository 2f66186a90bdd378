"""What each unit sets out to do in a step: a hero as its seat says, minions and buildings by rule.

Nobody moves or loses health here, so both sides decide on the same state.
"""

import math

from sparring import Array
from sparring.games.compiling import part
from sparring.games.duel.combat import hero_damage_to, land_skill, start_attack
from sparring.games.duel.constants import (
    ATTACK,
    AXIS_VALUES,
    BASE,
    CENTRE,
    EXPOSED_STEPS,
    FIRST_MINION,
    FIRST_SKILL,
    HERO,
    KINDS,
    MAX_MANA,
    MOVE,
    NOBODY,
    OFFSET_STEP,
    PROVOKED_STEPS,
    SKILLS,
    SLOWED_SPEED,
    TOWER,
    UNITS,
)
from sparring.games.duel.heroes import BURST, DASH, EMPOWERED, HERO_TABLE, SKILL_TABLE, SLOWED, STRIKE
from sparring.games.duel.legality import (
    free_to_act,
    may_attack,
    may_cast_at,
    may_head,
    open_to_attack,
    skill_ready,
)
from sparring.games.duel.state import MANA, Record
from sparring.games.duel.terrain import length, squared_gap, within


@part
def _head(unit: Record, x: float, y: float, speed: float) -> None:
    """Sets the unit walking in this direction, if it is one."""
    scale = speed * (SLOWED_SPEED if unit.statuses[SLOWED] else 1.0) / max(length(x, y), 1e-9)
    unit.vx, unit.vy = x * scale, y * scale


@part
def _face(side: Record, x: float, y: float) -> None:
    size = length(x, y)
    if size > 1e-9:
        side.facing_x, side.facing_y = x / size, y / size


@part
def _on_grid(label: Array) -> bool:
    return bool(0 <= label[0] < AXIS_VALUES and 0 <= label[1] < AXIS_VALUES)


@part
def _may_move(hero: Record, move: Array) -> bool:
    return _on_grid(move) and may_head(hero, 0, move[0]) and may_head(hero, 1, move[1])


@part
def _attack(side: Record, enemy: Record, target: int) -> None:
    hero, victim, traits = side.units[HERO], enemy.units[target], HERO_TABLE[side.hero]
    hero.target = target
    _face(side, -victim.x - hero.x, victim.y - hero.y)
    if not within(hero, victim, traits.range):
        _head(hero, side.facing_x, side.facing_y, traits.speed)
    elif hero.attack_wait == 0:
        start_attack(hero, victim, hero_damage_to(side, enemy, target), traits.range, traits.interval)
        hero.statuses[EMPOWERED] = 0


@part
def _launch(side: Record, shot: Record, skill: Record, aim_x: float, aim_y: float) -> None:
    hero = side.units[HERO]
    _face(side, aim_x - hero.x, aim_y - hero.y)
    shot.vx, shot.vy, shot.struck = side.facing_x * skill.speed, side.facing_y * skill.speed, 0
    if skill.form == BURST:
        shot.x, shot.y, shot.steps = aim_x, aim_y, skill.delay
    else:
        shot.x, shot.y, shot.steps = hero.x, hero.y, math.ceil(skill.range / skill.speed)


@part
def _cast(side: Record, enemy: Record, index: int, move: Array, offset: Array, target: int) -> None:
    """Does nothing if a label that this skill reads is illegal."""
    hero, skill = side.units[HERO], SKILL_TABLE[side.hero, index]
    if skill.form == DASH:
        if not _may_move(hero, move):
            return
        _face(side, float(move[0] - CENTRE), float(move[1] - CENTRE))
        hero.vx, hero.vy = side.facing_x * skill.range, side.facing_y * skill.range
        hero.inflicted[skill.status] = skill.duration
    elif not (0 <= target < UNITS and may_cast_at(side, enemy, index, target)):
        return
    elif skill.form == STRIKE:
        victim, hero.target = enemy.units[target], target
        _face(side, -victim.x - hero.x, victim.y - hero.y)
        land_skill(side, skill, victim)
    elif _on_grid(offset):
        victim, hero.target = enemy.units[target], target
        x, y = (offset[0] - CENTRE) * OFFSET_STEP, (offset[1] - CENTRE) * OFFSET_STEP
        _launch(side, side.shots[index], skill, x - victim.x, y + victim.y)
    else:
        return
    side.mana -= skill.mana
    side.earned[MANA] -= skill.mana / MAX_MANA
    side.cooldowns[index], hero.exposed = skill.cooldown, EXPOSED_STEPS
    side.last_cast, side.cast_target, side.since_cast = index, hero.target, 0


@part
def order_hero(side: Record, enemy: Record, button: int, move: Array, offset: Array, target: int) -> None:
    """Takes any numbers at all. What is not legal counts as `none`."""
    hero = side.units[HERO]
    hero.target = NOBODY
    if not free_to_act(hero):
        return
    if button == MOVE:
        if _may_move(hero, move):
            _head(hero, float(move[0] - CENTRE), float(move[1] - CENTRE), HERO_TABLE[side.hero].speed)
            _face(side, hero.vx, hero.vy)
    elif button == ATTACK:
        if 0 <= target < UNITS and may_attack(side, enemy, target):
            _attack(side, enemy, target)
    elif FIRST_SKILL <= button < FIRST_SKILL + SKILLS and skill_ready(side, button - FIRST_SKILL):
        _cast(side, enemy, button - FIRST_SKILL, move, offset, target)


@part
def _pick_target(side: Record, enemy: Record, unit: Record) -> int:
    """A hero who has just hurt ours; else the minion it was on, the nearest one, a building, or the hero."""
    notice = KINDS[unit.kind].notice
    best, least = NOBODY, math.inf
    for slot in range(UNITS):
        gap = squared_gap(unit, enemy.units[slot])
        if gap > notice * notice or not open_to_attack(enemy, slot):
            continue
        # Ranks that lie beyond any squared distance within notice.
        if slot == HERO:
            gap = -2.0 if side.since_wounded <= PROVOKED_STEPS else 2e3
        elif slot >= TOWER:
            gap = 1e3
        elif slot == unit.target:
            gap = -1.0
        if gap < least:
            best, least = slot, gap
    return best


@part
def order_troops(side: Record, enemy: Record) -> None:
    for slot in range(FIRST_MINION, UNITS):
        unit = side.units[slot]
        if not free_to_act(unit):
            unit.target = NOBODY
            continue
        kind = KINDS[unit.kind]
        unit.target = _pick_target(side, enemy, unit)
        victim = enemy.units[BASE if unit.target == NOBODY else unit.target]
        if unit.target != NOBODY and within(unit, victim, kind.range):
            if unit.attack_wait == 0:
                start_attack(unit, victim, unit.damage, kind.range, kind.interval)
        elif slot < TOWER:
            _head(unit, -victim.x - unit.x, victim.y - unit.y, kind.speed)
