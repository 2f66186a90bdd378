"""A Kaggle agent's `.py` file as an actor."""

import logging
import reprlib
import time
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.kaggle_script import Script, compile_script
from sparring.data.turn import Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.kaggle import Actions, Kaggle
from sparring.errors import InputError

log = logging.getLogger(__name__)


class KaggleAgent:
    """As on Kaggle, an exception or an invalid answer forfeits the episode. But an agent that has never made
    a move is broken rather than beaten, so its failure is raised.

    Attributes:
        episodes, forfeits: counted by seat.
        slowest_move_s: as Kaggle times it, with loading as part of the first. No limit is enforced.
    """

    def __init__(self, path: Path, kaggle: Kaggle, env: BatchEnv) -> None:
        self.episodes = self.forfeits = 0
        self.slowest_move_s = 0.0
        self._path, self._kaggle, self._env = path, kaggle, env
        self._code = compile_script(path)
        self._scripts: dict[int, Script] = {}  # By seat. One that has forfeited has none.
        self._has_moved = False

    def decide(self, turn: Turn) -> Decision:
        seats, starting = turn.seats.tolist(), turn.seats[turn.first].tolist()
        absent = self._scripts.keys() - seats if self._kaggle.simultaneous else set()
        for seat in self._scripts.keys() & {*absent, *starting}:
            self._scripts.pop(seat).close()
        self._scripts |= {seat: Script(self._code) for seat in starting}
        self.episodes += len(starting)
        moves = [self._move(seat) or self._kaggle.forfeit(self._env, seat) for seat in seats]
        return Decision({name: np.array([np.ravel(move[name]) for move in moves]) for name in moves[0]})

    def global_of(self, seat: int, name: str) -> Any:
        """As it is in the copy of the file that plays this seat now."""
        return self._scripts[seat].globals[name]

    def _move(self, seat: int) -> Actions | None:
        if seat not in self._scripts:
            return None
        observation, start = self._kaggle.observe(self._env, seat), time.perf_counter()
        try:
            answer = self._scripts[seat].answer(observation, self._kaggle.configuration)
            self.slowest_move_s = max(self.slowest_move_s, time.perf_counter() - start)
            if (actions := self._kaggle.act(self._env, seat, answer)) is None:
                raise InputError(
                    f"{self._path} answered {reprlib.repr(answer)}, "
                    f"which is no action of {self._kaggle.environment}"
                )
        except (Exception, SystemExit) as error:
            self._fail(seat, error)
            return None
        self._has_moved = True
        return actions

    def _fail(self, seat: int, error: BaseException) -> None:
        if not self._has_moved:
            if isinstance(error, SystemExit):  # It would end the command as if all were well.
                raise RuntimeError(f"{self._path} called exit") from error
            raise error
        self.forfeits += 1
        if self.forfeits == 1:
            log.warning("%s failed, and forfeits the episode", self._path, exc_info=error)
        elif self.forfeits.bit_count() == 1:
            log.warning("%s has forfeited %d of %d episodes", self._path, self.forfeits, self.episodes)
        self._scripts.pop(seat).close()
