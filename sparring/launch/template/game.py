"""Three in a row: two players drop stones into columns. Make it your own game, one part at a time."""

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

import sparring

ROWS, COLUMNS, LINE = 4, 5, 3


def drop(board: Any, column: int) -> None:
    """A board is [rows, columns, 2]: the mover's stones, and the other player's."""
    board[np.flatnonzero(~board[:, column].any(axis=1))[-1], column, 0] = 1


def wins(board: Any, column: int) -> bool:
    """Whether a stone in that column would give the mover a line."""
    row, own = np.flatnonzero(~board[:, column].any(axis=1))[-1], board[:, :, 0].tolist()

    def run(down: int, across: int) -> int:
        count, y, x = 0, row + down, column + across
        while 0 <= y < ROWS and 0 <= x < COLUMNS and own[y][x]:
            count, y, x = count + 1, y + down, x + across
        return count

    return any(1 + run(y, x) + run(-y, -x) >= LINE for y, x in ((0, 1), (1, 0), (1, 1), (1, -1)))


class ThreeInARow(AECEnv):
    """Any Gymnasium or PettingZoo env will do in its place."""

    def __init__(self, render_mode: str | None = None) -> None:
        self.metadata = {"render_modes": ["ansi"], "render_fps": 2}
        self.render_mode = render_mode
        # Agents whose names differ only in a number share a network.
        self.possible_agents = ["player_0", "player_1"]
        seen = spaces.Dict(
            board=spaces.Box(0, 1, (ROWS, COLUMNS, 2), np.uint8), action_mask=spaces.MultiBinary(COLUMNS)
        )
        self.observation_spaces = dict.fromkeys(self.possible_agents, seen)
        self.action_spaces = dict.fromkeys(self.possible_agents, spaces.Discrete(COLUMNS))

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        if seed is not None or not hasattr(self, "random"):
            self.random = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.agent_selection = self.agents[0]
        self.rewards, self._cumulative_rewards = (dict.fromkeys(self.agents, 0.0) for _ in range(2))
        self.terminations, self.truncations = (dict.fromkeys(self.agents, False) for _ in range(2))
        self.infos: dict[str, Any] = {agent: {} for agent in self.agents}
        self.board = np.zeros((ROWS, COLUMNS, 2), np.uint8)
        for player in (1, 0):  # Each starts with a random stone, so that episodes differ.
            drop(self.view(self.agents[player]), int(self.random.integers(COLUMNS)))

    def view(self, agent: str) -> Any:
        """Each sees its own stones first, so that one network can play both sides."""
        return self.board if agent == self.possible_agents[0] else self.board[:, :, ::-1]

    def observe(self, agent: str) -> dict[str, Any]:
        return {"board": self.view(agent).copy(), "action_mask": (~self.board[0].any(axis=1)).astype(np.int8)}

    def step(self, action: int) -> None:
        mover = self.agent_selection
        if self.terminations[mover]:
            self._was_dead_step(action)
            return
        won = wins(self.view(mover), action)
        drop(self.view(mover), action)
        if won or self.board[0].any(axis=1).all():
            for agent in self.agents:
                self.rewards[agent] = float(won) if agent == mover else -float(won)
                self.terminations[agent] = True
                self.infos[agent] = {"drawn": not won}  # Numbers in the last info get charts.
            self._accumulate_rewards()
        self.agent_selection = next(agent for agent in self.agents if agent != mover)

    def render(self) -> str:
        return "\n".join(" ".join("X" if x else "O" if o else "." for x, o in row) for row in self.board)


class Tactician:
    """A bot: it wins if it can, else blocks, else plays at random. It decides for many seats at once."""

    def __init__(self, env: sparring.BatchEnv, seeds: np.random.SeedSequence) -> None:
        self.random = np.random.default_rng(seeds)

    def decide(self, turn: sparring.Turn) -> sparring.Decision:
        boards, masks = turn.observations["observation['board']"], turn.masks["action"][:, 0]
        columns = [[self.choose(board, mask)] for board, mask in zip(boards, masks, strict=True)]
        return sparring.Decision({"action": np.array(columns)})

    def choose(self, board: Any, mask: Any) -> int:
        legal = self.random.permutation(np.flatnonzero(mask)).tolist()
        return int(max(legal, key=lambda column: (wins(board, column), wins(board[:, :, ::-1], column))))


game = sparring.Game(
    make=ThreeInARow,
    bots={"tactician": Tactician},
    preset={
        "net.hidden": [128, 128],
        "league.opponents": ["tactician"],
        "eval.against": ["random", "tactician"],
    },
)
