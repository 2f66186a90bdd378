"""PettingZoo's Parallel envs, in which all live agents move at once, as a BatchEnv."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sparring.config.schema import Seats
from sparring.envs.pettingzoo_list import PettingZooList, trial_action
from sparring.errors import InputError


class ParallelList(PettingZooList):
    def __init__(self, envs: Sequence[Any], seats: Seats) -> None:
        super().__init__(envs, seats)
        self._live: list[list[Any]] = [[] for _ in envs]

    def _start(self, game: int, seed: int | None) -> None:
        env = self._envs[game]
        observations, infos = _reset(env, seed)
        self._ended[game].clear()
        self._give_turn(game, list(env.agents), observations, infos)

    def _step_games(self, actions: list[list[Any]]) -> None:
        seat_of, split_reward = self._seat_of, self._split_reward
        for game, env in self._playing:
            moves = {agent: actions[seat_of[agent]][game] for agent in env.agents}
            observations, rewards, terminations, truncations, infos = _step(env, moves)
            for agent, reward in rewards.items():
                if split_reward and agent in seat_of:
                    self.rewards[game, seat_of[agent]] = split_reward(reward, infos.get(agent))
                elif reward and agent in seat_of:
                    self.rewards[game, seat_of[agent]] = reward
            # Some envs keep their dead in `agents`, and some drop an agent without a word.
            live = [agent for agent in env.agents if not (terminations.get(agent) or truncations.get(agent))]
            if live != self._live[game]:
                for agent in self._live[game]:
                    if agent not in live:
                        truncated = truncations.get(agent) and not terminations.get(agent)
                        self._end_seat(
                            game, seat_of[agent], truncated, observations.get(agent), infos.get(agent)
                        )
                for agent in live:
                    self._ended[game].pop(seat_of[agent], None)
            if live:
                self._give_turn(game, live, observations, infos)
            else:
                self._end_game(game, infos)

    def _give_turn(
        self, game: int, agents: list[Any], observations: Mapping[Any, Any], infos: Mapping[Any, Any]
    ) -> None:
        self._live[game] = agents
        for agent in agents:
            seat = self._seat_of[agent]
            if agent not in observations:
                raise InputError(f"the game has {agent!r} among its agents, but no observation for it")
            self.acting[game, seat] = True
            self._writers[seat].show(game, observations[agent], infos.get(agent))

    def _first_infos(self, env: Any) -> Iterator[Any]:
        observations, infos = _reset(env, 0)
        yield from infos.values()
        moves = {agent: trial_action(env, agent, observations.get(agent)) for agent in env.agents}
        if all(action is not None for action in moves.values()):
            yield from _step(env, moves)[4].values()


def _reset(env: Any, seed: int | None) -> tuple[Any, ...]:
    result = env.reset(seed=seed)
    if not (isinstance(result, tuple) and len(result) == 2 and all(isinstance(r, Mapping) for r in result)):
        raise InputError("the game's reset must return (observations, infos), each a dict by agent")
    return result


def _step(env: Any, moves: dict[Any, Any]) -> tuple[Any, ...]:
    result = env.step(moves)
    if not (isinstance(result, tuple) and len(result) == 5):
        raise InputError(
            "the game's step must return (observations, rewards, terminations, truncations, infos)"
        )
    return result
