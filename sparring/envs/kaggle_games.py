"""`sparring.kaggle_game`: any game of `kaggle_environments`, played in the official engine."""

import ast
import io
import random
from collections.abc import Mapping
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any

import numpy as np
from gymnasium import spaces

from sparring.data.layout import Array
from sparring.data.spaces import describe
from sparring.data.spec import GameSpec
from sparring.envs.batch_env import BatchEnv
from sparring.envs.game import Game
from sparring.envs.kaggle import Actions, Kaggle
from sparring.envs.kaggle_codec import FunctionCodec
from sparring.errors import InputError

# The engine is slow, and the result comes only at the end.
_PRESET = {"rollout.envs": 64, "learner.batch": 512, "pool.reuse": 2}


def kaggle_game(
    environment: str,
    functions: ModuleType,
    *,
    seats: int | None = None,
    configuration: Mapping[str, Any] | None = None,
    preset: Mapping[str, Any] | None = None,
) -> Game:
    """A Game that trains, plays Kaggle's agents, and exports to Kaggle.

    Args:
        functions: a module with `encode(observation, configuration)`, `mask(observation, configuration)` and
            `decode(action, observation, configuration)`. Its source is pasted into exports.
        seats: by default, the fewest that the environment allows.
        configuration: where the competition's differs from the environment's defaults.
    """
    source = _checked_source(functions)
    whole = dict(_make_engine(environment, configuration or {}).configuration)
    return Game(
        make_batch=partial(KaggleGames, environment, vars(functions), seats, configuration or {}),
        preset={**_PRESET, **(preset or {})},
        kaggle=Kaggle(
            environment=environment,
            configuration=whole,
            observe=KaggleGames.observation_of,
            act=KaggleGames.take_answer,
            forfeit=KaggleGames.forfeit,
            codec=source,
            plain_functions=True,
            simultaneous=False,
        ),
    )


class KaggleGames(BatchEnv):
    """The reward is 1 for a first place and -1 for a last, or with one seat Kaggle's own.

    Attributes:
        answers: by seat, as in a Turn: what a Kaggle agent has answered, which goes before any action.
        invalid_moves: how many answers the engine has refused.
    """

    def __init__(
        self,
        environment: str,
        functions: dict[str, Any],
        seats: int | None,
        configuration: Mapping[str, Any],
        games: int,
        /,
    ) -> None:
        self._make = partial(_make_engine, environment, configuration)
        self._functions, engine = functions, self._make()
        if (seats := seats or engine.specification.agents[0]) not in engine.specification.agents:
            raise InputError(
                f"{environment} has no game of {seats} seats; it has {engine.specification.agents}"
            )
        first = next(seat for seat, state in enumerate(engine.reset(seats)) if state.status == "ACTIVE")
        codec = FunctionCodec(functions, engine.configuration)
        super().__init__(_describe(codec, _observation(engine, first), seats), games)
        self._engines, self.codecs = [engine] * games, [codec] * (games * seats)
        self.answers: dict[int, Any] = {}
        self.invalid_moves = 0

    def reset(self, seeds: np.random.SeedSequence) -> None:
        # Kaggle's games draw from the global generators.
        random.seed(seed := int(seeds.generate_state(1)[0]))
        np.random.seed(seed)
        for game in range(self.games):
            self._start(game)
            self._show(game)

    def step(self, actions: Mapping[str, Array]) -> None:
        for array in (self.rewards, self.terminated, self.over):
            array.fill(0)
        for game in np.flatnonzero(self.acting.any(axis=1)).tolist():
            engine = self._engines[game]
            answers = [self._answer(game, seat, actions["action"]) for seat in range(self.spec.seats)]
            for acted, answer, state in zip(self.acting[game], answers, engine.step(answers), strict=True):
                if acted and state.status == "INVALID":
                    self.invalid_moves += 1
                    if fault := _fault_of(engine, answer):
                        raise InputError(
                            f"decode gave {answer!r}, which is no action of {engine.name}: {fault}"
                        )
            if engine.done:
                self._end(game)
            self._show(game)

    def scene(self, game: int) -> Any:
        return self._engines[game].render(mode="ansi")

    def observation_of(self, seat: int) -> Any:
        game, seat = divmod(seat, self.spec.seats)
        return _observation(self._engines[game], seat)

    def take_answer(self, seat: int, answer: Any) -> Actions | None:
        """Returns the legal action that means it, for replays, where a single choice does. Else any."""
        if _fault_of(self._engines[0], answer):
            return None
        self.answers[seat] = answer
        mask = self.masks["action"][divmod(seat, self.spec.seats)]
        choices = mask[0].nonzero()[0].tolist() if len(mask) == 1 else []
        meant = [[choice] for choice in choices if self.codecs[seat].decode({"action": choice}) == answer]
        return {"action": meant[0] if meant else mask.argmax(axis=1)}

    def forfeit(self, seat: int) -> Actions:
        self.answers[seat] = RuntimeError("the agent failed")
        return {"action": self.masks["action"][divmod(seat, self.spec.seats)].argmax(axis=1)}

    def _start(self, game: int) -> None:
        """On a new engine, since many keep their first seed, and would give the same map at every reset."""
        engine, seats = self._make(), self.spec.seats
        if len(engine.state) != seats:
            engine.reset(seats)
        self._engines[game] = engine
        codecs = (FunctionCodec(self._functions, engine.configuration) for _ in range(seats))
        self.codecs[game * seats : (game + 1) * seats] = codecs

    def _answer(self, game: int, seat: int, actions: Array) -> Any:
        if (number := game * self.spec.seats + seat) in self.answers:
            return self.answers.pop(number)
        return (
            self.codecs[number].decode({"action": actions[game, seat]}) if self.acting[game, seat] else None
        )

    def _show(self, game: int) -> None:
        for seat, state in enumerate(self._engines[game].state):
            self.acting[game, seat] = state.status == "ACTIVE"
            if self.acting[game, seat]:
                number = game * self.spec.seats + seat
                observations, masks = self.codecs[number].encode(self.observation_of(number))
                given = observations | masks
                for name, array in (self.observations | self.masks).items():
                    if (shape := np.shape(given.get(name, ()))[1:]) != array.shape[2:]:
                        raise InputError(f"{name} was of shape {array.shape[2:]} and is now {shape}; pad it")
                    array[game, seat] = given[name][0]

    def _end(self, game: int) -> None:
        engine, seats = self._engines[game], self.spec.seats
        scores = np.array([-np.inf if state.reward is None else state.reward for state in engine.state])
        above, below = (scores > scores[:, None]).sum(axis=1), (scores < scores[:, None]).sum(axis=1)
        self.rewards[game, :, 0] = (
            (below - above) / (seats - 1) if seats > 1 else np.nan_to_num(scores, neginf=0)
        )
        self.ranks[game], self.terminated[game], self.over[game] = above, True, True
        self.info("kaggle_reward")[game] = scores
        self.info("invalid")[game] = [state.status == "INVALID" for state in engine.state]
        if self.restarts:
            self._start(game)


def _make_engine(environment: str, configuration: Mapping[str, Any]) -> Any:
    try:
        with redirect_stdout(io.StringIO()):  # It lists every game whose own packages are missing.
            import kaggle_environments  # type: ignore[import-untyped]
    except ModuleNotFoundError:
        raise InputError(
            "a Kaggle game needs its engine: "
            "pip install jsonschema requests && pip install --no-deps kaggle-environments"
        ) from None
    kaggle_environments.utils.jsonschema = SimpleNamespace(validate=_validate)
    try:
        return kaggle_environments.make(environment, dict(configuration))
    except kaggle_environments.errors.InvalidArgument as error:
        raise InputError(f"kaggle_environments cannot make {environment}: {error}") from None


def _validate(instance: Any, schema: Any) -> None:
    """`jsonschema.validate`, less its check of the schema itself, which is most of the engine's time."""
    from jsonschema.validators import validator_for  # type: ignore[import-untyped]

    validator_for(schema)(schema).validate(instance)


def _fault_of(engine: Any, answer: Any) -> str:
    """Why it has not even the form of an action."""
    from kaggle_environments.utils import process_schema  # type: ignore[import-untyped]

    return str(process_schema(engine.specification.action, answer)[0] or "").partition("\n")[0]


def _observation(engine: Any, seat: int) -> Any:
    """As the engine hands it to an agent: a copy, with the shared fields and without the hidden ones."""
    from kaggle_environments.utils import structify

    return structify(engine._Environment__get_shared_state(seat).observation)


def _describe(codec: FunctionCodec, observation: Any, seats: int) -> GameSpec:
    arrays, _ = codec.encode(observation)
    if not codec.mask_shape:
        raise InputError("mask must give an array, whose last axis has an entry for each value of the action")
    *shape, values = codec.mask_shape
    boxes = {name: spaces.Box(-np.inf, np.inf, array.shape[1:], np.float32) for name, array in arrays.items()}
    seen = boxes.get("observation") or spaces.Dict(
        {ast.literal_eval(name[len("observation[") : -1]): box for name, box in boxes.items()}
    )
    choice = spaces.MultiDiscrete(np.full(shape, values)) if shape else spaces.Discrete(values)
    return describe(seen, choice, seats=seats, masked=True)


def _checked_source(functions: ModuleType) -> Path:
    path = Path(functions.__file__ or "")
    if missing := [
        name for name in ("encode", "mask", "decode") if not callable(getattr(functions, name, None))
    ]:
        raise InputError(f"{path} must define encode, mask and decode, and lacks {missing[0]}")
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = (
                [node.module or ""]
                if isinstance(node, ast.ImportFrom)
                else [each.name for each in node.names]
            )
            for top in (name.partition(".")[0] for name in names):
                if (
                    top in ("", "sparring")
                    or (path.parent / f"{top}.py").exists()
                    or (path.parent / top / "__init__.py").exists()
                ):
                    raise InputError(
                        f"{path} goes to Kaggle alone, so it cannot import {top or 'from its package'}"
                    )
    return path
