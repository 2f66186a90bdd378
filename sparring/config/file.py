"""A YAML file of settings. What is wrong in it is told with its line."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sparring.config.layers import SettingError, flatten, merge
from sparring.config.sources import key_lines, parse
from sparring.errors import InputError

MAX_FILE_BYTES = 1 << 20


def read_file(path: Path, overrides: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Its settings under dotted keys, checked together with the dotted `overrides` that go on top of them."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than {MAX_FILE_BYTES:,} bytes")
    if not isinstance(document := parse(data, str(path)), dict):
        raise InputError(f"{path} must hold settings as `key: value` lines, with a `game:` among them")
    lines = key_lines(data, str(path))
    with _located(path, lines):
        settings = flatten(document)
    if "game" not in settings:
        raise InputError(f"{path} needs a line that says `game: NAME`")
    with _located(path, {key: line for key, line in lines.items() if key not in (overrides or {})}):
        merge(settings, overrides or {})
    return settings


@contextmanager
def _located(path: Path, lines: Mapping[str, int]) -> Iterator[None]:
    try:
        yield
    except SettingError as error:
        if not (found := [lines[key] for key in error.keys if key in lines]):
            raise
        raise InputError(f"{path}, line {found[0]}: {error}") from None
