"""Scripted geese. Each kernel fills in the actions of S seats, numbered as in a Turn."""

import numpy as np

from sparring import Array, Decision, Turn
from sparring.games.compiling import draw, kernel, part
from sparring.games.geese.env import Geese
from sparring.games.geese.features import ACTION_LEAF, CELLS, COLUMNS, DEPTH, FOOD, GEESE, NEIGHBOURS, Record

# What each fact adds to a move's worth, for `careful` (tuned by random search) and for `rammer`.
_WEIGHTS = {
    "horizon": (12, 10),
    "dash": (2.4, 2),
    "safe_dash": (5, 1),
    "territory_horizon": (3.4, 2),
    "territory": (0.3, 0.1),
    "tail": (0.6, 0.5),
    "exits": (1.8, 1),
    "food": (1.1, 2),
    "sated": (0.4, 0.5),
    "squeeze": (2.2, 1),
    "longer_threat": (-43, 10),
    "shorter_threat": (-23, 30),
    "threat": (-6.5, 5),
    "tail_may_stay": (-60, -40),
    "chase": (0, 2),
}
TASTE = np.dtype([(name, "f8") for name in _WEIGHTS])
CAREFUL, RAMMER = zip(*_WEIGHTS.values(), strict=True)


@part
def _shunned(position: Record, goose: int, cell: int) -> bool:
    """Whether a goose lies on the cell, or a rival's head is next to it."""
    found = False
    for other in range(GEESE):
        for index in range(position["lengths"][other]):
            found |= position["geese"][other, index] == cell
        if other != goose and position["lengths"][other]:
            for direction in range(4):
                found |= NEIGHBOURS[position["geese"][other, 0], direction] == cell
    return found


@kernel
def _go_for_food(positions: Array, seats: Array, streams: Array, directions: Array) -> None:
    for index in range(len(seats)):
        position, goose = positions[seats[index] // GEESE], seats[index] % GEESE
        best, directions[index] = CELLS + 1, draw(streams[seats[index]], 4)
        for direction in range(4):
            cell = NEIGHBOURS[position["geese"][goose, 0], direction]
            if direction ^ 2 == position["heading"][goose] or _shunned(position, goose, cell):
                continue
            distance = CELLS
            for item in range(FOOD):
                food = position["food"][item]
                if food >= 0:
                    down, across = cell // COLUMNS - food // COLUMNS, cell % COLUMNS - food % COLUMNS
                    distance = min(distance, abs(down) + abs(across))
            if distance < best:
                best, directions[index] = distance, direction


@part
def _worth(facts: Record, move: int, taste: Record) -> float:
    worth = taste["horizon"] * facts["horizon"][move] + taste["dash"] * facts["dash"][move]
    worth += taste["safe_dash"] * facts["safe_dash"][move] + taste["exits"] * facts["exits"][move]
    worth += taste["territory_horizon"] * facts["territory_horizon"][move]
    worth += taste["territory"] * facts["territory"][move] + taste["tail"] * facts["tail_nearness"][move]
    worth += taste["longer_threat"] * facts["longer_threats"][move] + taste["threat"] * facts["threat"][move]
    worth += taste["shorter_threat"] * facts["shorter_threats"][move]
    worth += taste["tail_may_stay"] * facts["tail_may_stay"][move]
    # Food matters less to the longest goose, and less when a rival would get there first.
    appetite = taste["food"] if facts["place"] or facts["shortness"] else taste["sated"]
    food = 0.0
    for item in range(FOOD):
        food = max(food, facts["food_nearness"][item, move] + DEPTH / 4 * facts["food_claim"][item, move])
    for rival in range(GEESE - 1):
        worth -= taste["squeeze"] * facts["leaves_horizon"][rival, move]
    # Moves are ahead, toward and away, and the last never brings the nearest rival closer.
    ahead, aside = facts["rival_ahead"][0] - 5.0, facts["rival_aside"][0] - 5.0
    closes_in = ahead > 0 if move == 0 else move == 1 and aside > 0
    return float(worth + appetite * food + taste["chase"] * closes_in)


@kernel
def _weigh_moves(facts: Array, seats: Array, streams: Array, tastes: Array, actions: Array) -> None:
    for index in range(len(seats)):
        own, best = facts[seats[index]], -np.inf
        actions[index] = 0
        for move in range(3):
            if own["open"][move]:
                worth = _worth(own, move, tastes[0]) + draw(streams[seats[index]], 1000) / 10_000
                if worth > best:
                    best, actions[index] = worth, move + move // 2


class _Bot:
    def __init__(self, env: Geese, seeds: np.random.SeedSequence) -> None:
        self._env = env
        self._streams = seeds.generate_state(env.games * GEESE, np.uint64)[:, None]


class Greedy(_Bot):
    """Kaggle's `greedy`: it nears food as if the board had edges, and when cornered moves at random."""

    def decide(self, turn: Turn) -> Decision:
        seats, directions = turn.seats.astype(np.int64), np.empty(len(turn.seats), np.int64)
        _go_for_food(self._env.positions, seats, self._streams, directions)
        return Decision({ACTION_LEAF: self._env.to_actions(seats, directions)[:, None]})


class Weigher(_Bot):
    """Takes the open move whose facts are most to its taste."""

    def __init__(self, env: Geese, seeds: np.random.SeedSequence, taste: tuple[float, ...]) -> None:
        super().__init__(env, seeds)
        self._tastes = np.array([taste], TASTE)

    def decide(self, turn: Turn) -> Decision:
        seats, actions = turn.seats.astype(np.int64), np.empty(len(turn.seats), np.int64)
        _weigh_moves(self._env.facts.reshape(-1), seats, self._streams, self._tastes, actions)
        return Decision({ACTION_LEAF: actions[:, None]})
