"""One role's network: an encoder for each observation leaf, shared layers, a core, and the heads."""

import math
from collections.abc import Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.fit import is_grid
from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.nets.action_heads import ActionHeads, Features, Tensors, join, project
from sparring.nets.arrays import copy_arrays, misfit
from sparring.nets.board import BoardEncoder, make_board_encoder
from sparring.nets.conv import ConvEncoder
from sparring.nets.cores import Core, Timeline
from sparring.nets.custom import CustomEncoder
from sparring.nets.encoders import Encoder, make_encoder
from sparring.nets.rms_norm import RmsNorm
from sparring.nets.tanh import Tanh
from sparring.nets.torus import TorusEncoder
from sparring.nets.units import UnitEncoder
from sparring.nets.value import ValueHead
from sparring.rl.part import WHOLE, Part

_NARROW = 16


class Policy(nn.Module):
    """Observations are keyed by leaf name, with the batch as their first axis.

    The heads read the shared layers beside the core, so the core need hold only what is out of sight.
    """

    def __init__(self, spec: GameSpec, settings: Net) -> None:
        super().__init__()
        self.spec, self.settings = spec, settings
        self.dtype = torch.float32  # Of the encoders and the shared layers.
        self.custom = CustomEncoder(spec, settings) if settings.factory else None
        leaves = encoded_leaves(spec, settings)
        plain = {leaf.name: _encoder(leaf, settings) for leaf in leaves if not leaf.board}
        context = sum(encoder.width for encoder in (*plain.values(), self.custom) if encoder)
        self._encoders = {
            leaf.name: make_board_encoder(leaf, settings, context) if leaf.board else plain[leaf.name]
            for leaf in leaves
        }
        self._has_board = len(plain) < len(leaves)
        self.encoders = nn.ModuleList(self._encoders.values())
        self.trunk = nn.Sequential()
        width = sum(encoder.width for encoder in (*self._encoders.values(), self.custom) if encoder)
        for hidden in settings.hidden:
            activation = Tanh() if settings.activation == "tanh" else nn.ReLU(inplace=True)
            self.trunk.extend([_linear(width, hidden), activation])
            width = hidden
        if settings.rms_norm:
            self.trunk.append(RmsNorm())
        self.core = Core(width, settings) if settings.state_width else None
        width += self.core.width if self.core else 0
        self.width = width  # Of the features that the heads read.
        self.heads = ActionHeads(width, spec, settings)
        self.value = ValueHead(width, settings)

    def initialize(self, seed: int) -> None:
        generator = torch.Generator().manual_seed(seed)
        for layer in self._shared_layers():
            weight = nn.init.orthogonal_(torch.empty(layer.weight.shape), math.sqrt(2), generator)
            layer.load_state_dict({"weight": weight, "bias": torch.zeros(len(weight))})
        if self.core:
            self.core.initialize(generator)
        if self.custom:
            self.custom.initialize(seed)

    def freeze_in(self, dtype: torch.dtype) -> None:
        """For play alone: keeps the shared layers' weights in `dtype`, to save a cast at every step."""
        self.dtype = dtype
        self.requires_grad_(False)
        for layer in self._shared_layers():
            layer.to(dtype)

    def forward(self, observations: Tensors, states: Tensor | None = None) -> tuple[Features, Tensor | None]:
        """One step of B seats. With a core it takes their states [B, state width], and gives the next."""
        count = next(iter(observations.values())).shape[0]  # `len` would fix it in an export.
        with self._precision():
            shared, keys = self._encode(observations)
            if self.core:
                assert states is not None
                recalled, states = self.core(shared[None], self._padded(states))
                shared, states = torch.cat([shared, recalled[0]], 1), states[:count]
        return _features(shared, keys, count), states

    def unroll(
        self, observations: Tensors, following: Tensors, timeline: Timeline | None
    ) -> tuple[Features, Tensor]:
        """Unrolls that lie end to end, each from its stored state.

        Args:
            following: the observation after each end that is no termination. Empty if there is none.
            timeline: with a core.

        Returns:
            The steps' features, and the shared ones of `following`, which carry no gradient.
        """
        count, edges = (len(next(iter(each.values()), ())) for each in (observations, following))
        with self._precision():
            shared, keys = self._encode(observations)
            with torch.no_grad():
                after = self._encode(following)[0][:edges] if edges else shared[:0]
            if self.core:
                assert timeline
                shared, states, length = shared[:count], self._padded(timeline.states), timeline.length
                places, places_after = (
                    unroll.add(time, alpha=len(states))
                    for time, unroll in (timeline.steps, timeline.following)
                )
                grid = shared.new_zeros(length * len(states), shared.shape[1])
                grid.index_copy_(0, places_after, after).index_copy_(0, places, shared)
                recalled = self.core(grid.view(length, len(states), -1), states)[0].flatten(0, 1)
                shared = torch.cat([shared, recalled.index_select(0, places)], 1)
                after = torch.cat([after, recalled[places_after]], 1)
        return _features(shared, keys, count), after.detach().float()

    def read(self, features: Features, temperature: float) -> tuple[dict[str, Tensor], Tensor]:
        """Each action head's odds and the value head's outputs, from one pass over the features."""
        *outputs, values = project(features.shared, [*self.heads.named.values(), self.value])
        return self.heads.read(outputs, features.keys, temperature), values

    def observe(self, observations: Tensors, part: Part = WHOLE) -> None:
        for name, encoder in self._encoders.items():
            encoder.observe(observations[name], part)

    def arrays(self) -> dict[str, Array]:
        """Weights and statistics. On the CPU they may share the policy's memory: serialise them at once."""
        return {name: tensor.cpu().contiguous().numpy() for name, tensor in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        copy_arrays(arrays, tensors := self.state_dict())
        if gone := [name for name in arrays if name.startswith("custom.") and name not in tensors]:
            raise misfit(gone[0], list(arrays[gone[0]].shape), "absent")

    def _precision(self) -> AbstractContextManager[Any]:
        if self.dtype == torch.float32:
            return nullcontext()
        return torch.autocast(self.value.weight.device.type, self.dtype)

    def _padded(self, rows: Tensor) -> Tensor:
        """oneDNN takes a millisecond to compile a new shape, so batches come in eight sizes an octave."""
        uses_onednn = self.dtype != torch.float32 or self.core or self._has_board
        if not uses_onednn or torch.compiler.is_exporting():
            return rows
        extra = -len(rows) % (1 << max(0, len(rows).bit_length() - 4))
        return torch.cat([rows, rows[:extra]]) if extra else rows

    def _encode(self, observations: Tensors) -> tuple[Tensor, dict[str, Tensor]]:
        """Of the padded batch. Boards come last, since they read what the other encoders give."""
        parts, keys, boards = [], {}, {}
        for name, encoder in self._encoders.items():
            if isinstance(encoder, BoardEncoder):
                boards[name] = encoder
                continue
            encoded = encoder(self._padded(observations[name]), self.dtype)
            if isinstance(encoder, UnitEncoder):
                encoded, keys[name] = encoded
            parts.append(encoded)
        if self.custom:
            padded = {name: self._padded(values) for name, values in observations.items()}
            parts.append(self.custom(padded).to(self.dtype))
        context = join(parts, 1) if boards and parts else None
        for name, encoder in boards.items():
            pooled, maps = encoder(self._padded(observations[name]), self.dtype, context)
            parts.append(pooled)
            keys[name] = maps.transpose(0, 1)
        return self.trunk(join(parts, 1)), keys

    def _shared_layers(self) -> list[nn.Linear | nn.Conv2d]:
        """Ours. The user's are made and stored as the user's code says."""
        layers = (*self.encoders.modules(), *self.trunk)
        return [layer for layer in layers if isinstance(layer, nn.Linear | nn.Conv2d)]


def encoded_leaves(spec: GameSpec, settings: Net) -> list[Leaf]:
    """Those with a built-in encoder. Unit lists and boards keep it beside the user's, for their heads."""
    return [leaf for leaf in spec.observations if leaf.units or leaf.board or not settings.factory]


def _features(shared: Tensor, keys: Tensors, count: int) -> Features:
    """Without the padding."""
    if shared.shape[0] > count:
        shared = shared[:count]
    return Features(shared.float(), {name: each[:, :count] for name, each in keys.items()})


def _encoder(leaf: Leaf, settings: Net) -> Encoder:
    if leaf.units:
        return UnitEncoder(leaf, settings)
    if is_grid(leaf) and settings.torus:
        return TorusEncoder(leaf, settings.torus)
    return ConvEncoder(leaf, settings) if is_grid(leaf) and settings.conv else make_encoder(leaf)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    # Stored transposed, its gradient is a product with long rows, and five times faster.
    if inputs < _NARROW:
        layer.weight.data = layer.weight.data.T.contiguous().T
    return layer
