"""Default settings solve the classic games. `make test-learning` prints how long each took."""

import time

import pytest

from tests.running import metrics, wait_until


@pytest.mark.learning
@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    ("game", "goal"), [("CartPole-v1", 475), ("Acrobot-v1", -100), ("Pendulum-v1", -250)]
)
def test_defaults_reach_the_goal(launcher, tmp_path, game, goal, seed):
    def reached():
        return [
            line
            for line in metrics(tmp_path / "run")
            if line["episodes"] >= 100 and line["return_mean"] >= goal
        ]

    began = time.monotonic()
    command = launcher.start("train", game, "--seed", seed, "--steps", 10**7, "--run-dir", "run")
    wait_until(lambda: reached() or command.process.poll() is not None, timeout_s=3600)
    assert reached()
    seconds, steps = time.monotonic() - began, reached()[0]["steps_trained"]
    print(f"\n{game} seed {seed}: {goal} after {seconds:.1f} s, {steps:,} steps")
