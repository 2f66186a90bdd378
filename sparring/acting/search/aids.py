"""Checks what the user has asked for at play time against the game and the policy, and makes the actor."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.search.search_actor import SearchActor
from sparring.acting.search.settings import MAX_SIMULATIONS, Search, SearchRules
from sparring.acting.search.symmetric_actor import SymmetricActor
from sparring.acting.search.views import seat_by_seat
from sparring.config.schema import Config
from sparring.data.model_file import Header
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv
from sparring.envs.foresight import Symmetries
from sparring.envs.game import Game
from sparring.errors import InputError


@dataclass(frozen=True)
class Aids:
    """What helps a policy at play time. It is false if nothing does."""

    symmetries: bool = False
    search: Search | None = None

    def __post_init__(self) -> None:
        if self.search is not None:
            _check_search(self.search)

    def __bool__(self) -> bool:
        return self.symmetries or self.search is not None

    def __str__(self) -> str:
        return " and ".join(name for name in ("search", "symmetries") if getattr(self, name))


NO_AIDS = Aids()


def aided_actor(
    plain: PolicyActor,
    header: Header,
    aids: Aids,
    config: Config,
    game: Game,
    env: BatchEnv,
    seeds: np.random.SeedSequence,
) -> PolicyActor:
    """`header` is the policy's, and `config` that of the game being played."""
    symmetries = _find_symmetries(config, game, env.spec) if aids.symmetries else None
    if aids.search is None:
        return SymmetricActor(plain, symmetries, seeds) if symmetries else plain
    if game.simulator is None:
        raise InputError(f"search needs a simulator, and {config.game} has none; see docs/search.md")
    if config.rollout.isolation != "none":
        raise InputError("search reads the game's state, so it needs rollout.isolation=none")
    rules = search_rules(header, env.spec, plain.temperature)
    return SearchActor(plain, env, game.simulator(**config.game_args), symmetries, aids.search, rules, seeds)


def search_rules(header: Header, spec: GameSpec, temperature: float) -> SearchRules:
    trained, leaf = header.config, spec.actions[0]
    if trained.net.core != "none":
        raise InputError(
            f"search cannot know its rivals' memories, so it refuses net.core={trained.net.core}"
        )
    if any(head.ends_at for head in trained.net.value_heads.values()):
        raise InputError("search takes no policy with `ends_at` in its net.value_heads")
    if len(roles := spec.by_role()) > 1:
        raise InputError(f"search takes a game of one role, and this one has {len(roles)}")
    if len(spec.actions) > 1 or not leaf.discrete or leaf.elements > 1 or leaf.points_at:
        raise InputError("search takes a game whose action is one Discrete choice, and no Pointer")
    if spec.reward_terms != header.spec.reward_terms:
        raise InputError(f"search needs the reward terms that the policy learnt: {header.spec.reward_terms}")
    weights = np.array(trained.reward.weights_at(spec.reward_terms, header.steps_trained))
    return SearchRules(
        leaf=leaf.name,
        actions=leaf.sizes[0],
        teams=spec.seat_teams,
        reward_weights=(weights * trained.net.terms_by_head(spec.reward_terms)).T.tolist(),
        reward_clip=trained.reward.clip,
        head_weights=[1.0, *(head.weight for head in trained.net.value_heads.values())],
        discounts=trained.net.gammas_by_head(trained.learner.gamma),
        temperature=temperature,
    )


def _find_symmetries(config: Config, game: Game, spec: GameSpec) -> Symmetries:
    if continuous := [leaf.name for leaf in spec.actions if not leaf.discrete]:
        raise InputError(f"symmetries average only discrete actions, and {continuous[0]} is a Box")
    if game.symmetries:
        return game.symmetries
    codec = game.kaggle.make_codec(config.game_args) if game.kaggle else None
    if not (of_codec := getattr(codec, "symmetries", None)):
        raise InputError(f"{config.game} has no symmetries to average over; see docs/search.md")
    return partial(seat_by_seat, of_codec)


def _check_search(search: Search) -> None:
    if not isinstance(search, Search):
        raise InputError("search must be a sparring.Search, such as sparring.Search(seconds=0.1)")
    seconds, simulations = search.seconds, search.simulations
    if seconds is None and simulations is None:
        raise InputError("a search needs a budget: give its seconds or its simulations")
    if seconds is not None and not 0 < seconds < math.inf:
        raise InputError(f"a search's seconds must be above 0, but are {seconds}")
    if simulations is not None and not (isinstance(simulations, int) and 1 <= simulations <= MAX_SIMULATIONS):
        raise InputError(f"simulations must be a whole number from 1 to {MAX_SIMULATIONS:,}")
    if not 0 < search.exploration < math.inf:
        raise InputError(f"exploration must be above 0, but is {search.exploration}")
    for name in ("noise", "spite"):
        if not 0 <= getattr(search, name) <= 1:
            raise InputError(f"the rivals' {name} must be from 0 to 1, but is {getattr(search, name)}")
