"""`sparring.evaluate`: plays many episodes at once, and says how sure the result is."""

import math
import os
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.actors import Actor, PolicyActor, RandomActor
from sparring.acting.play import Play
from sparring.arena.player import Player, load
from sparring.config.layers import merge
from sparring.config.request import given_settings
from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.envs.batch_env import BatchEnv
from sparring.envs.find import make_env, names_code
from sparring.envs.importing import end_game_import
from sparring.envs.presets import probe
from sparring.errors import InputError

MAX_EPISODE_STEPS = 200_000
_BOOTSTRAP_DRAWS = 2000
_BOOTSTRAP_UP_TO = 5000  # Episodes. With more, the mean is as good as normal.


def evaluate(
    player: str | os.PathLike[str],
    episodes: int = 100,
    *,
    greedy: bool = False,
    game: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
) -> dict[str, Any]:
    """Plays a run folder, a policy file or "random", and returns what `sparring eval --json` prints."""
    end_game_import()
    if episodes < 1 or seed < 0:
        raise InputError("episodes must be at least 1, and the seed at least 0")
    trained = None if player == "random" else load(player)
    config = _choose_game(player, trained, game, settings or {})
    env_seeds, actor_seeds = np.random.SeedSequence(seed).spawn(2)
    with closing(make_env(config, min(episodes, config.rollout.envs))) as env:
        actor: Actor = RandomActor(env.spec, actor_seeds)
        if trained:
            if difference := trained.spec.difference(env.spec):
                raise InputError(f"{player} was trained on other spaces than {config.game} has: {difference}")
            actor = PolicyActor(trained.network, actor_seeds, greedy)
        env.reset(env_seeds)
        returns, lengths = play_episodes(env, actor, episodes)
    if not np.isfinite(returns).all():
        raise InputError(f"{config.game} gave a reward of NaN or infinity")
    return {
        "game": config.game,
        "episodes": episodes,
        "greedy": greedy,
        "return_mean": float(returns.mean()),
        "return_ci95": _interval(returns),
        "return_std": float(returns.std()),
        "return_min": float(returns.min()),
        "return_max": float(returns.max()),
        "length_mean": float(lengths.mean()),
    }


def play_episodes(env: BatchEnv, actor: Actor, episodes: int) -> tuple[Array, Array]:
    """Returns and lengths of the first episodes to start. The first to end would be the short ones."""
    play = Play(env, actor)
    returns, lengths = np.zeros(episodes), np.zeros(episodes)
    playing = np.arange(started := env.games)  # The number of the episode in each game.
    while (counted := playing < episodes).any():
        if play.lengths.max(where=counted, initial=0) >= MAX_EPISODE_STEPS:
            raise InputError(
                f"an episode has not ended after {MAX_EPISODE_STEPS:,} steps; give the game a time limit "
                "(for a Gymnasium id: game_args.max_episode_steps=N)"
            )
        if endings := play.step():
            numbers = playing[endings.seats]
            kept = numbers < episodes
            returns[numbers[kept]], lengths[numbers[kept]] = endings.returns[kept], endings.lengths[kept]
            playing[endings.seats] = started + np.arange(len(numbers))
            started += len(numbers)
    return returns, lengths


def _choose_game(
    player: str | os.PathLike[str], trained: Player | None, game: str | None, settings: Mapping[str, Any]
) -> Config:
    if game is not None:
        given = given_settings(game, settings)
        same = trained and Path(trained.config.game).name == Path(given["game"]).name
        return merge(trained.config.model_dump() if trained and same else probe(merge(given))[1], given)
    if trained is None:
        raise InputError("say which game `random` should play, with --game")
    # A file may be a stranger's, and importing what it names would run their choice of code.
    if names_code(trained.config.game) and not Path(player).expanduser().is_dir():
        raise InputError(
            f"{player} was trained on the code {trained.config.game}; to run that, name it with --game"
        )
    return merge(trained.config.model_dump(), settings)


def _interval(returns: Array) -> list[float] | None:
    """95%, for the mean. By the bootstrap, as returns are often far from normal: most at a cap, say."""
    if len(returns) < 2:
        return None
    if len(returns) > _BOOTSTRAP_UP_TO:
        reach = 1.96 * returns.std(ddof=1) / math.sqrt(len(returns))
        return [float(returns.mean() - reach), float(returns.mean() + reach)]
    means = np.random.default_rng(0).choice(returns, (_BOOTSTRAP_DRAWS, len(returns))).mean(axis=1)
    return [float(bound) for bound in np.quantile(means, (0.025, 0.975))]
