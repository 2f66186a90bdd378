"""What each seat is told, apart from the image. Nothing here may depend on a unit that is not `seen`."""

import math

from sparring import Array
from sparring.games.compiling import kernel, part
from sparring.games.duel.combat import escort, hero_damage, hero_damage_to
from sparring.games.duel.constants import (
    BASE,
    BODY,
    CAST_SHOWN_STEPS,
    FIRST_MINION,
    HERO,
    KINDS,
    LEVEL_EXPERIENCE,
    NOBODY,
    RANGED_KIND,
    SKILLS,
    TOWER,
    UNITS,
    WAVE_EVERY,
)
from sparring.games.duel.heroes import BURST, HERO_TABLE, SKILL_TABLE, STATUSES
from sparring.games.duel.legality import skill_ready
from sparring.games.duel.sight import concealed
from sparring.games.duel.spec import LENGTH_SCALE, MAX_BLOWS, SHARE_SCALE
from sparring.games.duel.state import Record
from sparring.games.duel.terrain import in_fountain, length, within


@part
def _fixed(units: float) -> int:
    return int(units * LENGTH_SCALE)


@part
def _health(unit: Record) -> int:
    """Rounded up, like hp, so that only the dead show 0."""
    share: float = unit.hp / unit.max_hp
    return math.ceil(share * SHARE_SCALE)


@part
def _under_building(hero: Record, enemy: Record) -> bool:
    under = False
    for slot in range(TOWER, UNITS):
        building = enemy.units[slot]
        under |= building.hp > 0 and within(hero, building, KINDS[building.kind].range)
    return under


@part
def _write_state(side: Record, enemy: Record, state: Record) -> None:
    hero = side.units[HERO]
    state.hero[side.hero] = 1
    state.x, state.y = _fixed(hero.x), _fixed(hero.y)
    state.hp, state.health, state.harm = math.ceil(hero.hp), _health(hero), hero.harm
    state.mana, state.level, state.gold = side.mana, side.level, side.gold
    state.experience = side.experience % LEVEL_EXPERIENCE
    state.power, state.damage = side.power * SHARE_SCALE, hero_damage(side)
    state.attack_wait = hero.attack_wait
    for index in range(SKILLS):
        state.cooldowns[index], state.ready[index] = side.cooldowns[index], skill_ready(side, index)
    for status in range(len(STATUSES)):
        state.statuses[status] = hero.statuses[status]
    state.hidden, state.in_fountain = concealed(hero), in_fountain(hero)
    state.under_tower = _under_building(hero, enemy)
    for slot in range(UNITS):
        if enemy.units[slot].seen and enemy.units[slot].target == HERO:
            state.attackers += 1
            state.tower_aims_at_me |= slot >= TOWER
    state.escort = escort(side, enemy.units[TOWER if enemy.units[TOWER].hp > 0 else BASE])
    state.clock, state.next_wave = side.clock, WAVE_EVERY - side.clock % WAVE_EVERY
    state.tower, state.base = _health(side.units[TOWER]), _health(side.units[BASE])
    state.rival_tower, state.rival_base = _health(enemy.units[TOWER]), _health(enemy.units[BASE])
    state.rival_dead, state.rival_respawn = enemy.units[HERO].hp <= 0, enemy.respawn


@part
def _write_rival(side: Record, enemy: Record, rival: Record) -> None:
    hero, other = side.units[HERO], enemy.units[HERO]
    x, y = -other.x - hero.x, other.y - hero.y
    rival.present = rival.hero[enemy.hero] = 1
    rival.dx, rival.dy, rival.distance = _fixed(x), _fixed(y), _fixed(length(x, y))
    rival.vx, rival.vy = _fixed(-other.vx), _fixed(other.vy)
    rival.hp, rival.health, rival.mana = math.ceil(other.hp), _health(other), enemy.mana
    rival.level, rival.power = enemy.level, enemy.power * SHARE_SCALE
    for status in range(len(STATUSES)):
        rival.statuses[status] = other.statuses[status]
    rival.cast[enemy.last_cast] = enemy.since_cast <= CAST_SHOWN_STEPS
    rival.in_range = within(hero, other, HERO_TABLE[side.hero].range)
    rival.reaches_me = within(hero, other, HERO_TABLE[enemy.hero].range)
    rival.under_tower = _under_building(other, side)


@part
def _write_troops(side: Record, enemy: Record, hostile: bool, troops: Array) -> None:
    """The enemy's minions and buildings if `hostile`, else the side's own."""
    owner, opponent = (enemy, side) if hostile else (side, enemy)
    hero, flip, reach = side.units[HERO], -1.0 if hostile else 1.0, HERO_TABLE[side.hero].range
    for slot in range(FIRST_MINION, UNITS):
        unit, troop = owner.units[slot], troops[slot - FIRST_MINION]
        if not (unit.seen if hostile else unit.hp > 0):
            continue
        x, y = flip * unit.x - hero.x, unit.y - hero.y
        damage = hero_damage_to(side, enemy, slot) if hostile else hero_damage(side)
        troop.present, troop.ranged, troop.building = 1, unit.kind == RANGED_KIND, max(slot - TOWER + 1, 0)
        troop.dx, troop.dy, troop.distance = _fixed(x), _fixed(y), _fixed(length(x, y))
        troop.vx, troop.hp, troop.health = _fixed(flip * unit.vx), math.ceil(unit.hp), _health(unit)
        troop.blows = min(math.ceil(100 * unit.hp / damage), MAX_BLOWS)
        troop.in_range, troop.aims_at_hero = x * x + y * y <= reach * reach, unit.target == HERO
    for slot in range(UNITS):
        unit = opponent.units[slot]
        if not (unit.hp > 0 if hostile else unit.seen):
            continue
        if unit.target != NOBODY and unit.target != HERO:
            troop = troops[unit.target - FIRST_MINION]
            troop.attackers += troop.present
        if unit.missile_steps and unit.missile_target != HERO:
            troop = troops[unit.missile_target - FIRST_MINION]
            troop.incoming += troop.present * int(unit.missile_damage)


@part
def _write_threat(hero: Record, shot: Record, skill: Record, threat: Record) -> None:
    x, y, vx, vy = -shot.x - hero.x, shot.y - hero.y, -shot.vx, shot.vy
    threat.dx, threat.dy, threat.vx, threat.vy = _fixed(x), _fixed(y), _fixed(vx), _fixed(vy)
    threat.reach = _fixed(skill.radius + BODY)
    if skill.form == BURST:
        threat.miss, threat.steps = _fixed(length(x, y)), shot.steps
    else:
        threat.miss = _fixed((x * vy - y * vx) / skill.speed)
        threat.steps = max(math.ceil(-(x * vx + y * vy) / skill.speed**2), 0)


@kernel
def write_records(
    sides: Array, states: Array, rivals: Array, foes: Array, allies: Array, shots: Array
) -> None:
    """For [N, 2] sides. The others are observations as records, and come cleared."""
    for game in range(len(sides)):
        for seat in range(2):
            side, enemy = sides[game, seat], sides[game, 1 - seat]
            _write_state(side, enemy, states[game, seat])
            if enemy.units[HERO].seen:
                _write_rival(side, enemy, rivals[game, seat, 0])
            _write_troops(side, enemy, True, foes[game, seat])
            _write_troops(side, enemy, False, allies[game, seat])
            for index in range(SKILLS):
                if enemy.shots[index].seen:
                    threat = shots[game, seat, index]
                    threat.present = index + 1
                    _write_threat(
                        side.units[HERO], enemy.shots[index], SKILL_TABLE[enemy.hero, index], threat
                    )
