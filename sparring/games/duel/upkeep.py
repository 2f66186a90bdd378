"""The end of a step: damage is taken, deaths are paid for, and time passes."""

from sparring.games.compiling import part
from sparring.games.duel.constants import (
    EXPERIENCE_RANGE,
    FIRST_MINION,
    FOUNTAIN_REGENERATION,
    FOUNTAIN_X,
    HERO,
    HERO_EXPERIENCE,
    HP_REGENERATION,
    KILL_CREDIT_STEPS,
    KILL_GOLD,
    LAST_HIT_GOLD,
    LEVEL_EXPERIENCE,
    MANA_REGENERATION,
    MAX_LEVEL,
    MAX_MANA,
    MINION_EXPERIENCE,
    PASSIVE_GOLD,
    RESPAWN_GROWTH,
    RESPAWN_STEPS,
    SKILLS,
    TOWER,
    UNITS,
    WAVE_EVERY,
)
from sparring.games.duel.heroes import STATUSES
from sparring.games.duel.spawning import grow_hero, spawn_hero, spawn_wave
from sparring.games.duel.state import BUILDINGS, DEATH, EXPERIENCE, GOLD, HP, KILL, LAST_HIT, MANA, Record
from sparring.games.duel.terrain import in_fountain, within


@part
def take_harm(side: Record) -> None:
    hero = side.units[HERO]
    if hero.sheltered:
        hero.harm, hero.hit_by_hero = 0.0, False
    for slot in range(UNITS):
        unit = side.units[slot]
        if unit.harm > 0:
            unit.harm = min(unit.harm, unit.hp)
            unit.hp -= unit.harm
            unit.died = unit.hp <= 0
    side.earned[HP] -= hero.harm / hero.max_hp
    for slot in range(TOWER, UNITS):
        side.earned[BUILDINGS] -= side.units[slot].harm / side.units[slot].max_hp
    if hero.hit_by_hero:
        side.since_wounded = 0
    if hero.died:
        side.earned[DEATH] -= 1
        side.deaths += 1
        side.respawn = RESPAWN_STEPS + int(RESPAWN_GROWTH * side.clock)


@part
def collect_bounties(side: Record, enemy: Record) -> None:
    hero = side.units[HERO]
    gold = experience = 0
    if enemy.units[HERO].died and enemy.since_wounded <= KILL_CREDIT_STEPS:
        gold, experience = KILL_GOLD, HERO_EXPERIENCE
        side.earned[KILL] += 1
        side.kills += 1
    for slot in range(FIRST_MINION, TOWER):
        minion = enemy.units[slot]
        if minion.died and hero.hp > 0 and within(hero, minion, EXPERIENCE_RANGE):
            experience += MINION_EXPERIENCE
        if minion.died and minion.hit_by_hero:
            gold += LAST_HIT_GOLD
            side.earned[LAST_HIT] += 1
            side.last_hits += 1
    experience = min(experience, (MAX_LEVEL - 1) * LEVEL_EXPERIENCE - side.experience)
    side.experience += experience
    side.level = 1 + side.experience // LEVEL_EXPERIENCE
    side.gold += gold + PASSIVE_GOLD
    side.earned[GOLD] += gold / 100  # Passive gold is the same on both sides, and would cancel.
    side.earned[EXPERIENCE] += experience / LEVEL_EXPERIENCE
    grow_hero(side)
    # Here rather than on landing, so that a slot's next owner is not hit by what was meant for the last.
    for slot in range(UNITS):
        unit = side.units[slot]
        if unit.missile_steps and enemy.units[unit.missile_target].died:
            unit.missile_steps = 0


@part
def _regenerate(side: Record) -> None:
    hero = side.units[HERO]
    resting = in_fountain(hero)
    hp = min(hero.max_hp, hero.hp + hero.max_hp * (FOUNTAIN_REGENERATION if resting else HP_REGENERATION))
    mana = min(MAX_MANA, side.mana + MAX_MANA * (FOUNTAIN_REGENERATION if resting else MANA_REGENERATION))
    side.earned[HP] += (hp - hero.hp) / hero.max_hp
    side.earned[MANA] += (mana - side.mana) / MAX_MANA
    hero.hp, side.mana = hp, mana


@part
def pass_time(side: Record) -> None:
    side.clock += 1
    side.since_cast += 1
    side.since_wounded += 1
    for index in range(SKILLS):
        side.cooldowns[index] = max(side.cooldowns[index] - 1, 0)
    for slot in range(UNITS):
        unit = side.units[slot]
        unit.attack_wait, unit.exposed = max(unit.attack_wait - 1, 0), max(unit.exposed - 1, 0)
        for status in range(len(STATUSES)):
            unit.statuses[status] = max(unit.statuses[status] - 1, unit.inflicted[status])
            unit.inflicted[status] = 0
    hero = side.units[HERO]
    if hero.hp > 0:
        _regenerate(side)
    elif not hero.died:
        side.respawn -= 1
        if side.respawn <= 0:
            spawn_hero(side, FOUNTAIN_X)
    if side.clock % WAVE_EVERY == 0:
        spawn_wave(side)
