"""Decoupled UCT (Lanctot et al. 2013) with the policy as its prior, for many trees and simulations at once.

At a node each seat keeps statistics of its own actions alone, and chooses without knowing the others'.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sparring.acting.search.nodes import TreeNodes

if TYPE_CHECKING:
    from sparring.acting.search.judge import Judge, JudgedPositions
    from sparring.acting.search.settings import Search
    from sparring.data.layout import Array


class SearchTrees:
    """T trees, each for one seat at one root. Its rivals are the seats of other teams."""

    def __init__(
        self,
        judge: Judge,
        search: Search,
        random: np.random.Generator,
        roots: JudgedPositions,
        seats: Array,
    ) -> None:
        self._judge, self._search, self._random, self._seats = judge, search, random, seats
        self._nodes = TreeNodes(roots)
        teams = np.array(judge.rules.teams)
        self._rivals = teams != teams[seats, None]  # [T, P]
        # The range of the returns in each tree is their unit, so the size of the rewards does not matter.
        values = roots.values.sum(2)
        self._lowest, self._highest = values.min(1), values.max(1)
        # A step's key is a 64-bit hash of its node, its outcome of chance, and each seat's action.
        self._hash = random.integers(1 << 62, size=2 + len(teams)) * 2 + 1
        self._children: dict[int, int] = {}

    def simulate(self, wave: int) -> None:
        """That many more simulations in each tree, with one step of the game and one pass of the network."""
        trees = np.arange(len(self._seats)).repeat(wave)
        self._back_up(trees, self._descend(trees))

    def findings(self) -> tuple[Array, Array]:
        """At the roots, for the searching seats: [T, A] each action's share of the visits, and [T] values."""
        nodes, own = self._nodes, (np.arange(len(self._seats)), self._seats)
        # The priors count as one visit, which breaks ties and answers before any simulation.
        visits = nodes.visits[own] + nodes.priors[own]
        total = visits.sum(1)
        return visits / total[:, None], (nodes.gains[own].sum(1) + nodes.values[own].sum(1)) / total

    def _descend(self, trees: Array) -> Array:
        """Walks from each of these roots to a new node or the game's end, and returns where that is."""
        nodes, at = self._nodes, trees.copy()
        walking, exits = np.arange(len(trees)), []
        while len(walking):
            actions = self._choose(trees[walking], at[walking])
            keys, children = self._follow(at[walking], actions)
            known = children >= 0
            exits.append((walking[~known], keys[~known], actions[~known]))
            walking, children = walking[known], children[known]
            at[walking] = children
            walking = walking[nodes.acting[children].any(1)]
        walks, keys, actions = (np.concatenate([each[part] for each in exits]) for part in range(3))
        if len(walks):
            keys, first, shared = np.unique(keys, return_index=True, return_inverse=True)
            at[walks] = self._expand(keys, at[walks[first]], actions[first])[shared]
        return at

    def _choose(self, trees: Array, at: Array) -> Array:
        """[W, P] actions of W walks, by PUCT: mean gain + exploration * prior * sqrt(N + 1) / (n + 1).

        The last 1 is a random number with the mean of the walks that are at the node. It stands for the
        visits that they are about to make, so they spread out. It also keeps the seats from falling into step
        with each other, and makes a node's first choice a draw from the prior.
        """
        nodes, search = self._nodes, self._search
        priors, visits, gains = nodes.priors[at], nodes.visits[at], nodes.gains[at]  # [W, P, A]
        total = visits.sum(2, keepdims=True)
        # An action starts with one visit of the node's mean gain.
        usual = (gains.sum(2) + self._gains(trees, nodes.values[at].sum(2)))[..., None] / (total + 1)
        means = (gains + usual) / (visits + 1)
        unit = np.maximum(self._highest[trees] - self._lowest[trees], 1e-12)[:, None, None]
        company, lots = np.bincount(at)[at, None, None], self._random.standard_exponential(priors.shape)
        bonus = priors * np.sqrt(total + company) / (visits + company * lots)
        scores = (means - usual) / unit + search.exploration * bonus
        careless = self._rivals[trees] & (self._random.random(priors.shape[:2]) < search.noise)
        scores = np.where(careless[..., None], priors / lots, scores)
        return np.asarray(np.where(priors > 0, scores, -np.inf).argmax(2))

    def _follow(self, at: Array, actions: Array) -> tuple[Array, Array]:
        """The keys of these steps, and the nodes that they lead to, or -1.

        A step with chance in it has as many outcomes as the square root of the times that it was taken.
        """
        nodes, keys = self._nodes, at * self._hash[0] + actions @ self._hash[2:]
        children = self._look_up(keys)
        uncertain = np.flatnonzero((children >= 0) & nodes.by_chance[children])
        if len(uncertain):
            np.add.at(nodes.arrivals, children[uncertain], 1)
            outcomes = self._random.random(len(uncertain)) * np.sqrt(nodes.arrivals[children[uncertain]])
            keys[uncertain] += outcomes.astype(np.int64) * self._hash[1]
            children[uncertain] = self._look_up(keys[uncertain])
        return keys, children

    def _look_up(self, keys: Array) -> Array:
        return np.array([self._children.get(key, -1) for key in keys.tolist()])

    def _expand(self, keys: Array, parents: Array, actions: Array) -> Array:
        positions, rewards, by_chance = self._judge.step(
            self._nodes.positions(parents), actions, self._random
        )
        added = self._nodes.add(positions, parents, actions, rewards, by_chance)
        self._children.update(np.stack([keys, added], 1).tolist())
        return added

    def _back_up(self, trees: Array, at: Array) -> None:
        nodes, discounts = self._nodes, np.array(self._judge.rules.discounts)
        returns, steps = nodes.values[at], []  # [W, P, K]
        while len(at):
            parents = nodes.parents[at]
            # As in training, a seat's step lasts until its next decision, and only then is there a discount.
            returns = nodes.rewards[at] + np.where(nodes.acting[at][..., None], discounts, 1) * returns
            steps.append((trees, parents, nodes.actions[at], returns.sum(2)))
            below_root = nodes.parents[parents] >= 0
            trees, at, returns = trees[below_root], parents[below_root], returns[below_root]
        trees, at, actions, returns = (np.concatenate([each[part] for each in steps]) for part in range(4))
        _, seats, choices = nodes.visits.shape
        taken = ((at[:, None] * seats + np.arange(seats)) * choices + actions).ravel()
        np.add.at(nodes.visits.reshape(-1), taken, 1.0)
        np.add.at(nodes.gains.reshape(-1), taken, self._gains(trees, returns).ravel())
        np.minimum.at(self._lowest, trees, returns.min(1))
        np.maximum.at(self._highest, trees, returns.max(1))

    def _gains(self, trees: Array, returns: Array) -> Array:
        """[W, P] what each seat is taken to want. Self-play alone learns to trust rivals to give way."""
        spite = self._search.spite * self._rivals[trees]
        searchers = returns[np.arange(len(trees)), self._seats[trees], None]
        return np.asarray((1 - spite) * returns - spite * searchers)
