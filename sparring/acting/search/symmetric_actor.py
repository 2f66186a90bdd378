"""A policy that averages over a game's symmetries."""

import numpy as np
import torch
from torch import Tensor

from sparring.acting.actors import PolicyActor
from sparring.acting.search.views import SymmetricViews
from sparring.data.layout import Array
from sparring.data.turn import Turn
from sparring.envs.foresight import Symmetries
from sparring.nets.action_heads import Features
from sparring.nets.policy import Policy


class SymmetricActor(PolicyActor):
    """Each view of a seat has a recurrent state of its own, at `seat * views + view`."""

    _views: SymmetricViews  # Of the turn being decided.

    def __init__(self, plain: PolicyActor, symmetries: Symmetries, seeds: np.random.SeedSequence) -> None:
        super().__init__(plain.policies, seeds, plain.greedy, plain.temperature)
        self._symmetries = symmetries

    def _think(self, policy: Policy, turn: Turn) -> tuple[Features, Array | None]:
        views = self._views = SymmetricViews(self._symmetries, turn.observations, turn.masks)
        seats = (turn.seats * views.count + np.arange(views.count)[:, None]).ravel()
        widened = Turn(turn.role, seats, np.tile(turn.first, views.count), views.observations, {})
        return super()._think(policy, widened)[0], None

    def _odds(self, policy: Policy, features: Features) -> dict[str, Tensor]:
        logits = {
            name: odds.permute(2, 0, 1).numpy() for name, odds in super()._odds(policy, features).items()
        }
        means = self._views.mean_logits(logits)
        return {name: torch.from_numpy(mean).permute(1, 2, 0).contiguous() for name, mean in means.items()}

    def _values(self, policy: Policy, features: Features) -> Array:
        return self._views.mean_values(super()._values(policy, features))
