"""Attacks and skills on their way and as they land. Their damage gathers in `harm` until the step ends."""

import math

from sparring.games.compiling import part
from sparring.games.duel.constants import (
    BODY,
    ESCORT_RANGE,
    EXPOSED_STEPS,
    FIRST_MINION,
    HERO,
    MELEE_RANGE,
    MISSILE_SPEED,
    SKILLS,
    TOWER,
    UNESCORTED_SHARE,
    UNITS,
)
from sparring.games.duel.heroes import (
    BURST,
    COMBO_FACTOR,
    DASH_SLOT,
    EMPOWERED,
    NO_STATUS,
    SKILL_TABLE,
)
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import rock_at, squared_gap, within


@part
def escort(side: Record, building: Record) -> int:
    """How many of the side's minions are near this enemy building."""
    count = 0
    for slot in range(FIRST_MINION, TOWER):
        count += side.units[slot].hp > 0 and within(side.units[slot], building, ESCORT_RANGE)
    return count


@part
def hero_damage(side: Record) -> float:
    """Of its next attack, on anything but a building."""
    hero = side.units[HERO]
    bonus = SKILL_TABLE[side.hero, DASH_SLOT].damage * side.power if hero.statuses[EMPOWERED] else 0.0
    return float(hero.damage + bonus)


@part
def hero_damage_to(side: Record, enemy: Record, slot: int) -> float:
    alone = slot >= TOWER and escort(side, enemy.units[slot]) == 0
    return hero_damage(side) * (UNESCORTED_SHARE if alone else 1.0)


@part
def start_attack(unit: Record, victim: Record, damage: float, reach: float, interval: int) -> None:
    """`victim` is the unit's target. A melee blow is a missile that lands in this very step."""
    flight = math.ceil(math.sqrt(squared_gap(unit, victim)) / MISSILE_SPEED) if reach > MELEE_RANGE else 1
    unit.missile_x, unit.missile_y, unit.missile_damage = unit.x, unit.y, damage
    unit.missile_target, unit.missile_steps = unit.target, max(flight, 1)
    unit.attack_wait, unit.exposed, unit.attacked = interval, EXPOSED_STEPS, True


@part
def fly_missiles(side: Record, enemy: Record) -> None:
    for slot in range(UNITS):
        unit = side.units[slot]
        if unit.missile_steps == 0:
            continue
        victim = enemy.units[unit.missile_target]
        unit.missile_x += (-victim.x - unit.missile_x) / unit.missile_steps
        unit.missile_y += (victim.y - unit.missile_y) / unit.missile_steps
        unit.missile_steps -= 1
        if unit.missile_steps == 0:
            victim.harm += unit.missile_damage
            victim.hit_by_hero |= slot == HERO


@part
def land_skill(side: Record, skill: Record, victim: Record) -> None:
    doubled = skill.doubled_by != NO_STATUS and victim.statuses[skill.doubled_by] > 0
    side.combo |= doubled
    victim.harm += skill.damage * side.power * (COMBO_FACTOR if doubled else 1.0)
    victim.hit_by_hero = True
    if skill.status != NO_STATUS:
        victim.inflicted[skill.status] = max(victim.inflicted[skill.status], skill.duration)


@part
def _touches(shot: Record, skill: Record, victim: Record) -> bool:
    """Tests the whole stretch just flown, so that a fast shot cannot jump over anyone."""
    if victim.hp <= 0 or victim.sheltered:
        return False
    x, y = -victim.x - shot.x, victim.y - shot.y
    along = (x * shot.vx + y * shot.vy) / max(shot.vx**2 + shot.vy**2, 1e-9)
    along = min(max(along, -1.0), 0.0)
    return bool((x - along * shot.vx) ** 2 + (y - along * shot.vy) ** 2 <= (skill.radius + BODY) ** 2)


@part
def _hit_along(side: Record, enemy: Record, shot: Record, skill: Record) -> None:
    """Lands a shot on the first unit in its way, or on all if it pierces or bursts."""
    first, least = -1, math.inf
    for slot in range(FIRST_MINION if skill.heroes_only else TOWER):
        victim = enemy.units[slot]
        if shot.struck >> slot & 1 or not _touches(shot, skill, victim):
            continue
        ahead = -victim.x * shot.vx + victim.y * shot.vy
        if skill.pierces or skill.form == BURST:
            shot.struck |= 1 << slot
            land_skill(side, skill, victim)
        elif ahead < least:
            first, least = slot, ahead
    if first >= 0:
        shot.struck, shot.steps = 1 << first, 0
        land_skill(side, skill, enemy.units[first])


@part
def fly_shots(side: Record, enemy: Record) -> None:
    for index in range(SKILLS):
        shot, skill = side.shots[index], SKILL_TABLE[side.hero, index]
        shot.ended = False
        if shot.steps == 0:
            continue
        shot.x += shot.vx
        shot.y += shot.vy
        shot.steps -= 1
        if skill.form != BURST and rock_at(shot.x, shot.y, 0.0) >= 0:
            shot.steps = 0
        elif skill.form != BURST or shot.steps == 0:
            _hit_along(side, enemy, shot, skill)
        shot.ended = shot.steps == 0
