"""The spec of a PettingZoo env: its agents as seats, with their roles and teams."""

import re
from collections.abc import Sequence
from typing import Any

from sparring.config.schema import Seats
from sparring.data.spaces import describe
from sparring.data.spec import GameSpec, Leaf
from sparring.envs.masks import with_masks
from sparring.errors import InputError


def describe_agents(env: Any, given: Seats, masks_in_info: bool) -> GameSpec:
    names = tuple(map(str, env.possible_agents))
    for key, values in (("roles", given.roles), ("teams", given.teams)):
        if values is not None and len(values) != len(names):
            raise InputError(f"seats.{key} needs one entry for each of {', '.join(names)}")
    seats = [
        with_masks(describe(env.observation_space(agent), env.action_space(agent)), masks_in_info)
        for agent in env.possible_agents
    ]
    roles = _checked(given.roles, names, seats) if given.roles else _from_names(names, seats)
    several = len(set(roles)) > 1
    by_role = dict(zip(roles, seats, strict=True)) if several else {"": seats[0]}
    return GameSpec(
        observations=tuple(_of(role, leaf) for role, seat in by_role.items() for leaf in seat.observations),
        actions=tuple(_of(role, leaf) for role, seat in by_role.items() for leaf in seat.actions),
        seats=len(names),
        names=names,
        roles=tuple(roles) if several else (),
        teams=number_teams(given.teams or ()),
    )


def number_teams(labels: Sequence[int | str]) -> tuple[int, ...]:
    return tuple(map(list(dict.fromkeys(labels)).index, labels))


def _of(role: str, leaf: Leaf) -> Leaf:
    return Leaf(**leaf.model_dump() | {"role": role})  # A copy would keep the cached name.


def _from_names(names: Sequence[str], seats: Sequence[GameSpec]) -> list[str]:
    """Where agents of one name differ in their spaces, each kind is named after its first agent."""
    stems = [re.sub(r"[\W_]*\d+\W*$", "", name) or "agent" for name in names]
    roles = []
    for stem, seat in zip(stems, seats, strict=True):
        namesakes = [other for other in range(len(names)) if stems[other] == stem]
        alike = [other for other in namesakes if seats[other] == seat]
        roles.append(stem if alike == namesakes else names[alike[0]])
    return roles


def _checked(roles: list[str], names: Sequence[str], seats: Sequence[GameSpec]) -> list[str]:
    if "" in roles:
        raise InputError("seats.roles has an empty name")
    for role, name, seat in zip(roles, names, seats, strict=True):
        first = roles.index(role)
        if difference := seats[first].difference(seat):
            raise InputError(
                f"seats.roles makes both {names[first]} and {name} a {role}, but their spaces differ: "
                + difference
            )
    return roles
