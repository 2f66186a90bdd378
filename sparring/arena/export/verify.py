"""Plays an export through whole episodes, and compares each of its moves with the policy's."""

import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from sparring.acting.actors import Explanation, PolicyActor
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
# A search gets its whole budget in this many moves of each episode, which times it, and then next to none.
_TIMED_MOVES, _TOKEN_SIMULATIONS = 3, 2


class _Compared:
    """The agent, as an actor that fails unless it agrees with the policy.

    It must take the likeliest action. Where a search or the codec's `resolve` has the last word, it must give
    those the policy's figures.
    """

    def __init__(self, agent: KaggleAgent, policy: PolicyActor, env: BatchEnv, resolves: bool) -> None:
        self.moves = 0
        self.simulations: list[int] = []  # Of each timed move that had a choice.
        self._agent, self._policy, self._env, self._resolves = agent, policy, env, resolves
        self._moves_by_seat: Counter[int] = Counter()

    def decide(self, turn: Turn) -> Decision:
        decision = self._agent.decide(turn)
        if self._agent.forfeits:
            raise RunError("the export failed in play, so it was not written")
        expected = self._policy.explain(turn)
        for row, seat in enumerate(turn.seats.tolist()):
            self._moves_by_seat[seat] = 1 if turn.first[row] else self._moves_by_seat[seat] + 1
            submission = self._agent.global_of(seat, "SUBMISSION")
            for name, probabilities in expected.probabilities.items():
                if submission.adviser and submission.adviser.search:
                    self._compare_root(submission.adviser, seat, name, expected, row)
                elif self._resolves:
                    self._compare_figures(
                        name, self._tempered(submission.log_probs[name]), probabilities[row]
                    )
                elif isinstance(self._env, KaggleGames):
                    self._compare_answer(self._env, seat, probabilities[row])
                else:
                    self._compare_actions(name, decision.actions[name][row], probabilities[row])
            self.moves += 1
        return decision

    def _compare_actions(self, name: str, actions: Array, probabilities: Array) -> None:
        taken, best = probabilities[np.arange(len(actions)), actions], probabilities.max(1)
        if (wrong := ~(taken >= best * (1 - _TIE))).any():
            self._fail(f"its {name} had probability {taken[wrong][0]:.4g}, and the best {best[wrong][0]:.4g}")

    def _compare_answer(self, env: KaggleGames, seat: int, probabilities: Array) -> None:
        """There is no way back from an answer to the actions that `decode` made it of."""
        best = env.codecs[seat].decode({"action": probabilities.argmax(1)})
        close = (probabilities >= probabilities.max(1, keepdims=True) * (1 - _TIE)).sum() > len(probabilities)
        if env.answers[seat] != best and not close:
            self._fail(f"it answered {env.answers[seat]!r}, and the policy {best!r}")

    def _compare_root(self, adviser: Any, seat: int, name: str, expected: Explanation, row: int) -> None:
        planner, own = adviser.planner, (0, seat % self._env.spec.seats)
        self._compare_figures(name, planner.roots.priors[own], expected.probabilities[name][row, 0])
        (policy,) = self._policy.policies.values()
        self._compare_figures(
            "value", planner.roots.values[own].sum(), expected.values[row], float(policy.value.scale())
        )
        if self._moves_by_seat[seat] <= _TIMED_MOVES and planner.moves:
            self.simulations.append(planner.simulations)
        if self._moves_by_seat[seat] == _TIMED_MOVES:
            adviser.search = adviser.search._replace(simulations=_TOKEN_SIMULATIONS)

    def _compare_figures(self, name: str, found: Array, expected: Array, unit: float = 1) -> None:
        if not (gap := np.abs(found - expected).max()) <= _TIE * unit:
            self._fail(f"its figures for {name} were off by {gap:.4g}")

    def _tempered(self, log_probs: Array) -> Array:
        """[elements, values] probabilities at the policy's temperature."""
        weights = np.exp((log_probs - log_probs.max(1, keepdims=True)) / self._policy.temperature)
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def _fail(self, how: str) -> NoReturn:
        raise RunError(
            f"the export differs from the policy, so it was not written: after {self.moves:,} moves {how}"
        )


def verify(source: bytes, policy: PolicyActor, lineup: Lineup, episodes: int) -> dict[str, Any]:
    """The export has one team, a different one in each episode, and the policy has the others."""
    kaggle = lineup.game.kaggle
    assert kaggle
    resolves = hasattr(kaggle.make_codec(lineup.config.game_args), "resolve")
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, MAIN)).write_bytes(source)
        compared = _Compared(agent := KaggleAgent(path, kaggle, lineup.env), policy, lineup.env, resolves)
        play_episodes(replace(lineup, names=[MAIN, "policy"], actors={0: compared, 1: policy}), episodes)
    result = {"episodes": episodes, "moves": compared.moves, "slowest_move_s": agent.slowest_move_s}
    if compared.simulations:
        result["simulations_mean"] = float(np.mean(compared.simulations))
    return result
