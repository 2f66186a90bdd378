"""Joins a game's codec to a policy. This source is pasted into exports too."""

from __future__ import annotations

from time import perf_counter as submission_clock  # The codec shares these globals.
from typing import Any


class Submission:
    """A codec remembers earlier steps. Kaggle loads the file anew for each seat and episode, but a notebook
    may hand one function every seat of many episodes, so each of those gets a codec of its own."""

    def __init__(self, policy: Any, make_codec: Any, seat_field: str, adviser: Any = None) -> None:
        """`make_codec` takes the configuration. A codec that remembers nothing needs no `seat_field`."""
        self.policy, self.adviser = policy, adviser
        self.log_probs: dict[str, Any] = {}  # Of the latest move.
        self._make_codec, self._seat_field = make_codec, seat_field
        self._seats: dict[int, tuple[int, Any]] = {}  # The latest step of each, and its codec.

    def answer(self, observation: dict[str, Any], configuration: Any) -> Any:
        started = submission_clock()
        seat, step = (observation[self._seat_field], observation["step"]) if self._seat_field else (0, 0)
        latest, codec = self._seats.get(seat, (0, None))
        if codec is None or step == 0 or step < latest:
            codec = self._make_codec(configuration)
        self._seats[seat] = step, codec
        observations, masks = codec.encode(observation)
        if self.adviser:
            logits = self.adviser.logits(codec, seat, observations, masks, started)
        else:
            logits = self.policy.logits(observations)
        self.log_probs = self.policy.log_probs(logits, masks)
        if hasattr(codec, "resolve"):
            return codec.resolve({name: each.copy() for name, each in self.log_probs.items()})
        return codec.decode({name: each.argmax(1)[None] for name, each in self.log_probs.items()})
