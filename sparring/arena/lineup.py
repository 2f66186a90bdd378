"""Sets a table for `eval` and `watch`: the game, and an actor for each PLAYER argument."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from sparring.acting.players import bot_actor, policy_actor
from sparring.acting.resolving import ResolvingActor
from sparring.acting.search.aids import NO_AIDS, Aids, aided_actor
from sparring.config.layers import flatten, merge
from sparring.config.request import given_settings, with_absolute_paths
from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.data.turn import Actor
from sparring.envs.batch_env import BatchEnv
from sparring.envs.find import find_game, make_env
from sparring.envs.game import Game
from sparring.envs.presets import probe
from sparring.errors import InputError
from sparring.importing import end_game_import, has_same_name, names_code
from sparring.league.outcome import places
from sparring.runs.players import check_fit, find_bot, names_policy, names_run, read_playable, read_policy

PlayerName = str | os.PathLike[str]
MAX_EPISODE_STEPS = 200_000
_GAMES_FOR_THREADS = 16


@dataclass(frozen=True)
class Lineup:
    config: Config
    game: Game
    env: BatchEnv  # Already reset.
    names: list[str]  # The player, then its opponents.
    actors: dict[int, Actor]  # By position in `names`.

    def seating(self, episodes: Array) -> Array:
        """[G, P] who sits where in these episodes, numbered from 0.

        The player has one team, and moves on by one with each episode. Its opponents take the other teams in
        turn. Without any, it has all.
        """
        spec, opponents = self.env.spec, len(self.names) - 1
        place = places(spec, episodes)
        if not opponents:
            return np.zeros_like(place)
        dealt = episodes[:, None] // spec.team_count * (spec.team_count - 1) + place - 1
        return np.where(place == 0, 0, 1 + dealt % opponents)


@contextmanager
def open_lineup(
    player: PlayerName,
    against: PlayerName | Sequence[PlayerName],
    *,
    game: str | None,
    settings: Mapping[str, Any] | None,
    seed: int,
    greedy: bool,
    games: int,
    temperature: float | None = None,
    watching: bool = False,
    shard: int = 0,
    aids: Aids = NO_AIDS,
    config: Config | None = None,
) -> Iterator[Lineup]:
    """It plays `games` at once, or `rollout.envs` if fewer.

    `greedy` and `temperature` are for all, and `aids` for the player alone. `config` is what
    `choose_game` gave, if it has been called already: it may make the game and play it.
    """
    end_game_import()
    if seed < 0:
        raise InputError("the seed must be at least 0")
    names = player_names(player, against)
    config = config or choose_game(names, game, settings or {})
    found = find_game(config)
    bots = [find_bot(name, found) for name in names]
    if aids and bots[0]:
        raise InputError(f"{names[0]} is no policy, so it cannot play with {aids}")
    env_seeds, *actor_seeds = np.random.SeedSequence((seed, shard)).spawn(1 + len(names))
    with closing(make_env(config, min(games, config.rollout.envs), watching)) as env, ExitStack() as stack:
        # Small batches gain nothing from more threads, which beside a live run wait for cores.
        if not env.spec.has_images or env.games < _GAMES_FOR_THREADS:
            stack.callback(torch.set_num_threads, torch.get_num_threads())
            torch.set_num_threads(1)
        if len(names) > 1 and env.spec.team_count == 1:
            why = "one seat" if env.spec.seats == 1 else "one team (see seats.teams)"
            raise InputError(f"{config.game} has {why}, so there is nobody to play against")
        env.reset(env_seeds)
        actors: dict[int, Actor] = {}
        for number, (name, bot, seeds) in enumerate(zip(names, bots, actor_seeds, strict=True)):
            if bot:
                actors[number] = bot_actor(bot, found, env, seeds)
            else:
                file = read_playable(name, config.net.factory, "net.factory" in flatten(settings or {}))
                check_fit(name, file, config.game, env.spec)
                precision = "fp32" if watching else config.precision
                actor = policy_actor(file, seeds, precision, greedy, temperature)
                own = NO_AIDS if number else aids
                actor = aided_actor(actor, file.header, own, config, found, env, seeds)
                resolve = found.resolve if greedy and not own.search else None
                actors[number] = ResolvingActor(actor, env, resolve) if resolve else actor
        yield Lineup(config, found, env, names, actors)


def player_names(player: PlayerName, against: PlayerName | Sequence[PlayerName]) -> list[str]:
    opponents = [against] if isinstance(against, str | os.PathLike) else against
    return [os.fspath(name) for name in (player, *opponents)]


def check_length(steps: int) -> None:
    if steps >= MAX_EPISODE_STEPS:
        raise InputError(
            f"an episode has not ended after {MAX_EPISODE_STEPS:,} steps; give the game a time limit "
            "(for a Gymnasium id: game_args.max_episode_steps=N)"
        )


def choose_game(names: Sequence[str], game: str | None, settings: Mapping[str, Any]) -> Config:
    """The one given, or else that of the first policy."""
    player = next((name for name in names if names_policy(name)), None)
    if game is not None:
        given = given_settings(game, settings)
        named = player and find_bot(player, find_game(merge(given))) is None
        if player and named and has_same_name(read_policy(player).header.config.game, given["game"]):
            return _as_trained(player, given)
        return merge(probe(merge(given))[1], given)
    if player is None:
        raise InputError(f"{names[0]} is no run folder or policy file; if it is a bot, name its --game")
    # A file may be a stranger's, and importing what it names would run their choice of code.
    if names_code(trained := read_policy(player).header.config.game) and not names_run(player):
        raise InputError(f"{player} was trained on the code {trained}; to run that, name it with --game")
    return _as_trained(player, with_absolute_paths(flatten(settings)))


def _as_trained(player: str, given: Mapping[str, Any]) -> Config:
    return merge(
        read_playable(player, given.get("net.factory"), chosen=True).header.config.model_dump(), given
    )
