"""A codec made of a file's `encode`, `mask` and `decode`. Training uses it, and exports get this source."""

from __future__ import annotations

from typing import Any

import numpy as np


class FunctionCodec:
    def __init__(self, functions: dict[str, Any], configuration: Any) -> None:
        self._encode, self._mask, self._decode = (functions[name] for name in ("encode", "mask", "decode"))
        self.symmetries = functions.get("symmetries")
        self._configuration = configuration
        self._observation: Any = None
        self.mask_shape: tuple[int, ...] = ()

    def encode(self, observation: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        self._observation = observation
        features = self._encode(observation, self._configuration)
        mask = np.asarray(self._mask(observation, self._configuration), bool)
        self.mask_shape = mask.shape
        if isinstance(features, dict):
            arrays = {f"observation[{key!r}]": value for key, value in sorted(features.items())}
        else:
            arrays = {"observation": features}
        batch = {name: np.asarray(value, np.float32)[None] for name, value in arrays.items()}
        return batch, {"action": mask.reshape(1, -1, *mask.shape[-1:])}

    def decode(self, actions: dict[str, Any]) -> Any:
        """For the observation that was encoded last."""
        action = np.reshape(actions["action"], self.mask_shape[:-1])
        answer = self._decode(action if action.ndim else int(action), self._observation, self._configuration)
        return answer.tolist() if isinstance(answer, (np.ndarray, np.generic)) else answer
