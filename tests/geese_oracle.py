"""Kaggle's own Hungry Geese, and slow, literal flood fills: what `sparring.games.geese` is compared with."""

from types import SimpleNamespace
from unittest.mock import patch

from kaggle_environments.envs.hungry_geese import hungry_geese as official
from kaggle_environments.utils import Struct

from sparring.games.geese.features import DEPTH

RULES = official.specification["configuration"]
CONFIGURATION = {name: rule["default"] if isinstance(rule, dict) else rule for name, rule in RULES.items()}
NAMES = [action.name for action in official.Action]


class OfficialGame:
    """Calls the interpreter as `env.step` does, without the copying and validation that make that slow."""

    def __init__(self, scene):
        self.geese, self.food = [list(goose) for goose in scene["geese"]], list(scene["food"])
        self.state = [
            Struct(status="ACTIVE", reward=0, action="NORTH", observation=Struct(index=seat))
            for seat in range(4)
        ]
        self.state[0].observation.update(geese=self.geese, food=self.food)
        self._env = SimpleNamespace(
            configuration=CONFIGURATION, done=False, steps=[None], debug_print=lambda text: None
        )

    def step(self, directions, food_after):
        """New food falls where it does in `food_after`, if the interpreter could have put it there."""

        def sample(cells, count):
            new = [cell for cell in food_after if cell not in self.food]
            assert len(set(new)) == len(new) == count and set(new) <= set(cells)
            return new

        for agent, direction in zip(self.state, directions, strict=True):
            agent.action = NAMES[direction]
        usual, official.sample = official.sample, sample
        try:
            official.interpreter(self.state, self._env)
        finally:
            official.sample = usual
        self._env.steps.append([{"action": agent.action} for agent in self.state])

    @property
    def scene(self):
        return {"step": len(self._env.steps) - 1, "geese": self.geese, "food": sorted(self.food)}

    @property
    def active(self):
        running = len(self._env.steps) < CONFIGURATION["episodeSteps"]
        return [running and agent.status == "ACTIVE" for agent in self.state]

    @property
    def rewards(self):
        return [agent.reward for agent in self.state]


def ranks_of(rewards):
    return [sum(other > reward for other in rewards) for reward in rewards]


def greedy_direction(scene, seat, heading):
    """What the official agent does after a move in that direction, or None where it would draw lots."""
    agent = official.GreedyAgent(official.Configuration(CONFIGURATION))
    agent.last_action = official.Action[NAMES[heading]] if heading >= 0 else None
    with patch.object(official, "choice", lambda actions: SimpleNamespace(name=None)):
        name = agent(official.Observation({**scene, "index": seat}))
    return name and NAMES.index(name)


def neighbours(cells):
    return {near for cell in cells for near in official.adjacent_positions(cell, 11, 7)}


def free_cells(scene, moves):
    """After that many moves, if nobody eats."""
    lost = moves + sum((scene["step"] + move) % 40 == 0 for move in range(1, moves + 1))
    return set(range(77)).difference(*(goose[: max(len(goose) - lost, 0)] for goose in scene["geese"]))


def open_cells(scene, seat, heading):
    if not (goose := scene["geese"][seat]):
        return set()
    around = official.adjacent_positions(goose[0], 11, 7)
    del around[(max(heading, 0) + 2) % 4]
    return set(around) & free_cells(scene, 1) - set(goose[:-1])


def flood_facts(scene, headings, seat, cell):
    """Of the move onto an open cell."""
    regions = [open_cells(scene, other, headings[other]) - {cell} for other in range(4)]
    regions[seat], room = {cell}, {cell}
    dashes, safe_dashes = [{cell}], [{cell}]
    tail_nearness = 0
    for moves in range(2, DEPTH + 1):
        free = free_cells(scene, moves)
        tail_nearness += scene["geese"][seat][-1] in room
        if len(room) >= moves - 1:
            room |= neighbours(room) & free
        unclaimed = free.difference(*regions)
        regions = [
            region | neighbours(region) & unclaimed if len(region) >= moves - 1 else region
            for region in regions
        ]
        theirs = set().union(*regions[:seat], *regions[seat + 1 :])
        dashes.append((neighbours(dashes[-1]) & free).difference(*dashes))
        safe_dashes.append((neighbours(safe_dashes[-1]) & free).difference(theirs, *safe_dashes))
    return {
        "room": len(room),
        "tail_nearness": tail_nearness,
        "territory": len(regions[seat]),
        "sole_territory": min(len(regions[seat] - theirs), 2 * DEPTH),
        "dash": sum(map(bool, dashes)),
        "dash_room": sum(map(len, dashes)),
        "safe_dash": sum(map(bool, safe_dashes)),
        "safe_room": sum(map(len, safe_dashes)),
    }
