"""Kaggle's episode files, seen through a game's codec."""

import copy
import gzip
import json
import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sparring.data.spec import GameSpec
from sparring.data.turn import Arrays
from sparring.envs.kaggle import Kaggle
from sparring.envs.kaggle_fields import as_fields
from sparring.episodes.demonstration import NO_LABEL, Demonstration
from sparring.episodes.own_file import Wanted
from sparring.errors import InputError

SUFFIXES = (".json", ".gz")
MAX_TEXT_BYTES = 256 << 20  # Parsed, JSON takes about ten times its size.
_GZIP_MARK = b"\x1f\x8b"
_BOARD_KEYS = ("rows", "columns")  # Observations number the cells by these, but do not hold them.
_FAILED = ("ERROR", "INVALID", "TIMEOUT")


class KaggleReader:
    def __init__(self, kaggle: Kaggle, spec: GameSpec, game_args: Mapping[str, Any]) -> None:
        self._kaggle, self._spec, self._fresh_codec = kaggle, spec, kaggle.make_codec(game_args)
        if (len(spec.actions), spec.heads) != (1, 1) and not hasattr(self._fresh_codec, "label"):
            raise InputError(
                f"the codec of {kaggle.environment} needs a `label` method: its action is several choices"
            )

    def read(self, path: Path, wanted: Wanted) -> Iterator[Demonstration]:
        self._check_game(episode := _parse(path))
        rewards = [-math.inf if reward is None else reward for reward in episode["rewards"]]
        teams = (episode.get("info") or {}).get("TeamNames") or [""] * len(rewards)
        for seat, reward in enumerate(rewards):
            won = reward == max(rewards) and (reward > min(rewards) or len(rewards) == 1)
            if wanted(teams[seat], won) and (decisions := list(self._decisions(episode, seat))):
                yield Demonstration.of(self._spec.seat_roles[0], decisions)

    def _check_game(self, episode: Any) -> None:
        if not isinstance(episode, dict) or "steps" not in episode:
            raise ValueError("it is no Kaggle episode")
        if episode["name"] != self._kaggle.environment:
            raise ValueError(f"it is of {episode['name']}, not of {self._kaggle.environment}")
        ours, theirs = self._kaggle.configuration, episode.get("configuration", {})
        for key in _BOARD_KEYS:
            if key in ours and theirs.get(key, ours[key]) != ours[key]:
                raise ValueError(f"its board has {theirs[key]} {key}, and this game's {ours[key]}")

    def _decisions(self, episode: Any, seat: int) -> Iterator[tuple[Arrays, Arrays, Arrays]]:
        """A state's `action` is the one that led to it, and only the first seat holds the shared fields."""
        codec = copy.deepcopy(self._fresh_codec)
        for now, then in zip(episode["steps"], episode["steps"][1:], strict=False):
            if now[seat]["status"] == "ACTIVE" and then[seat]["status"] not in _FAILED:
                observations, masks = codec.encode(
                    as_fields(now[0]["observation"] | now[seat]["observation"])
                )
                yield (
                    _copies(observations),
                    _copies(masks),
                    _copies(self._label(codec, then[seat]["action"], masks)),
                )

    def _label(self, codec: Any, answer: Any, masks: Arrays) -> Arrays:
        if hasattr(codec, "label"):
            return dict(codec.label(answer))
        (leaf,) = self._spec.actions
        legal = np.flatnonzero(masks.get(leaf.name, np.ones(leaf.sizes)))
        meant = (value for value in legal if codec.decode({leaf.name: np.array([[value]])}) == answer)
        return {leaf.name: np.array([[next(meant, NO_LABEL)]])}


def _parse(path: Path) -> Any:
    """Its content says whether it is gzipped: downloads get unpacked, or not, under the same name."""
    with path.open("rb") as file:
        packed = file.read(len(_GZIP_MARK)) == _GZIP_MARK
    with (gzip.open if packed else open)(path, "rb") as stream:
        text = stream.read(MAX_TEXT_BYTES + 1)
    if len(text) > MAX_TEXT_BYTES:
        raise ValueError(f"it unpacks to over {MAX_TEXT_BYTES:,} bytes")
    return json.loads(text)


def _copies(arrays: Arrays) -> Arrays:
    """A codec may fill the same arrays again."""
    return {name: np.array(array) for name, array in arrays.items()}
