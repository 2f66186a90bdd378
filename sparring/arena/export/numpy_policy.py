"""A policy's forward pass in NumPy, for one observation at a time.

This source is pasted into exports, so it keeps to Python 3.7 and NumPy 1.19, and defines few names.
"""

from __future__ import annotations

import base64
from typing import TYPE_CHECKING, Any

import numpy as np

from sparring.arena.export.numpy_board import NumpyBoard

if TYPE_CHECKING:
    from numpy.typing import NDArray


class NumpyPolicy:
    def __init__(self, network: dict[str, Any]) -> None:
        """Takes what `describe_network` gives."""
        self._network = self._unpacked(network)

    def logits(self, observations: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
        """[elements, values] for each action leaf, given [1, *shape] observations by leaf name."""
        return self.judge(observations)[0]

    def judge(self, observations: dict[str, NDArray[Any]]) -> tuple[dict[str, NDArray[Any]], Any]:
        """The logits, and each head's value in reward units. A network without those heads gives NaN."""
        features, maps = self._encode(observations)
        for layer in self._network["trunk"]:
            features = self._linear(layer, features)
            features = np.tanh(features) if self._network["activation"] == "tanh" else np.maximum(features, 0)
        if self._network["rms_epsilon"]:
            features = features / np.sqrt(np.square(features).mean() + self._network["rms_epsilon"])
        logits = {head["leaf"]: self._head(head, features, maps) for head in self._network["heads"]}
        return logits, self._value(self._network["value"], features) if "value" in self._network else np.nan

    def choose(
        self, observations: dict[str, NDArray[Any]], masks: dict[str, NDArray[Any]]
    ) -> dict[str, NDArray[Any]]:
        """The likeliest legal actions, as [1, elements] indices. Masks are [1, elements, values]."""
        log_probs = self.log_probs(self.logits(observations), masks)
        return {name: each.argmax(1)[None] for name, each in log_probs.items()}

    def log_probs(
        self, logits: dict[str, NDArray[Any]], masks: dict[str, NDArray[Any]]
    ) -> dict[str, NDArray[Any]]:
        """[elements, values] like the logits, and -inf where illegal."""
        log_probs = {}
        for head in self._network["heads"]:
            name = head["leaf"]
            exists = np.arange(max(head["sizes"])) < np.array(head["sizes"])[:, None]
            own = np.where(exists & masks.get(name, True), logits[name][None], -np.inf)[0]
            # The two bounds matter only for an element with no legal value.
            own = own - np.maximum(own.max(1, keepdims=True), -1e30)
            log_probs[name] = own - np.log(np.maximum(np.exp(own).sum(1, keepdims=True), 1))
        return log_probs

    def _encode(self, observations: dict[str, NDArray[Any]]) -> tuple[Any, dict[str, Any]]:
        """The features, and each board's maps."""
        encode = {"vector": self._vector, "one_hot": self._one_hot, "torus": self._torus}
        parts = [
            encode[part["kind"]](part, observations[part["leaf"]][0]) for part in self._network["encoders"]
        ]
        context, maps = np.concatenate(parts) if parts else None, {}
        for part in self._network["boards"]:
            values = observations[part["leaf"]][0]
            standard = self._standardized(part, values)
            pooled, maps[part["leaf"]] = NumpyBoard(part).encode(values[..., 0], standard, context)
            parts.append(pooled)
        return np.concatenate(parts), maps

    def _head(self, head: dict[str, Any], features: NDArray[Any], maps: dict[str, Any]) -> Any:
        outputs = self._linear(head, features)
        if "board" not in head:
            return outputs.reshape(len(head["sizes"]), -1)
        gates, shifts = np.split(outputs, [len(head["cell_weight"])])
        return maps[head["board"]].reshape(-1, len(gates)) * (1 + gates) @ head["cell_weight"] + shifts

    def _value(self, part: dict[str, Any], features: NDArray[Any]) -> Any:
        standard = self._linear(part, features)
        if "centres" in part:  # A classification.
            logits = standard.reshape(len(part["mean"]), -1)
            shares = np.exp(logits - logits.max(1, keepdims=True))
            standard = shares @ part["centres"] / shares.sum(1)
        return part["mean"] + standard * part["deviation"]

    def _vector(self, part: dict[str, Any], values: NDArray[Any]) -> Any:
        return self._standardized(part, values.ravel())

    def _one_hot(self, part: dict[str, Any], values: NDArray[Any]) -> Any:
        features = np.zeros(part["width"], np.float32)
        features[values.ravel().astype(np.int64) + part["shifts"]] = part["height"]
        return features

    def _torus(self, part: dict[str, Any], values: NDArray[Any]) -> Any:
        rows, columns, channels = values.shape
        row, column = np.divmod(np.arange(rows * columns)[:, None], columns)
        down, across = np.divmod(np.arange(9), 3)
        around = (row + down - 1) % rows * columns + (column + across - 1) % columns  # [cells, 9]
        maps = self._standardized(part, values.reshape(-1, channels))  # [cells, channels]
        for layer in part["convolutions"]:
            found = self._linear(layer, maps[around].reshape(len(maps), -1))
            maps = np.maximum(
                maps + part["residual_scale"] * found if found.shape == maps.shape else found, 0
            )
        centre = maps[rows // 2 * columns + columns // 2]
        return np.concatenate([centre, maps.mean(0), self._linear(part["sketch"], maps).ravel()])

    def _standardized(self, part: dict[str, Any], values: NDArray[Any]) -> Any:
        standard = (values.astype(part["mean"].dtype) - part["mean"]) / part["deviation"]
        return standard.clip(-part["clip"], part["clip"]).astype(np.float32)

    def _linear(self, layer: dict[str, Any], inputs: NDArray[Any]) -> Any:
        return inputs @ layer["weight"].T + layer["bias"]

    def _unpacked(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self._unpacked(item) for item in part]
        if not isinstance(part, dict):
            return part
        if "base64" in part:
            return np.frombuffer(base64.b64decode(part["base64"]), part["dtype"]).reshape(part["shape"])
        return {key: self._unpacked(item) for key, item in part.items()}
