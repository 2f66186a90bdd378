"""A position as JSON values for the scripts in `drawing/`, in blue's frame.

A page holds up to 3,000 of them, so what is false or absent is left out, and only the first has the `rules`.
"""

import math
from typing import Any

from sparring import Array
from sparring.games.duel import constants
from sparring.games.duel.constants import HERO, KIND_NAMES, KINDS, NOBODY, TOWER
from sparring.games.duel.heroes import BURST, DASH, HEROES, SHOT, STATUSES, STRIKE
from sparring.games.duel.state import Record

Values = dict[str, Any]
_FORMS = {STRIKE: "strike", SHOT: "shot", BURST: "burst", DASH: "dash"}


def scene(pair: Array) -> Values:
    """From a game's [2] SIDE records."""
    clock = int(pair[0]["clock"])
    values = {"clock": clock, "sides": [_side(pair[0], 1), _side(pair[1], -1)]}
    return values if clock else {**values, "rules": _rules()}


def _rules() -> Values:
    kinds = zip(KIND_NAMES, KINDS, strict=True)
    return {
        "stepsPerSecond": constants.STEPS_PER_S,
        "lastStep": constants.LAST_STEP,
        "halfLength": constants.HALF_LENGTH,
        "halfWidth": constants.HALF_WIDTH,
        "body": constants.BODY,
        "meleeRange": constants.MELEE_RANGE,
        "bushSight": constants.BUSH_SIGHT,
        "maxMana": constants.MAX_MANA,
        "lastHitGold": constants.LAST_HIT_GOLD,
        "levelExperience": constants.LEVEL_EXPERIENCE,
        "rocks": constants.ROCKS.tolist(),
        "bushes": constants.BUSHES.tolist(),
        "fountain": [constants.FOUNTAIN_X, 0, constants.FOUNTAIN_RADIUS],
        "kinds": {name: {key: float(kind[key]) for key in ("range", "sight")} for name, kind in kinds},
        "heroes": {
            hero.name: {
                "range": hero.range,
                "skills": [{**skill._asdict(), "form": _FORMS[skill.form]} for skill in hero.skills],
            }
            for hero in HEROES
        },
    }


def _side(side: Record, flip: int) -> Values:
    """`flip` turns its own frame into blue's."""
    counts = ("level", "experience", "gold", "mana", "kills", "deaths", "respawn")
    cast = {"skill": int(side["last_cast"]), "target": int(side["cast_target"])}
    return {
        "hero": HEROES[side["hero"]].name,
        **{name: int(side[name]) for name in counts},
        "lastHits": int(side["last_hits"]),
        "cooldowns": side["cooldowns"].tolist(),
        "facing": round(math.atan2(side["facing_y"], flip * side["facing_x"]), 2),
        "units": [_unit(unit, slot, flip) for slot, unit in enumerate(side["units"])],
        "shots": [_shot(shot, flip) for shot in side["shots"]],
        **_if_any(cast=side["since_cast"] == 1 and cast, combo=bool(side["combo"])),
    }


def _unit(unit: Record, slot: int, flip: int) -> Values | None:
    """A dead hero or building keeps its place; a dead minion's slot is empty after a step."""
    alive = unit["hp"] > 0
    if not (alive or unit["died"] or slot == HERO or slot >= TOWER):
        return None
    values = {
        "kind": KIND_NAMES[unit["kind"]],
        **_place(unit["x"], unit["y"], flip),
        "hp": math.ceil(unit["hp"]),
        "maxHp": math.ceil(unit["max_hp"]),
        **_if_any(
            unseen=bool(alive and not unit["seen"]),
            harm=round(float(unit["harm"])),
            hitByHero=bool(unit["hit_by_hero"]),
            attacked=bool(unit["attacked"]),
            died=bool(unit["died"]),
            statuses=[name for name, left in zip(STATUSES, unit["statuses"].tolist(), strict=True) if left],
        ),
    }
    if unit["target"] != NOBODY:
        values["target"] = int(unit["target"])
    if unit["missile_steps"]:
        place = _place(unit["missile_x"], unit["missile_y"], flip)
        values["missile"] = {**place, "target": int(unit["missile_target"])}
    return values


def _shot(shot: Record, flip: int) -> Values | None:
    if not (shot["steps"] or shot["ended"]):
        return None
    return {
        **_place(shot["x"], shot["y"], flip),
        "angle": round(math.atan2(shot["vy"], flip * shot["vx"]), 3),
        "steps": int(shot["steps"]),
        **_if_any(unseen=bool(shot["steps"] and not shot["seen"]), struck=bool(shot["struck"])),
    }


def _place(x: float, y: float, flip: int) -> Values:
    return {"x": round(flip * float(x), 2), "y": round(float(y), 2)}


def _if_any(**values: Any) -> Values:
    return {name: value for name, value in values.items() if value}
