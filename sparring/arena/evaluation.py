"""`sparring.evaluate`: plays many episodes at once, and says how sure the result is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sparring.acting.play import HOME, Endings
from sparring.acting.search.aids import Aids
from sparring.acting.search.settings import Search
from sparring.arena.episodes import check_count
from sparring.arena.intervals import mean_interval, share_interval
from sparring.arena.lineup import Lineup, PlayerName, choose_game, open_lineup, player_names
from sparring.arena.shards import play_in_shards
from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.envs.find import find_game
from sparring.envs.machine import usable_cores
from sparring.errors import InputError
from sparring.importing import end_game_import
from sparring.league.outcome import duels, mean_over, score

MAX_WORKERS = 1024
# Starting a process takes as long as a quick Kaggle agent needs for about this many episodes.
_EPISODES_FOR_A_WORKER = 25


def evaluate(
    player: PlayerName,
    episodes: int = 100,
    *,
    against: PlayerName | Sequence[PlayerName] = (),
    greedy: bool = False,
    temperature: float | None = None,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    symmetries: bool = False,
    search: Search | None = None,
) -> dict[str, Any]:
    """Plays `player`, alone or against others, and returns what `sparring eval --json` prints.

    Args:
        symmetries: `player` averages its policy over the game's symmetries. Its opponents do not.
        search: how `player` searches for each move.
    """
    check_count(episodes)
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be from 1 to {MAX_WORKERS:,}")
    request: dict[str, Any] = {
        "game": game,
        "settings": settings or {},
        "seed": seed,
        "greedy": greedy,
        "temperature": temperature,
        "aids": Aids(symmetries, search),
    }
    end_game_import()
    config = choose_game(names := player_names(player, against), game, settings or {})
    workers = workers or _usual_workers(names, episodes, config)
    with open_lineup(player, against, games=-(-episodes // workers), config=config, **request) as lineup:
        played, effort, infos = play_in_shards(lineup, request, episodes, workers)
    if not np.isfinite(played.returns).all():
        raise InputError(f"{lineup.config.game} gave a reward of NaN or infinity")
    ours = played.players == HOME
    returns = mean_over(played.returns, ours)
    result = {
        "game": lineup.config.game,
        "episodes": episodes,
        "greedy": greedy,
        "symmetries": symmetries,
        **_describe_returns(returns),
        "return_std": float(returns.std()),
        "return_min": float(returns.min()),
        "return_max": float(returns.max()),
        "length_mean": float(mean_over(played.lengths, ours).mean()),
    }
    if infos:
        result["info"] = {
            name: {"mean": float(values.mean()), "ci95": mean_interval(values)}
            for name, values in infos.items()
        }
    if search:
        result["search"] = _describe_search(search, effort)
    if roles := lineup.env.spec.roles:
        by_role = {role: mean_over(played.returns, ours & (np.array(roles) == role)) for role in roles}
        result["by_role"] = {role: _describe_returns(own) for role, own in by_role.items() if len(own)}
    return result | _describe_results(lineup, played) if len(lineup.names) > 1 else result


def _usual_workers(names: Sequence[str], episodes: int, config: Config) -> int:
    in_turn = config.rollout.isolation == "none"
    slow = any(name.endswith(".py") for name in names) or (in_turn and find_game(config).slow)
    return max(1, min(usable_cores(), episodes // _EPISODES_FOR_A_WORKER)) if slow else 1


def _describe_search(search: Search, effort: Array) -> dict[str, Any]:
    moves, simulations, seconds = effort.tolist()
    means = {"simulations_mean": simulations / max(moves, 1), "seconds_mean": seconds / max(moves, 1)}
    return search._asdict() | {"moves": int(moves), **means}


def _describe_returns(returns: Array) -> dict[str, Any]:
    return {"return_mean": float(returns.mean()), "return_ci95": mean_interval(returns)}


def _describe_results(lineup: Lineup, played: Endings) -> dict[str, Any]:
    spec, ours = lineup.env.spec, played.players == HOME
    results = duels(spec, played.ranks, played.returns, lineup.config.league.draw_margin)
    overall, theirs = score(spec, results, ours, ~ours), np.array(lineup.names[1:])
    losses = score(spec, np.where(results == 0, 0, 1), ours, ~ours).wins == 0
    by_opponent = {}
    for name in dict.fromkeys(lineup.names[1:]):
        seats = np.isin(played.players, 1 + np.flatnonzero(theirs == name))
        if (met := seats.any(axis=1)).any():
            scores = score(spec, results[met], ours[met], seats[met]).scores
            by_opponent[name] = {"episodes": len(scores), **_describe_share("score", scores)}
    return {
        "against": lineup.names[1:],
        **_describe_share("score", overall.scores),
        **_describe_share("win_rate", overall.wins),
        "draw_rate": float((~overall.wins & ~losses).mean()),
        "loss_rate": float(losses.mean()),
        "by_opponent": by_opponent,
    }


def _describe_share(name: str, shares: Array) -> dict[str, Any]:
    return {name: float(shares.mean()), f"{name}_ci95": share_interval(shares)}
