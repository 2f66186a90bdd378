"""Loads and calls an agent's `.py` file the way Kaggle does."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from sparring.data.model_file import read_bytes
from sparring.envs.kaggle_fields import as_fields
from sparring.errors import InputError

_KAGGLE_PACKAGES = ("kaggle_environments", "jsonschema", "requests")
_INSTALL = "pip install jsonschema requests && pip install --no-deps kaggle-environments"


def compile_script(path: Path) -> CodeType:
    # From bytes, so that Python itself deals with a BOM or a declared encoding.
    return compile(read_bytes(path), str(path), "exec", dont_inherit=True)


class Script:
    """The file as one seat runs it for one episode. On Kaggle that has a process to itself, so here it has
    its own globals, `sys.path`, and copies of the modules that it imports from its folder."""

    def __init__(self, code: CodeType) -> None:
        self._code = code
        self._path = Path(code.co_filename)
        self.globals: dict[str, Any] = {}
        self._modules: dict[str, ModuleType] = {}
        self._search_path = [*sys.path, str(self._path.parent)]
        self._agent: Any = None

    def answer(self, observation: Mapping[str, Any], configuration: Mapping[str, Any]) -> Any:
        """Loads the file first, if this is the first call."""
        arguments = [as_fields(observation), as_fields({**configuration, "__raw_path__": str(self._path)})]
        with self._own_imports():
            if self._agent is None:
                self._agent = self._load()
            # A bound method counts its `self` too, as it does on Kaggle.
            wanted = getattr(getattr(self._agent, "__code__", None), "co_argcount", len(arguments))
            return self._agent(*arguments[:wanted])

    def close(self) -> None:
        """Functions and their globals form cycles, in which weights would wait for the garbage collector."""
        self.globals.clear()
        for module in self._modules.values():
            vars(module).clear()

    def _load(self) -> Any:
        exec(self._code, self.globals)
        if not (callables := [value for value in self.globals.values() if callable(value)]):
            raise InputError(f"{self._path} defines no function; Kaggle takes the last one for the agent")
        return callables[-1]

    @contextmanager
    def _own_imports(self) -> Iterator[None]:
        sys.modules.update(self._modules)
        known, usual_path = len(sys.modules), sys.path
        sys.path = self._search_path
        try:
            yield
        except ModuleNotFoundError as error:
            if error.name not in _KAGGLE_PACKAGES:
                raise
            raise InputError(f"{self._path} needs {error.name}; install it with `{_INSTALL}`") from None
        finally:
            self._search_path, sys.path = sys.path, usual_path
            if len(sys.modules) > known:
                self._adopt(list(sys.modules)[known:])
            for name in self._modules:
                sys.modules.pop(name, None)

    def _adopt(self, imported: list[str]) -> None:
        """Takes those of the newly imported modules whose package lies right in the agent's folder."""
        for package in {name.partition(".")[0] for name in imported} & {*imported, *self._modules}:
            modules = {name: sys.modules[name] for name in imported if name.partition(".")[0] == package}
            files = [Path(file) for module in modules.values() if (file := getattr(module, "__file__", None))]
            home = self._path.with_name(package)
            # Native code cannot be loaded twice.
            if files and all(f.suffix == ".py" and f.with_suffix("").is_relative_to(home) for f in files):
                self._modules |= modules
