"""Plays the latest policies of several runs against each other."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, permutations
from pathlib import Path
from typing import Any

from sparring.errors import InputError
from sparring.runs.folder import RunFolder


def cross_play(folders: Mapping[str, RunFolder], episodes: int) -> Iterator[dict[str, Any]]:
    """A table for each game that two runs or more have a policy for."""
    by_game = defaultdict[tuple[str, int], list[str]](list)
    for name, folder in folders.items():
        if (teams := folder.read_progress().spec.team_count) > 1 and folder.policy_file.exists():
            by_game[Path(folder.read_config().game).name.replace(".py:", ":"), teams].append(name)
    for (game, teams), names in by_game.items():
        if episodes and len(names) > 1:
            yield {"game": game, "names": names, **_play([folders[name] for name in names], teams, episodes)}


def _play(folders: list[RunFolder], teams: int, episodes: int) -> dict[str, Any]:
    from sparring.arena.evaluation import evaluate  # Other reports do without torch.

    results: list[list[list[float] | None]] = [[None] * len(folders) for _ in folders]  # Score, low and high.
    troubles = []
    # With more teams, one against the rest is no mirror of the reverse.
    for row, column in (combinations if teams == 2 else permutations)(range(len(folders)), 2):
        try:
            result = evaluate(folders[row].path.absolute(), episodes, against=folders[column].path.absolute())
        except InputError as error:  # The game's code may be elsewhere, or the spaces may differ.
            troubles.append(str(error))
            continue
        score, (low, high) = result["score"], result["score_ci95"]
        results[row][column] = [score, low, high]
        if teams == 2:
            results[column][row] = [1 - score, 1 - high, 1 - low]
    return {"results": results, "episodes": episodes, "troubles": list(dict.fromkeys(troubles))}
