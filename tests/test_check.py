import json

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from typer.testing import CliRunner

import sparring
from sparring.cli.main import app
from tests import seat_games
from tests.games import named


class Faulty(gymnasium.Env):
    """Sound at the reset and for two steps. Then it shows its `faults`."""

    observation_space = spaces.Dict(
        place=spaces.Box(0, 1, (2,), np.float32), kind=spaces.Discrete(3, start=1)
    )
    action_space = spaces.Discrete(2)

    def __init__(self, faults=()):
        self.faults, self.stray = faults, np.random.default_rng(42)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.steps = 0
        return self.show()

    def has(self, fault):
        return fault in self.faults and self.steps >= 3

    def step(self, action):
        self.steps += 1
        observation, info = self.show()
        ended = self.steps == 5 and not self.has("endless")
        return observation, np.nan if self.has("nan reward") else 1.0, ended, False, info

    def show(self):
        place = (self.stray if self.has("seed") else self.np_random).random(2, np.float32)
        changes = {"shape": place[:1], "dtype": place.astype(float), "box": place + 1, "nan": place * np.nan}
        place = next((value for fault, value in changes.items() if self.has(fault)), place)
        observation = {"place": place, "kind": 0 if self.has("discrete") else 1.5 if self.has("float") else 3}
        if self.has("missing") or ("rubbish at the end" in self.faults and self.steps == 5):
            observation = {"place": place} if self.has("missing") else observation | {"place": place + np.inf}
        return observation, {"action_mask": np.array([0, not self.has("mask")], np.int8)}


class Batch(sparring.BatchEnv):
    def __init__(self, games, fault=None):
        super().__init__(
            sparring.describe(spaces.Discrete(2), spaces.Discrete(2), seats=2, masked=True), games
        )
        self.fault = fault

    def reset(self, seeds):
        self.steps = 0
        self.masks["action"][..., 0] = False

    def step(self, actions):
        self.over[:], self.terminated[:] = True, [True, self.fault != "endings"]
        self.steps += 1
        if self.fault in ("stuck over", "stuck seat"):
            self.terminated[:] = self.steps > 5
            self.over[:] = self.steps > 5 if self.fault == "stuck over" else self.steps % 6 == 0
        if self.fault == "no final":
            self.truncated[:], self.terminated[:] = True, False
        if self.fault == "rebound":
            self.rewards = np.ones_like(self.rewards)


class Bot:
    def __init__(self, env, seeds):
        self.fault = getattr(env, "fault", "illegal")

    def decide(self, turn):
        shape = len(turn.seats) if self.fault == "bot's shape" else (len(turn.seats), 1)
        return sparring.Decision({"action": np.full(shape, 2 if self.fault == "bot's range" else 0)})


batch = sparring.Game(make_batch=Batch, bots={"bot": Bot})
cheat = sparring.Game(make=Faulty, bots={"cheat": Bot})


def check(game, **game_args):
    return sparring.check(game, 20, settings={"game_args": game_args}, max_steps=50)


@pytest.mark.parametrize(
    ("fault", "kind", "words"),
    [
        ("shape", "shape", "observation['place'] has shape (1,), but its space has (2,)"),
        ("missing", "shape", "observation['kind'] is missing"),
        ("dtype", "dtype", "is float64, but its space is float32"),
        ("float", "dtype", "observation['kind'] is float64"),
        ("box", "outside_space", "where its space goes from 0 to 1"),
        ("discrete", "outside_space", "holds 0 where its space goes from 1 to 3"),
        ("nan", "not_finite", "observation['place'] holds nan"),
        ("nan reward", "not_finite", "the reward holds nan"),
        ("mask", "empty_mask", "no legal action"),
        ("seed", "seed", "the same seed"),
        ("endless", "endless", "after 50 steps"),
    ],
)
def test_each_fault_of_an_env_is_named_alone(fault, kind, words):
    (found,) = check(f"{__file__}:Faulty", faults=[fault])["problems"]
    assert found["kind"] == kind and words in found["problem"] and found["mend"]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        ("rebound", "rebound"),
        *((fault, "endings") for fault in ("endings", "stuck over", "stuck seat", "no final")),
        ("bot's shape", "bot"),
        ("bot's range", "bot"),
    ],
)
def test_each_fault_of_a_batch_env_is_named_alone(fault, kind):
    assert [found["kind"] for found in check(f"{__file__}:batch", fault=fault)["problems"]] == [kind]


def test_a_bots_illegal_move_is_named():
    (found,) = check(f"{__file__}:cheat")["problems"]
    assert found["problem"] == "the bot cheat chose an illegal action"


@pytest.mark.parametrize(
    ("game", "settings", "words"),
    [
        (named("OldReset"), {}, "reset must return"),
        (f"{__file__}:batch", {"eval.against": "bto"}, "did you mean bot"),
    ],
)
def test_what_train_would_refuse_is_a_problem(game, settings, words):
    (found,) = sparring.check(game, settings=settings)["problems"]
    assert found["kind"] == "refused" and words in found["mend"]


class Only(Faulty):
    live = 0

    def __init__(self):
        super().__init__()
        assert not Only.live
        Only.live += 1

    def close(self):
        Only.live -= 1


def test_a_game_that_asks_for_isolation_is_made_once_at_a_time():
    assert sparring.check(f"{__file__}:Only", settings={"rollout.isolation": "process"})["problems"] == []


def test_an_adapters_refusal_is_a_problem_too():
    (found,) = check(named("OldStep"))["problems"]
    assert "must return (observation, reward, terminated, truncated, info)" in found["mend"]


@pytest.mark.parametrize("game", [f"{__file__}:batch", "Taxi-v4", "geese", seat_games.named("Staggered")])
def test_a_sound_game_has_no_problem(game):
    result = sparring.check(game, 2, settings={"rollout.envs": 2})
    assert result["problems"] == [] and result["steps_per_s"] > 0


def test_what_follows_a_termination_may_be_anything():
    result = check(f"{__file__}:Faulty", faults=["rubbish at the end"])
    assert (result["problems"], result["notes"], result["length_mean"]) == ([], [], 5)


def test_the_command_gives_every_problem_and_status_2():
    arguments = ["check", f"{__file__}:Faulty", "game_args.faults=[box,seed,nan reward]"]
    result = CliRunner().invoke(app, [*arguments, "--json"])
    kinds = {found["kind"] for found in json.loads(result.stdout)["problems"]}
    assert (result.exit_code, kinds) == (2, {"outside_space", "seed", "not_finite"})
    assert CliRunner().invoke(app, arguments).stdout.count("mend: ") == 3
