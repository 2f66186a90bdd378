"""`sparring.check`."""

import os
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.arena.check.findings import Findings, Unplayable
from sparring.arena.check.trials import steps_per_s, try_bot, try_episodes, try_kaggle, try_seeds
from sparring.arena.episodes import check_count
from sparring.config.layers import merge
from sparring.config.request import given_settings
from sparring.config.schema import Config
from sparring.data.batch import gather
from sparring.data.fit import check_settings
from sparring.data.layout import STEP, Layout
from sparring.data.spec import GameSpec, Leaf
from sparring.envs.batch_env import BatchEnv
from sparring.envs.factories import preset_of
from sparring.envs.find import find_game, make_env
from sparring.envs.game import Game
from sparring.envs.kaggle_games import KaggleGames
from sparring.envs.presets import probe
from sparring.errors import InputError
from sparring.importing import end_game_import
from sparring.nets.roles import load_policies, make_policies
from sparring.runs.players import find_bot
from sparring.training.trainer import Trainer

EPISODES, MAX_STEPS = 20, 20_000
# Two of a BatchEnv would hide a mix-up with the axis of two seats.
_GAMES, _PYTHON_GAMES = 5, 2
_PLAIN = {"rollout.isolation": "none", "rollout.native_vector": False, "learner.device": "cpu"}
_UNROLL = 4


def check(
    game: str | os.PathLike[str],
    episodes: int = EPISODES,
    *,
    settings: Mapping[str, Any] | None = None,
    max_steps: int = MAX_STEPS,
) -> dict[str, Any]:
    """Plays random episodes, and returns what `sparring check --json` prints.

    Args:
        max_steps: an episode that is longer counts as endless.
    """
    end_game_import()
    check_count(episodes)
    asked = given_settings(os.fspath(game), settings or {})
    found, given = find_game(merge(asked)), asked | _PLAIN
    own = preset_of(found, merge(asked))
    # A game that asks for isolation may allow only one instance in a process.
    games = (
        1
        if merge(own, asked).rollout.isolation == "process"
        else _GAMES
        if found.make_batch
        else _PYTHON_GAMES
    )
    findings = Findings()
    result: dict[str, Any] = {"game": given["game"], "bots": list(found.bots)}
    try:
        with closing(make_env(merge(own, given), games)) as env:
            result |= _describe_spec(env.spec)
            lengths = try_episodes(env, findings, episodes, max_steps)
            result |= {"episodes": len(lengths), "infos": list(env.take_infos(np.arange(0)))}
            result["length_mean"] = float(np.mean(lengths)) if lengths else None
            if isinstance(env, KaggleGames):
                try_kaggle(env, findings)
            else:
                try_seeds(env, findings)
            for name, bot in found.bots.items():
                try_bot(env, findings, name, bot)
        if not findings.problems:
            result |= _try_training(found, given, games)
    except (InputError, Unplayable) as error:
        if not findings.problems:  # Otherwise it follows from one of them.
            findings.add("refused", "", "`train` would refuse it", str(error))
    return result | {"problems": list(findings.problems.values()), "notes": findings.notes}


def _try_training(game: Game, given: Mapping[str, Any], games: int) -> dict[str, Any]:
    """The spec as `train` would have it, and the game's speed."""
    spec, preset = probe(merge(given))
    check_settings(config := merge(preset, given), spec)
    for player in (*config.league.opponents, config.league.anchor, *config.eval.against):
        find_bot(player, game)
    with closing(make_env(config, config.rollout.envs if games == _GAMES else games)) as env:
        speed = steps_per_s(env)
        if config.net.factory or config.learner.objectives:
            _try_update(config, env)
    return _describe_spec(spec) | {"teams": spec.describe_teams(), "steps_per_s": speed}


def _describe_spec(spec: GameSpec) -> dict[str, Any]:
    spaces = {leaf.name: _describe(leaf) for leaf in spec.observations + spec.actions}
    return {"seats": spec.seats, "spaces": spaces, "reward_terms": list(spec.reward_terms)}


def _try_update(config: Config, env: BatchEnv) -> None:
    """A fault in the user's network or objectives shows with its traceback."""
    trainer, layout = Trainer(config, env.spec), Layout.of(config, env.spec)
    load_policies(policies := make_policies(env.spec, config, config.precision), trainer.weights())
    recorder = Recorder(
        env.spec, env.games * env.spec.seats, _UNROLL, config.net.state_width, bool(config.learner.teacher)
    )
    env.reset(seeds := np.random.SeedSequence(0))
    play = Play(env, {HOME: PolicyActor(policies, seeds)}, recorder)
    for _ in range(4 * _UNROLL * env.spec.seats):
        play.step()
    pieces = [
        (rows, np.flatnonzero(layout.columns(rows)["kind"] == STEP)) for rows in recorder.take_complete()
    ]
    if pieces and trainer.update(gather(layout, pieces), 0) is None:
        raise InputError("the first gradient is not finite; look at net.factory and learner.objectives")


def _describe(leaf: Leaf) -> str:
    if not leaf.discrete:
        kind = "unit list" if leaf.units else "" if leaf.height_axis is None else "image"
        kind = "board" if leaf.board else kind
        return f"{leaf.dtype} {leaf.shape} {kind}".strip()
    sizes = f"{leaf.elements} choices among up to" if leaf.shape else "a choice among"
    return f"{sizes} {max(leaf.sizes)}" + ", masked" * leaf.masked
