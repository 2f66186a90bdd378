"""Gives a Submission the logits of symmetry averaging or of search. This source is pasted into exports."""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sparring.acting.search.judge import Judge
from sparring.acting.search.planner import Planner
from sparring.acting.search.settings import Search, SearchRules
from sparring.acting.search.views import SymmetricViews, seat_by_seat, single_rows

if TYPE_CHECKING:
    from sparring.arena.export.numpy_policy import NumpyPolicy
    from sparring.data.layout import Array
    from sparring.data.turn import Arrays


class Adviser:
    planner: Planner  # Of the latest move.

    def __init__(
        self,
        policy: NumpyPolicy,
        symmetric: bool,
        search: dict[str, Any] | None = None,
        rules: dict[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        """A search needs the fields of both `Search` and `SearchRules`."""
        self._policy, self._symmetric, self._rules = policy, symmetric, rules or {}
        self.search = Search(**search) if search else None
        self._random = np.random.default_rng(seed)

    def logits(self, codec: Any, seat: int, observations: Arrays, masks: Arrays, started: float) -> Arrays:
        """[elements, values] by leaf name, for what the codec has just encoded."""
        symmetries = partial(seat_by_seat, codec.symmetries) if self._symmetric else None
        if self.search is None:
            views = SymmetricViews(symmetries, observations, masks)
            means = views.mean_logits(self._network(views.observations)[0])
            return {name: mean[0] for name, mean in means.items()}
        judge = Judge(codec.simulator(), self._network, symmetries, SearchRules(**self._rules))
        self.planner = Planner(judge, self.search, self._random)
        shares, _ = self.planner.plan(codec.state(), np.array([seat]), started)
        with np.errstate(divide="ignore"):
            return {judge.rules.leaf: np.log(shares)}

    def _network(self, observations: Arrays) -> tuple[Arrays, Array]:
        logits, values = zip(*(self._policy.judge(dict(row)) for row in single_rows(observations)))
        return {name: np.stack([row[name] for row in logits]) for name in logits[0]}, np.array(values)
