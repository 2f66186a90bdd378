"""The user's own encoder, from `net.factory`."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

from sparring.config.net import Net
from sparring.data.spec import GameSpec
from sparring.errors import InputError
from sparring.importing import call_with, find_code

GROUP = "sparring.networks"


class CustomEncoder(nn.Module):
    """It stays in `eval` mode. Dropout or batch statistics would make the learner's policy differ from the
    one that played, and PPO's ratios wrong."""

    def __init__(self, spec: GameSpec, settings: Net) -> None:
        super().__init__()
        self._spec, self._settings = spec, settings
        self.module, self.width = self._make(seed=0)

    def initialize(self, seed: int) -> None:
        self.module.load_state_dict(self._make(seed)[0].state_dict())

    def forward(self, observations: Mapping[str, Tensor]) -> Tensor:
        return self._apply_to(self.module, observations)

    def _apply_to(self, module: nn.Module, observations: Mapping[str, Tensor]) -> Tensor:
        from sparring.data.spaces import nest

        leaves = self._spec.observations
        # Copies, which the module may change in place.
        inputs = [
            observations[leaf.name].to(torch.int64 if leaf.discrete else torch.float32, copy=True)
            for leaf in leaves
        ]
        features: Tensor = module(nest(leaves, inputs))
        return features

    def _make(self, seed: int) -> tuple[nn.Module, int]:
        from sparring.data.spaces import space_of  # Other networks do without Gymnasium.

        name, leaves = self._settings.factory, self._spec.observations
        assert name
        factory = find_code(name, "net.factory", GROUP)
        with torch.random.fork_rng(devices=[]), torch.no_grad():
            torch.default_generator.manual_seed(seed)
            module = call_with(name, factory, space_of(leaves), arguments=self._settings.args, key="net.args")
            if not isinstance(module, nn.Module):
                raise InputError(f"{name} returned a {type(module).__name__}, not a torch.nn.Module")
            _make_deterministic(module)
            firsts = {
                leaf.name: torch.tensor(leaf.starts).view(leaf.shape)
                if leaf.discrete
                else torch.zeros(leaf.shape)
                for leaf in leaves
            }
            features = self._apply_to(module, {key: torch.stack([one] * 3) for key, one in firsts.items()})
        if not (isinstance(features, Tensor) and features.ndim == 2 and len(features) == 3):
            found = list(features.shape) if isinstance(features, Tensor) else f"a {type(features).__name__}"
            raise InputError(
                f"{name} must give a tensor [batch, features], but gave {found} for a batch of 3"
            )
        return module, features.shape[1]


def _make_deterministic(module: nn.Module) -> None:
    module.eval()
    for layer in module.modules():
        if isinstance(layer, nn.RNNBase):  # cuDNN differentiates these only in `train` mode.
            layer.train().dropout = 0
    # With no gradient, as in play, attention's fast path gives other values at padded places.
    torch.backends.mha.set_fastpath_enabled(False)
