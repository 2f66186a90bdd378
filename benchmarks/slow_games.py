"""CartPole at 10 ms a step."""

import time
from typing import Any

import gymnasium

STEP_S = 0.01


class Slow(gymnasium.Wrapper[Any, Any, Any, Any]):
    def __init__(self, sleeps: bool) -> None:
        super().__init__(gymnasium.make("CartPole-v1"))
        self._sleeps = sleeps

    def step(self, action: Any) -> Any:
        if self._sleeps:
            time.sleep(STEP_S)
        else:
            done_at = time.thread_time() + STEP_S
            while time.thread_time() < done_at:
                pass
        return super().step(action)


def computing() -> Slow:
    return Slow(sleeps=False)


def sleeping() -> Slow:
    return Slow(sleeps=True)
