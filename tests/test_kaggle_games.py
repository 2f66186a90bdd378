"""`sparring.kaggle_game`, beyond the tutorial's ConnectX."""

import kaggle_environments
import numpy as np
import pytest

import sparring
from sparring.envs.find import make_env
from tests.playing import config_of

HALITE = """
import numpy as np

def encode(observation, configuration):
    return {"halite": np.reshape(observation.halite, (5, 5)), "step": observation.step}

def mask(observation, configuration):
    return np.ones((5, 5, 2))

def decode(action, observation, configuration):
    ships = observation.players[observation.player][2]
    return {ship: ["NORTH", MOVE][action.flat[cell]] for ship, (cell, _) in ships.items()}

def agent(observation):
    raise NotImplementedError
"""


def halite(folder, move):
    (folder / f"features_{move}.py").write_text(f"{HALITE}MOVE = {move!r}")
    (folder / f"halite_{move}.py").write_text(
        f"import sparring, features_{move} as functions\n"
        "small = {'size': 5, 'episodeSteps': 4}\n"
        "game = sparring.kaggle_game('halite', functions, seats=2, configuration=small)"
    )
    return f"{folder}/halite_{move}.py:game"


def test_each_episode_has_a_new_map_and_the_export_plays_in_the_engine(tmp_path):
    env, maps = make_env(config_of(game := halite(tmp_path, "EAST")), 1), []
    for _ in range(2):
        env.reset(np.random.SeedSequence(1))
        for _ in range(3):
            maps.append(env.observations["observation['halite']"].tobytes())
            for _ in range(3):
                env.step({"action": np.zeros((1, 2, 5, 5), int)})
            assert env.over[0]
    assert len(set(maps)) == 3 and maps[:3] == maps[3:]
    settings = {"rollout.envs": 2, "learner.batch": 16}
    run = sparring.train(game, run_dir=tmp_path / "run", steps=32, settings=settings, serial=True, quiet=True)
    agent = sparring.export(run, "kaggle", tmp_path / "main.py")["file"]
    steps = kaggle_environments.make("halite", {"size": 5, "episodeSteps": 4}).run([agent, agent])
    assert [state.status for state in steps[-1]] == ["DONE", "DONE"] and steps[1][0].action


def test_an_answer_that_is_no_action_is_an_error(tmp_path):
    (found,) = sparring.check(game := halite(tmp_path, "UP"))["problems"]
    assert "no action of halite" in found["mend"]
    (agent := tmp_path / "main.py").write_text("def agent(observation):\n    return {'a': 'UP'}")
    with pytest.raises(sparring.InputError, match=r"answered \{'a': 'UP'\}"):
        sparring.evaluate(agent, 1, game=game)
