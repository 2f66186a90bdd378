"""Situations from real play, with what the fp32 policy makes of them: the oracle of an ONNX export."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from sparring.acting.actors import PolicyActor
from sparring.acting.play import HOME, Play
from sparring.arena.export.onnx_graph import NEXT_STATE, STATE, VALUE, inputs_of, name_of
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.data.turn import Decision, Turn
from sparring.envs.actions import ActionDecoder
from sparring.envs.batch_env import BatchEnv
from sparring.errors import InputError

_STEPS, _MOST_STEPS = 64, 10_000


@dataclass(frozen=True)
class Cases:
    """By the export's own names, with a row for each case."""

    inputs: Mapping[str, Array]
    outputs: Mapping[str, Array]

    def __len__(self) -> int:
        return len(self.outputs[VALUE])

    def take(self, rows: Array) -> Cases:
        return Cases(
            *({name: array[rows] for name, array in each.items()} for each in (self.inputs, self.outputs))
        )


def collect(actor: PolicyActor, env: BatchEnv, role: str, spec: GameSpec) -> Cases:
    witness = _Witness(actor, role, spec)
    play = Play(env, {HOME: witness})
    for _ in range(_MOST_STEPS):
        play.step()
        if len(witness.seen) == _STEPS:
            break
    if not witness.seen:
        raise InputError(f"no {role} acted in {_MOST_STEPS:,} steps, so its export cannot be verified")
    sides = ([each.inputs for each in witness.seen], [each.outputs for each in witness.seen])
    return Cases(
        *({name: np.concatenate([each[name] for each in side]) for name in side[0]} for side in sides)
    )


class _Witness:
    """Notes the greedy decision, and then plays a drawn one, which leads to more varied situations."""

    def __init__(self, actor: PolicyActor, role: str, spec: GameSpec) -> None:
        self.seen: list[Cases] = []
        self._actor, self._role, self._spec = actor, role, spec
        self._greedy = PolicyActor(actor.policies, np.random.SeedSequence(0), True, actor.temperature)

    def decide(self, turn: Turn) -> Decision:
        if turn.role == self._role:
            self._note(
                replace(turn, observations={name: each.copy() for name, each in turn.observations.items()})
            )
        return self._actor.decide(turn)

    def _note(self, turn: Turn) -> None:
        why, masks = self._greedy.explain(turn), {name: mask.copy() for name, mask in turn.masks.items()}
        inputs, outputs = inputs_of(self._spec, turn.observations, masks), {VALUE: why.values}
        for leaf in self._spec.actions:
            outputs[name_of("action", leaf)] = ActionDecoder(leaf)(why.decision.actions[leaf.name])
            if leaf.discrete:
                shape = (len(turn.seats), *leaf.shape, -1)
                outputs[name_of("probabilities", leaf)] = why.probabilities[leaf.name].reshape(shape)
        if why.decision.states is not None:
            inputs[STATE], outputs[NEXT_STATE] = why.decision.states, self._greedy.states[turn.seats]
        self.seen.append(Cases(inputs, outputs))
