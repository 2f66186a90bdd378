"""Defaults that follow from a game's spaces and from how it is stepped, never from its name."""

from contextlib import closing
from typing import Any

from sparring.config.layers import flatten, merge
from sparring.config.schema import ISOLATED_GAMES, Config
from sparring.data.spec import GameSpec
from sparring.data.structure import check_structure
from sparring.envs.adapt import refuse_seat_settings
from sparring.envs.atari import is_atari
from sparring.envs.env_list import EnvList
from sparring.envs.factories import call, preset_of
from sparring.envs.find import find_game, make_env, without_isolation
from sparring.envs.gymnasium_vector import GymnasiumVector
from sparring.envs.machine import usable_cores
from sparring.envs.pace import measure_pace, slow_preset
from sparring.envs.pettingzoo_list import PettingZooList
from sparring.envs.random_play import play_randomly
from sparring.envs.registries import GymnasiumId
from sparring.envs.teams import infer_teams

WIDE_INPUT = 16
MIN_GAMMA = 0.9
PRESETS: dict[str, dict[str, Any]] = {
    "wide observations": {"net.hidden": [256, 256], "learner.lr": 5e-4},
    "several seats": {
        "net.hidden": [256, 256],
        "net.activation": "relu",
        "net.rms_norm": True,
        "learner.average": 500,
        "learner.lr": 5e-4,
    },
    # Python games are slow, so their steps are used twice. Other players' moves make long returns noisy.
    "PettingZoo": {
        "rollout.envs": 128,
        "learner.batch": 1024,
        "learner.gae_lambda": 0.6,
        "learner.entropy": 0.03,
        "pool.reuse": 2,
    },
    "PettingZoo, teams and masks": {"rollout.envs": 256, "learner.lr": 1e-3, "learner.entropy_floor": 0.5},
    "PettingZoo, teams and roles": {"league.latest": 0.3, "league.uniform": 0.4},
    "continuous actions": {"learner.entropy": 0.0},
    "native vector env": {"rollout.envs": 512, "learner.batch": 1024},
    "images": {
        "net.hidden": [512],
        "net.activation": "relu",
        "learner.batch": 256,
        "learner.lr": 3e-4,
        "rollout.envs": 32,
    },
    "Atari": {"reward.clip": 1.0},
}


def probe(config: Config, timed: bool = False) -> tuple[GameSpec, dict[str, Any]]:
    """The game's spec, and the preset that suits it. Makes one game, unless the Game describes itself.

    Args:
        timed: also see whether the game is slow. The preset then depends on the machine and the moment.
    """
    game = find_game(config)
    # The Game's preset may hold roles, teams or game_args, on which the spec depends.
    own = flatten(preset_of(game, config))
    config = merge(own, config.model_dump(exclude_unset=True))
    native, zoo, played, pace, inferred = False, False, None, None, dict[str, Any]()
    if game.describe:
        if game.make_batch:
            refuse_seat_settings(config)
        spec = call(config.game, game.describe, arguments=config.game_args)
        check_structure(spec)
    else:
        with closing(make_env(without_isolation(config), 1)) as env:
            spec, native = env.spec, isinstance(env, GymnasiumVector)
            zoo = isinstance(env, PettingZooList) and spec.seats > 1
            infers = zoo and config.seats.teams is None
            if timed and isinstance(env, EnvList) and config.rollout.isolation == "none":
                pace = measure_pace(env)
            if infers and config.rollout.isolation == "none":
                played = play_randomly(env)
        if infers and not played:
            with closing(make_env(config, 1)) as env:
                played = play_randomly(env)
    if played:
        spec = spec.model_copy(update={"teams": infer_teams(spec, played)})
        inferred["seats.teams"] = list(spec.teams)
    contest = zoo and spec.team_count > 1
    board_game = contest and any(leaf.masked for leaf in spec.actions)
    # Elsewhere good play may last far longer than random play, so its length says little.
    if played and (board_game or played.time_limited):
        inferred["learner.gamma"] = round(
            min(max(1 - 1 / played.episode_length, MIN_GAMMA), config.learner.gamma), 3
        )
    applies = {
        "wide observations": sum(sum(leaf.sizes) or leaf.elements for leaf in spec.observations) > WIDE_INPUT,
        "several seats": spec.seats > 1,
        "PettingZoo": zoo,
        "PettingZoo, teams and masks": board_game,
        "PettingZoo, teams and roles": contest and len(spec.by_role()) > 1,
        "continuous actions": not any(leaf.discrete for leaf in spec.actions),
        "native vector env": native,
        "images": spec.has_images,
        "Atari": isinstance(game.make, GymnasiumId) and is_atari(game.make.spec),
    }
    preset = _share_cores(
        config.launch.learners, light_game=native and not spec.has_images, heavy_network=spec.has_images
    )
    for name, settings in PRESETS.items():
        if applies[name]:
            preset |= settings
    if pace:
        chosen, usual = (
            flatten(config.model_dump(exclude_unset=True)),
            preset.get("rollout.envs", config.rollout.envs),
        )
        # A bot may look into its game, which isolation forbids.
        preset |= slow_preset(pace, chosen, usual, not game.bots and "rollout.isolation" not in chosen)
    preset |= inferred | own
    if config.rollout.isolation == "process" and not {"rollout.isolation", "rollout.envs"} <= own.keys():
        preset["rollout.envs"] = ISOLATED_GAMES
    return spec, preset


def _share_cores(learners: int, light_game: bool, heavy_network: bool) -> dict[str, Any]:
    cores = usable_cores()
    # One server of a light game outruns the learner. Otherwise, on two cores, a second uses what it leaves.
    servers = 1 if light_game else min(max(cores * 2 // 3, min(cores, 2)), 16)
    return {
        "launch.servers": servers,
        "learner.threads": min(max((cores - servers) // learners, 1), 8) if heavy_network else 1,
    }
