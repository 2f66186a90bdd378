"""Layers in which the units of a list see one another. S: slots, B: batch.

Each takes encodings [S, B, width] and `empty` [S, B, 1], and gives new encodings. No unit's result depends on
an empty slot or on the order of the slots, and no weight depends on their number.
"""

import math
from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.nets.pooling import EMPTY, max_of_filled


class TransformerBlock(nn.Module):
    """Self-attention and then a layer for each unit (Vaswani et al. 2017), with no positional encoding.

    Args:
        depth: the number of such blocks.
    """

    def __init__(self, width: int, heads: int, depth: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.widen = nn.Linear(width, 2 * width)
        self.narrow = nn.Linear(2 * width, width)
        # New layers double the mean square. At these scales attention starts soft, and the blocks together
        # add about as much as they are given.
        self.score_scale = 0.5 / math.sqrt(width // heads)
        self.residual_scale = 0.5 / math.sqrt(depth)

    def forward(self, units: Tensor, empty: Tensor) -> Tensor:
        projected = self.query_key_value(_normalized(units)).unflatten(2, (3, self.heads, -1))
        query, key, value = projected.permute(2, 1, 3, 0, 4).unbind()  # [B, heads, S, width / heads]
        unseen = (empty.permute(1, 2, 0)[:, None] * EMPTY).to(query.dtype)  # [B, 1, 1, S]
        odds = torch.add(unseen, query @ key.transpose(2, 3), alpha=self.score_scale).softmax(3)
        attended = (odds @ value).permute(2, 0, 1, 3).flatten(2)
        units = units.add(self.merge(attended), alpha=self.residual_scale)
        return units.add(self.narrow(self.widen(_normalized(units)).relu()), alpha=self.residual_scale)


class PairNet(nn.Module):
    """Convolutions over the grid whose cell (i, j) holds units i and j. A unit gets its row's maximum.

    The kernels are 1×1: cells are neighbours only by the accident of their units' slots.
    """

    def __init__(self, width: int, filters: Sequence[int]) -> None:
        super().__init__()
        # The first layer is a sum of two parts, each of which is computed once a unit and not once a pair.
        self.halves = nn.Linear(width, 2 * filters[0])
        self.convolutions = nn.Sequential()
        for pair in pairwise(filters):
            self.convolutions.extend([nn.ReLU(), nn.Linear(*pair)])
        self.merge = nn.Linear(filters[-1], width)

    def forward(self, units: Tensor, empty: Tensor) -> Tensor:
        own, partner = self.halves(_normalized(units)).chunk(2, 2)
        grid = self.convolutions((partner[:, None] + own) / 2)  # [partner, unit, B, filters]
        slots = torch.arange(units.shape[0], device=units.device)
        no_pair = empty[:, None] | (slots[:, None] == slots)[:, :, None, None]
        return units.add(self.merge(max_of_filled(grid, no_pair)), alpha=0.5)


def _normalized(units: Tensor) -> Tensor:
    """With no weights of its own: the linear layer that follows has them."""
    return functional.layer_norm(units, units.shape[-1:])
