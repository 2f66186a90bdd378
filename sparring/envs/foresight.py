"""What a game can offer to make a policy stronger at play time: symmetries, a simulator, and `resolve`."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

import numpy as np

from sparring.data.layout import Array
from sparring.data.turn import Arrays

# From a view's logits by leaf name to those of the original.
Restore = Callable[[Arrays], Arrays]
# From observations and masks to the other views of them. Every array starts with the batch.
Symmetries = Callable[[Arrays, Arrays], Sequence[tuple[Arrays, Restore]]]
# From the BatchEnv, a seat and its [elements, values] log-probabilities to its actions, all by leaf name.
Resolve = Callable[[Any, int, Arrays], Arrays]


class Simulator(Protocol):
    """The rules as functions of B states, which are the rows of an array of any type. P: seats.

    No method may change the states that it is given.
    """

    def states(self, env: Any, games: Array) -> Array:
        """Copies of these games of the BatchEnv, with nothing that players cannot know, such as its seeds."""

    def observe(self, states: Array) -> tuple[Array, Arrays, Arrays]:
        """`acting`, `observations` and `masks`, as in a BatchEnv of B games. Nobody acts after the end."""

    def step(self, states: Array, actions: Array, random: np.random.Generator) -> tuple[Array, ...]:
        """Plays [B, P] actions, counted from 0, and draws all chance from `random`.

        Returns:
            The next states, [B, P, terms] rewards, [B, P] whether the seat's part is over now, and [B]
            whether chance had a part in the step.
        """
