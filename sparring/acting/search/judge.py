"""Plays moves in a game's simulator, and asks the network about the positions that come of them."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sparring.acting.search.views import SymmetricViews

if TYPE_CHECKING:
    from collections.abc import Callable

    from sparring.acting.search.settings import SearchRules
    from sparring.data.layout import Array
    from sparring.data.turn import Arrays
    from sparring.envs.foresight import Simulator, Symmetries

    # From B observations to logits [B, elements, values] by leaf name, and each head's values [B, K].
    Network = Callable[[Arrays], tuple[Arrays, Array]]


class JudgedPositions(NamedTuple):
    """B positions of P seats with A actions, by K value heads."""

    states: Array  # [B, ...] the simulator's.
    acting: Array  # [B, P]
    priors: Array  # [B, P, A]. Exactly the legal actions have mass. Action 0 stands in for an idle seat.
    values: Array  # [B, P, K] times the heads' weights. They stay apart, since each has its own discount.


class Judge:
    def __init__(
        self, simulator: Simulator, network: Network, symmetries: Symmetries | None, rules: SearchRules
    ) -> None:
        self.rules = rules
        self._simulator, self._network, self._symmetries = simulator, network, symmetries

    def judge(self, states: Array) -> JudgedPositions:
        """In one pass of the network. Seats that do not act are valued at 0."""
        rules, (acting, observations, masks) = self.rules, self._simulator.observe(states)
        priors = np.zeros((*acting.shape, rules.actions))
        values = np.zeros((*acting.shape, len(rules.head_weights)))
        priors[..., 0] = 1
        if acting.any():
            seen, legal = (
                {name: each[acting] for name, each in part.items()} for part in (observations, masks)
            )
            views = SymmetricViews(self._symmetries, seen, legal)
            logits, guesses = self._network(views.observations)
            own = views.mean_logits(logits)[rules.leaf][:, 0] / rules.temperature
            priors[acting] = _legal_shares(own, legal[rules.leaf][:, 0] if legal else True)
            values[acting] = views.mean_values(guesses) * rules.head_weights
        return JudgedPositions(states, acting, priors, values)

    def step(
        self, before: JudgedPositions, actions: Array, random: np.random.Generator
    ) -> tuple[JudgedPositions, Array, Array]:
        """The positions after [B, P] actions, [B, P, K] rewards, and [B] whether chance had a part."""
        rules = self.rules
        states, terms, ended, by_chance = self._simulator.step(before.states, actions, random)
        by_head = terms @ rules.reward_weights
        if rules.reward_clip:
            by_head = by_head.clip(-rules.reward_clip, rules.reward_clip)
        rewards, after = by_head * rules.head_weights, self.judge(states)
        # A seat that waits for its turn sees nothing, so it expects what it did before.
        waiting = ~after.acting & ~ended
        after.values[waiting] = (before.values - rewards)[waiting]
        return after, rewards, by_chance


def _legal_shares(logits: Array, legal: Array | bool) -> Array:
    """A softmax in which no legal action rounds to 0."""
    logits = np.where(legal, logits, -np.inf)
    weights = np.exp(np.maximum(logits - logits.max(1, keepdims=True), -30)) * legal
    return np.asarray(weights / weights.sum(1, keepdims=True))
