"""`sparring.evaluate`: plays many episodes at once, and says how sure the result is."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sparring.acting.actors import RandomActor
from sparring.acting.play import HOME, Endings, Play
from sparring.arena.intervals import mean_interval, share_interval
from sparring.arena.lineup import Lineup, PlayerName, check_length, open_lineup
from sparring.data.layout import Array
from sparring.errors import InputError
from sparring.league.outcome import duels, mean_over, score

MAX_EPISODES = 10_000_000


def evaluate(
    player: PlayerName,
    episodes: int = 100,
    *,
    against: PlayerName | Sequence[PlayerName] = (),
    greedy: bool = False,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Plays `player`, alone or against others, and returns what `sparring eval --json` prints."""
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be from 1 to {MAX_EPISODES:,}")
    with open_lineup(
        player, against, game=game, settings=settings, seed=seed, greedy=greedy, games=episodes
    ) as lineup:
        played = play_episodes(lineup, episodes)
    if not np.isfinite(played.returns).all():
        raise InputError(f"{lineup.config.game} gave a reward of NaN or infinity")
    ours = played.players == HOME
    returns = mean_over(played.returns, ours)
    result = {
        "game": lineup.config.game,
        "episodes": episodes,
        "greedy": greedy,
        **_describe_returns(returns),
        "return_std": float(returns.std()),
        "return_min": float(returns.min()),
        "return_max": float(returns.max()),
        "length_mean": float(mean_over(played.lengths, ours).mean()),
    }
    if roles := lineup.env.spec.roles:
        by_role = {role: mean_over(played.returns, ours & (np.array(roles) == role)) for role in roles}
        result["by_role"] = {role: _describe_returns(own) for role, own in by_role.items() if len(own)}
    return result | _describe_results(lineup, played) if len(lineup.names) > 1 else result


def play_episodes(lineup: Lineup, episodes: int) -> Endings:
    """The first episodes to start, in that order. The first to end would be the short ones."""
    env, shape = lineup.env, (episodes, lineup.env.spec.seats)
    # Later episodes do not count, so nobody slow need play them.
    filler = len(lineup.actors)
    play = Play(env, {**lineup.actors, filler: RandomActor(env.spec, np.random.SeedSequence(0))})
    numbers = np.arange(episodes)
    played = Endings(numbers, lineup.seating(numbers), np.zeros(shape), np.zeros(shape), np.zeros(shape))
    playing = np.arange(started := env.games)  # The number of the episode in each game.
    play.players[:] = lineup.seating(playing)
    while (counted := playing < episodes).any():
        check_length(play.lengths.max(where=counted[:, None], initial=0))
        if endings := play.step():
            kept = counted[endings.games]
            ended = playing[endings.games[kept]]
            played.returns[ended], played.ranks[ended] = endings.returns[kept], endings.ranks[kept]
            played.lengths[ended] = endings.lengths[kept]
            playing[endings.games] = following = started + np.arange(len(kept))
            play.players[endings.games] = np.where(
                following[:, None] < episodes, lineup.seating(following), filler
            )
            started += len(kept)
    return played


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
