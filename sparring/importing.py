"""Imports a user's game, network or objective, whose file may be the very script that is training it."""

import importlib
import importlib.util
import inspect
import sys
import traceback
from annotationlib import Format
from collections.abc import Callable, Iterable, Mapping
from contextvars import ContextVar
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any

from sparring.errors import InputError

Names = dict[str, Any]
USE_A_FILE = (
    "Other processes must import your code, so name it in its file, as in 'my_game.py:make'. "
    "In a notebook, start its cell with %%writefile my_game.py"
)
_importing = ContextVar("importing", default=False)


class _EndOfDefinitions(BaseException):
    """Not an Exception, so that a script's own `except Exception` lets it pass."""


def end_game_import() -> None:
    """Called as `train` or `evaluate` begins. A script with no `__main__` guard that defines its own game
    would otherwise start a run in every process that imports it, without end."""
    if _importing.get():
        raise _EndOfDefinitions


def names_code(name: str) -> bool:
    """Whether it says what to import and call, rather than being installed or a registered id."""
    return ":" in name


def short_name(name: str) -> str:
    return name.rpartition(":")[2]


def has_same_name(first: str, second: str) -> bool:
    """Wherever the file lies, and whether it is named as a file or as a module."""
    return len({Path(name).name.replace(".py:", ":") for name in (first, second)}) == 1


def is_same_code(first: str, second: str) -> bool:
    """Code in a loose file is the same once its folder is moved or copied, until the copy is edited."""
    if not (names_code(first) and has_same_name(first, second)):
        return first == second
    old, new = _file_of(first), _file_of(second)
    return not (old.is_file() and new.is_file()) or old.read_bytes() == new.read_bytes()


def is_missing(name: str) -> bool:
    return _file_of(name).suffix == ".py" and not _file_of(name).is_file()


def _file_of(name: str) -> Path:
    return Path(name.rpartition(":")[0])


def names_in(place: str) -> Names:
    return import_file(Path(place)) if place.endswith(".py") else import_module(place, Path.cwd())


def find_code(name: str, key: str, group: str, built_in: Iterable[str] = ()) -> Callable[..., Any]:
    """What the setting `key` names: `file.py:name`, `module:name`, or an entry point in `group`."""
    if names_code(name):
        place, _, own = name.rpartition(":")
        if not callable(found := names_in(place).get(own)):
            raise InputError(f"{key}: {place} has no class or function {own}")
    elif name in (installed := entry_points(group=group)).names:
        found = installed[name].load()
    else:
        known = "".join(f"{each}, " for each in (*built_in, *sorted(installed.names)))
        raise InputError(f"{key}: nothing is installed as {name}; give {known}file.py:name or module:name")
    return found  # type: ignore[no-any-return]


def signature_of(factory: Callable[..., Any]) -> inspect.Signature:
    """Without evaluating annotations, whose names may exist only for a type checker."""
    return inspect.signature(factory, annotation_format=Format.FORWARDREF)


def call_with(
    name: str, factory: Callable[..., Any], *first: Any, arguments: Mapping[str, Any], key: str
) -> Any:
    try:
        signature_of(factory).bind(*first, **arguments)
    except TypeError as error:
        raise InputError(f"{name} must take {len(first)} positional and then its {key}: {error}") from None
    return factory(*first, **arguments)


@cache
def import_module(name: str, folder: Path) -> Names:
    if not all(part.isidentifier() for part in name.split(".")):
        raise InputError(f"{name!r} is neither a module's name nor a .py file")
    if name == "__main__":
        raise InputError(f"__main__ is another module in each process. {USE_A_FILE}")
    _add_to_path(folder)
    try:
        return _define(name, lambda: importlib.import_module(name))
    except ModuleNotFoundError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise  # The game's own import failed, and its traceback says where.
        raise InputError(f"there is no module {name}") from None


@cache
def import_file(path: Path) -> Names:
    # Under its own name if that is free, so that subprocesses which the game spawns can import it too.
    _add_to_path(path.parent)
    found = importlib.util.find_spec(path.stem) if path.stem.isidentifier() else None
    if found and found.origin == str(path):
        return import_module(path.stem, path.parent)
    spec = importlib.util.spec_from_file_location(f"_sparring_game_{path.stem}", path)
    if not path.is_file() or spec is None or (loader := spec.loader) is None:
        raise InputError(f"there is no file {path}")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    return _define(spec.name, lambda: loader.exec_module(module))


def _add_to_path(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))


def _define(name: str, run: Callable[[], object]) -> Names:
    token = _importing.set(True)
    try:
        run()
    except _EndOfDefinitions as end:
        scopes = (frame.f_globals for frame, _ in traceback.walk_tb(end.__traceback__))
        return next((scope for scope in scopes if scope.get("__name__") == name), {})
    finally:
        _importing.reset(token)
    return vars(sys.modules[name])
