"""Shares an evaluation's episodes among processes, for games and agents that are slow Python."""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections import defaultdict
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import asdict, astuple
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from sparring.acting.play import HOME, Endings
from sparring.acting.search.aids import Aids
from sparring.acting.search.search_actor import SearchActor
from sparring.acting.search.settings import Search
from sparring.arena.episodes import play_episodes
from sparring.arena.lineup import Lineup, open_lineup
from sparring.children import ONE_THREAD, child_environment
from sparring.config.sources import parse_arguments, to_arguments
from sparring.data.layout import MAX_MAGNITUDE, Array
from sparring.errors import RunError
from sparring.league.outcome import mean_over

_INFO = "info/"


def play_in_shards(
    lineup: Lineup, request: Mapping[str, Any], episodes: int, workers: int
) -> tuple[Endings, Array, dict[str, Array]]:
    """This process plays the first share. `request` is the keywords that `open_lineup` was given.

    Returns:
        The episodes; the moves, simulations and seconds of the player's search; and by name of each of the
        env's infos, the player's mean in each episode that has it.
    """
    # Whole rounds of the seating, so that each share can number its episodes from 0.
    cycle = lineup.env.spec.team_count * max(1, len(lineup.names) - 1)
    size = -(-episodes // (workers * cycle)) * cycle
    own, *shares = [min(size, episodes - first) for first in range(0, episodes, size)]
    environment = child_environment() | ONE_THREAD
    with ExitStack() as stack:
        others = {}
        for shard, count in enumerate(shares, start=1):
            out = Path(stack.enter_context(tempfile.TemporaryDirectory()), "endings")
            order = {**request, "settings": to_arguments(request["settings"]), "games": count, "shard": shard}
            order["aids"] = astuple(request["aids"])
            command = [sys.executable, "-P", "-m", __name__, json.dumps([lineup.names, order]), str(out)]
            others[out] = stack.enter_context(
                subprocess.Popen(command, stdin=subprocess.PIPE, env=environment)
            )
            stack.callback(others[out].kill)
        parts = [_play(lineup, own)]
        for out, process in others.items():
            if process.wait():
                raise RunError(f"an evaluation process exited with status {process.returncode}")
            parts.append(safetensors.numpy.load_file(out))
    effort = np.sum([part.pop("effort") for part in parts], axis=0)
    joined = {
        name: np.concatenate([part[name] for part in parts if name in part]) for name in set().union(*parts)
    }
    infos = {name.removeprefix(_INFO): joined.pop(name) for name in sorted(joined) if name.startswith(_INFO)}
    return Endings(**joined), effort, infos


def _play(lineup: Lineup, episodes: int) -> dict[str, Array]:
    infos = defaultdict[str, list[float]](list)

    def note_infos(endings: Endings, counted: Array) -> None:
        for name, values in lineup.env.take_infos(endings.games).items():
            ours = (endings.players == HOME) & counted[:, None] & (np.abs(values) < MAX_MAGNITUDE)
            infos[name].extend(mean_over(values, ours))

    played, effort = asdict(play_episodes(lineup, episodes, note_infos)), np.zeros(3)
    played |= {_INFO + name: np.array(values) for name, values in infos.items() if values}
    if isinstance(player := lineup.actors[HOME], SearchActor):
        effort[:] = player.planner.moves, player.planner.simulations, player.planner.seconds
    return played | {"effort": effort}


def _play_share(order_json: str, out: str) -> None:
    (player, *against), order = json.loads(order_json)
    symmetries, search = order["aids"]
    order |= {
        "settings": parse_arguments(order["settings"]),
        "aids": Aids(symmetries, search and Search(*search)),
    }
    with open_lineup(player, against, **order) as lineup:
        safetensors.numpy.save_file(_play(lineup, order["games"]), out)


def _follow_parent() -> None:
    """Standard input closes however the parent ends."""
    os.read(0, 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_follow_parent, daemon=True).start()
    _play_share(*sys.argv[1:])
