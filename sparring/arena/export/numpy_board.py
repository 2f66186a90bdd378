"""The encoders of `sparring.nets.board` in NumPy. Maps are [rows, columns, channels].

This source is pasted into exports, so it keeps to Python 3.7 and NumPy 1.19, and defines few names.
"""

from __future__ import annotations

from typing import Any

import numpy as np


class NumpyBoard:
    def __init__(self, part: dict[str, Any]) -> None:
        self._part = part

    def encode(self, first: Any, standard: Any, context: Any) -> tuple[Any, Any]:
        """From the raw first channel and all the standardised ones: the pooled features, and the maps."""
        part, real = self._part, (first != 0).astype(np.float32)[..., None]
        stem = self._convolved(part["stem"], np.concatenate([real, standard[..., 1:] * real], 2))
        joined = part["context"]["weight"] @ context + part["context"]["bias"] if part["context"] else 0
        convolve = self._resnet if part["kind"] == "resnet" else self._unet
        maps = convolve(stem, real, part["context_scale"] * joined)
        return np.concatenate([maps.sum((0, 1)) / max(real.sum(), 1), maps.max((0, 1))]), maps

    def _resnet(self, stem: Any, real: Any, joined: Any) -> Any:
        maps = self._active(stem + joined, real)
        for first, second in zip(self._part["first"], self._part["second"]):
            found = self._convolved(second, self._active(self._convolved(first, maps), real))
            maps = self._active(maps + self._part["residual_scale"] * found, real)
        return maps

    def _unet(self, stem: Any, real: Any, joined: Any) -> Any:
        maps, levels = self._active(stem, real), []
        for down in self._part["down"]:
            levels.append((maps, real))
            real = self._halved(real)
            maps = self._active(self._convolved(down, self._halved(maps)), real)
        maps = self._active(self._convolved(self._part["bottleneck"], maps) + joined, real)
        for up, (skipped, real) in zip(self._part["up"][::-1], levels[::-1]):
            doubled = maps.repeat(2, 0).repeat(2, 1)[: real.shape[0], : real.shape[1]] * real
            maps = self._active(self._convolved(up, np.concatenate([skipped, doubled], 2)), real)
        return maps

    def _convolved(self, layer: dict[str, Any], maps: Any) -> Any:
        rows, columns, _ = maps.shape
        rimmed = np.pad(maps, ((1, 1), (1, 1), (0, 0)))
        patches = np.concatenate([rimmed[y : y + rows, x : x + columns] for y, x in np.ndindex(3, 3)], 2)
        flat = patches.reshape(rows * columns, -1) @ layer["weight"].T + layer["bias"]
        return flat.reshape(rows, columns, -1)

    def _active(self, maps: Any, real: Any) -> Any:
        return np.maximum(maps * real, 0)

    def _halved(self, maps: Any) -> Any:
        even = np.pad(maps, ((0, maps.shape[0] % 2), (0, maps.shape[1] % 2), (0, 0)))
        return even.reshape(even.shape[0] // 2, 2, even.shape[1] // 2, 2, -1).max((1, 3))
