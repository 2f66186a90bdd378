"""Games that go by a plain name: installed ones, Gymnasium ids and PettingZoo ids."""

import difflib
import importlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import EntryPoints, entry_points
from typing import Any

import gymnasium
from gymnasium.envs.registration import EnvSpec

from sparring.envs.game import Game
from sparring.errors import InputError

# The ids that a package registers as it is imported, and how to get that package.
_ATARI = 'the atari extra: in Sparring\'s folder, run pip install ".[atari]"'
_NAMESPACES = {"ALE": ("ale_py", _ATARI), "mpe": ("mpe2", "mpe2: run pip install mpe2")}


@dataclass(frozen=True)
class GymnasiumId:
    """A Game's `make` that keeps its spec, which may name a faster vector env."""

    spec: EnvSpec

    def __call__(self, **arguments: Any) -> gymnasium.Env[Any, Any]:
        return gymnasium.make(self.spec, **arguments)


def look_up(name: str) -> Game | Callable[..., Any]:
    """Each source is opened only when those before it have failed, since each takes a while."""
    if game := registered(name):
        return game
    if name in (installed := _installed()).names:
        return installed[name].load()  # type: ignore[no-any-return]
    package, advice = _NAMESPACES.get(name.partition("/")[0], ("pettingzoo", "pettingzoo"))
    if not _load(package):
        raise InputError(f"{name} needs {advice}")
    if game := registered(name):
        return game
    for package in ("pettingzoo", *(package for package, _ in _NAMESPACES.values())):
        _load(package)
    if game := registered(name):  # Older Atari ids have no namespace.
        return game
    raise InputError(f"unknown game {name}; {_advice(name)}")


def registered(name: str) -> Game | None:
    """The game of an id that some module has registered by now."""
    if name in gymnasium.registry:
        return Game(make=GymnasiumId(gymnasium.registry[name]))
    spec = _pettingzoo_specs().get(re.sub(r"_v(?=\d+$)", "-v", name))  # PettingZoo takes both spellings.
    return spec and Game(make=spec.make)


def _pettingzoo_specs() -> dict[str, Any]:
    pettingzoo = sys.modules.get("pettingzoo")
    # The parallel form wins: it asks for all seats' actions at once.
    return {**pettingzoo.aec_registry, **pettingzoo.parallel_registry} if pettingzoo else {}


def _installed() -> EntryPoints:
    return entry_points(group="sparring.games")


def _load(package: str) -> bool:
    with suppress(ModuleNotFoundError):
        importlib.import_module(package)
    return package in sys.modules


def _advice(name: str) -> str:
    names = [*_installed().names, *gymnasium.registry, *_pettingzoo_specs()]
    known = {full.rpartition("/")[2].lower(): full for full in names}  # People leave out the namespace.
    known |= {full.lower(): full for full in names}
    close = dict.fromkeys(known[near] for near in difflib.get_close_matches(name.lower(), known, 2, 0.7))
    if close:
        return f"did you mean {' or '.join(close)}?"
    installed = "".join(f"{game}, " for game in sorted(_installed().names))
    return f"give {installed}a Gymnasium or PettingZoo id, module:Id or file.py:make"
