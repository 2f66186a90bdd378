"""Run by `compose.yaml` and `deploy/` before the coordinator starts, so that neither holds a default."""

import secrets
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def command(
    places: Annotated[
        list[str], Argument(metavar="PLACE...", help="Files, or with --kubernetes SECRET/KEY.")
    ],
    kubernetes: Annotated[bool, Option("--kubernetes", help="In this pod's namespace.")] = False,
) -> None:
    """Put a random secret in each place that has none."""
    from sparring.runs.files import write_atomically, writing

    for place in places:
        value = secrets.token_hex(24)
        if kubernetes:
            from sparring.cluster.namespace import own_namespace

            name, _, key = place.partition("/")
            own_namespace().fill_secret(name, key, value)
        else:
            with writing(path := Path(place)):
                if not (path.exists() and path.read_bytes().strip()):
                    write_atomically(path, value.encode())
