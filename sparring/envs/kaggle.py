"""How a game looks on Kaggle: what lets Kaggle's agents play here, and a policy play there."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from sparring.envs.kaggle_codec import FunctionCodec
from sparring.envs.kaggle_fields import as_fields
from sparring.envs.pasting import joined_source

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
            If it has `resolve(log_probs)`, that gives the answer instead, from [elements, values] by leaf
            name. It may have `symmetries(observations, masks)`, and for search `simulator()` and `state()`.
        codec_imports: files from which the codec, or a later one of them, imports names. They are pasted too.
        export_args: what an export's `Codec` gets in place of these `game_args`.
        episode_args: `game_args` that every one of Kaggle's episodes fits, which `imitate` starts from.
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
    codec_imports: tuple[Path, ...] = ()
    export_args: Mapping[str, Any] = field(default_factory=dict)
    episode_args: Mapping[str, Any] = field(default_factory=dict)
    plain_functions: bool = False
    seat_field: str = "index"
    simultaneous: bool = True

    def codec_source(self) -> str:
        assert self.codec
        return joined_source([*self.codec_imports, self.codec])

    def make_codec(self, game_args: Mapping[str, Any]) -> Any:
        """One like an export's but for `export_args`, or None if the game has none."""
        if self.codec is None:
            return None
        names: dict[str, Any] = {}
        exec(f"from __future__ import annotations\n{self.codec_source()}", names)
        return (
            FunctionCodec(names, as_fields(self.configuration))
            if self.plain_functions
            else names["Codec"](**game_args)
        )
