"""Positions from and to Kaggle's observations, whose `updates` are lines of text."""

from __future__ import annotations

from typing import Any

import numpy as np

from sparring.games.lux.position import GOODS, MAX_ROAD, SIDE, WAIT, Record, clear_position, survey


def read_observation(position: Record, observation: Any) -> None:
    clear_position(position, observation["width"], observation["height"])
    position["turn"] = observation["step"]
    position["last_unit_id"] = observation["globalUnitIDCount"]
    position["last_city_id"] = observation["globalCityIDCount"]
    cells, units = position["cells"], []
    homes: dict[str, int] = {}
    cities: dict[str, tuple[int, int, int]] = {}
    for line in observation["updates"]:
        kind, *words = line.split(" ")
        if kind == "rp":
            position["research"][int(words[0])] = int(words[1])
        elif kind == "r":
            place = cells[_cell_at(words[1:3])]
            place["good"], place["amount"] = GOODS.index(words[0]), int(words[3])
        elif kind == "u":
            cargo = [int(word) for word in words[6:9]]
            who = int(words[2][2:]), int(words[1]), int(words[0])
            units.append((*who, _cell_at(words[3:5]), cargo, float(words[5]), WAIT, 0, 0, 0, 0))
        elif kind == "c":
            cities[words[1]] = int(words[1][2:]), int(words[2]), int(words[3])
        elif kind == "ct":
            cell = position["tiles"][position["tile_count"]] = _cell_at(words[2:4])
            position["joinings"] = position["tile_count"] = position["tile_count"] + 1
            place = cells[cell]
            place["owner"], place["cooldown"], place["road"] = int(words[0]), int(words[4]), MAX_ROAD
            place["city"], place["joined"] = homes.setdefault(words[1], cell), position["joinings"]
        elif kind == "ccd":
            cells[_cell_at(words[:2])]["road"] = float(words[2])
    for name, home in homes.items():
        position["cities"][home] = cities[name]
    position["unit_count"] = len(units)
    for index, unit in enumerate(sorted(units)):
        position["units"][index] = unit
    survey(position)


def write_updates(position: Record) -> list[str]:
    """In the official engine's order, but for the two lines that open an episode."""
    cells, cities = position["cells"], position["cities"]
    lines = [f"rp {team} {points}" for team, points in enumerate(position["research"])]
    for cell in sorted(np.flatnonzero(cells["amount"]), key=lambda cell: cell % SIDE):
        lines.append(f"r {GOODS[cells['good'][cell]]} {coordinates(cell)} {cells['amount'][cell]}")
    for unit in sorted(position["units"][: position["unit_count"]], key=lambda unit: unit["team"]):
        who, cargo = f"{unit['kind']} {unit['team']} u_{unit['id']}", " ".join(map(str, unit["cargo"]))
        lines.append(f"u {who} {coordinates(unit['cell'])} {unit['cooldown']:g} {cargo}")
    tiles = position["tiles"][: position["tile_count"]]
    for home in dict.fromkeys(cells["city"][tiles]):
        city = cities[home]
        lines.append(f"c {cells['owner'][home]} c_{city['id']} {city['fuel']} {city['upkeep']}")
    for cell, place in zip(tiles, cells[tiles]):
        lines.append(
            f"ct {place['owner']} c_{cities['id'][place['city']]} {coordinates(cell)} {place['cooldown']}"
        )
    lines += [f"ccd {coordinates(cell)} {cells['road'][cell]:g}" for cell in np.flatnonzero(cells["road"])]
    return [*lines, "D_DONE"]


def coordinates(cell: Any) -> str:
    return f"{cell % SIDE} {cell // SIDE}"


def _cell_at(words: list[str]) -> int:
    return int(words[1]) * SIDE + int(words[0])
