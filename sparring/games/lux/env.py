"""Lux AI Season 1 as a BatchEnv."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sparring import Array, BatchEnv, InputError
from sparring.games.lux import compiled
from sparring.games.lux.commands import read_commands
from sparring.games.lux.features import BOARD_LEAF, FACTS_LEAF
from sparring.games.lux.maps import generate
from sparring.games.lux.orders import ACTIONS, idle_masks
from sparring.games.lux.position import CELLS, POSITION, SIDE, TURNS
from sparring.games.lux.resolving import resolve_team
from sparring.games.lux.spec import REWARD_TERMS, describe, map_sizes
from sparring.games.lux.updates import read_observation

_WORTH = np.array(list(REWARD_TERMS.values()))
# The figures that the shaping terms follow, in their order.
_HOLDINGS = ("team_tiles", "team_units", "research", "gathered")


class Lux(BatchEnv):
    """A seat is a team. Both act at every turn.

    Attributes:
        positions: [N] POSITION.
        side: of the padded board.
        mask_grids: the masks of workers, carts and cities, as [N, 2, side, side, values].
    """

    frames_per_s = 10

    def __init__(self, games: int, **game_args: Any) -> None:
        super().__init__(describe(**game_args), games)
        self.positions = np.zeros(games, POSITION)
        self.side = self.observations[BOARD_LEAF].shape[2]
        self._sizes = map_sizes(**game_args)
        self._grids = (games, 2, self.side, self.side)
        self.mask_grids = tuple(self.masks[name].reshape(*self._grids, -1) for name in ACTIONS)
        self._idle_masks = idle_masks(self.side).values()
        self._scratch = compiled.make_scratch()
        self._chance: list[random.Random] = []
        self._delays = np.zeros(games, np.int64)  # Steps until a staggered game begins.
        self._commanded = np.zeros((games, 2), bool)
        self._resigned = np.zeros((games, 2), bool)

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self._chance = [random.Random(seed) for seed in seeds.generate_state(self.games, np.uint64).tolist()]
        self._delays[:] = 0
        for array in (self.rewards, self.terminated, self.over):
            array.fill(0)
        self._begin(np.arange(self.games))
        self._observe()

    def stagger(self) -> None:
        self._delays[:] = self.stagger_phases * TURNS
        self.acting[self._delays > 0] = False

    def load(self, game: int, observation: Mapping[str, Any]) -> None:
        """Puts a game in the position of one of Kaggle's observations, with its shared fields."""
        if (side := max(observation["width"], observation["height"])) > self.side:
            raise InputError(f"a map of side {side} does not fit game_args.board={self.side}")
        read_observation(self.positions[game], observation)
        self.acting[game], self._delays[game] = True, 0
        self._commanded[game] = self._resigned[game] = False
        self._observe()

    def command(self, seat: int, commands: Sequence[str]) -> None:
        """Kaggle's commands, which can say more, replace the seat's actions in the next step."""
        game, team = divmod(seat, 2)
        read_commands(self.positions[game], team, commands)
        self._commanded[game, team] = True

    def resign(self, seat: int) -> None:
        """The next step ends the seat's episode as a loss."""
        self._resigned[divmod(seat, 2)] = True

    def resolve(self, seat: int, log_probs: Mapping[str, Array]) -> dict[str, Array]:
        """The likeliest actions that do not get in each other's way, from [cells, values] by leaf name."""
        game, team = divmod(seat, 2)
        grids = {
            name: np.where(mask[game, team], log_probs[name].reshape(mask.shape[2:]), -np.inf)
            for name, mask in zip(ACTIONS, self.mask_grids, strict=True)
        }
        return resolve_team(self.positions[game], team, grids)

    def step(self, actions: Mapping[str, Array]) -> None:
        # One type and shape, so that the kernel is compiled once and stays inside the arrays.
        grids = tuple(np.ascontiguousarray(actions[name], np.int64).reshape(self._grids) for name in ACTIONS)
        playing, before = self.acting[:, 0].copy(), self._holdings()
        compiled.play_turns(self.positions, playing, self._commanded, grids, self.mask_grids, self._scratch)
        self._commanded.fill(False)
        self._judge(playing, before)
        self.acting[self.over] = False
        if self.restarts:
            self._begin(np.flatnonzero(self.over))
        self.acting[self._delays == 1] = True
        self._delays -= self._delays > 0
        self._observe()

    def action_names(self, leaf: str, seat: int) -> dict[int, str]:
        return dict(enumerate(ACTIONS[leaf]))

    def scene(self, game: int) -> dict[str, Any]:
        position = self.positions[game]
        cells, units = position["cells"], position["units"][: position["unit_count"]]
        tiles = position["tiles"][: position["tile_count"]]
        cities = position["cities"][cells["city"][tiles]]
        stocked = np.flatnonzero(cells["amount"])
        paved = np.flatnonzero((cells["road"] > 0) & (cells["owner"] < 0))

        def rows(places: Array, *columns: Array) -> Any:
            return np.column_stack([places % SIDE, places // SIDE, *columns]).tolist()

        return {
            **{name: position[name].tolist() for name in ("turn", "width", "height", "research")},
            "board": self.side,
            "resources": rows(stocked, cells["good"][stocked], cells["amount"][stocked]),
            "roads": rows(paved, cells["road"][paved]),
            "tiles": rows(tiles, cells["owner"][tiles], cities["fuel"] // cities["upkeep"]),
            "units": rows(units["cell"], units["team"], units["kind"], units["cargo"].sum(1)),
        }

    def _holdings(self) -> Array:
        """[N, 2, shaping terms]"""
        return np.stack([self.positions[name] for name in _HOLDINGS], 2)

    def _judge(self, playing: Array, before: Array) -> None:
        after = self._holdings()
        standing = np.where(self._resigned, -1, after[..., 0] * 2 * CELLS + after[..., 1])  # [N, 2]
        self.over[:] = playing & ((self.positions["turn"] >= TURNS) | (standing <= 0).any(1))
        self.terminated[:] = self.over[:, None]
        lead = np.sign(standing - standing[:, ::-1])
        self.rewards[..., 0], self.rewards[..., 1:] = lead * self.terminated, after - before
        self.rewards *= _WORTH
        self.ranks[:] = lead < 0
        if self.over.any():
            for number, name in enumerate(("city_tiles", "units", "research")):
                self.info(name)[self.over] = after[self.over, :, number]

    def _begin(self, games: Array) -> None:
        for game in games.tolist():
            generate(self.positions[game], self._chance[game].choice(self._sizes), self._chance[game])
        compiled.survey_some(self.positions, games)
        self.acting[games], self._commanded[games], self._resigned[games] = True, False, False

    def _observe(self) -> None:
        boards, facts = self.observations[BOARD_LEAF], self.observations[FACTS_LEAF]
        boards.fill(0)
        facts.fill(0)
        for mask, idle in zip(self.mask_grids, self._idle_masks, strict=True):
            mask[:] = idle
        compiled.observe_all(self.positions, boards, facts, self.mask_grids)
