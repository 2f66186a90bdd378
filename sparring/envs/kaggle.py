"""How a game looks on Kaggle: what lets Kaggle's agents play here, and a policy play there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

Actions = Mapping[str, ArrayLike]  # One seat's, by leaf name, as in a Decision.


@dataclass(frozen=True, kw_only=True)
class Kaggle:
    """Its functions take the game's BatchEnv and a seat, numbered as in a Turn.

    Attributes:
        environment: the name that `kaggle_environments.make` takes.
        configuration: the competition's, as agents get it.
        observe: the seat's observation as Kaggle would give it, in JSON values.
        act: given an agent's answer too, the actions that it means. None if Kaggle would call it invalid.
        forfeit: the actions with which the seat gives up its episode.
        codec: a source file that is pasted into exports, so it imports only NumPy and the standard library.
            Its `Codec(**game_args)` serves one seat for one episode: `encode(observation)` gives observations
            and masks by leaf name as a batch of one, and `decode(actions)` gives the answer.
        plain_functions: the codec has the functions of `kaggle_game` in place of that class.
        seat_field: the observation's field that says which seat it is for.
        simultaneous: whether every seat that is still in its episode decides at every step.
    """

    environment: str
    configuration: Mapping[str, Any]
    observe: Callable[[Any, int], Mapping[str, Any]]
    act: Callable[[Any, int, Any], Actions | None]
    forfeit: Callable[[Any, int], Actions]
    codec: Path | None = None
    plain_functions: bool = False
    seat_field: str = "index"
    simultaneous: bool = True
