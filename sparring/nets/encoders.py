"""One encoder for each kind of observation. Each takes raw [B, *shape] values and gives [B, width]."""

import math

import numpy as np
import torch
from torch import Tensor, nn

from sparring.data.spec import Leaf
from sparring.errors import InputError
from sparring.nets import devices
from sparring.nets.normalizer import Normalizer
from sparring.rl.part import Part

# In deviations. It bounds what a value far from anything seen so far can do.
CLIP = 10.0
_TILE = 4
# Of each batch, for the statistics. Frames are large, and neighbours nearly alike.
_OBSERVED_FRAMES = 16
_OBSERVED_VALUES = 1 << 17


class Encoder(nn.Module):
    width: int

    def observe(self, values: Tensor, part: Part) -> None:
        """Updates whatever statistics the encoder keeps."""


def exact_type(leaf: Leaf) -> torch.dtype:
    """What to standardise it in: wide types lose their mean before they lose their precision."""
    return torch.float64 if np.result_type(leaf.dtype, np.float32) == np.float64 else torch.float32


def thinned(values: Tensor, part: Part) -> Tensor:
    """Enough of a batch for the statistics."""
    steps = part.total(values)
    return part.own(
        values, max(1, min(steps * values[0].numel() // _OBSERVED_VALUES, steps // _OBSERVED_FRAMES))
    )


class VectorEncoder(Encoder):
    def __init__(self, leaf: Leaf) -> None:
        super().__init__()
        self.width = leaf.elements
        self.normalizer = Normalizer((self.width,))
        self.exact = exact_type(leaf)

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        exact = values.reshape(-1, self.width).to(self.exact, copy=True)
        return self.normalizer.standardize_(exact).clamp_(-CLIP, CLIP).to(dtype)

    def observe(self, values: Tensor, part: Part) -> None:
        self.normalizer.update(thinned(values, part).reshape(-1, self.width), part)


class OneHotEncoder(Encoder):
    starts: Tensor
    sizes: Tensor
    offsets: Tensor

    def __init__(self, leaf: Leaf) -> None:
        super().__init__()
        self.width = sum(leaf.sizes)
        self._name = leaf.name
        # A mean square of 1, like standardised inputs. Fainter ones would leave all states looking alike.
        self.height = math.sqrt(self.width / leaf.elements)
        self.register_buffer("starts", torch.tensor(leaf.starts), persistent=False)
        self.register_buffer("sizes", torch.tensor(leaf.sizes), persistent=False)
        self.register_buffer("offsets", self.sizes.cumsum(0) - self.sizes, persistent=False)

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        indices = values.reshape(-1, len(self.starts)).long() - self.starts
        # A learner on a GPU has inspected its records, and a graph cannot raise.
        if not devices.is_queued(indices) and (outside := (indices < 0) | (indices >= self.sizes)).any():
            value = (indices + self.starts)[outside][0].item()
            raise InputError(f"{self._name} holds {value}, which is outside its space")
        one_hot = indices.new_zeros((values.shape[0], self.width), dtype=dtype)
        return one_hot.scatter_(1, indices + self.offsets, self.height)


class ImageEncoder(Encoder):
    """The convolutions of Mnih et al. 2015, on frames less their running mean, which removes the backdrop.

    The first, 8x8 with stride 4, is computed as a 2x2 convolution over tiles of 4x4 pixels. That is the same
    function, but tiles are quicker to lay out channels-last, and their many channels fill the vector units.
    """

    def __init__(self, leaf: Leaf, height_axis: int) -> None:
        super().__init__()
        planes, trailing = math.prod(leaf.shape[:height_axis]), math.prod(leaf.shape[height_axis + 2 :])
        pixels_down, pixels_across = leaf.shape[height_axis : height_axis + 2]
        self._planes = (planes, pixels_down, pixels_across * trailing)
        self._run = _TILE * trailing  # One tile's values that lie side by side in a frame.
        self._tiled = (pixels_down // _TILE, pixels_across // _TILE, planes * _TILE * self._run)
        self.normalizer = Normalizer(self._tiled, pooled=True)
        self.convolutions = nn.Sequential()
        height, width, channels = self._tiled
        for filters, kernel, stride in ((32, 2, 1), (64, 4, 2), (64, 3, 1)):
            self.convolutions.extend([nn.Conv2d(channels, filters, kernel, stride), nn.ReLU(inplace=True)])
            channels, height, width = filters, (height - kernel) // stride + 1, (width - kernel) // stride + 1
        self.convolutions.to(memory_format=torch.channels_last)
        self.width = channels * height * width

    def forward(self, values: Tensor, dtype: torch.dtype) -> Tensor:
        # Bytes are exact in bf16; nothing wider is.
        tiles = self._tiles(values).to(dtype if values.element_size() == 1 else torch.float32)
        standard = self.normalizer.standardize_(tiles).clamp_(-CLIP, CLIP).to(dtype)
        maps: Tensor = self.convolutions(standard.permute(0, 3, 1, 2))
        return maps.permute(0, 2, 3, 1).flatten(1)

    def observe(self, values: Tensor, part: Part) -> None:
        frames = part.own(values, max(1, part.total(values) // _OBSERVED_FRAMES))
        self.normalizer.update(
            self._tiles(frames) if len(frames) else frames.new_empty(0, *self._tiled), part
        )

    def _tiles(self, values: Tensor) -> Tensor:
        """A new [B, down, across, values of a tile] tensor. Pixels past the last whole tile go unused."""
        down, across, _ = self._tiled
        frames = values.reshape(-1, *self._planes)[:, :, : down * _TILE, : across * self._run].contiguous()
        if torch.compiler.is_exporting():  # ONNX cannot view bytes as words.
            runs = frames.view(-1, self._planes[0], down, _TILE, across, self._run)
            return runs.permute(0, 2, 4, 1, 3, 5).reshape(-1, *self._tiled)
        if frames.element_size() == 1:
            frames = frames.view(-1).view(torch.int32)  # Moves four bytes at a time.
        runs = frames.view(len(values), self._planes[0], down, _TILE, across, -1)
        return runs.permute(0, 2, 4, 1, 3, 5).contiguous().view(-1).view(values.dtype).view(-1, *self._tiled)


def make_encoder(leaf: Leaf) -> Encoder:
    if leaf.discrete:
        return OneHotEncoder(leaf)
    return VectorEncoder(leaf) if leaf.height_axis is None else ImageEncoder(leaf, leaf.height_axis)
