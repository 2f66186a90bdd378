"""One game's process, as its owner sees it."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from multiprocessing import Pipe

import numpy as np

from sparring.children import child_environment, kill_group
from sparring.config.schema import Config
from sparring.data.spec import GameSpec
from sparring.envs.isolation.messages import REFUSAL, STAGGER, STEPS_TO_START
from sparring.errors import InputError, ending_of

# It ends itself at the time limit, with its stack. This is for one that cannot.
_GRACE_S = 2.0


class GameCrashed(Exception):
    pass


class GameProcess:
    def __init__(self, config: Config, seed: int) -> None:
        self.spec: GameSpec | None = None
        self.steps = self.episodes = 0
        self._outdated = 0  # Outcomes still to come that a later one replaces.
        self._seed, self._timeout_s = seed, config.rollout.step_timeout_s
        self.connection, theirs = Pipe()
        lifeline, self._lifeline = os.pipe()
        handed = (theirs.fileno(), lifeline)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "sparring.envs.isolation", *map(str, handed)],
            stdin=subprocess.DEVNULL,
            pass_fds=handed,
            env=child_environment(),
            process_group=0,  # Away from the terminal's Ctrl-C, and together with whatever it starts.
        )
        theirs.close()
        os.close(lifeline)
        self.send(json.dumps([config.model_dump(), seed]).encode())
        self._allow(STEPS_TO_START)

    def send(self, message: bytes) -> None:
        self._allow(1)
        with suppress(OSError):  # Its death shows when its answer is read.
            self.connection.send_bytes(message)

    def stagger(self, phase: float) -> None:
        """Call it before its first outcome is read."""
        self.send(STAGGER + str(phase).encode())
        self._allow(STEPS_TO_START)
        self._outdated += 1

    def receive(self, readable: bool) -> memoryview | None:
        """An outcome, or None while it starts. Call it once it is readable or overdue."""
        try:
            message = self.connection.recv_bytes() if readable else b""
        except EOFError, OSError:
            message = b""
        if not message:
            raise GameCrashed(self._obituary())
        if message.startswith(REFUSAL):
            raise InputError(message[1:].decode())
        if not self.spec:
            self.spec = GameSpec.model_validate_json(message[1:])
        elif self._outdated:
            self._outdated -= 1
            self._allow(STEPS_TO_START)  # A large outcome holds it up until now.
        else:
            return memoryview(message)[1:]
        return None

    def kill(self, after_s: float = 0) -> None:
        if self.connection.closed:
            return
        kill_group(self._process, after_s)
        self.connection.close()
        os.close(self._lifeline)

    def _allow(self, steps: int) -> None:
        self.due_at = time.monotonic() + steps * self._timeout_s + _GRACE_S

    def _obituary(self) -> str:
        overdue = time.monotonic() >= self.due_at
        self.kill(after_s=0 if overdue else _GRACE_S)
        hung = overdue or self._process.returncode == -signal.SIGALRM
        cause = "hung for longer than rollout.step_timeout_s" if hung else ending_of(self._process.returncode)
        if not self.spec:
            return f"a game {cause} while it was being made"
        env_seed = np.random.SeedSequence(self._seed).generate_state(1)[0]
        return f"a game {cause} in its episode {self.episodes + 1}, {self.steps} steps after seed {env_seed}"
