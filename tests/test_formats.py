"""Files as earlier releases wrote them. Never regenerate these: add a folder for each new format."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import sparring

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


def test_a_released_run_resumes(tmp_path):
    folder = shutil.copytree(FORMATS / "1" / "pendulum", tmp_path / "run")
    run = sparring.train("Pendulum-v1", run_dir=folder, steps=3072, serial=True, quiet=True)
    assert run.status["notices"][0].startswith("resumed at 2,048 steps")
    assert (run.status["version"], run.status["steps_lost"]) == (6, 0)
