"""What a Kaggle codec may offer beside `encode` and `decode`: `resolve` and `symmetries`."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

import sparring
from sparring.acting.search.aids import Aids
from sparring.arena.export import exporting
from sparring.arena.lineup import open_lineup
from sparring.data.turn import Turn
from sparring.envs.find import make_env
from sparring.nets.policy import Policy
from tests.playing import config_of, scramble
from tests.test_kaggle import write_policy

# Two pieces pick among three cells, of which the last is closed. `resolve` takes the *least* likely open one.
CODEC = """
import numpy as np

class Codec:
    def encode(self, observation):
        masks = np.array([[[True, True, False]] * 2])
        return {"observation": np.array([observation["seen"]], np.float32)}, {"action": masks}

    def resolve(self, log_probs):
        own = log_probs["action"]
        assert own.shape == (2, 3) and (own[:, 2] == -np.inf).all() and np.allclose(np.exp(own).sum(1), 1)
        return own[:, :2].argmin(1).tolist()

    def symmetries(self, observations, masks):
        assert observations["observation"].shape == (1, 2) and masks["action"].shape == (1, 2, 3)
        swapped = {"observation": observations["observation"][:, ::-1]}
        return [(swapped, lambda logits: {"action": logits["action"][::-1]})]
"""
GAME = """
from pathlib import Path
import numpy as np, sparring
from gymnasium import spaces

class Pieces(sparring.BatchEnv):
    def __init__(self, games):
        spec = sparring.describe(spaces.Box(0, 1, (2,)), spaces.MultiDiscrete([3, 3]), seats=2, masked=True)
        super().__init__(spec, games)
        self.masks["action"][..., 2] = False

    def reset(self, seeds):
        self.random = np.random.default_rng(seeds)
        self.observations["observation"][:] = self.random.random((self.games, 2, 2))

    def step(self, actions):
        self.observations["observation"][:] = self.random.random((self.games, 2, 2))
        self.terminated[:] = self.over[:] = True

game = sparring.Game(make_batch=Pieces, kaggle=sparring.Kaggle(
    environment="pieces", configuration={}, codec=Path(__file__).with_name("pieces_codec.py"),
    observe=lambda env, seat: {
        "index": seat % 2, "step": 0, "seen": env.observations["observation"][divmod(seat, 2)].tolist()
    },
    act=lambda env, seat, answer: {"action": answer}, forfeit=lambda env, seat: {"action": [0, 0]},
))
"""
SEEN = np.array([[0.9, 0.1], [0.2, 0.7]], np.float32)


@pytest.fixture(scope="module")
def pieces(tmp_path_factory):
    """The game's name, a policy's file, and its symmetric probabilities [2, 2, 2] for SEEN's open cells."""
    folder = tmp_path_factory.mktemp("pieces")
    (folder / "pieces_codec.py").write_text(CODEC)
    (folder / "pieces.py").write_text(GAME)
    config = config_of(game := f"{folder}/pieces.py:game")
    policy = scramble(Policy(make_env(config, 1).spec, config.net))
    with torch.no_grad():
        plain, swapped = (
            policy.heads(policy({"observation": torch.tensor(seen)})[0], 1)["action"]
            for seen in (SEEN, SEEN[:, [1, 0]])
        )
    expected = ((plain + swapped.flip(0)) / 2)[:, :2].softmax(1).permute(2, 0, 1).numpy()
    return game, write_policy(folder / "policy.safetensors", policy, config), expected


def test_eval_averages_over_the_codecs_symmetries(pieces):
    game, file, expected = pieces
    table = {"game": game, "settings": {}, "seed": 0, "greedy": True, "games": 1}
    with open_lineup(file, file, aids=Aids(symmetries=True), **table) as lineup:
        masks = {"action": lineup.env.masks["action"][0]}
        turn = Turn("", np.arange(2), np.ones(2, bool), {"observation": SEEN}, masks)
        player, opponent = (actor.explain(turn).probabilities["action"] for actor in lineup.actors.values())
    np.testing.assert_allclose(player[..., :2], expected, atol=1e-6)
    assert abs(opponent[..., :2] - expected).max() > 0.01


def test_the_export_gives_resolve_the_averaged_log_probs(pieces, tmp_path):
    game, file, expected = pieces
    sparring.export(file, "kaggle", tmp_path / "main.py", game=game, symmetries=True)
    exec((tmp_path / "main.py").read_text(), names := {})
    for seen, own in zip(SEEN, expected, strict=True):
        assert names["agent"]({"index": 0, "step": 0, "seen": seen}) == own.argmin(1).tolist()
        np.testing.assert_allclose(np.exp(names["SUBMISSION"].log_probs["action"][:, :2]), own, atol=1e-5)


def test_an_export_that_resolves_other_probabilities_is_not_written(pieces, tmp_path, monkeypatch):
    game, file, _ = pieces
    sparring.export(file, "kaggle", out := tmp_path / "main.py", game=game)
    faulty = out.read_bytes().replace(b"self.policy.logits(observations)", b"{'action': np.zeros((2, 3))}")
    monkeypatch.setattr(exporting.kaggle_file, "agent_source", lambda *_: faulty)
    with pytest.raises(sparring.RunError, match="figures for action were off"):
        sparring.export(file, "kaggle", out, game=game)


def test_a_codec_without_a_simulator_cannot_search(pieces, tmp_path):
    game, file, _ = pieces
    with pytest.raises(sparring.InputError, match="has no `simulator`"):
        sparring.export(file, "kaggle", tmp_path / "main.py", game=game, search=sparring.Search(0.1))


MIRROR = """
import numpy as np

def encode(observation, configuration):
    return np.reshape(observation["board"], (2, 3))

def mask(observation, configuration):
    return np.equal(observation["board"][:3], 0)

def decode(action, observation, configuration):
    return action
"""


def test_the_manuals_symmetries_make_a_game_of_plain_functions_symmetric(tmp_path):
    manual = (Path(__file__).parents[1] / "docs" / "search.md").read_text()
    example = re.search(r"def symmetries.*?(?=```)", manual, re.DOTALL)[0]
    (tmp_path / "mirror_functions.py").write_text(MIRROR + example)
    (tmp_path / "mirror.py").write_text(
        "import sparring, mirror_functions\n"
        "small = {'rows': 2, 'columns': 3, 'inarow': 3}\n"
        "game = sparring.kaggle_game('connectx', mirror_functions, configuration=small)"
    )
    config = config_of(game := f"{tmp_path}/mirror.py:game")
    file = write_policy(tmp_path / "policy", scramble(Policy(make_env(config, 1).spec, config.net)), config)
    sparring.export(file, "kaggle", tmp_path / "main.py", game=game, symmetries=True, episodes=1)
    exec((tmp_path / "main.py").read_text(), names := {})
    found = []
    for bottom in ([1, 2, 0], [0, 2, 1]):
        names["agent"]({"board": [0, 0, 0, *bottom]})
        found.append(names["SUBMISSION"].log_probs["action"][0])
    np.testing.assert_allclose(found[0], found[1][::-1], atol=1e-6)
    assert abs(found[0][0] - found[0][2]) > 0.01
