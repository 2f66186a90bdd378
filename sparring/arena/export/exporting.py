"""`sparring.export`: writes a policy as an agent that runs without Sparring, once it has been verified."""

import json
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.players import policy_actor
from sparring.acting.search.aids import Aids, aided_actor, search_rules
from sparring.acting.search.settings import Search
from sparring.arena.episodes import check_count
from sparring.arena.export import kaggle_file, onnx_file
from sparring.arena.export.network import describe_network, describe_value
from sparring.arena.export.verify import verify
from sparring.arena.lineup import Lineup, PlayerName, open_lineup
from sparring.data.model_file import Header
from sparring.envs.kaggle import Kaggle
from sparring.errors import InputError
from sparring.runs.files import write_atomically, writing
from sparring.runs.players import names_policy, read_playable

_FORMATS: dict[str, tuple[tuple[str, ...], Callable[[Path], bool]]] = {
    "kaggle": ((".py", kaggle_file.ARCHIVE_SUFFIX), kaggle_file.is_export),
    "onnx": ((onnx_file.SUFFIX,), onnx_file.is_export),
}


def export(
    player: PlayerName,
    format: str,
    out: str | os.PathLike[str],
    *,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    role: str | None = None,
    episodes: int = 4,
    seed: int = 0,
    symmetries: bool = False,
    search: Search | None = None,
) -> dict[str, Any]:
    """Returns what `sparring export --json` prints.

    Args:
        format: `onnx` or `kaggle`.
        out: a `.onnx` file, or for Kaggle a `.py` or `.tar.gz`. It may replace only an earlier export.
        role: whose network, in a game that has several.
        episodes: in how many the export is compared with the policy.
        symmetries, search: whether a Kaggle agent averages over the game's symmetries, and how it searches.
    """
    if format not in _FORMATS:
        raise InputError(f"there is no {format} export; the formats are {' and '.join(_FORMATS)}")
    check_count(episodes)
    if (aids := Aids(symmetries, search)) and format == "onnx":
        raise InputError(f"an ONNX file is only the network; {aids} can go into a Kaggle export")
    if format == "onnx":
        onnx_file.prepare_libraries()
    _check_destination(path := Path(out).expanduser().absolute(), format)
    if not names_policy(os.fspath(player)):
        raise InputError(f"{player} is no run folder or policy file, and only a policy can be exported")
    with open_lineup(
        player, (), game=game, settings=settings, seed=seed, greedy=False, games=episodes
    ) as lineup:
        # One reading for the export and for its check: a live run keeps replacing the file.
        file = read_playable(player, lineup.config.net.factory, chosen=True)
        actor, vectors = policy_actor(file, np.random.SeedSequence(seed)), None
        if format == "onnx":
            data, vectors, checked = onnx_file.make_onnx(actor, lineup.env, _find_role(actor, role))
        else:
            source, checked = _make_kaggle(file.header, actor, lineup, episodes, aids, seed)
            data = kaggle_file.packed_for(path, source)
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if vectors:
            onnx_file.write_vectors(folder := path.with_suffix(onnx_file.VECTORS_SUFFIX), vectors)
            checked["vectors"] = str(folder)
        write_atomically(path, data)
    return {"file": str(path), "bytes": len(data), "version": file.header.version, **checked}


def _make_kaggle(
    header: Header, actor: PolicyActor, lineup: Lineup, episodes: int, aids: Aids, seed: int
) -> tuple[bytes, dict[str, Any]]:
    kaggle, name = lineup.game.kaggle, lineup.config.game
    if kaggle is None or kaggle.codec is None:
        raise InputError(f"{name} has no Kaggle encoding; any policy exports with --format onnx")
    policy, *other_roles = actor.policies.values()
    if other_roles:
        raise InputError(f"the Kaggle export takes one role, and {name} has {len(actor.policies)}")
    _check_aids(aids, kaggle, lineup)
    network, advice = describe_network(policy), dict[str, Any](symmetric=aids.symmetries)
    if aids.search:
        network["value"] = describe_value(policy.value)
        rules = search_rules(header, lineup.env.spec, actor.temperature)
        # Through JSON, since NumPy's numbers do not print as plain ones.
        advice |= {
            "search": json.loads(json.dumps(aids.search._asdict())),
            "rules": rules._asdict(),
            "seed": seed,
        }
    source = kaggle_file.agent_source(
        header, network, kaggle, lineup.config.game_args, advice if aids else None
    )
    unsearched, seeds = Aids(aids.symmetries), np.random.SeedSequence(seed)
    expected = aided_actor(actor, header, unsearched, lineup.config, lineup.game, lineup.env, seeds)
    return source, verify(source, expected, lineup, episodes)


def _check_aids(aids: Aids, kaggle: Kaggle, lineup: Lineup) -> None:
    codec = kaggle.make_codec(lineup.config.game_args)
    needed = ["symmetries"] * aids.symmetries + ["simulator", "state"] * bool(aids.search)
    if missing := [method for method in needed if not getattr(codec, method, None)]:
        raise InputError(f"the codec of {lineup.config.game} has no `{missing[0]}`; see docs/search.md")
    limit = kaggle.configuration.get("actTimeout")
    if limit and aids.search and (aids.search.seconds or 0) >= limit:
        raise InputError(f"Kaggle allows {limit} s for a whole move, so the search must take less")


def _find_role(actor: PolicyActor, role: str | None) -> str:
    if len(roles := list(actor.policies)) == 1:
        return roles[0]
    if role not in roles:
        raise InputError(f"each role has a network, and a file holds one: give --role {' or '.join(roles)}")
    return role


def _check_destination(path: Path, format: str) -> None:
    suffixes, is_export = _FORMATS[format]
    if not path.name.endswith(suffixes):
        raise InputError(f"for {format}, {path.name} must end in {' or '.join(suffixes)}")
    with writing(path):
        if path.exists() and not is_export(path):
            raise InputError(f"{path} exists and is no earlier export; remove it, or choose another name")
        folder = next(parent for parent in path.parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is no folder that can be written to")
