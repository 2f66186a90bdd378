"""Settles a team's own conflicts by probability: the surer choice stands, and the other takes its next best.

Log-probabilities are [rows, columns, values], with -inf where illegal, and actions [rows, columns].
"""

from __future__ import annotations

import numpy as np

from sparring.games.lux.orders import CART_LEAF, CITY_LEAF, FIRST_MOVE, FIRST_TRANSFER, WORKER_LEAF, leads
from sparring.games.lux.position import (
    BUILD_CART,
    BUILD_WORKER,
    RESEARCH,
    RESEARCH_NEEDED,
    SIDE,
    URANIUM,
    WAIT,
    Array,
    Record,
    neighbour,
)


def resolve_team(position: Record, team: int, log_probs: dict[str, Array]) -> dict[str, Array]:
    """By leaf name."""
    workers, carts = _resolve_units(position, team, log_probs[WORKER_LEAF], log_probs[CART_LEAF])
    cities = _resolve_tiles(position, team, log_probs[CITY_LEAF])
    return {WORKER_LEAF: workers, CART_LEAF: carts, CITY_LEAF: cities}


def _resolve_units(position: Record, team: int, workers: Array, carts: Array) -> list[Array]:
    """No two of the team's units make for one cell outside its cities. One that stays keeps its cell."""
    actions = [np.zeros(each.shape[:2], np.int64) for each in (workers, carts)]
    units = [position["units"][at] for at in range(position["unit_count"]) if leads(position, team, at)]
    odds = [(workers, carts)[unit["kind"]][divmod(unit["cell"], SIDE)].copy() for unit in units]
    settled = False
    while not settled:
        claims: dict[int, list[tuple[bool, float, int]]] = {}
        for number, unit in enumerate(units):
            action, cell = int(odds[number].argmax()), int(unit["cell"])
            actions[unit["kind"]][divmod(cell, SIDE)] = action
            moves = FIRST_MOVE <= action < FIRST_TRANSFER
            target = neighbour(position, cell, action - FIRST_MOVE) if moves else cell
            if position["cells"][target]["owner"] != team:
                claims.setdefault(target, []).append((moves, -odds[number][action], number))
        losers = [number for rivals in claims.values() for moves, _, number in sorted(rivals)[1:] if moves]
        for number in losers:
            odds[number][odds[number].argmax()] = -np.inf
        settled = not losers
    return actions


def _resolve_tiles(position: Record, team: int, log_probs: Array) -> Array:
    """The team builds no more units than it may, and researches no more than it needs."""
    builds = position["team_tiles"][team] - position["team_units"][team]
    studies = RESEARCH_NEEDED[URANIUM] - position["research"][team]
    actions, legal = np.full(log_probs.shape[:2], -1), np.isfinite(log_probs)
    wishes = np.argwhere(legal & legal[..., WAIT + 1 :].any(2, keepdims=True))  # Most cells can only wait.
    for y, x, action in wishes[np.argsort(-log_probs[tuple(wishes.T)], kind="stable")].tolist():
        building, studying = action in (BUILD_WORKER, BUILD_CART), action == RESEARCH
        if actions[y, x] < 0 and not (building and builds <= 0) and not (studying and studies <= 0):
            actions[y, x] = action
            builds, studies = builds - building, studies - studying
    return np.maximum(actions, WAIT)
