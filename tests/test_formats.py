"""Files as earlier releases wrote them. Never regenerate these: add a folder for each new format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sparring
from sparring.games.geese.codec import Codec
from sparring.games.geese.features import FACTS_LEAF, WINDOW_LEAF
from sparring.league.store import read_table
from sparring.runs.progress import FORMAT

FORMATS = Path(__file__).parent / "formats"
EXPECTED = sorted(FORMATS.glob("*/*/expected.json"))


def observation_for(policy, number):
    leaf = policy.spec.observations[0]
    if leaf.discrete:
        return number
    return ((np.arange(leaf.elements) * (number + 3)) % 7).reshape(leaf.shape).astype(leaf.dtype)


@pytest.mark.parametrize("expected", EXPECTED, ids=lambda path: str(path.parent.relative_to(FORMATS)))
def test_a_released_policy_plays_as_it_did(expected):
    policy = sparring.load(expected.with_name("policy.safetensors"))
    for number, (action, value) in enumerate(json.loads(expected.read_text())):
        observation = observation_for(policy, number)
        assert np.ravel(policy.act(observation)[0]).tolist() == pytest.approx(action, abs=1e-4)
        assert policy.value(observation) == pytest.approx(value, rel=1e-3)


@pytest.mark.parametrize("released", ["1", "3", "4", "5", "6"])
def test_a_released_run_resumes(tmp_path, released):
    folder = shutil.copytree(FORMATS / released / "pendulum", tmp_path / "run")
    run = sparring.train("Pendulum-v1", run_dir=folder, steps=3072, serial=True, quiet=True)
    assert run.status["notices"][0].startswith("resumed at 2,048 steps")
    assert (run.status["version"], run.status["steps_lost"]) == (6, 0)
    assert json.loads((folder / "run.json").read_text())["format"] == FORMAT


def goose_values():
    """They depend on the features too, which are part of what a policy of `geese` means."""
    policy, codec = sparring.load(FORMATS / "1" / "geese"), Codec()
    geese = [[12, 13, 24, 35], [40, 41], [], [70, 69, 68, 57, 46, 45]]
    seen = [
        codec.encode({"step": 39, "index": seat, "geese": geese, "food": [1, 50]})[0] for seat in (0, 1, 3)
    ]
    return [policy.value({"facts": each[FACTS_LEAF][0], "window": each[WINDOW_LEAF][0]}) for each in seen]


def role_values():
    policy = sparring.load(FORMATS / "1" / "simple-tag" / "policy.safetensors")
    return [policy.value(np.linspace(-1, 1, size, dtype=np.float32)) for size in (16, 14)]


def test_released_policies_of_several_seats_see_what_they_did():
    assert goose_values() == pytest.approx([-0.074009, -0.073535, -0.072745], rel=1e-3)
    assert role_values() == pytest.approx([0.012976, -0.73074], rel=1e-3)


def test_a_released_league_resumes(tmp_path):
    folder = shutil.copytree(FORMATS / "1" / "geese", tmp_path / "run")
    assert sparring.load(f"{folder}@best").steps_trained == 16_640
    run = sparring.train("geese", run_dir=folder, steps=26_000, serial=True, quiet=True)
    table = read_table(folder / "league.sqlite")
    assert run.status["notices"] == ["resumed at 24,064 steps, with budget.steps=26000"]
    assert [player.steps for player in table.snapshots()][:4] == [5632, 10_240, 15_872, 20_992]
    assert table.between("snapshot 1", "greedy") == (1, 4)


def duel_values():
    """At three moments of a walk up the lane. They depend on the features, and on the carried state."""
    policy, env = sparring.load(FORMATS / "2" / "duel"), sparring.make("duel", heroes="mage")
    observations, state, values = env.reset(seed=0)[0], None, []
    for _ in range(30):
        values.append(policy.value(observations["blue"], state))
        state = policy.act(observations["blue"], state)[1]
        walk = {"button": 1, "move": np.array([4, 2]), "offset": np.array([2, 2]), "target": 0}
        observations = env.step({"blue": walk, "red": walk})[0]
    return values[9::10]


def test_a_released_recurrent_policy_sees_what_it_did():
    assert duel_values() == pytest.approx([-0.00057507, -0.0038987, -0.002196], rel=1e-3)


def test_a_released_run_with_a_core_and_soap_resumes(tmp_path):
    folder = shutil.copytree(FORMATS / "2" / "duel", tmp_path / "run")
    run = sparring.train("duel", run_dir=folder, steps=3500, serial=True, quiet=True)
    assert run.status["notices"] == ["resumed at 3,042 steps, with budget.steps=3500"]
    assert run.steps_trained >= 3500 and run.status["steps_lost"] == 0
