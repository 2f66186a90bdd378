"""What a game looks like to the rest of the system: its seats, spaces and reward terms."""

import math
from functools import cached_property
from typing import Literal

from pydantic import BaseModel, ConfigDict

# The smallest side that the convolutional encoder can take.
MIN_IMAGE_SIDE = 36
MAX_IMAGE_CHANNELS = 64

Keys = tuple[str | int, ...]  # Dict keys and Tuple positions.


class Leaf(BaseModel):
    """One array of a possibly nested observation or action."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")

    root: Literal["observation", "action"]
    role: str = ""  # Empty in a game that has only one.
    path: Keys = ()
    shape: tuple[int, ...]
    dtype: str
    # Discrete leaves: for each element, how many values it has and the first of them.
    sizes: tuple[int, ...] = ()
    starts: tuple[int, ...] = ()
    # Continuous actions: each element's bounds.
    low: tuple[float, ...] = ()
    high: tuple[float, ...] = ()
    # Discrete actions: whether the env says which values are legal.
    masked: bool = False
    # An observation of shape (slots, features). A slot whose first feature is 0 is empty.
    units: bool = False
    # An observation of shape (rows, columns, channels). A cell whose first channel is 0 is padding.
    board: bool = False
    # A discrete action of shape (rows, columns), with one choice for each cell of the board at this path.
    cells_of: Keys | None = None
    # A Discrete action that picks a slot of these unit lists, counted through them in this order.
    points_at: tuple[Keys, ...] = ()
    # An action that is a label of a Discrete button: the button's path, and for each of its values whether
    # this label then counts.
    button: Keys | None = None
    used: tuple[bool, ...] = ()
    mask_by_button: bool = False  # The env gives a mask for each of those values.

    @cached_property
    def name(self) -> str:
        """As users would index it: `observation['units'][0]`, or with a role `hider.observation`."""
        return (self.role and f"{self.role}.") + self.root + "".join(f"[{key!r}]" for key in self.path)

    @property
    def elements(self) -> int:
        return math.prod(self.shape)

    @property
    def discrete(self) -> bool:
        return bool(self.sizes)

    @property
    def heads(self) -> int:
        """Each discrete element is a head with its own log-probability; a Box is one head."""
        return self.elements if self.discrete else 1

    @property
    def restricted(self) -> bool:
        """Whether some values can be illegal. A pointer's empty slots always are."""
        return self.masked or bool(self.points_at)

    @property
    def mask_shape(self) -> tuple[int, int]:
        return self.elements, max(self.sizes)

    @property
    def offered_mask_shape(self) -> tuple[int, ...]:
        """Of the env's mask, before the button is known."""
        return (len(self.used), *self.mask_shape) if self.mask_by_button else self.mask_shape

    @property
    def height_axis(self) -> int | None:
        """For an image, the axis of its height. Width comes next; all other axes are channels."""
        if self.discrete or self.units or self.board or len(self.shape) < (2 if self.dtype == "uint8" else 3):
            return None
        axis = max(range(len(self.shape) - 1), key=lambda first: min(self.shape[first : first + 2]))
        height, width = self.shape[axis : axis + 2]
        channels = self.elements // (height * width)
        return axis if min(height, width) >= MIN_IMAGE_SIDE and channels <= MAX_IMAGE_CHANNELS else None


class GameSpec(BaseModel):
    """Seats of one role share spaces and a network. Seats of one team share a player and a result."""

    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="constants")

    observations: tuple[Leaf, ...]  # Of all roles.
    actions: tuple[Leaf, ...]
    seats: int = 1
    reward_terms: tuple[str, ...] = ("reward",)
    # One for each seat. Left out, seats go by number, have one role, and each is a team.
    names: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    teams: tuple[int, ...] = ()  # Numbered from 0.

    @property
    def seat_names(self) -> tuple[str, ...]:
        return self.names or tuple(f"player_{seat}" for seat in range(self.seats))

    @property
    def seat_roles(self) -> tuple[str, ...]:
        return self.roles or ("",) * self.seats

    @property
    def seat_teams(self) -> tuple[int, ...]:
        return self.teams or tuple(range(self.seats))

    @property
    def team_count(self) -> int:
        return max(self.seat_teams) + 1

    def describe_teams(self) -> str:
        seats = list(zip(self.seat_names, self.seat_teams, strict=True))
        teams = [[name for name, own in seats if own == team] for team in range(self.team_count)]
        return " v ".join(
            "+".join(names) if len(names) < 5 else f"{names[0]}+{len(names) - 1} more" for names in teams
        )

    def by_role(self) -> dict[str, GameSpec]:
        """Each role as a game of one seat."""
        return {
            role: GameSpec(
                observations=tuple(leaf for leaf in self.observations if leaf.role == role),
                actions=tuple(leaf for leaf in self.actions if leaf.role == role),
                reward_terms=self.reward_terms,
                roles=(role,) if role else (),
            )
            for role in dict.fromkeys(self.seat_roles)
        }

    def button_of(self, label: Leaf) -> Leaf:
        return next(leaf for leaf in self.actions if (leaf.role, leaf.path) == (label.role, label.button))

    def lists_of(self, pointer: Leaf) -> list[Leaf]:
        own = {leaf.path: leaf for leaf in self.observations if leaf.role == pointer.role}
        return [own[path] for path in pointer.points_at]

    def board_of(self, action: Leaf) -> Leaf:
        return next(
            leaf for leaf in self.observations if (leaf.role, leaf.path) == (action.role, action.cells_of)
        )

    @property
    def heads(self) -> int:
        return sum(leaf.heads for leaf in self.actions)

    @property
    def has_images(self) -> bool:
        return any(leaf.height_axis is not None for leaf in self.observations)

    def difference(self, other: GameSpec, seating: bool = True) -> str | None:
        """The first way in which `other` differs, in words. Without `seating`, only in what a policy sees."""
        ours, theirs = self._parts(seating), other._parts(seating)
        for name in ours | theirs:
            if ours.get(name) != theirs.get(name):
                return f"{name} was {ours.get(name, 'absent')} and is now {theirs.get(name, 'absent')}"
        return None

    def _parts(self, seating: bool) -> dict[str, object]:
        leaves = {
            leaf.name: _summary(leaf, any_size=not seating) for leaf in self.observations + self.actions
        }
        seats = {"seats": self.seats, "roles": self.seat_roles, "teams": self.seat_teams}
        return {**seats, "reward terms": self.reward_terms, **leaves} if seating else {**leaves}


def _summary(leaf: Leaf, any_size: bool) -> dict[str, object]:
    """A policy plays on boards of any size, and with any number of slots that it does not point at."""
    fields = leaf.model_dump(exclude={"root", "role", "path"}, exclude_defaults=True)
    if leaf.cells_of is not None:
        fields |= {"sizes": leaf.sizes[0], "starts": leaf.starts[0]}
    if any_size and (leaf.board or leaf.cells_of is not None):
        fields["shape"] = ("rows", "columns", *leaf.shape[2:])
    if any_size and leaf.units:
        fields["shape"] = ("slots", *leaf.shape[1:])
    return fields
