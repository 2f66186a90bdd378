"""A Kaggle agent's `.py` file as an actor."""

from pathlib import Path

from sparring.data.turn import Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.kaggle import Kaggle


class KaggleAgent:
    def __init__(self, path: Path, kaggle: Kaggle, env: BatchEnv) -> None:
        raise NotImplementedError

    def decide(self, turn: Turn) -> Decision:
        raise NotImplementedError
