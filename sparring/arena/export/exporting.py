"""`sparring.export`: writes a policy as an agent that runs without Sparring, once it has been verified."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.players import policy_actor
from sparring.arena.episodes import check_count
from sparring.arena.export.kaggle_file import ARCHIVE_SUFFIX, MAIN, agent_source, is_export, packed_for
from sparring.arena.export.network import describe_network
from sparring.arena.export.verify import verify
from sparring.arena.lineup import PlayerName, open_lineup
from sparring.errors import InputError
from sparring.runs.files import write_atomically, writing
from sparring.runs.players import names_policy, read_policy


def export(
    player: PlayerName,
    format: str,
    out: str | os.PathLike[str],
    *,
    game: str | None = None,
    episodes: int = 4,
    seed: int = 0,
) -> dict[str, Any]:
    """Returns what `sparring export --json` prints.

    Args:
        format: `kaggle`.
        out: a `.py` file, or a `.tar.gz`. It may replace an earlier export, and nothing else.
        episodes: how many the export plays, to be compared with the policy.
    """
    if format != "kaggle":
        raise InputError(f"there is no {format} export; the only format is kaggle")
    check_count(episodes)
    _check_destination(path := Path(out).expanduser().absolute())
    if not names_policy(os.fspath(player)):
        raise InputError(f"{player} is no run folder or policy file, and only a policy can be exported")
    with open_lineup(player, (), game=game, settings=None, seed=seed, greedy=False, games=episodes) as lineup:
        kaggle, name = lineup.game.kaggle, lineup.config.game
        if kaggle is None or kaggle.codec is None:
            raise InputError(f"{name} has no Kaggle encoding, and the only export format is kaggle")
        # One reading for the export and for its check: a live run keeps replacing the file.
        actor = policy_actor(file := read_policy(player), np.random.SeedSequence(seed))
        policy, *other_roles = actor.policies.values()
        if other_roles:
            raise InputError(f"the Kaggle export takes one role, and {name} has {len(actor.policies)}")
        network = describe_network(policy)
        source = agent_source(file.header, network, kaggle, lineup.config.game_args)
        checked = verify(source, actor, lineup, episodes)
    data = packed_for(path, source)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, data)
    return {"file": str(path), "bytes": len(data), "version": file.header.version, **checked}


def _check_destination(path: Path) -> None:
    if not path.name.endswith((".py", ARCHIVE_SUFFIX)):
        raise InputError(f"Kaggle takes a .py file or a {ARCHIVE_SUFFIX} with a {MAIN}, not {path.name}")
    with writing(path):
        if path.exists() and not is_export(path):
            raise InputError(f"{path} exists and is no earlier export; remove it, or choose another name")
        folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is no folder that can be written to")
