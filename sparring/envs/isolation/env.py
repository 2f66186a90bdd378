"""A BatchEnv whose games each run in a process of their own."""

import json
import logging
import selectors
import time
from collections.abc import Mapping
from typing import Any

import numpy as np

from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv
from sparring.envs.isolation.messages import STEP, actions_dtype, outcome_parts
from sparring.envs.isolation.process import GameCrashed, GameProcess
from sparring.errors import InputError, RunError

log = logging.getLogger(__name__)
# A step waits this long for the first game to answer, and then this long for the others.
_FIRST_S, _OTHERS_S = 0.25, 0.002
_CLOSE_S = 3.0
# Crashes in a row, for each game, with no episode finished. One after a long life does not count.
_MAX_CRASHES, _LONG_LIFE_STEPS = 5, 1000


class IsolatedEnv(BatchEnv):
    """A game that is still stepping or restarting has no acting seat, so a slow one holds up no other."""

    def __init__(self, config: Config, games: int) -> None:
        self._config = config
        super().__init__(_scout(config), games)
        # Plain bytes: a slow game has just emptied the caches, and NumPy's indexing would refill them.
        self._parts = [outcome_parts(self, game) for game in range(games)]
        actions = np.zeros(games, actions_dtype(self.spec))
        self._actions = {leaf.name: actions[leaf.name] for leaf in self.spec.actions}
        self._action_bytes = [row.data for row in actions.view(np.uint8).reshape(games, -1)]
        self._news = (self.acting, self.rewards, self.terminated, self.truncated, self.over, self.crashed)
        self._processes: list[GameProcess] = []
        self._selector = selectors.DefaultSelector()
        self._busy: set[int] = set()
        self._shown: list[int] = []
        self._crashes = 0

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise InputError(
            f"a bot reads the game's {name!r}, which rollout.isolation=process keeps out of reach; "
            "name no such bot in league.opponents, league.anchor, eval.against or --against"
        )

    def reset(self, seeds: np.random.SeedSequence) -> None:
        self._stop_games()
        self._random = np.random.default_rng(seeds)
        self._processes = [self._start(game) for game in range(self.games)]
        self._clear()

    def step(self, actions: Mapping[str, Array]) -> None:
        for name, values in actions.items():
            self._actions[name][...] = values
        for game in self._shown:
            self._processes[game].steps += 1
            self._processes[game].send(STEP + self._action_bytes[game])
        self._busy.update(self._shown)
        self._clear()
        self._collect()
        for game in self._shown:
            if self.over[game]:
                self._processes[game].episodes += 1
                self._crashes = 0

    def stagger(self) -> None:
        for process, phase in zip(self._processes, self.stagger_phases.tolist(), strict=True):
            process.stagger(phase)

    def retire(self, games: Array) -> None:
        self.acting[games] = False
        self._shown = [game for game in self._shown if game not in games]

    def close(self) -> None:
        self._stop_games()
        self._selector.close()

    def _collect(self) -> None:
        """Shows the games that answer in time, and ends those whose episode has broken off."""
        give_up_at = time.monotonic() + _FIRST_S
        while self._busy and (left := give_up_at - (now := time.monotonic())) > 0:
            overdue = {game for game in self._busy if self._processes[game].due_at < now}
            readable = {key.data for key, _ in self._selector.select(0 if overdue else left)}
            for game in overdue | readable:
                process = self._processes[game]
                descriptor = process.connection.fileno()
                try:
                    if outcome := self._read(process, game in readable):
                        self._store(game, outcome)
                        self._busy.remove(game)
                        self._shown.append(game)
                        give_up_at = min(give_up_at, time.monotonic() + _OTHERS_S)
                except GameCrashed as crash:
                    self._selector.unregister(descriptor)
                    self._replace(game, str(crash))
                    self._break_off(game, was_playing=bool(process.steps))
                    give_up_at = 0  # Its successor must not answer within the step that ends it.

    def _read(self, process: GameProcess, readable: bool) -> memoryview | None:
        if (outcome := process.receive(readable)) is None and process.spec != self.spec:
            raise InputError(f"{self._config.game} has other spaces each time it is made")
        return outcome

    def _store(self, game: int, outcome: memoryview) -> None:
        for row, place in self._parts[game]:
            row[:] = outcome[place]
        if infos := outcome[place.stop :]:
            for name, (values,) in json.loads(bytes(infos)).items():
                self.info(name)[game] = values

    def _clear(self) -> None:
        self._shown = []
        for array in self._news:
            array.fill(0)

    def _break_off(self, game: int, was_playing: bool) -> None:
        """It may have answered just before it died."""
        self._shown = [other for other in self._shown if other != game]
        for array in self._news:
            array[game] = 0
        self.over[game] = self.crashed[game] = was_playing

    def _start(self, game: int) -> GameProcess:
        process = GameProcess(self._config, int(self._random.integers(1 << 63)))
        self._selector.register(process.connection, selectors.EVENT_READ, game)
        self._busy.add(game)
        return process

    def _replace(self, game: int, obituary: str) -> None:
        self._crashes += self._processes[game].steps < _LONG_LIFE_STEPS
        if self._crashes >= _MAX_CRASHES * self.games + _MAX_CRASHES:
            raise RunError(
                f"{self._crashes} games in a row crashed before any episode ended; last, {obituary}"
            )
        log.warning("%s; it starts again", obituary)
        self._processes[game] = self._start(game)

    def _stop_games(self) -> None:
        """Each may close its env first."""
        for descriptor in list(self._selector.get_map()):
            self._selector.unregister(descriptor)
        for process in self._processes:
            process.send(b"")
        give_up_at = time.monotonic() + _CLOSE_S
        for process in self._processes:
            process.kill(after_s=max(0, give_up_at - time.monotonic()))


def _scout(config: Config) -> GameSpec:
    """From a game that is made only to be asked, since the seeds of the others come with `reset`."""
    process = GameProcess(config, 0)
    try:
        process.receive(process.connection.poll(process.due_at - time.monotonic()))
    except GameCrashed as crash:
        raise RunError(str(crash)) from None
    finally:
        process.send(b"")
        process.kill(after_s=_CLOSE_S)
    assert process.spec
    return process.spec
