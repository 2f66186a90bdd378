"""Joins a game's codec to a policy. This source is pasted into exports too."""

from __future__ import annotations

from typing import Any


class Submission:
    """A codec remembers earlier steps. Kaggle loads the file anew for each seat and episode, but a notebook
    may hand one function every seat of many episodes, so each of those gets a codec of its own."""

    def __init__(self, policy: Any, make_codec: Any, seat_field: str) -> None:
        """`make_codec` takes the configuration. A codec that remembers nothing needs no `seat_field`."""
        self.policy = policy
        self._make_codec, self._seat_field = make_codec, seat_field
        self._seats: dict[int, tuple[int, Any]] = {}  # The latest step of each, and its codec.

    def answer(self, observation: dict[str, Any], configuration: Any) -> Any:
        seat, step = (observation[self._seat_field], observation["step"]) if self._seat_field else (0, 0)
        latest, codec = self._seats.get(seat, (0, None))
        if codec is None or step == 0 or step < latest:
            codec = self._make_codec(configuration)
        self._seats[seat] = step, codec
        return codec.decode(self.policy.choose(*codec.encode(observation)))
