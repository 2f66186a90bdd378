"""`sparring set`."""

import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from sparring.config.layers import flatten
from sparring.config.request import with_absolute_paths, with_players_beside
from sparring.config.sources import to_arguments
from sparring.errors import InputError
from sparring.launch.reaching import explaining, reach
from sparring.launch.status import CoordinatorClient
from sparring.runs.folder import RunFolder
from sparring.transport.credentials import Credentials


def set_settings(run: str | os.PathLike[str], settings: Mapping[str, Any]) -> list[str]:
    """Changes the live settings of a run, given its folder or address. Returns the changes as KEY=VALUE."""
    if not (asked := flatten(settings)):
        raise InputError("give at least one KEY=VALUE, such as learner.lr=1e-4")
    path = Path(run).expanduser()
    if not path.exists() and ":" in str(run):  # Paths in the settings are then the coordinator's.
        with reach(str(run)) as target, closing(CoordinatorClient(*target)) as client:
            return client.set(to_arguments(asked))
    if not (folder := RunFolder(path)).holds_run():
        raise InputError(f"{path} is not a run folder")
    if not (live := folder.live_address()):
        raise InputError(f"{path} is not live, or runs with --serial; give the settings as you resume it")
    address, credentials = live[0], Credentials(*live[1:])
    with explaining(address, credentials), closing(CoordinatorClient(address, credentials)) as client:
        return client.set(to_arguments(with_players_beside(with_absolute_paths(asked), Path())))
