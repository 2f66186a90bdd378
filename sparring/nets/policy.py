"""One role's network: an encoder for each observation leaf, shared layers, action heads and a value head."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.config.schema import Net
from sparring.data.boards import is_board
from sparring.data.layout import Array
from sparring.data.spec import GameSpec, Leaf
from sparring.nets.encoders import Encoder, make_encoder
from sparring.nets.heads import CategoricalHead, make_head
from sparring.nets.tanh import Tanh
from sparring.nets.torus import TorusEncoder
from sparring.nets.value import ValueHead

Tensors = Mapping[str, Tensor]
RMS_EPSILON = 1e-6
_NARROW = 16


class Policy(nn.Module):
    """Observations, masks and actions are keyed by leaf name, with the batch as their first axis."""

    def __init__(self, spec: GameSpec, settings: Net) -> None:
        super().__init__()
        self.spec = spec
        self.dtype = torch.float32  # Of the encoders and the shared layers.
        self._encoders = {leaf.name: _encoder(leaf, settings) for leaf in spec.observations}
        self.encoders = nn.ModuleList(self._encoders.values())
        self.trunk = nn.Sequential()
        width = sum(encoder.width for encoder in self._encoders.values())
        for hidden in settings.hidden:
            activation = Tanh() if settings.activation == "tanh" else nn.ReLU(inplace=True)
            self.trunk.extend([_linear(width, hidden), activation])
            width = hidden
        if settings.rms_norm:
            self.trunk.append(nn.RMSNorm(width, RMS_EPSILON, elementwise_affine=False))
        self._heads = {leaf.name: make_head(width, leaf) for leaf in spec.actions}
        self.heads = nn.ModuleList(self._heads.values())
        self.value = ValueHead(width)

    def initialize(self, seed: int) -> None:
        generator = torch.Generator().manual_seed(seed)
        for layer in self._shared_layers():
            weight = nn.init.orthogonal_(torch.empty(layer.weight.shape), math.sqrt(2), generator)
            layer.load_state_dict({"weight": weight, "bias": torch.zeros(len(weight))})

    def freeze_in(self, dtype: torch.dtype) -> None:
        """For play alone: keeps the shared layers' weights in `dtype`, to save a cast at every step."""
        self.dtype = dtype
        self.requires_grad_(False)
        for layer in self._shared_layers():
            layer.to(dtype)

    def forward(self, observations: Tensors) -> Tensor:
        """[B, F] features, in fp32."""
        if self.dtype == torch.float32:
            return self._features(observations)
        count = len(next(iter(observations.values())))
        # oneDNN takes a millisecond to compile each new shape, so batches come in eight sizes to the octave.
        if extra := -count % (1 << max(0, count.bit_length() - 4)):
            observations = {name: torch.cat([rows, rows[:extra]]) for name, rows in observations.items()}
        with torch.autocast(self.value.weight.device.type, self.dtype):
            features = self._features(observations).float()
        return features[:count] if extra else features

    def choose(
        self, features: Tensor, masks: Tensors, generator: torch.Generator | None
    ) -> tuple[dict[str, Tensor], Tensor]:
        """Actions [B, E] and their log-probabilities [H, B]. With no generator, the likeliest actions."""
        actions, log_probs = {}, []
        for name, head in self._heads.items():
            chosen, log_prob = head.choose(features, masks.get(name), generator)
            actions[name] = chosen.T
            log_probs.append(log_prob)
        return actions, _join(log_probs, 0)

    def judge(self, features: Tensor, masks: Tensors, actions: Tensors) -> tuple[Tensor, Tensor]:
        """Log-probabilities [H, B] of actions [B, E], and the mean entropy, summed over heads."""
        log_probs, entropies = zip(
            *(head.judge(features, masks.get(name), actions[name].T) for name, head in self._heads.items()),
            strict=True,
        )
        return _join(list(log_probs), 0), sum(entropies[1:], entropies[0])

    def probabilities(self, features: Tensor, masks: Tensors) -> dict[str, Tensor]:
        """[B, E, values] for each discrete action."""
        return {
            name: head.probabilities(features, masks.get(name))
            for name, head in self._heads.items()
            if isinstance(head, CategoricalHead)
        }

    def observe(self, observations: Tensors) -> None:
        for name, encoder in self._encoders.items():
            encoder.observe(observations[name])

    def arrays(self) -> dict[str, Array]:
        """Weights and statistics. On the CPU they may share the policy's memory: serialise them at once."""
        return {name: tensor.cpu().contiguous().numpy() for name, tensor in self.state_dict().items()}

    def load_arrays(self, arrays: Mapping[str, Array]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.copy_(torch.from_numpy(arrays[name]).view(tensor.shape))

    def _features(self, observations: Tensors) -> Tensor:
        encoded = [encoder(observations[name], self.dtype) for name, encoder in self._encoders.items()]
        features: Tensor = self.trunk(_join(encoded, 1))
        return features

    def _shared_layers(self) -> list[nn.Linear | nn.Conv2d]:
        return [layer for layer in self.modules() if isinstance(layer, nn.Linear | nn.Conv2d)]


def _encoder(leaf: Leaf, settings: Net) -> Encoder:
    return TorusEncoder(leaf, settings.torus) if settings.torus and is_board(leaf) else make_encoder(leaf)


def _linear(inputs: int, outputs: int) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    # Stored transposed, its gradient is a product with long rows, and five times faster.
    if inputs < _NARROW:
        layer.weight.data = layer.weight.data.T.contiguous().T
    return layer


def _join(parts: list[Tensor], axis: int) -> Tensor:
    return parts[0] if len(parts) == 1 else torch.cat(parts, axis)
