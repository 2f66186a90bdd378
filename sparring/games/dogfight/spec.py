"""The dogfight's `game_args`, and the spaces that follow from them."""

from dataclasses import dataclass, fields
from typing import Any, Literal, get_args

from sparring import GameSpec, InputError, Leaf
from sparring.games.dogfight.controls import AUTOPILOT_SIZES, STICK_SIZES
from sparring.games.dogfight.sensing import Own, Sighting

OBSERVATION, ACTION = "observation", "action"
REWARD_TERMS = ("kill", "death", "aloft", "position")


@dataclass(frozen=True)
class Rules:
    task: Literal["gun", "missile"] = "gun"
    controls: Literal["stick", "autopilot"] = "stick"
    judge: Literal["kills", "returns"] = "kills"

    @property
    def missiles(self) -> bool:
        return self.task == "missile"


def read_rules(game_args: dict[str, Any]) -> Rules:
    offered = {field.name: get_args(field.type) for field in fields(Rules)}
    for name, value in game_args.items():
        if name not in offered:
            raise InputError(f"dogfight does not take game_args.{name}; it takes {', '.join(offered)}")
        if value not in offered[name]:
            raise InputError(f"game_args.{name} must be {' or '.join(offered[name])}, but is {value!r}")
    return Rules(**game_args)


def describe(**game_args: Any) -> GameSpec:
    rules = read_rules(game_args)
    seen = len(Own._fields) + len(Sighting._fields) * (1 + rules.missiles)
    sizes = (STICK_SIZES if rules.controls == "stick" else AUTOPILOT_SIZES) + (2,) * rules.missiles
    action = Leaf(
        root="action",
        shape=(len(sizes),),
        dtype="int64",
        sizes=sizes,
        starts=(0,) * len(sizes),
        masked=rules.missiles,
    )
    return GameSpec(
        observations=(Leaf(root="observation", shape=(seen,), dtype="float32"),),
        actions=(action,),
        seats=2,
        names=("blue", "red"),
        reward_terms=REWARD_TERMS,
    )
