"""`rollout.isolation=process`."""

import os
import random
import re
import time
from contextlib import closing

import gymnasium
import numpy as np
import psutil
import pytest

import sparring
from sparring.acting.actors import RandomActor
from sparring.acting.play import HOME, Play
from sparring.acting.recorder import Recorder
from sparring.config.layers import resume
from sparring.data.layout import BOOTSTRAP, TERMINAL
from sparring.envs.find import make_env
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.envs.isolation.messages import outcome_arrays
from sparring.envs.presets import probe
from tests import seat_games
from tests.games import Counter, named
from tests.playing import config_of, unrolls
from tests.running import assert_balanced, members, metrics, wait_until

ISOLATED = {"rollout.isolation": "process"}


def isolated(game, games=1, **settings):
    return closing(make_env(config_of(game, rollout__isolation="process", **settings), games))


@pytest.mark.parametrize("game", ["Taxi-v4", seat_games.named("Staggered")])
def test_an_isolated_game_plays_as_it_does_in_the_process(game):
    with isolated(game) as env:
        plain = make_env(config_of(game), 1)
        env.reset(seeds := np.random.SeedSequence(3))
        plain.reset(np.random.SeedSequence(int(np.random.default_rng(seeds).integers(1 << 63))))
        actions = {
            leaf.name: np.zeros((1, env.spec.seats, *leaf.shape), leaf.dtype) for leaf in env.spec.actions
        }
        for _ in range(210):
            wait_until(lambda: env.step(actions) or env.acting.any(), pause_s=0)
            np.testing.assert_equal(outcome_arrays(env), outcome_arrays(plain))
            plain.step(actions)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("segfault", "killed by signal 11"), ("hang", "hung for longer"), ("raise", "exited with status 1")],
)
def test_only_the_game_that_fails_starts_again_and_its_seed_is_logged(tmp_path, caplog, capfd, fault, cause):
    arguments = {"fault": fault, "share": 0.01, "notes": str(tmp_path)}
    with isolated(named("Native"), 3, game_args=arguments, rollout__step_timeout_s=2) as env:
        env.reset(seeds := np.random.SeedSequence(0))
        before = set(psutil.Process().children())
        play = Play(env, {HOME: RandomActor(env.spec, seeds)}, recorder := Recorder(env.spec, 3, 8, 0))
        endings = wait_until(lambda: (ended := play.step()) and ended.crashed.any() and ended, pause_s=0)
        assert len(before - set(psutil.Process().children())) == endings.crashed.sum()
        assert np.isnan(endings.returns[endings.crashed]).all()
    assert cause in caplog.text and 'games.py", line' in capfd.readouterr().err
    assert (tmp_path / re.search(r"after seed (\d+)", caplog.text)[1]).exists()
    # The step before the crash is kept, and bootstraps. No unroll runs on into the next process's episode.
    found = {
        (*each["observation"][:-1, 0], each["kind"][-1])
        for each in unrolls(env.spec, np.concatenate(recorder.take_complete()))
    }
    assert (0, BOOTSTRAP) in found and found - {(0, BOOTSTRAP), (0, 1, 2, TERMINAL)} <= {
        (0, 1, BOOTSTRAP),
        (2, TERMINAL),
    }
    assert recorder.take_abandoned_count() == endings.crashed.sum()


def test_the_answer_of_a_game_that_dies_within_the_same_step_is_withdrawn(monkeypatch):
    with isolated("Taxi-v4", 2) as env:
        env.reset(np.random.SeedSequence(0))
        for wait in ("_FIRST_S", "_OTHERS_S"):
            monkeypatch.setattr(f"sparring.envs.isolation.env.{wait}", 60)
        env.step(actions := {"action": np.zeros((2, 1), int)})
        doomed, slow = (psutil.Process(process._process.pid) for process in env._processes)
        store = env._store
        monkeypatch.setattr(env, "_store", lambda *answer: (store(*answer), doomed.kill()))
        slow.suspend()
        env.step(actions)
        slow.resume()
        assert env.over.tolist() == env.crashed.tolist() == [True, False]
        assert not env.acting.any() and not env.rewards.any()


class Ahead(GymnasiumList):
    def stagger(self):
        for _ in range(int(4 * self.stagger_phases[0]) + 1):
            self.step({"action": np.zeros((1, 1), int)})


plays_ahead = sparring.Game(make_batch=lambda games: Ahead([gymnasium.make("Taxi-v4")]))


def test_a_game_that_staggers_by_playing_ahead_earns_nothing_by_it_however_late_its_owner_looks(caplog):
    with isolated(f"{__file__}:plays_ahead") as env:
        env.reset(np.random.SeedSequence(0))
        env.stagger()
        (process,), actions = env._processes, {"action": np.zeros((1, 1), int)}
        process.receive(process.connection.poll(60))
        process.connection.poll(60)
        process.due_at = 0
        process.receive(readable=True)
        assert process.due_at > time.monotonic()
        wait_until(lambda: env.step(actions) or env.acting.any(), pause_s=0)
        assert env.rewards.item() == 0
        wait_until(lambda: env.step(actions) or env.acting.any(), pause_s=0)
        assert env.rewards.item() == -1 and not caplog.text


def test_eval_plays_a_crashed_episode_again(caplog):
    result = sparring.evaluate(
        "random", 40, game=named("Native"), settings=ISOLATED | {"rollout.envs": 2, "game_args.share": 0.05}
    )
    assert (result["episodes"], result["return_min"], result["length_mean"]) == (40, 1, 3)
    assert "it starts again" in caplog.text


def test_a_game_that_always_crashes_is_a_named_error(monkeypatch):
    monkeypatch.setattr("sparring.envs.isolation.env._MAX_CRASHES", 1)
    settings = ISOLATED | {"rollout.envs": 1, "game_args.share": 1}
    with pytest.raises(sparring.RunError, match=r"games in a row crashed.*Segmentation fault"):
        sparring.evaluate("random", 1, game=named("Native"), settings=settings)


class Fragile(seat_games.Together):
    def step(self, actions):
        if random.random() < 0.001:
            os._exit(1)
        return super().step(actions)


@pytest.mark.long
def test_teams_are_inferred_from_isolated_play(caplog):
    spec, preset = probe(config_of(f"{__file__}:Fragile", rollout__isolation="process"))
    assert spec.teams == probe(config_of(seat_games.named("Together")))[0].teams
    assert "it starts again" in caplog.text and preset["rollout.envs"] == 8


@pytest.mark.parametrize(("given", "envs"), [({}, 8), ({"rollout.envs": 20}, 20)])
def test_a_run_that_is_resumed_with_isolation_plays_few_games(given, envs):
    assert resume(config_of(rollout__envs=512), ISOLATED | given).rollout.envs == envs


def test_a_games_wrong_input_stays_wrong_input():
    with pytest.raises(sparring.InputError, match="must return"):
        sparring.evaluate("random", 1, game=named("OldStep"), settings=ISOLATED)


def test_a_run_trains_through_segfaults_with_one_server_and_balanced_books(launcher, tmp_path):
    run, settings = tmp_path / "run", ["game_args.share=0.01", "rollout.envs=2", "learner.batch=64"]
    command = launcher.start(
        "train", named("Native"), "rollout.isolation=process", *settings, "--servers", 1, "--run-dir", run
    )
    wait_until(lambda: any(line["games_crashed"] > 2 and line["version"] for line in metrics(run)))
    command.process.terminate()
    assert "restarted" not in command.wait().out
    assert_balanced(last := metrics(run)[-1])
    assert last["dropped_by_reason"]["game_crashed"] == last["games_crashed"] and last["return_mean"] == 1
    wait_until(lambda: not launcher.survivors(), timeout_s=10)


def test_a_hung_game_dies_with_its_server(launcher, tmp_path):
    (notes := tmp_path / "notes").mkdir()
    settings = ["game_args.share=1", "game_args.fault=hang", f"game_args.notes={notes}", "rollout.envs=1"]
    run = tmp_path / "run"
    launcher.start(
        "train", named("Native"), "rollout.isolation=process", *settings, "--servers", 1, "--run-dir", run
    )
    wait_until(lambda: list(notes.iterdir()))
    server = psutil.Process(members(run, "ai-server")[0]["pid"])
    (game,) = server.children()
    server.kill()
    wait_until(lambda: game not in launcher.survivors(), timeout_s=10)


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_a_retired_game_is_stepped_no_more(isolation):
    with closing(
        make_env(config_of("CartPole-v1", rollout__isolation=isolation, rollout__native_vector=False), 2)
    ) as env:
        env.reset(seeds := np.random.SeedSequence(0))
        play, ended = Play(env, {HOME: RandomActor(env.spec, seeds)}), []
        (retired,) = wait_until(play.step, pause_s=0).games[:1]
        env.retire(np.array([retired]))
        while len(ended) < 5:
            ended.extend(wait_until(play.step, pause_s=0).games)
        assert ended == [1 - retired] * 5 and not play.lengths[retired].any()


wants_isolation = sparring.Game(make_batch=lambda games: GymnasiumList([Counter()]), preset=ISOLATED)


def test_make_does_not_isolate_a_game_whose_preset_asks_for_it():
    with closing(sparring.make(f"{__file__}:wants_isolation")) as env:
        assert all(info["acting"] for info in env.reset(seed=0)[1].values())
