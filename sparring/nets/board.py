"""Encoders of padded boards. Inside them, maps are [B, channels, rows, columns] with channels stored last.

Every layer's output is 0 on the padding, as it is beyond the edge, and pooling covers only real cells. So a
position gives the same outputs on a board of any size, and no weight depends on that size.
"""

import math
from abc import ABC, abstractmethod
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from sparring.config.net import Net
from sparring.data.spec import Leaf
from sparring.nets import devices
from sparring.nets.encoders import CLIP, Encoder, exact_type, thinned
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import Part

# Of the global features, so that at first they do not drown the sparse ones of the cells.
CONTEXT_SCALE = 0.5


class Convolution(nn.Linear):
    """3×3, with zeros beyond the edge. Its weight is kept as a matrix, which SOAP can precondition."""

    def __init__(self, channels: int, filters: int) -> None:
        super().__init__(9 * channels, filters)

    def forward(self, maps: Tensor) -> Tensor:
        weight = self.weight.view(self.out_features, 3, 3, -1).permute(0, 3, 1, 2)
        return functional.conv2d(maps, weight, self.bias, padding=1)


class BoardEncoder(Encoder, ABC):
    """`context` is the width of the global features: the encodings of the observations that are no boards."""

    def __init__(self, leaf: Leaf, filters: int, context: int, joined_width: int) -> None:
        super().__init__()
        self.width = 2 * filters
        self.exact = exact_type(leaf)
        self.normalizer = Normalizer(leaf.shape[2:])
        self.square_normalizer = Normalizer(leaf.shape[2:])  # Of the squared deviations.
        self.stem = Convolution(leaf.shape[2], filters)
        self.context = nn.Linear(context, joined_width) if context else None

    def forward(self, values: Tensor, dtype: torch.dtype, context: Tensor | None) -> tuple[Tensor, Tensor]:
        """The mean and the maximum over real cells [B, width], and the maps [B, cells, filters]."""
        real = (values[..., :1] != 0).to(dtype)
        standard = values.to(self.exact, copy=True).sub_(self.normalizer.mean.to(self.exact))
        standard = standard.div_(self.scale()).clamp_(-CLIP, CLIP).to(dtype)
        inputs = torch.cat([real, standard[..., 1:]], 3).permute(0, 3, 1, 2)
        padded = real.permute(0, 3, 1, 2) if devices.may_hold((real == 0).any()) else None
        joined = CONTEXT_SCALE * self.context(context)[:, :, None, None] if self.context else None
        maps = self._convolve(self.stem(_masked(inputs, padded)), padded, joined)
        maps = maps.permute(0, 2, 3, 1).flatten(1, 2)
        mean = maps.sum(1) / real.sum((1, 2), dtype=torch.float32).clamp(min=1)
        return torch.cat([mean.to(maps.dtype), maps.max(1).values], 1), maps

    def scale(self) -> Tensor:
        """[channels] √(E[d⁴] / E[d²]) of the deviations d: how large one is where there is one.

        The standard deviation of a channel that is empty at most cells is so small that all its values would
        be clipped alike.
        """
        squares = self.square_normalizer
        scale = (squares.mean + squares.variance / squares.mean).sqrt().float()
        return torch.where(squares.mean > 0, scale, 1)

    def observe(self, values: Tensor, part: Part) -> None:
        sample = thinned(values, part)
        cells = sample[sample[..., 0] != 0].double()
        self.normalizer.update(cells, part)
        self.square_normalizer.update((cells - self.normalizer.mean).square_(), part)

    @abstractmethod
    def _convolve(self, stem: Tensor, real: Tensor | None, joined: Tensor | None) -> Tensor:
        """`real` is [B, 1, rows, columns], or None without padding. `joined` is [B, its width, 1, 1]."""


class ResNet(BoardEncoder):
    """Blocks of two convolutions (He et al. 2016). The global features are broadcast to every cell first."""

    def __init__(self, leaf: Leaf, filters: int, depth: int, context: int) -> None:
        super().__init__(leaf, filters, context, filters)
        self.first = nn.ModuleList(Convolution(filters, filters) for _ in range(depth))
        self.second = nn.ModuleList(Convolution(filters, filters) for _ in range(depth))
        # A new block would triple the mean square. At this scale all together add at most a factor of e.
        self.residual_scale = 1 / math.sqrt(2 * depth)

    def _convolve(self, stem: Tensor, real: Tensor | None, joined: Tensor | None) -> Tensor:
        maps = _active(stem if joined is None else stem.add_(joined), real)
        for first, second in zip(self.first, self.second, strict=True):
            maps = _active(maps.add(second(_active(first(maps), real)), alpha=self.residual_scale), real)
        return maps


class UNet(BoardEncoder):
    """Ronneberger et al. 2015. Each level has half the side and twice the filters of the one above, and the
    global features join at the lowest."""

    def __init__(self, leaf: Leaf, filters: int, depth: int, context: int) -> None:
        widths = [filters << level for level in range(depth + 1)]
        super().__init__(leaf, filters, context, widths[-1])
        self.down = nn.ModuleList(Convolution(upper, lower) for upper, lower in pairwise(widths))
        self.bottleneck = Convolution(widths[-1], widths[-1])
        self.up = nn.ModuleList(Convolution(upper + lower, upper) for upper, lower in pairwise(widths))

    def _convolve(self, stem: Tensor, real: Tensor | None, joined: Tensor | None) -> Tensor:
        maps, levels = _active(stem, real), []
        for down in self.down:
            levels.append((maps, real))
            real = None if real is None else _halved(real)
            maps = _active(down(_halved(maps)), real)
        maps = self.bottleneck(maps)
        maps = _active(maps if joined is None else maps.add_(joined), real)
        for up, (skipped, real) in zip(reversed(self.up), reversed(levels), strict=True):
            doubled = functional.interpolate(maps, scale_factor=2.0)
            doubled = _masked(doubled[:, :, : skipped.shape[2], : skipped.shape[3]], real)
            maps = _active(up(torch.cat([skipped, doubled.to(skipped.dtype)], 1)), real)
        return maps


def make_board_encoder(leaf: Leaf, settings: Net, context: int) -> BoardEncoder:
    kind = ResNet if settings.board == "resnet" else UNet
    return kind(leaf, settings.board_filters, settings.board_depth, context)


def _masked(maps: Tensor, real: Tensor | None) -> Tensor:
    return maps if real is None else maps * real


def _active(maps: Tensor, real: Tensor | None) -> Tensor:
    """In place: on a CPU, fresh memory costs more than the arithmetic."""
    return (maps if real is None else maps.mul_(real)).relu_()


def _halved(maps: Tensor) -> Tensor:
    return functional.max_pool2d(maps, 2, ceil_mode=True)
