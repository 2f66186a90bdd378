"""Plays an export through whole episodes, and compares each of its moves with the policy's."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.kaggle_agent import KaggleAgent
from sparring.arena.episodes import play_episodes
from sparring.arena.export.kaggle_file import MAIN
from sparring.arena.lineup import Lineup
from sparring.data.layout import Array
from sparring.data.turn import Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.kaggle_games import KaggleGames
from sparring.errors import RunError

# Two actions tie if their probabilities differ by less than this share: sums round differently in NumPy.
_TIE = 1e-3


class _Compared:
    """The agent, as an actor that fails unless it takes the policy's likeliest action."""

    def __init__(self, agent: KaggleAgent, policy: PolicyActor, env: BatchEnv) -> None:
        self.moves = 0
        self._agent, self._policy, self._env = agent, policy, env

    def decide(self, turn: Turn) -> Decision:
        decision = self._agent.decide(turn)
        if self._agent.forfeits:
            raise RunError("the export failed in play, so it was not written")
        for name, probabilities in self._policy.explain(turn).probabilities.items():
            if isinstance(self._env, KaggleGames):
                self._compare_answers(self._env, turn, probabilities)
                continue
            taken = np.take_along_axis(probabilities, decision.actions[name][..., None], 2)[..., 0]  # [S, E]
            best = probabilities.max(2)
            if (wrong := ~(taken >= best * (1 - _TIE))).any():
                raise RunError(
                    f"the export differs from the policy, so it was not written: after {self.moves:,} moves "
                    f"its {name} had probability {taken[wrong][0]:.4g}, and the best {best[wrong][0]:.4g}"
                )
        self.moves += len(turn.seats)
        return decision

    def _compare_answers(self, env: KaggleGames, turn: Turn, probabilities: Array) -> None:
        """There is no way back from an answer to the actions that `decode` made it of."""
        for seat, own in zip(turn.seats.tolist(), probabilities, strict=True):
            best = env.codecs[seat].decode({"action": own.argmax(1)})
            close = (own >= own.max(1, keepdims=True) * (1 - _TIE)).sum() > len(own)
            if env.answers[seat] != best and not close:
                raise RunError(
                    f"the export differs from the policy, so it was not written: after {self.moves:,} moves "
                    f"it answered {env.answers[seat]!r}, and the policy {best!r}"
                )


def verify(source: bytes, policy: PolicyActor, lineup: Lineup, episodes: int) -> dict[str, Any]:
    """The export has one team, a different one in each episode, and the policy has the others."""
    assert lineup.game.kaggle
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, MAIN)).write_bytes(source)
        compared = _Compared(agent := KaggleAgent(path, lineup.game.kaggle, lineup.env), policy, lineup.env)
        play_episodes(replace(lineup, names=[MAIN, "policy"], actors={0: compared, 1: policy}), episodes)
    return {"episodes": episodes, "moves": compared.moves, "slowest_move_s": agent.slowest_move_s}
