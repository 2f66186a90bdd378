"""What an actor is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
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
    masks: Arrays  # By name of each masked action leaf, as the BatchEnv has them.


@dataclass(frozen=True)
class Decision:
    actions: Arrays  # [S, elements] by leaf name: indices from 0, or draws in which a Box spans -1 to 1.
    # Only an actor that is trained needs the rest.
    log_probs: Array | None = None  # [S, heads]
    masks: Arrays = field(default_factory=dict)  # [S, elements, values] that each leaf was drawn among.
    used: Arrays = field(default_factory=dict)  # [S] for each label of a button: whether it counts.
    states: Array | None = None  # [S, state width] of a recurrent policy, before this decision.
    advice: Arrays = field(default_factory=dict)  # A teacher's odds, as in `Steps`.


class Actor(Protocol):
    """A policy, a bot, or whatever else decides for a batch of seats."""

    def decide(self, turn: Turn) -> Decision: ...
