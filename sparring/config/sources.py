"""Reads settings as users write them: YAML files and KEY=VALUE arguments."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import yaml

from sparring.errors import InputError

MAX_VALUES = 100_000
MAX_DEPTH = 32


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        # PyYAML keeps the last of two equal keys, which would silently discard a whole group.
        seen = set()
        for key, _ in node.value:
            if isinstance(key, yaml.ScalarNode):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(
                        problem=f"{key.value} is given twice", problem_mark=key.start_mark
                    )
                seen.add(key.value)
        return super().construct_mapping(node, deep)

    def construct_decimal(self, node: yaml.ScalarNode) -> int:
        # YAML 1.1 reads the 010 of a zero-padded seed as 8.
        return int(node.value) if node.value.isdecimal() else self.construct_yaml_int(node)


_Loader.add_constructor("tag:yaml.org,2002:int", _Loader.construct_decimal)


class _Dumper(yaml.SafeDumper):
    pass


# YAML 1.1 takes 3e-4 for text. The dumper must know the rule too, to quote text that looks like that.
for _side in (_Loader, _Dumper):
    _side.add_implicit_resolver(
        "tag:yaml.org,2002:float", re.compile(r"^[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
    )


def parse(text: str | bytes, origin: str) -> Any:
    try:
        document = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = (
            f", line {error.problem_mark.line + 1}" if error.problem_mark and isinstance(text, bytes) else ""
        )
        raise InputError(f"{origin}{line}: {error.problem}") from None
    except yaml.reader.ReaderError as error:
        line = f", line {len(text[: error.position + 1].splitlines())}" if isinstance(text, bytes) else ""
        raise InputError(f"{origin}{line}: {error.reason}; it must be plain text in UTF-8") from None
    except (yaml.YAMLError, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"{origin} is not readable as YAML: {str(error).splitlines()[0]}") from None
    _check_extent(document, origin)
    return document


def _check_extent(document: Any, origin: str) -> None:
    """Aliases let a short text stand for an endless value."""
    level, count = [document], 0
    for _ in range(MAX_DEPTH):
        below: list[Any] = []
        for value in level:
            if isinstance(value, dict | list):
                count += len(value)
                if count > MAX_VALUES:
                    raise InputError(f"{origin} holds more than {MAX_VALUES:,} values")
                below.extend(value.values() if isinstance(value, dict) else value)
        level = below
    if level:
        raise InputError(f"{origin} is nested more than {MAX_DEPTH} deep")


def key_lines(data: bytes, origin: str) -> dict[str, int]:
    """The line of each dotted key, in a mapping that `parse` has taken."""
    lines, values = dict[str, int](), set[str]()

    def walk(node: yaml.MappingNode, prefix: str) -> None:
        for name, value in node.value:
            key, line = f"{prefix}{name.value}", name.start_mark.line + 1
            if isinstance(value, yaml.MappingNode):
                walk(value, f"{key}.")
            elif key in values:  # Once nested, and once dotted.
                raise InputError(f"{origin}, line {line}: {key} is given twice, first in line {lines[key]}")
            else:
                values.add(key)
            lines[key] = line

    root = yaml.compose(data, _Loader)
    assert isinstance(root, yaml.MappingNode)
    walk(root, "")
    return lines


def to_yaml(settings: Mapping[str, Any]) -> str:
    return yaml.dump(dict(settings), Dumper=_Dumper, sort_keys=False)


def parse_arguments(arguments: Iterable[str]) -> dict[str, Any]:
    settings = {}
    for argument in arguments:
        key, _, value = argument.partition("=")
        if not key or not value:
            raise InputError(f"expected KEY=VALUE, such as learner.lr=3e-4, but got {argument!r}")
        settings[key] = parse(value, argument)
    return settings


def to_arguments(settings: Mapping[str, Any]) -> list[str]:
    """The inverse of `parse_arguments`."""
    arguments = []
    for key, value in settings.items():
        try:
            # `tolist` admits NumPy's scalars and arrays.
            plain = json.loads(json.dumps(value, default=lambda array: array.tolist()))
        except AttributeError, TypeError, ValueError:
            raise InputError(
                f"{key}={value!r} cannot be stored: settings hold numbers, text, lists and dicts"
            ) from None
        arguments.append(f"{key}={_inline(plain)}")
    return arguments


def _inline(value: Any) -> str:
    # Dumped inside a list, since a bare scalar would get an end-of-document marker.
    return yaml.dump([value], Dumper=_Dumper, default_flow_style=True, width=math.inf).strip()[1:-1]
