"""Checks that imports go downward only, and that the light packages never import torch or numba."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path

import sparring

# From the top. Packages on one line do not import each other.
LAYERS = (
    ("__init__", "__main__"),
    ("cli",),
    ("launch",),
    tuple(
        f"services.{name}" for name in ("ai_server", "dispatcher", "memory_pool", "learner", "coordinator")
    ),
    ("arena", "games"),
    ("acting", "training", "runs"),
    ("episodes",),
    ("nets", "envs", "transport", "league", "cluster"),
    ("rl", "data"),
    ("config",),
    ("importing",),
    ("children", "errors", "services.__init__"),
)
DEPTH = {package: depth for depth, layer in enumerate(LAYERS) for package in layer}
LIGHT = {
    "children",
    "cluster",
    "config",
    "data",
    "envs",
    "episodes",
    "errors",
    "importing",
    "league",
    "runs",
    "transport",
}
LIGHT |= {"services.coordinator", "services.dispatcher", "services.memory_pool"}
HEAVY_LIBRARIES = {"torch", "numba"}


def _package(parts: list[str]) -> str:
    """Of a module's name, without the leading `sparring`."""
    return ".".join(parts[:2]) if parts[0] == "services" else parts[0]


def _imports(path: Path, module: list[str]) -> Iterator[tuple[int, list[str]]]:
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((node.lineno, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = module[: -node.level] if node.level else []
            base += node.module.split(".") if node.module else []
            yield from ((node.lineno, [*base, alias.name]) for alias in node.names)


def violations(root: Path) -> Iterator[str]:
    for path in sorted([*root.glob("sparring/**/*.py"), *root.glob("services/**/*.py")]):
        if "template" in path.parts:  # A user's project.
            continue
        parts = list(path.relative_to(root).with_suffix("").parts)
        module = parts if parts[0] == "sparring" else ["sparring", *parts]
        if (own := _package(module[1:])) not in DEPTH:
            yield f"{path}: {own} is in no layer"
            continue
        for line, name in _imports(path, module):
            other = _package(name[1:] or ["__init__"]) if name[0] == "sparring" else None
            if own == "games" and other not in (None, own):
                if len(name) > 2 or name[-1] not in sparring.__all__:
                    yield f"{path}:{line}: a built-in game takes only what `from sparring import` offers"
            elif other and other != own and DEPTH.get(other, 0) <= DEPTH[own]:
                yield f"{path}:{line}: {own} may not import {other}"
            elif other == "games" != own:
                yield f"{path}:{line}: games are found through entry points, and never imported"
            elif own in LIGHT and (name[0] in HEAVY_LIBRARIES or (other and other not in LIGHT)):
                yield f"{path}:{line}: {own} must stay light, but imports {other or name[0]}"


if __name__ == "__main__":
    if found := list(violations(Path(__file__).parent.parent)):
        sys.exit("\n".join(found))
    print("The layers hold.")
