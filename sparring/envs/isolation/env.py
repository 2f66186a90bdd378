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
from sparring.envs.isolation.messages import STEP, actions_dtype, outcome_arrays, outcome_dtype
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
        self._arrays = outcome_arrays(self)
        self._outcomes = np.zeros(games, outcome_dtype(self._arrays))
        self._outcome_bytes = self._outcomes.view(np.uint8).reshape(games, -1)
        self._actions = np.zeros(games, actions_dtype(self.spec))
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
        self._show([])

    def step(self, actions: Mapping[str, Array]) -> None:
        for name, values in actions.items():
            self._actions[name] = values
        for game in self._shown:
            self._processes[game].steps += 1
            self._processes[game].send(STEP + self._actions[game].tobytes())
        self._busy.update(self._shown)
        answered, crashed = self._collect()
        self._show(answered)
        self.over[crashed] = self.crashed[crashed] = True
        for game in self.over.nonzero()[0].tolist():
            if not self.crashed[game]:
                self._processes[game].episodes += 1
                self._crashes = 0

    def stagger(self) -> None:
        for process, phase in zip(self._processes, self.phases.tolist(), strict=True):
            process.stagger(phase)

    def retire(self, games: Array) -> None:
        self.acting[games] = False
        self._shown = [game for game in self._shown if game not in games]

    def close(self) -> None:
        self._stop_games()
        self._selector.close()

    def _collect(self) -> tuple[list[int], list[int]]:
        """The games that have answered, and those whose episode has broken off."""
        answered, crashed = list[int](), list[int]()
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
                        answered.append(game)
                        give_up_at = min(give_up_at, time.monotonic() + _OTHERS_S)
                except GameCrashed as crash:
                    self._selector.unregister(descriptor)
                    self._replace(game, str(crash))
                    answered = [other for other in answered if other != game]
                    crashed += [game] * bool(process.steps)
                    give_up_at = 0  # Its successor must not answer within the step that ends it.
        return answered, crashed

    def _read(self, process: GameProcess, readable: bool) -> memoryview | None:
        if (outcome := process.receive(readable)) is None and process.spec != self.spec:
            raise InputError(f"{self._config.game} has other spaces each time it is made")
        return outcome

    def _store(self, game: int, outcome: memoryview) -> None:
        size = self._outcomes.itemsize
        self._outcome_bytes[game] = outcome[:size]
        if len(outcome) > size:
            for name, (values,) in json.loads(bytes(outcome[size:])).items():
                self.info(name)[game] = values

    def _show(self, games: list[int]) -> None:
        for array in (self.acting, self.rewards, self.terminated, self.truncated, self.over, self.crashed):
            array.fill(0)
        self._shown, rows = games, np.array(games, np.intp)
        outcomes = self._outcomes[rows]
        for name, array in self._arrays.items():
            array[rows] = outcomes[name]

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
