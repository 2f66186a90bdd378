"""Football's spaces, for the given `game_args`."""

from typing import Any

from sparring import GameSpec, Leaf
from sparring.games.football.actions import Action
from sparring.games.football.features import PLAYER_FEATURES, SITUATION_SIZES, Facts
from sparring.games.football.rewards import TERMS
from sparring.games.football.scenario import choose_scenario

FACTS = Leaf(root="observation", path=("facts",), shape=(len(Facts._fields),), dtype="float32")
SITUATION = Leaf(
    root="observation",
    path=("situation",),
    shape=(len(SITUATION_SIZES),),
    dtype="int64",
    sizes=tuple(SITUATION_SIZES),
    starts=(0,) * len(SITUATION_SIZES),
)
# A scenario has as many slots as players.
PLAYERS = Leaf(root="observation", path=("players",), shape=(), dtype="float32", units=True)
ACTION = Leaf(root="action", shape=(), dtype="int64", sizes=(len(Action),), starts=(0,), masked=True)


def describe(**game_args: Any) -> GameSpec:
    scenario = choose_scenario(**game_args)
    players = PLAYERS.model_copy(update={"shape": (sum(scenario.squads), len(PLAYER_FEATURES))})
    names = [
        f"{side}_{number}" if count > 1 else side
        for side, count in zip(("left", "right"), scenario.seats, strict=True)
        for number in range(count)
    ]
    return GameSpec(
        observations=(FACTS, players, SITUATION),
        actions=(ACTION,),
        seats=len(names),
        reward_terms=TERMS,
        names=tuple(names),
        teams=(0,) * scenario.seats[0] + (1,) * scenario.seats[1],
    )
