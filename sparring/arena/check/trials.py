"""The trials that a game is put through. Each resets it first."""

import time
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import islice
from unittest.mock import patch

import numpy as np

from sparring.acting.actors import RandomActor
from sparring.acting.play import HOME, Endings, Play
from sparring.arena.check.arrays import STALE_FLAGS, ArrayInspector
from sparring.arena.check.findings import Findings, Unplayable
from sparring.arena.check.observations import inspect_observation
from sparring.data.layout import Array
from sparring.data.spec import Leaf
from sparring.data.turn import Actor, Decision, Turn
from sparring.envs.batch_env import BatchEnv
from sparring.envs.env_list import EnvList
from sparring.envs.game import Bot
from sparring.envs.kaggle_games import KaggleGames

_PATIENCE_S, _SHORT_S, _SHORT_STEPS = 30.0, 0.5, 200


def try_episodes(env: BatchEnv, findings: Findings, episodes: int, max_steps: int) -> list[int]:
    """Plays at random, and looks at everything. Returns the lengths of the episodes, in steps of the game."""
    if isinstance(env, EnvList):
        env.inspect_with(partial(inspect_observation, findings))
    inspector, lengths, ages = ArrayInspector(env, findings), list[int](), np.zeros(env.games, int)
    stuck = np.zeros(env.games, int)  # Steps in a row in which the game was over.
    for endings in _steps(env, seed=0, seconds=_PATIENCE_S):
        inspector.inspect()
        stuck = (stuck + 1) * env.over
        if endings:
            lengths += ages[endings.games].tolist()
            ages[endings.games] = 0
        ages += 1
        if len(lengths) >= episodes:
            if not isinstance(env, EnvList) and lengths[0] > 3 and (stuck > 3).any():
                findings.add(
                    "endings",
                    "over again",
                    "after its first episode a game is over at every step",
                    STALE_FLAGS,
                )
            return lengths
        if ages.max() > max_steps:
            findings.add(
                "endless",
                "",
                f"an episode of random play has not ended after {max_steps:,} steps",
                "give it a time limit, as with gymnasium.wrappers.TimeLimit or by setting truncated; "
                "if its episodes are that long, raise --max-steps",
            )
            return lengths
    findings.notes.append(f"only {len(lengths)} episodes ended in {_PATIENCE_S:.0f} s")
    return lengths


def try_kaggle(env: KaggleGames, findings: Findings) -> None:
    """In place of the seeds, which are the engine's affair."""
    if env.invalid_moves:
        problem = "the engine called a move invalid that the mask allowed"
        findings.add("invalid_move", "", problem, "make mask and decode agree with the game's rules")


def try_seeds(env: BatchEnv, findings: Findings) -> None:
    first = _trace(env, 1, _SHORT_STEPS, _SHORT_S)
    if _trace(env, 1, len(first), _PATIENCE_S) != first:
        findings.add(
            "seed",
            "",
            "the same seed and the same actions gave another episode",
            "draw all chance from the seed that reset gets, and clear all state there. In Gymnasium, call "
            "super().reset(seed=seed) and use self.np_random",
        )
    elif _trace(env, 2, len(first), _PATIENCE_S) == first:
        findings.notes.append(
            "the seed makes no difference, which is right only if the game has no chance in it"
        )


def try_bot(env: BatchEnv, findings: Findings, name: str, bot: Bot) -> None:
    env.reset(seeds := np.random.SeedSequence(0))
    play = Play(env, {HOME: _Refereed(bot(env, seeds), name, env, findings)})
    give_up_at = time.monotonic() + _SHORT_S
    for _ in range(_SHORT_STEPS):
        play.step()
        if time.monotonic() > give_up_at:
            return


def steps_per_s(env: BatchEnv) -> float:
    """Decisions for each second spent in the game's `step`."""
    step, seconds, decisions = env.step, 0.0, 0

    def timed(actions: Mapping[str, Array]) -> None:
        nonlocal seconds, decisions
        decisions, began = decisions + int(env.acting.sum()), time.perf_counter()
        step(actions)
        seconds += time.perf_counter() - began

    with patch.object(env, "step", timed):
        for _ in islice(_steps(env, seed=0, seconds=_SHORT_S), _SHORT_STEPS):
            pass
    return decisions / seconds


def _steps(env: BatchEnv, seed: int, seconds: float) -> Iterator[Endings | None]:
    """The reset, and then at least one step. The actions are drawn alike for every seed."""
    env.reset(np.random.SeedSequence(seed))
    play = Play(env, {HOME: RandomActor(env.spec, np.random.SeedSequence(0))})
    yield None
    yield play.step()  # It may compile the game, so the time starts after it.
    give_up_at = time.monotonic() + seconds
    while time.monotonic() < give_up_at:
        yield play.step()


def _trace(env: BatchEnv, seed: int, steps: int, seconds: float) -> list[int]:
    def digest(stepped: bool) -> int:
        shown = [array[env.acting] for array in env.observations.values()] + [env.rewards] * stepped
        return zlib.crc32(b"".join(array.tobytes() for array in shown))

    return [digest(number > 0) for number, _ in enumerate(islice(_steps(env, seed, seconds), steps))]


class _Refereed:
    def __init__(self, bot: Actor, name: str, env: BatchEnv, findings: Findings) -> None:
        self._bot, self._name, self._roles, self._findings = bot, name, env.spec.by_role(), findings
        # A BatchEnv may bear illegal actions. A Python env has lost the wrappers that would catch them.
        self._must_be_legal = isinstance(env, EnvList)

    def decide(self, turn: Turn) -> Decision:
        decision = self._bot.decide(turn)
        given = decision.actions if isinstance(decision, Decision) else {}
        for leaf in self._roles[turn.role].actions:
            actions, shape = given.get(leaf.name), (len(turn.seats), leaf.elements)
            if actions is None or np.shape(actions) != shape:
                mend = f"give Decision({{{leaf.name!r}: array}}), with an array (seats, {leaf.elements})"
                self._findings.add(
                    "bot", self._name, f"the bot {self._name} gives no fitting {leaf.name}", mend
                )
                raise Unplayable
            if leaf.discrete and leaf.button is None and not self._is_legal(leaf, np.asarray(actions), turn):
                problem = f"the bot {self._name} chose an illegal {leaf.name}"
                self._findings.add("bot", self._name, problem, "count the values from 0, and heed turn.masks")
                raise Unplayable
        return decision

    def _is_legal(self, leaf: Leaf, actions: Array, turn: Turn) -> bool:
        values = np.arange(max(leaf.sizes))
        chosen = (values == actions[..., None]) & (values < np.array(leaf.sizes)[:, None])
        return bool(
            (chosen & turn.masks[leaf.name] if leaf.masked and self._must_be_legal else chosen).any(2).all()
        )
