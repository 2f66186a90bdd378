"""Plays a number of episodes, many at once."""

from collections.abc import Callable

import numpy as np

from sparring.acting.actors import RandomActor
from sparring.acting.play import Endings, Play
from sparring.arena.lineup import Lineup, check_length
from sparring.data.layout import Array
from sparring.errors import InputError

MAX_EPISODES = 10_000_000


def check_count(episodes: int) -> None:
    if not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes must be from 1 to {MAX_EPISODES:,}")


def play_episodes(
    lineup: Lineup, episodes: int, hear: Callable[[Endings, Array], None] | None = None
) -> Endings:
    """The first episodes to start, in that order. The first to end would be the short ones."""
    env, shape = lineup.env, (episodes, lineup.env.spec.seats)
    # Later episodes do not count, so nobody slow need play them.
    filler = len(lineup.actors)
    play = Play(env, {**lineup.actors, filler: RandomActor(env.spec, np.random.SeedSequence(0))})
    numbers = np.arange(episodes)
    totals = np.zeros((*shape, 1))  # As one term: ten million episodes of many would take gigabytes.
    crashed = np.zeros(episodes, bool)
    played = Endings(numbers, lineup.seating(numbers), totals, np.zeros(shape), np.zeros(shape), crashed)
    playing = np.arange(started := env.games)  # The number of the episode in each game.
    play.players[:] = np.where(playing[:, None] < episodes, lineup.seating(playing), filler)
    while (counted := playing < episodes).any():
        check_length(int(play.lengths.max(where=counted[:, None], initial=0)))
        if endings := play.step():
            sound = ~endings.crashed  # The others play the same episode's seating again.
            games, kept = endings.games[sound], counted[endings.games] & sound
            if hear:
                hear(endings, kept)
            ended = playing[endings.games[kept]]
            totals[ended, :, 0], played.ranks[ended] = endings.returns[kept], endings.ranks[kept]
            played.lengths[ended] = endings.lengths[kept]
            playing[games] = following = started + np.arange(len(games))
            play.players[games] = np.where(following[:, None] < episodes, lineup.seating(following), filler)
            started += len(games)
            env.retire(games[following >= episodes])
    return played
