"""The official engine of Lux AI Season 1, driven by JSON lines. `kaggle_environments` would only add time."""

import json
import subprocess
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

import psutil

from sparring.games.lux.position import TURNS


def official_folder() -> Path:
    package = find_spec("kaggle_environments")
    if package is None or package.origin is None:
        raise SystemExit("this needs kaggle-environments: pip install --no-deps kaggle-environments")
    return Path(package.origin).parent / "envs" / "lux_ai_2021"


class OfficialEngine:
    """Its observations are team 0's, with the shared fields. `over` says whether the episode has ended."""

    def __init__(self) -> None:
        self._node = subprocess.Popen(
            ["node", official_folder() / "dimensions" / "main.js"],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        )
        self._step, self.over = 0, False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self._node.kill()
        self._node.communicate()

    def start(self, size: int, seed: int) -> dict[str, Any]:
        config = {"width": size, "height": size, "seed": seed, "mapType": "random", "loglevel": 0}
        self._step, self.over = 0, False
        return self._ask({"type": "start", "config": config | {"episodeSteps": TURNS + 1}})

    def play(self, commands: Sequence[Sequence[str]]) -> dict[str, Any]:
        self._step += 1
        observation = self._ask([{"action": each} for each in commands])
        self.over = self._read()["status"] == "finished" or self._step == TURNS
        return observation

    def cpu_seconds(self) -> float:
        times = psutil.Process(self._node.pid).cpu_times()
        return times.user + times.system

    def _ask(self, message: object) -> dict[str, Any]:
        print(json.dumps(message), file=self._node.stdin, flush=True)
        updates, _, counts = self._read(), self._read(), self._read()
        return {"step": self._step, "player": 0, "updates": updates, **counts}

    def _read(self) -> Any:
        assert self._node.stderr
        return json.loads(self._node.stderr.readline())
