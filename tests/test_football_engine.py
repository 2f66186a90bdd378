"""`football` on gfootball's engine. `make test-football` builds that, and runs these."""

import base64
import io
from contextlib import closing
from importlib.resources import files

import numpy as np
import psutil
import pytest
from PIL import Image

import sparring
from sparring.acting.actors import RandomActor
from sparring.acting.play import HOME, Play
from sparring.envs.find import make_env
from sparring.games.football import game
from sparring.games.football.actions import DIRECTIONS, Action, toward
from sparring.games.football.features import PLAYER_FEATURES, Facts, Situation
from sparring.games.football.match import SET_PIECE_STEPS
from sparring.games.football.rewards import CHECKPOINT, CHECKPOINTS
from sparring.games.football.spec import ACTION, FACTS, PLAYERS, SITUATION
from sparring.league.store import read_table
from tests.playing import config_of
from tests.running import wait_until
from tests.test_pages import browser, tab, visit  # noqa: F401

pytestmark = pytest.mark.football
EMPTY_GOAL, ONE_A_SIDE = "academy_empty_goal_close", "1_vs_1_easy"


def started(games=1, seed=0, **game_args):
    (env := game.make_batch(games, **game_args)).reset(np.random.SeedSequence(seed))
    return closing(env)


def press(env, action, steps=1):
    for _ in range(steps):
        env.step({ACTION.name: np.broadcast_to(action, env.acting.shape)})


def facts_of(env, seat=0):
    return Facts(*env.observations[FACTS.name][0, seat])


def situation_of(env, seat=0):
    return Situation(*env.observations[SITUATION.name][0, seat])


def played(env, *bots):
    """One episode, with a bot for each side."""
    play = Play(env, {side: game.bots[name](env, None) for side, name in enumerate(bots)})
    play.players[:] = env.spec.seat_teams
    return wait_until(play.step, pause_s=0)


def test_check_finds_no_problem():
    result = sparring.check("football", 2, settings={"game_args": {"scenario": "5_vs_5", "steps": 30}})
    assert (result["problems"], result["notes"], result["seats"]) == ([], [], 2)


@pytest.mark.parametrize(
    ("game_args", "message"),
    [
        ({"scenario": "empty_goal"}, "must be one of .*academy_empty_goal,"),
        ({"scenario": "5_vs_5", "players": 5}, "players must be a whole number from 1 to 4 in 5_vs_5"),
        ({"opponents": True}, "opponents must be a whole number"),
        ({"level": 1}, r"does not take game_args\.level"),
    ],
)
def test_wrong_game_args_are_named(game_args, message):
    with pytest.raises(sparring.InputError, match=message):
        sparring.make("football", **game_args)


@pytest.mark.parametrize("rendering", [{}, {"render_mode": "ansi"}])
def test_it_plays_as_a_pettingzoo_env(rendering):
    with closing(sparring.make("football", scenario=ONE_A_SIDE, opponents=0, steps=10, **rendering)) as env:
        observations, _ = env.reset(seed=0)
        assert env.observation_space("left").contains(observations["left"])
        assert env.step({"left": Action.RIGHT})[0]["left"]["situation"][2] == Action.RIGHT
        clock = [Facts(*env.step({"left": Action.IDLE})[0]["left"]["facts"]).steps_left for _ in range(9)]
        assert clock == list(range(8, -1, -1)) and not env.agents


def test_each_direction_takes_either_sides_player_where_it_sees_it():
    with started(scenario="5_vs_5", players=4) as env:
        for direction in DIRECTIONS:
            env.reset(np.random.SeedSequence(direction))
            press(env, direction, steps=8)
            for seat in (3, 7):  # Defenders: the engine draws the players near the ball toward it.
                facts = facts_of(env, seat)
                assert toward(complex(facts.velocity_x, facts.velocity_y)) == direction
                assert situation_of(env, seat).direction == direction
        controlled = env.observations[PLAYERS.name][0, :, :, PLAYER_FEATURES.index("is_me")].argmax(1)
        assert controlled.tolist() == [1, 2, 3, 4, 6, 7, 8, 9]
        press(env, Action.RELEASE_DIRECTION)
        assert situation_of(env).direction == Action.IDLE


def test_directions_hold_after_half_time():
    with started(steps=60, players=11) as env:
        press(env, Action.TOP, steps=29)
        press(env, Action.RELEASE_DIRECTION, steps=7)
        before = [facts_of(env, seat) for seat in (2, 13)]
        assert all(facts.x < 0 for facts in before)
        press(env, Action.BOTTOM_LEFT, steps=12)
        for seat, earlier in zip((2, 13), before, strict=True):
            assert facts_of(env, seat).x < earlier.x - 1 and facts_of(env, seat).y > earlier.y + 1


def test_every_scenario_gives_its_seat_a_player_and_goes_on():
    names = [file.stem for file in files("gfootball.scenarios").glob("[0-9a]*.py")]
    assert len(names) == 18
    for name in names:
        with started(scenario=name) as env:
            assert env.scene(0)["seats"][0] >= 0, name
            press(env, Action.IDLE)
            assert not env.over[0], name


def test_a_seed_repeats_and_each_game_has_its_own_stream():
    def balls(seed):
        with started(2, seed, scenario="5_vs_5") as env:
            press(env, Action.BUILTIN_AI, steps=40)
            return [tuple(env.scene(number)["ball"]) for number in range(2)]

    first = balls(1)
    assert len({*first, *balls(2)}) == 4 and balls(1) == first


def test_a_drill_terminates_at_a_goal_and_is_truncated_at_its_time_limit():
    with started(scenario=EMPTY_GOAL, steps=30) as env:
        ended = played(env, "striker")
        assert (
            ended.terms[0, 0] == pytest.approx([1, 0, CHECKPOINTS * CHECKPOINT])
            and env.info("goals")[0, 0] == 1
        )
        assert env.terminated.all() and not env.truncated.any()
        press(env, Action.LEFT, steps=30)
        assert env.truncated.all() and not env.terminated.any()
        assert env.final_observations[FACTS.name][0, 0, 0] < facts_of(env).x - 3


def test_a_drill_ends_when_the_keeper_has_the_ball():
    with started(scenario="academy_run_to_score_with_keeper") as env:
        env.restarts = False
        wait_until(lambda: press(env, Action.RIGHT) or env.over[0], pause_s=0)
        assert env.terminated.all() and env.scene(0)["score"] == [0, 0]
        assert abs(env.scene(0)["ball"][0]) < 55


@pytest.mark.parametrize("side", [0, 1])
def test_a_match_is_ranked_by_its_score(side):
    with started(scenario=ONE_A_SIDE, steps=300) as env:
        ended = played(env, *np.roll(["striker", "idle"], side))
        lead = (env.info("goals") - env.info("goals_conceded"))[0, side]
        assert lead > 0 and ended.ranks[0].tolist() == [side, 1 - side]
        assert ended.terms[0, side, :2].tolist() == [lead, 1] and not ended.terms.sum(1).any()
        assert env.terminated.all() and ended.lengths.tolist() == [[300, 300]]


def test_a_set_piece_that_nobody_takes_is_taken_for_them():
    with started(scenario="5_vs_5") as env:
        wait_until(lambda: press(env, Action.TOP) or situation_of(env).mode, pause_s=0)
        press(env, Action.IDLE, steps=SET_PIECE_STEPS - 1)
        assert situation_of(env).mode
        assert any(press(env, Action.IDLE) or not situation_of(env).mode for _ in range(60))


def test_killing_a_simulator_costs_one_episode():
    config = config_of(
        "football", game_args={"scenario": ONE_A_SIDE, "steps": 60}, rollout__isolation="process"
    )
    before = set(psutil.Process().children())
    with closing(make_env(config, 2)) as env:
        env.reset(seeds := np.random.SeedSequence(0))
        play = Play(env, {HOME: RandomActor(env.spec, seeds)})
        wait_until(lambda: [play.step()] and play.lengths.min() > 0, pause_s=0)
        victim, bystander = set(psutil.Process().children()) - before
        victim.kill()
        crashed, finished = [], set()
        while len(finished) < 2:
            ended = wait_until(play.step, pause_s=0)
            crashed += ended.games[ended.crashed].tolist()
            finished |= set(ended.games[~ended.crashed].tolist())
            assert (ended.lengths[~ended.crashed] == 60).all()
        assert len(crashed) == 1 and bystander.is_running()


def test_self_play_matches_go_through_the_league_and_are_rated(tmp_path):
    settings = {
        "game_args.steps": 20,
        "rollout.isolation": "none",
        "rollout.envs": 2,
        "rollout.length": 16,
        "learner.batch": 128,
        "league.pair_episodes": 1,
        "league.rating_share": 0.5,
        "league.max_wait_s": 2,
        "league.size": 3,
        "eval.episodes": 1,
    }
    sparring.train("football", run_dir=tmp_path, steps=768, settings=settings, serial=True, quiet=True)
    table = read_table(tmp_path / "league.sqlite")
    assert table.between("builtin", "striker")[1] and table.between("idle", "striker")[1]
    assert any(snapshot.episodes for snapshot in table.snapshots())
    net = sparring.load(tmp_path).config.net
    assert net.transformer and net.pairs and net.value_heads["next_goal"].ends_at == ["goal"]


def test_the_replay_follows_the_ball(tmp_path, visit):  # noqa: F811
    settings = {"game_args.scenario": EMPTY_GOAL}
    page = visit(sparring.watch("striker", tmp_path / "replay.html", game="football", settings=settings))

    def ball_is_at_the_start():
        picture = base64.b64decode(
            page.evaluate("document.querySelector('canvas').toDataURL()").split(",")[1]
        )
        return Image.open(io.BytesIO(picture)).getpixel((590 + 419, 456))[:3] == (255, 255, 255)

    assert ball_is_at_the_start()
    page.keyboard.press("End")
    wait_until(lambda: not ball_is_at_the_start(), timeout_s=10)


def test_each_side_has_one_colour_however_many_seats(tmp_path, visit):  # noqa: F811
    settings = {"game_args": {"scenario": "5_vs_5", "players": 2, "steps": 10}}
    page = visit(sparring.watch("idle", tmp_path / "replay.html", game="football", settings=settings))
    styles = [card.get_attribute("style") for card in page.locator(".seat").all()]
    assert styles == ["--seat: #3f8cff"] * 2 + ["--seat: #f58a2e"] * 2


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_staggered_matches_end_one_after_another_and_the_next_is_whole(isolation):
    config = config_of(
        "football", game_args={"scenario": ONE_A_SIDE, "steps": 40}, rollout__isolation=isolation
    )
    with closing(make_env(config, 2)) as env:
        env.reset(np.random.SeedSequence(0))
        env.stagger()
        play, lengths = Play(env, {HOME: game.bots["idle"](env, None)}), ([], [])
        while min(map(len, lengths)) < 2:
            endings = wait_until(play.step, pause_s=0)
            for number, length in zip(endings.games, endings.lengths[:, 0], strict=True):
                lengths[number].append(length)
    assert [each[:2] for each in lengths] == [[40, 40], [20, 40]]
