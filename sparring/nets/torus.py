"""Convolutions for boards that wrap around. Maps are [B, rows, columns, channels] throughout."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.nets.encoders import CLIP, Encoder, exact_type
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import Part

_SKETCH_CHANNELS = 2


class _Wrap(torch.autograd.Function):
    """Adds a rim of the opposite edges' cells. torch's circular padding does so by way of many copies."""

    @staticmethod
    def forward(context: Any, maps: Tensor) -> Tensor:
        batch, rows, columns, channels = maps.shape
        padded = maps.new_empty(batch, rows + 2, columns + 2, channels)
        padded[:, 1:-1, 1:-1] = maps
        padded[:, 1:-1, 0], padded[:, 1:-1, -1] = maps[:, :, -1], maps[:, :, 0]
        padded[:, 0], padded[:, -1] = padded[:, -2], padded[:, 1]
        return padded

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> Tensor:
        rows = gradient[:, 1:-1].clone()
        rows[:, -1].add_(gradient[:, 0])
        rows[:, 0].add_(gradient[:, -1])
        rows[:, :, -2].add_(rows[:, :, 0])
        rows[:, :, 1].add_(rows[:, :, -1])
        return rows[:, :, 1:-1]


class TorusConvolution(nn.Conv2d):
    def __init__(self, channels: int, filters: int) -> None:
        super().__init__(channels, filters, 3)
        self.to(memory_format=torch.channels_last)

    def forward(self, maps: Tensor) -> Tensor:
        padded: Tensor = _Wrap.apply(maps)
        return super().forward(padded.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class TorusEncoder(Encoder):
    """3×3 convolutions with ReLU, each added to its input where the widths match.

    It gives the centre cell, where a board that follows the player has the player; the mean over the board;
    and a sketch of a few channels for every cell, which says where things are on any other board.
    """

    def __init__(self, leaf: Leaf, filters: Sequence[int]) -> None:
        super().__init__()
        rows, columns, channels = leaf.shape
        self.exact = exact_type(leaf)
        self.normalizer = Normalizer((channels,))
        self.convolutions = nn.ModuleList(TorusConvolution(*pair) for pair in pairwise([channels, *filters]))
        # A new layer doubles the mean square. At this scale all together add at most a factor of e.
        self.residual_scale = 1 / math.sqrt(2 * len(filters))
        self.sketch = nn.Linear(filters[-1], _SKETCH_CHANNELS)
        self.width = 2 * filters[-1] + rows * columns * _SKETCH_CHANNELS

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        maps = self.normalizer.standardize_(values.to(self.exact, copy=True)).clamp_(-CLIP, CLIP).to(dtype)
        for convolution in self.convolutions:
            found = convolution(maps)
            maps = (maps.add(found, alpha=self.residual_scale) if found.shape == maps.shape else found).relu()
        centre = maps[:, maps.shape[1] // 2, maps.shape[2] // 2]
        return torch.cat([centre, maps.mean((1, 2)), self.sketch(maps).flatten(1)], 1)

    def observe(self, values: Tensor, part: Part) -> None:
        self.normalizer.update(part.own(values).flatten(0, 2), part)
