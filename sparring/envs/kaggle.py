"""How a game looks on Kaggle."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kaggle:
    environment: str
