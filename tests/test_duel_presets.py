import pytest

import sparring
from sparring.config.layers import merge
from sparring.envs.presets import probe
from sparring.games.duel.constants import LAST_STEP, RESPAWN_GROWTH, RESPAWN_STEPS


def preset_of(game):
    return merge(probe(merge({"game": game}))[1], {"game": game})


@pytest.mark.parametrize("game", ["duel", "duel-paper"])
def test_a_preset_meets_no_bot_and_keeps_the_steps_before_the_longest_death(game):
    config = preset_of(game)
    assert config.league.opponents == []
    versions_per_step = 2 * config.rollout.envs * config.launch.servers / config.learner.batch
    assert (RESPAWN_STEPS + RESPAWN_GROWTH * LAST_STEP) * versions_per_step < config.pool.max_lag / 2


def test_the_papers_size_trains_and_plays_the_small_ones_game(tmp_path):
    settings = {"learner.batch": 64, "rollout.envs": 16, "eval.against": [], "league.rating_share": 0}
    run = sparring.train(
        "duel-paper", run_dir=tmp_path, steps=100, settings=settings, serial=True, quiet=True
    )
    observations, infos = sparring.make("duel").reset(seed=0)
    _, state = sparring.load(run).act(observations["blue"], mask=infos["blue"]["action_mask"])
    assert state.shape == (2 * 1024,) and state.any()
    assert preset_of("duel-paper").learner.batch == 4096
