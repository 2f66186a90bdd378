"""The oracle is `policy.act` on the env's own observations. The export gets them by its documented names."""

import os
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import torch

import sparring
from sparring.arena.export import onnx_graph
from sparring.config.layers import merge
from sparring.config.request import given_settings
from sparring.data.spaces import pick
from sparring.envs.presets import probe
from sparring.training.trainer import Trainer
from tests import test_roles
from tests.games import named
from tests.playing import scramble

TUTORIALS = Path(__file__).parent.parent / "examples" / "tutorials"
GAMES = {
    "duel": ("duel", {}),
    "geese": ("geese", {}),
    "Pendulum": ("Pendulum-v1", {"rollout.temperature": 0.5}),
    "relations": (
        "examples/skirmish.py:Skirmish",
        {"net.transformer": 1, "net.pairs": [8, 8], "net.core": "gru"},
    ),
    "Dict": (named("Nested"), {"net.core": "gru"}),
}


def exported(folder, game, settings, **more):
    given = given_settings(game, settings)
    spec, preset = probe(merge(given))
    trainer = Trainer(merge(preset, given), spec)
    for role in trainer.roles.values():
        scramble(role.policy, size=0.1)
        for name, buffer in role.policy.named_buffers():  # As if it had seen observations far from 0.
            if name.endswith(("normalizer.mean", "normalizer.deviation")):
                buffer.add_(0.7 * torch.arange(buffer.numel()).view(buffer.shape).remainder(5) + 1)
    (file := folder / "policy.safetensors").write_bytes(trainer.checkpoint(0).policy_only().encode())
    return file, sparring.export(file, "onnx", folder / "agent.onnx", game=game, settings=settings, **more)


def situations(policy, game):
    """One seat's inputs and expected outputs, over 14 steps."""
    env, role = sparring.make(game), policy.spec
    (observations, infos), states = env.reset(seed=3), {}
    for _ in range(14):
        if not env.agents:
            (observations, infos), states = env.reset(), {}
        moves = {}
        for agent in env.agents:
            seen, mask, state = observations[agent], infos[agent].get("action_mask"), states.get(agent)
            moves[agent], states[agent] = policy.act(seen, state, mask)
        inputs = {
            dotted("observation", leaf): np.asarray(pick(seen, leaf), leaf.dtype)
            for leaf in role.observations
        }
        inputs |= {
            dotted("mask", leaf): padded(leaf, pick(mask, leaf)) for leaf in role.actions if leaf.masked
        }
        outputs = {dotted("action", leaf): pick(moves[agent], leaf) for leaf in role.actions}
        if states[agent] is not None:
            inputs["state"] = np.zeros_like(states[agent]) if state is None else state
            outputs["next_state"] = states[agent]
        yield inputs, outputs | {"value": policy.value(seen, state)}
        observations, _, _, _, infos = env.step(moves)


def dotted(kind, leaf):
    return kind + "".join(f".{key}" for key in leaf.path)


def padded(leaf, mask):
    if isinstance(mask, tuple):
        return np.stack([padded(leaf, part) for part in mask])
    return np.pad(mask, [(0, 0)] * (mask.ndim - 1) + [(0, max(leaf.sizes) - mask.shape[-1])]).astype(bool)


def read_vectors(folder):
    sides = {"input": {}, "output": {}}
    for line in (folder / "index.txt").read_text().splitlines():
        side, file, dtype, rank, *rest = line.split(" ")
        shape, name = [int(size) for size in rest[: int(rank)]], " ".join(rest[int(rank) :])
        sides[side][name] = np.fromfile(folder / file, dtype).reshape(shape)
    return sides.values()


def assert_gives(session, inputs, outputs):
    for (name, expected), found in zip(outputs.items(), session.run(list(outputs), inputs), strict=True):
        assert found.shape == expected.shape
        np.testing.assert_allclose(found, expected, rtol=0, atol=1e-5, err_msg=name)


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.long] * (name == "duel")) for name in GAMES]
)
def test_onnx_runtime_matches_the_policy_at_batch_1_and_7(tmp_path, name):
    file, result = exported(tmp_path, *GAMES[name])
    session = onnxruntime.InferenceSession(result["file"])
    seen = list(situations(sparring.load(file), GAMES[name][0]))
    for batch in [[one] for one in seen] + [seen[:7], seen[7:]]:
        sides = zip(*batch, strict=True)
        assert_gives(
            session, *({key: np.stack([row[key] for row in side]) for key in side[0]} for side in sides)
        )
    inputs, outputs = read_vectors(tmp_path / "agent.vectors")
    assert outputs.keys() == {each.name for each in session.get_outputs()}
    assert_gives(session, inputs, outputs)
    assert result["largest_difference"] < 1e-5
    assert str(Path(sparring.__file__).parent).encode() not in Path(result["file"]).read_bytes()


def test_an_export_that_differs_is_not_written(tmp_path, monkeypatch):
    decoded = onnx_graph._decoded
    monkeypatch.setattr(onnx_graph, "_decoded", lambda leaf, chosen: decoded(leaf, chosen + 1))
    settings = {"net.factory": f"{TUTORIALS}/network.py:Places"}
    with pytest.raises(sparring.RunError, match=r"export's action is 0\.33 off"):
        exported(tmp_path, f"{TUTORIALS}/treasure.py:Treasure", settings)
    assert [path.name for path in tmp_path.iterdir()] == ["policy.safetensors"]


def test_a_file_holds_one_role_and_replaces_no_strangers(tmp_path, monkeypatch):
    monkeypatch.delenv("ORT_DISABLE_TELEMETRY")
    with pytest.raises(sparring.InputError, match="give --role"):
        exported(tmp_path, f"{test_roles.__file__}:Errands", {})
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    (tmp_path / "agent.onnx").write_text("mine")
    with pytest.raises(sparring.InputError, match="no earlier export"):
        exported(tmp_path, "Pendulum-v1", {})
