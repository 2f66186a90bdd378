"""Plays the latest policies of several runs against each other."""

from collections.abc import Iterator, Mapping
from itertools import combinations, permutations
from typing import Any

from sparring.config.schema import Config
from sparring.errors import InputError
from sparring.importing import is_same_code
from sparring.runs.folder import RunFolder


def cross_play(folders: Mapping[str, RunFolder], episodes: int) -> Iterator[dict[str, Any]]:
    """A table for each game that two runs or more have a policy for."""
    configs = {name: folder.read_config() for name, folder in folders.items()}
    left = [
        name
        for name, folder in folders.items()
        if episodes and folder.read_progress().spec.team_count > 1 and folder.policy_file.exists()
    ]
    while left:
        first, teams = configs[left[0]], folders[left[0]].read_progress().spec.team_count
        names = [name for name in left if _is_same_game(first, configs[name])]
        left = [name for name in left if name not in names]
        if len(names) > 1:
            played = _play([folders[name] for name in names], teams, episodes)
            yield {"game": first.game, "names": names, **played}


def _is_same_game(first: Config, second: Config) -> bool:
    return first.game_args == second.game_args and is_same_code(first.game, second.game)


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
