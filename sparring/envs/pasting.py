"""Joins source files into one, as an export carries them."""

import ast
from collections.abc import Sequence
from pathlib import Path


def joined_source(files: Sequence[Path]) -> str:
    """Without their `from __future__` lines, and without the `from ... import` of each other's names."""
    dropped = {"__future__", *(file.stem for file in files[:-1])}
    return "\n\n".join(_without_imports(file.read_text("utf-8-sig"), dropped) for file in files)


def _without_imports(source: str, modules: set[str]) -> str:
    lines = source.split("\n")
    for node in reversed(ast.parse(source).body):
        if isinstance(node, ast.ImportFrom) and (node.module or "").rpartition(".")[2] in modules:
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines)
