"""`sparring.make`: any game as a PettingZoo env."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv  # type: ignore[import-untyped]

from sparring.config.layers import merge
from sparring.config.request import given_settings
from sparring.data.layout import Array
from sparring.data.spaces import nest, pick_checked, space_of
from sparring.data.spec import Leaf
from sparring.envs.adapt import adapt, pettingzoo_api
from sparring.envs.atari import is_atari
from sparring.envs.batch_env import BatchEnv
from sparring.envs.factories import call, preset_of
from sparring.envs.find import find_game, make_env, without_isolation
from sparring.envs.masks import MASK, unpad_mask
from sparring.envs.registries import GymnasiumId
from sparring.envs.reward_terms import TERMS, UNNAMED
from sparring.errors import InputError

ByAgent = dict[str, Any]


def make(game: str, **game_args: Any) -> Any:
    """A PettingZoo game's own env, or any other game as a ParallelEnv."""
    found = find_game(config := merge(given_settings(game, {"game_args": game_args})))
    playing = {key: value for key, value in config.game_args.items() if key != "render_mode"}
    preset = preset_of(found, config.model_copy(update={"game_args": playing}))
    # An isolated game answers when it is ready, which PettingZoo's API has no way to say.
    config = without_isolation(merge(preset, config.model_dump(exclude_unset=True)))
    render_mode = game_args.get("render_mode")
    if found.make and not (isinstance(found.make, GymnasiumId) and is_atari(found.make.spec)):
        env = call(config.game, found.make, arguments=config.game_args)
        return env if pettingzoo_api(env) else ShownAsParallel(adapt([env], config), game, render_mode)
    config.game_args.pop("render_mode", None)
    return ShownAsParallel(make_env(config, 1, watching=render_mode is not None), game, render_mode)


class ShownAsParallel(ParallelEnv):  # type: ignore[misc]
    """A BatchEnv of one game.

    Each agent's info says whether it is `acting`, and gives its `action_mask` if it has one. The last infos
    of an episode give the `rank` of every agent, also of those that ended earlier. If the game names its
    reward terms, the metadata lists them, and each reward has its `reward_terms` in the info.
    """

    def __init__(self, env: BatchEnv, name: str, render_mode: str | None = None) -> None:
        env.restarts = False
        self.metadata = {"name": name, "render_modes": [render_mode] if render_mode else []}
        if env.spec.reward_terms != UNNAMED:
            self.metadata[TERMS] = list(env.spec.reward_terms)
        self.render_mode = render_mode
        self.possible_agents = list(env.spec.seat_names)
        self.agents: list[str] = []
        self._env = env
        self._seeds = np.random.SeedSequence()
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        roles = env.spec.by_role()
        self._roles = {agent: roles[env.spec.seat_roles[seat]] for agent, seat in self._seat_of.items()}
        self.observation_spaces = {agent: space_of(role.observations) for agent, role in self._roles.items()}
        self.action_spaces = {agent: space_of(role.actions) for agent, role in self._roles.items()}

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[ByAgent, ByAgent]:
        if seed is not None:
            self._seeds = np.random.SeedSequence(seed)
        self._env.reset(self._seeds.spawn(1)[0])
        self.agents = self.possible_agents[:]
        return self._observations(), {agent: self._info(agent) for agent in self.agents}

    def step(self, actions: Mapping[str, Any]) -> tuple[ByAgent, ByAgent, ByAgent, ByAgent, ByAgent]:
        if not self.agents:
            raise InputError("no episode is under way: call reset")
        env = self._env
        env.step(self._batched(actions))
        observations = self._observations()
        terminations, truncations = (self._of_live(flags[0]) for flags in (env.terminated, env.truncated))
        amounts = env.rewards[0]
        # A seat that ended earlier may still be paid for its team's result.
        paid = {
            a: amounts[seat] for a, seat in self._seat_of.items() if a in self.agents or amounts[seat].any()
        }
        rewards = {agent: terms.sum().item() for agent, terms in paid.items()}
        infos = {agent: self._info(agent) for agent in self.agents}
        if TERMS in self.metadata:
            for agent, terms in paid.items():
                infos.setdefault(agent, {})[TERMS] = dict(
                    zip(env.spec.reward_terms, terms.tolist(), strict=True)
                )
        self.agents = [agent for agent in self.agents if not (terminations[agent] or truncations[agent])]
        if env.over[0]:
            self.agents = []
            for agent, rank in zip(self.possible_agents, env.ranks[0].tolist(), strict=True):
                if not np.isnan(rank):
                    infos.setdefault(agent, {})["rank"] = rank
        return observations, rewards, terminations, truncations, infos

    def render(self) -> Any:
        return self._env.scene(0)

    def close(self) -> None:
        self._env.close()

    def _of_live(self, values: Array) -> ByAgent:
        return {agent: values[self._seat_of[agent]].item() for agent in self.agents}

    def _observations(self) -> ByAgent:
        env, observations = self._env, {}
        for agent in self.agents:
            seat, leaves = self._seat_of[agent], self._roles[agent].observations
            arrays = env.final_observations if env.truncated[0, seat] else env.observations
            observations[agent] = nest(leaves, [_value(arrays[leaf.name][0, seat], leaf) for leaf in leaves])
        return observations

    def _info(self, agent: str) -> dict[str, Any]:
        seat, leaves, masks = self._seat_of[agent], self._roles[agent].actions, self._env.masks
        info: dict[str, Any] = {"acting": bool(self._env.acting[0, seat])}
        if any(leaf.masked for leaf in leaves):
            parts = [unpad_mask(leaf, masks[leaf.name][0, seat]) if leaf.masked else None for leaf in leaves]
            info[MASK] = nest(leaves, parts)
        return info

    def _batched(self, actions: Mapping[str, Any]) -> dict[str, Array]:
        spec = self._env.spec
        batched = {leaf.name: np.zeros((1, spec.seats, *leaf.shape), leaf.dtype) for leaf in spec.actions}
        for agent in self.agents:
            if not self._env.acting[0, seat := self._seat_of[agent]]:
                continue
            if agent not in actions:
                raise InputError(f"{agent} must act, and has no action")
            for leaf in self._roles[agent].actions:
                batched[leaf.name][0, seat] = value = pick_checked(actions[agent], leaf)
                # A compiled engine would not notice, and index out of its arrays.
                index = value.ravel() - leaf.starts if leaf.discrete else None
                if index is not None and ((index < 0) | (index >= leaf.sizes)).any():
                    raise InputError(f"{agent}'s {leaf.name} is {value}, which is outside its space")
        return batched


def _value(array: Array, leaf: Leaf) -> Any:
    """A copy, in the type that the leaf's space gives."""
    return array if leaf.discrete and not leaf.shape else np.array(array)
