"""What the adapters of Python envs share: one env for each game."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np

from sparring.data.layout import Array
from sparring.data.spaces import one_by_one
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv
from sparring.envs.infos import numbers_in
from sparring.envs.reward_terms import RewardSplitter, listed_terms
from sparring.envs.seat_writer import SeatWriter
from sparring.errors import InputError

RENDER_MODES = ("rgb_array", "ansi")  # Those that a replay can show, best first.


class EnvList(BatchEnv):
    def __init__(self, spec: GameSpec, envs: Sequence[Any]) -> None:
        terms = listed_terms(envs[0])
        super().__init__(spec.model_copy(update={"reward_terms": terms}) if terms else spec, len(envs))
        self._split_reward = RewardSplitter(terms) if terms else None
        self._envs = envs
        self._writers = [SeatWriter(self, seat) for seat in range(spec.seats)]
        self._playing = list(enumerate(envs))  # Less the games that were left as they ended.
        if frames_per_s := getattr(envs[0], "metadata", {}).get("render_fps"):
            self.frames_per_s = frames_per_s

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self._playing = list(enumerate(self._envs))
        self.acting.fill(False)
        self._clear_endings()
        # 32 bits, since many envs hand the seed on to libraries that take no more.
        for game, seed in enumerate(seeds.generate_state(self.games).tolist()):
            self._start(game, seed)

    def retire(self, games: Array) -> None:
        for game in games.tolist():
            self._leave(game)

    def scene(self, game: int) -> Any:
        env = self._envs[game]
        try:
            return env.render() if getattr(env, "render_mode", None) in RENDER_MODES else None
        except gymnasium.error.DependencyNotInstalled as error:
            raise InputError(f"the game cannot be drawn: {error}") from None

    def close(self) -> None:
        for env in self._envs:
            env.close()

    def inspect_with(self, inspect: Callable[[GameSpec, Any, Any], None]) -> None:
        """It gets the role, the space and each observation as the env gives it."""
        for seat, writer in enumerate(self._writers):
            writer.inspect_with(partial(inspect, writer.role, self._space_of(seat)), self.terminated[:, seat])

    @abstractmethod
    def _space_of(self, seat: int) -> Any:
        """Of its observations."""

    @abstractmethod
    def _start(self, game: int, seed: int | None) -> None:
        """Resets one env, and shows its first acting seats what they see."""

    def _note(self, game: int, seat: int, last_info: Any) -> None:
        for name, value in numbers_in(last_info):
            self.info(name)[game, seat] = value

    def _leave(self, game: int) -> None:
        self.acting[game] = False
        self._playing = [pair for pair in self._playing if pair[0] != game]

    def _actions_of(self, seat: int, actions: Mapping[str, Array]) -> list[Any]:
        """One for each game. They are copies, as an env may keep an action until the others have moved."""
        leaves = self._writers[seat].role.actions
        return one_by_one(leaves, [actions[leaf.name][:, seat].copy() for leaf in leaves])
