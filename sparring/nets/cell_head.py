"""The head of an action that is chosen for every cell of a board."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.nets import devices
from sparring.nets.heads import CategoricalHead


class CellHead(CategoricalHead):
    """One linear layer serves every cell. The shared features, and so the core, scale its inputs and shift
    its outputs.

    Most cells hold nothing that can act, and have one legal value. Only the others get a softmax.
    """

    def __init__(self, features: int, leaf: Leaf, board: Leaf, filters: int) -> None:
        super().__init__(features, leaf, filters + leaf.sizes[0])
        self.board = board.name
        self.cell_weight = nn.Parameter(torch.zeros(filters, leaf.sizes[0]))

    def read(self, outputs: Tensor, keys: Mapping[str, Tensor], temperature: float) -> Tensor:
        gates, shifts = outputs.T.split(list(self.cell_weight.shape), 1)
        weights = self.cell_weight * (1 + gates[:, :, None])  # [B, filters, values]
        cells = keys[self.board].transpose(0, 1).float()  # [B, cells, filters]
        return torch.baddbmm(shifts[:, None] / temperature, cells, weights / temperature).permute(1, 2, 0)

    def choose(
        self, odds: Tensor, mask: Tensor | None, generator: torch.Generator | None
    ) -> tuple[Tensor, Tensor]:
        if mask is None:
            return super().choose(odds, mask, generator)
        count, only = _count_legal(mask)
        places, free_odds, free_mask = _free(odds, mask, count)
        actions, log_probs = super().choose(free_odds, free_mask, generator)
        return _spread(actions, places, only.long()), _spread(log_probs, places, torch.zeros_like(count))

    def judge(self, odds: Tensor, mask: Tensor | None, actions: Tensor) -> tuple[Tensor, Tensor]:
        if mask is None or devices.is_queued(odds):  # There, finding the free cells would stall the queue.
            return super().judge(odds, mask, actions)
        count, _ = _count_legal(mask)
        places, free_odds, free_mask = _free(odds, mask, count)
        taken, terms = super().judge(free_odds, free_mask, actions.T.flatten()[places][None])
        by_step = terms.new_zeros(len(mask)).index_add(0, places // mask.shape[1], terms.sum(0))
        return _spread(taken, places, torch.zeros_like(count)), by_step[None]


def has_choice(mask: Tensor) -> Tensor:
    """[cells, B] from [B, cells, values]."""
    return (_count_legal(mask)[0] > 1).T


def _count_legal(mask: Tensor) -> tuple[Tensor, Tensor]:
    """[B, cells] each: how many values are legal, and if only one is, which. torch sums bools slowly."""
    values = torch.arange(mask.shape[2], dtype=torch.float32, device=mask.device)
    sums = torch.stack([torch.ones_like(values), values]) @ mask.view(torch.uint8).float().flatten(0, 1).T
    return sums[0].view(mask.shape[:2]), sums[1].view(mask.shape[:2])


def _free(odds: Tensor, mask: Tensor, count: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The F places in [B × cells] that have a choice, and their odds and masks as a batch of F."""
    places = (count.flatten() > 1).nonzero()[:, 0]
    logits = odds.permute(2, 0, 1).flatten(0, 1).index_select(0, places)
    return places, logits.T[None], mask[places // mask.shape[1], places % mask.shape[1]][:, None]


def _spread(free: Tensor, places: Tensor, rest: Tensor) -> Tensor:
    """[cells, B] from [1, F], with [B, cells] for the other places."""
    return rest.flatten().index_copy(0, places, free[0]).view(rest.shape).T
