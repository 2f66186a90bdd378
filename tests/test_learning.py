"""Default settings learn. `make test-learning` prints how well, or how soon."""

import time

import pytest

import sparring
from tests.running import metrics, wait_until
from tests.tictactoe import chance_of_losing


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


@pytest.mark.learning
def test_tictactoe_stops_losing_to_a_perfect_player(tmp_path):
    run = sparring.train("classic/tictactoe-v3", run_dir=tmp_path, minutes=3, quiet=True)
    print(
        f"\n{run.steps_trained:,} steps: chance of losing {(chance := chance_of_losing(sparring.load(run)))}"
    )
    assert chance == 0


@pytest.mark.learning
def test_connect_four_beats_random_play(tmp_path):
    run = sparring.train("classic/connect_four-v3", run_dir=tmp_path, minutes=2, quiet=True)
    win_rate = sparring.evaluate(run, 2000, against="random")["win_rate"]
    print(f"\n{run.steps_trained:,} steps: win rate {win_rate}")
    assert win_rate >= 0.95


@pytest.mark.learning
def test_simple_tag_improves_for_both_sides(tmp_path):
    run = sparring.train("mpe2:mpe/simple_tag-v4", run_dir=tmp_path, minutes=3, quiet=True)
    before, after = (
        sparring.evaluate(player, 2000, against="random", game="mpe2:mpe/simple_tag-v4")["by_role"]
        for player in ("random", run)
    )
    print(f"\n{run.steps_trained:,} steps: returns against random play from {before} to {after}")
    assert len(after) == 2
    assert all(after[role]["return_ci95"][0] > before[role]["return_ci95"][1] for role in after)


@pytest.mark.learning
@pytest.mark.parametrize("learners", [1, 2])
def test_geese_beats_greedy_after_two_minutes(tmp_path, learners):
    run = sparring.train("geese", run_dir=tmp_path, minutes=2, learners=learners, quiet=True)
    score = sparring.evaluate(run, 2000, against="greedy")["score"]
    print(f"\n{run.steps_trained:,} steps: score {score}")
    assert score >= 0.88


@pytest.mark.learning
def test_duel_beats_normal_with_every_hero_after_15_minutes(tmp_path):
    run = sparring.train("duel", run_dir=tmp_path, minutes=15, quiet=True)
    win_rates = [
        sparring.evaluate(run, 200, against="normal", settings={"game_args.heroes": hero})["win_rate"]
        for hero in ("knight", "mage", "ranger")
    ]
    print(f"\n{run.steps_trained:,} steps: win rates {win_rates}")
    assert min(win_rates) >= 0.9
