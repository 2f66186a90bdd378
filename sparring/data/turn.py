"""What an actor is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

from sparring.data.layout import Array

Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class Turn:
    """S seats of one role that must decide now."""

    role: str
    seats: Array  # [S] each is game * seats per game + seat.
    first: Array  # [S] bool: this is the seat's first decision of its episode.
    observations: Arrays  # [S, *shape] by leaf name.
    masks: Arrays  # [S, elements, values] by name of each masked action leaf.


@dataclass(frozen=True)
class Decision:
    actions: Arrays  # [S, elements] by leaf name: indices from 0, or draws in which a Box spans -1 to 1.
    log_probs: Array | None = None  # [S, heads]. Only an actor that is trained needs them.


class Actor(Protocol):
    """A policy, a bot, or whatever else decides for a batch of seats."""

    def decide(self, turn: Turn) -> Decision: ...
