"""PettingZoo's AEC envs, in which one agent moves at a time, as a BatchEnv."""

from collections.abc import Iterator, Sequence
from typing import Any

from sparring.config.schema import Seats
from sparring.envs.pettingzoo_list import PettingZooList, trial_action
from sparring.errors import InputError


class AecList(PettingZooList):
    """One step is one move. A seat is paid when `last()` pays it: at its next turn, or its end.

    Its reward terms are read only then too, since an info stays in place while the others move.
    """

    def __init__(self, envs: Sequence[Any], seats: Seats) -> None:
        super().__init__(envs, seats)
        self._movers: list[int | None] = [None] * self.games
        # What a game's first mover had earned at the reset, which shared its step with the episode before.
        self._owed: dict[int, Any] = {}

    def _start(self, game: int, seed: int | None) -> None:
        env = self._envs[game]
        env.reset(seed=seed)
        self._ended[game].clear()
        self._owed.pop(game, None)
        self._movers[game] = None  # If the first agent is dead already, the next step reports that.
        if env.agents:
            observation, reward, terminated, truncated, info = env.last()
            if not (terminated or truncated):
                self._give_turn(game, self._seat_of[env.agent_selection], observation, info)
                if reward := self._amounts(reward, info):
                    self._owed[game] = reward

    def _step_games(self, actions: list[list[Any]]) -> None:
        movers = self._movers
        while self._owed:
            game, reward = self._owed.popitem()
            self.rewards[game, movers[game]] = reward
        for game, env in self._playing:
            if (mover := movers[game]) is not None:
                env.step(actions[mover][game])
            if not self._find_mover(game, env):
                self._end_the_rest(game, env)
                self._end_game(game, env.infos)

    def _find_mover(self, game: int, env: Any) -> bool:
        """Steps past dead agents. False if no live one is left."""
        ended, repeats = self._ended[game], 0
        while env.agents:
            agent = env.agent_selection
            seat = self._seat_of[agent]
            # Observing is much of a board game's cost, and what a terminated agent sees is never used.
            observation, reward, terminated, truncated, info = env.last(not env.terminations[agent])
            dead = terminated or truncated
            if dead and seat in ended:  # The env keeps its dead agents, and may never move on from one.
                if all(env.terminations[other] or env.truncations[other] for other in env.agents):
                    return False
                if (repeats := repeats + 1) > self.spec.seats:
                    raise InputError(f"the game still selects {agent!r} after its step(None)")
            else:
                if reward or self._split_reward:
                    self.rewards[game, seat] += self._amounts(reward, info)
                if not dead:
                    ended.pop(seat, None)
                    self._give_turn(game, seat, observation, info)
                    return True
                self._end_seat(game, seat, not terminated, observation, info)
            env.step(None)
        return False

    def _amounts(self, reward: Any, info: Any) -> Any:
        return self._split_reward(reward, info) if self._split_reward else reward

    def _give_turn(self, game: int, seat: int, observation: Any, info: Any) -> None:
        self._movers[game] = seat
        self.acting[game, seat] = True
        self._writers[seat].show(game, observation, info)

    def _end_the_rest(self, game: int, env: Any) -> None:
        """For envs that end without giving each agent the last turn in which `last()` would pay it."""
        ended = self._ended[game]
        if len(ended) == self.spec.seats:
            return
        for agent, seat in self._seat_of.items():
            if seat not in ended and (env.terminations.get(agent) or env.truncations.get(agent)):
                self.rewards[game, seat] += self._amounts(
                    env._cumulative_rewards.get(agent, 0), env.infos.get(agent)
                )
                truncated = not env.terminations.get(agent)
                self._end_seat(game, seat, truncated, env.observe(agent) if truncated else None, None)

    def _first_infos(self, env: Any) -> Iterator[Any]:
        env.reset(seed=0)
        yield from env.infos.values()
        for _ in range(2 * len(env.possible_agents)):
            if not env.agents:
                return
            observation, _, terminated, truncated, info = env.last()
            yield info
            if terminated or truncated:
                return
            if (action := trial_action(env, env.agent_selection, observation)) is None:
                return
            env.step(action)
