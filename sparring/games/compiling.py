"""How the built-in games are compiled, and the random numbers that their kernels draw."""

import ast
import hashlib
import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import numpy as np
from numba import njit
from numba.extending import register_jitable

from sparring import Array

# No kernel allocates, so none needs to count references to its arrays.
OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}
_PACKAGE, _FOLDER = "sparring.games.", Path(__file__).parent


@cache
def _imported_files(source: bytes, folder: Path) -> list[Path]:
    def candidates() -> Iterator[str]:
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
                yield str(node.module)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)

    names = (name.removeprefix(_PACKAGE) for name in candidates() if name.startswith(_PACKAGE))
    files = (folder / f"{name.replace('.', '/')}.py" for name in dict.fromkeys(names))
    return [file for file in files if file.is_file()]


def fingerprint(files: list[Path], folder: Path = _FOLDER) -> str:
    """A hash of these files, and of every module of the games' `folder` that their imports lead to."""
    digest, files = hashlib.sha256(), list(files)
    for file in files:
        digest.update(source := file.read_bytes())
        files += [found for found in _imported_files(source, folder) if found not in files]
    return digest.hexdigest()[:12]


def kernel[Function: Callable[..., Any]](function: Function, *also_made_from: str) -> Function:
    """Compiled for Python to call, and cached on disk.

    numba notices changes only in a kernel's own file, though it builds in parts and constants from others.
    It files the cache under the function's name, so that name gets a hash of them all.

    Args:
        also_made_from: files that shape the kernel, and that its module does not import.
    """
    files = [Path(file) for file in (inspect.getfile(function), *also_made_from)]
    function.__qualname__ = f"{function.__name__}_{fingerprint(files)}"
    compiled = njit(**OPTIONS)(function)
    with suppress(RuntimeError):  # No folder is writable, as in a read-only container.
        compiled.enable_caching()
    return cast(Function, compiled)


def part[Function: Callable[..., Any]](function: Function) -> Function:
    """Compiled into the kernels that call it. For Python it stays as it is."""
    register_jitable(no_cfunc_wrapper=True, forceinline=True, **OPTIONS)(function)
    return function


@part
def draw(stream: Array, choices: int) -> int:
    """One of `range(choices)`, from a [1] SplitMix64 state (Steele et al. 2014)."""
    stream[0] += np.uint64(0x9E3779B97F4A7C15)
    bits = stream[0]
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return int(np.int64(bits >> np.uint64(32)) * choices >> 32)
