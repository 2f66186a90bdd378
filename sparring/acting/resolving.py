"""A greedy policy whose likeliest choices the game fits together, as a Kaggle export's codec does."""

from dataclasses import replace

import numpy as np

from sparring.acting.actors import Explanation, PolicyActor
from sparring.data.turn import Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.foresight import Resolve
from sparring.envs.isolation.env import IsolatedEnv
from sparring.errors import InputError


class ResolvingActor(PolicyActor):
    def __init__(self, plain: PolicyActor, env: BatchEnv, resolve: Resolve) -> None:
        if isinstance(env, IsolatedEnv):
            raise InputError("greedy play of this game reads its state, so it needs rollout.isolation=none")
        super().__init__(plain.policies, np.random.SeedSequence(0), True, plain.temperature)
        self._plain, self._env, self._resolve = plain, env, resolve

    def decide(self, turn: Turn) -> Decision:
        return self.explain(turn).decision

    def explain(self, turn: Turn) -> Explanation:
        why = self._plain.explain(turn)
        with np.errstate(divide="ignore"):
            log_probs = {name: np.log(each) for name, each in why.probabilities.items()}
        moves = [
            self._resolve(self._env, seat, {name: each[row] for name, each in log_probs.items()})
            for row, seat in enumerate(turn.seats.tolist())
        ]
        actions = {name: np.array([np.ravel(move[name]) for move in moves]) for name in moves[0]}
        return replace(why, decision=Decision({**why.decision.actions, **actions}, masks=why.decision.masks))
