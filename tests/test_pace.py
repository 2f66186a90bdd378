import time

import pytest

import sparring
from sparring.envs import pace
from sparring.envs.pace import Pace, slow_preset
from sparring.envs.presets import probe
from tests.games import Counter
from tests.playing import config_of


class Slow(Counter):
    def __init__(self, sleep_s=0, compute_s=0):
        super().__init__()
        self.sleep_s, self.compute_s = sleep_s, compute_s

    def step(self, action):
        if self.sleep_s:
            time.sleep(self.sleep_s)
        done_at = time.thread_time() + self.compute_s
        while time.thread_time() < done_at:
            pass
        return super().step(action)


with_bot = sparring.Game(make=Slow, bots={"idle": lambda env, seeds: None})


@pytest.fixture(autouse=True)
def large_machine(monkeypatch):
    monkeypatch.setattr(pace, "usable_cores", lambda: 30)
    monkeypatch.setattr(pace, "usable_bytes", lambda: 1 << 50)


@pytest.mark.parametrize(
    ("game", "game_args", "given", "timed", "slow", "isolated"),
    [
        ("Slow", {"sleep_s": 0.02}, {}, True, True, True),
        ("Slow", {"compute_s": 0.01}, {}, True, True, False),
        ("Slow", {}, {}, True, False, False),
        ("Slow", {"sleep_s": 0.02}, {}, False, False, False),
        ("Slow", {"sleep_s": 0.02}, {"rollout__isolation": "none"}, True, True, False),
        ("Slow", {"sleep_s": 0.02}, {"rollout__envs": 1000}, True, True, False),
        ("with_bot", {"sleep_s": 0.02}, {}, True, True, False),
    ],
)
def test_a_slow_game_gets_every_core_and_one_that_waits_gets_processes(
    game, game_args, given, timed, slow, isolated
):
    _, preset = probe(config_of(f"{__file__}:{game}", game_args=game_args, **given), timed)
    assert (preset["launch.servers"] == 30, "rollout.isolation" in preset) == (slow, isolated)


def test_a_server_gets_round_its_games_in_a_second():
    games = [slow_preset(Pace(seconds, 0), {}, 64, True)["rollout.envs"] for seconds in (0.01, 0.25, 5)]
    assert games == [64, 4, 1]


def test_processes_that_do_not_fit_in_memory_are_not_started(monkeypatch):
    assert slow_preset(Pace(0, 0.01), {}, 32, True)["rollout.envs"] == 64
    monkeypatch.setattr(pace, "usable_bytes", lambda: 1 << 20)
    assert slow_preset(Pace(0, 0.01), {}, 32, True) == {"launch.servers": 30, "rollout.envs": 32}
