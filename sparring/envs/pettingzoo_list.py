"""What the adapters of PettingZoo's two APIs share: seats, endings and results."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import gymnasium
import numpy as np

from sparring.config.schema import Seats
from sparring.data.labels import draw_uniformly
from sparring.data.layout import Array
from sparring.data.spaces import describe, one_by_one, pick_checked
from sparring.data.spec import GameSpec
from sparring.data.structure import check_structure
from sparring.envs.actions import ActionDecoder
from sparring.envs.env_list import EnvList
from sparring.envs.masks import find_mask
from sparring.envs.roles import describe_agents
from sparring.errors import InputError


class _Verdict(float):
    """A rank that was given as a word, which also says something of the other seats."""


_RANK_OF_OUTCOME = {"win": _Verdict(0), "draw": _Verdict(0.5), "loss": _Verdict(1)}


class _SeatOfAgent(dict[Any, int]):
    def __missing__(self, agent: Any) -> int:
        raise InputError(f"the game has an agent {agent!r} that is not among its possible_agents")


class PettingZooList(EnvList):
    """Seats are the env's `possible_agents`. One that never appears is terminated when the game is over."""

    def __init__(self, envs: Sequence[Any], seats: Seats) -> None:
        env = envs[0]
        if not len(getattr(env, "possible_agents", ())):
            raise InputError("a PettingZoo env must list its possible_agents before it is reset")
        # Refuses wrong spaces before they are played on.
        check_structure(describe_agents(env, seats, masks_in_info=True))
        masked = any(find_mask(None, info) is not None for info in self._first_infos(env))
        super().__init__(describe_agents(env, seats, masked), envs)
        self._seat_of = _SeatOfAgent((agent, seat) for seat, agent in enumerate(env.possible_agents))
        # For each game, the seats whose part has ended, with their ranks.
        self._ended: list[dict[int, float]] = [{} for _ in envs]

    def step(self, actions: Mapping[str, Array]) -> None:
        self._clear_endings()
        self.rewards.fill(0)
        self.acting.fill(False)
        self._step_games([self._actions_of(seat, actions) for seat in range(self.spec.seats)])

    @abstractmethod
    def _step_games(self, actions: list[list[Any]]) -> None:
        """Takes the actions by seat, then by game."""

    @abstractmethod
    def _first_infos(self, env: Any) -> Iterator[Any]:
        """The infos of a trial episode's first moves. Masks may be missing from those of its reset."""

    def _space_of(self, seat: int) -> Any:
        return self._envs[0].observation_space(self._envs[0].possible_agents[seat])

    def _end_seat(self, game: int, seat: int, truncated: bool, observation: Any, info: Any) -> None:
        """`truncated` is false for a seat that was terminated too, since then nothing is bootstrapped."""
        if truncated and observation is not None:
            self.truncated[game, seat] = True
            self._writers[seat].write_final(game, observation)
        else:
            self.terminated[game, seat] = True
        self._ended[game][seat] = _rank_in(info)
        if info:
            self._note(game, seat, info)

    def _end_game(self, game: int, infos: Mapping[Any, Any]) -> None:
        ended, ranks = self._ended[game], []
        for agent, seat in self._seat_of.items():
            if seat not in ended:
                self.terminated[game, seat] = True
            if info := infos.get(agent):
                self._note(game, seat, info)
            rank = _rank_in(info)
            ranks.append(ended.get(seat, rank) if math.isnan(rank) else rank)
        if len(verdicts := {rank for rank in ranks if isinstance(rank, _Verdict)}) == 1:
            # An env may name only the winners, or only the losers.
            opposite = 1 - verdicts.pop()
            teams = self.spec.seat_teams
            named = {team for team, rank in zip(teams, ranks, strict=True) if not math.isnan(rank)}
            ranks = [rank if team in named else opposite for team, rank in zip(teams, ranks, strict=True)]
        self.ranks[game] = ranks
        self.over[game] = True
        if self.restarts:
            self._start(game, None)
        else:
            self._leave(game)


def trial_action(env: Any, agent: Any, observation: Any) -> Any:
    """The same every time. A mask in a form that `sample` does not take gives None, which ends the trial."""
    space = env.action_space(agent)
    space.seed(0)
    mask, spec = find_mask(observation), describe(env.observation_space(agent), space)
    if any(leaf.points_at for leaf in spec.actions):  # `sample` would pick empty slots too.
        return _pointing_action(spec, observation) if mask is None and observation is not None else None
    if mask is None:
        return space.sample()
    try:
        return space.sample(mask)
    except AssertionError, TypeError, ValueError, gymnasium.error.Error:
        return None


def _pointing_action(spec: GameSpec, observation: Any) -> Any:
    observations = {leaf.name: pick_checked(observation, leaf)[None] for leaf in spec.observations}
    try:
        draws = draw_uniformly(spec, observations, {}, np.random.default_rng(0)).actions
    except InputError:  # Nothing to point at, which a mask may yet explain.
        return None
    return one_by_one(spec.actions, [ActionDecoder(leaf)(draws[leaf.name]) for leaf in spec.actions])[0]


def _rank_in(info: Any) -> float:
    if not info:
        return math.nan
    rank, outcome = info.get("rank"), info.get("outcome")
    try:
        if rank is not None:
            return float(rank)
        if outcome is not None:
            return _RANK_OF_OUTCOME[outcome.lower()] if isinstance(outcome, str) else -float(outcome)
    except KeyError, TypeError, ValueError:
        # Not an error: the env may use these keys for something else.
        warnings.warn(
            "info['rank'] is not a number, or info['outcome'] neither that nor win, draw or loss; "
            "the returns decide instead",
            stacklevel=1,
        )
    return math.nan
