"""What a search is told."""

from __future__ import annotations

from typing import NamedTuple

MAX_SIMULATIONS = 100_000  # For one move. Each may add a state to the tree.


class Search(NamedTuple):
    """How to search for each move. Give `seconds`, `simulations`, or both to stop at the earlier."""

    seconds: float | None = None
    simulations: int | None = None
    exploration: float = 0.3  # The weight of the policy against the returns found, in units of their range.
    noise: float = 0.75  # The share of rivals' moves that are drawn from the policy, and not chosen.
    spite: float = 0.25  # How far rivals that choose aim at the searcher's defeat, and not their own gain.


class SearchRules(NamedTuple):
    """The game's one action, and how the policy was trained, so that rewards add up with its values."""

    leaf: str
    actions: int
    teams: tuple[int, ...]  # Of each seat.
    reward_weights: list[list[float]]  # [terms, value heads]
    reward_clip: float | None  # Of each head's reward.
    head_weights: list[float]
    discounts: list[float]  # Of each head.
    temperature: float
