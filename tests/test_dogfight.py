"""The dogfight's rules, sensors, missile and pilots. JSBSim itself and plain geometry are the oracles."""

import math
import re
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

import sparring
from sparring.acting.play import HOME, Play
from sparring.envs.find import make_env
from sparring.games.dogfight import fight as rules
from sparring.games.dogfight import game, standing
from sparring.games.dogfight.acmi import write_acmi
from sparring.games.dogfight.controls import Order, Stick, steer, stick_of
from sparring.games.dogfight.fight import Fight
from sparring.games.dogfight.jet import Jet
from sparring.games.dogfight.missile import Missile
from sparring.games.dogfight.sensing import Body, axes_of, sight
from sparring.games.dogfight.spec import Rules
from tests.playing import config_of
from tests.running import assert_balanced, metrics, wait_until

LEVEL = [20, 18, 20, 10]
NORTH, EAST, SOUTH = 0, math.pi / 2, math.pi


def staged(red, heading=NORTH, altitude=6000, **chosen):
    """Blue flies north from the origin. Red is at this north, east and height above it."""
    fight = Fight(Rules(**chosen), np.random.default_rng(0))
    fight.jets[0].start(0, 0, altitude, NORTH, 240)
    fight.jets[1].start(red[0], red[1], altitude + red[2], heading, 240)
    fight._look()
    return fight


def flying(north, east, altitude, heading, speed=250.0, roll=0.0):
    axes = axes_of(roll, 0, heading)
    return Body((north, east, -altitude), tuple(speed * part for part in axes[0]), axes)


@pytest.mark.parametrize(
    ("game_args", "seen", "sizes"),
    [
        ({}, 15, (41, 41, 41, 30)),
        ({"task": "missile"}, 21, (41, 41, 41, 30, 2)),
        ({"task": "missile", "controls": "autopilot"}, 21, (15, 11, 6, 2)),
    ],
)
def test_the_spaces(game_args, seen, sizes):
    env = sparring.make("dogfight", **game_args)
    assert env.reset(seed=0)[0].keys() == {"blue", "red"}
    spec = game.describe(**game_args)
    assert (spec.observations[0].shape, spec.actions[0].sizes) == ((seen,), sizes)
    assert stick_of([0, 20, 40, 29]) == (-1, 0, 1, 1)


@pytest.mark.filterwarnings("ignore:the matrix subclass")
def test_a_jet_flies_as_bare_jsbsim_does_and_reads_its_instruments_rightly(capfd):
    jet, bare, random = Jet(), Jet(), np.random.default_rng(0)
    for each in (jet, bare):
        each.start(3000, -2000, 6000, 1.0, 250)
    assert jet.body.place == pytest.approx((3000, -2000, -6000), abs=1) and jet.own.speed == pytest.approx(
        250
    )
    assert jet.simulator["gear/gear-pos-norm"] == 0 and jet.simulator["propulsion/engine/thrust-lbs"] > 0
    for entry in bare.simulator.query_property_catalog("/enabled").splitlines():
        bare.simulator[entry.split()[0]] = 1
    for _ in range(60):
        before, stick = jet.body, Stick(*random.uniform((-1, -1, -1, 0), (1, 0.2, 1, 1)))
        jet.fly(stick)
        for name, position in stick._asdict().items():
            bare.simulator[f"fcs/{name}-cmd-norm"] = position
        for _ in range(12):
            bare.simulator.run()
        assert jet.own.altitude == pytest.approx(bare.simulator["position/h-sl-ft"] * 0.3048, abs=1e-3)
        np.testing.assert_allclose(jet.body.axes, bare.simulator.get_propagate().get_Tl2b().A, atol=1e-6)
        moved = np.subtract(jet.body.place, before.place) / 0.2
        np.testing.assert_allclose(moved, np.add(jet.body.velocity, before.velocity) / 2, atol=0.6)
        assert jet.own.levelled(*jet.own[5:8])[2] == pytest.approx(jet.body.velocity[2])
    assert jet.simulator.get_sim_time() == pytest.approx(12) and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("roll", "other", "expected"),
    [
        (0, flying(300, 300, 6000, NORTH, 200), (-50, 0, 45, 135, 424.26, 90)),
        (0, flying(0, -400, 6300, EAST), (0, 300, 90, 36.87, 500, -53.13)),
        (math.pi / 2, flying(-300, 300, 6000, SOUTH), (0, 0, 135, 135, 424.26, 0)),
    ],
)
def test_a_sighting_by_hand(roll, other, expected):
    own = flying(0, 0, 6000, NORTH, roll=roll)
    seen = sight(own, other)
    assert np.array(seen) * [1, 1, *[180 / math.pi] * 2, 1, 180 / math.pi] == pytest.approx(
        expected, abs=0.01
    )
    assert np.array(seen.direction()) @ own.axes * seen.range == pytest.approx(
        np.subtract(other.place, own.place)
    )


@pytest.mark.parametrize(
    ("red", "heading", "fates"),
    [
        ((900, 40, 0), NORTH, ["", "shot down"]),
        ((-900, 0, 40), NORTH, ["shot down", ""]),
        ((900, -48, 0), EAST, ["", "shot down"]),
        ((1100, 0, 0), NORTH, ["", ""]),
        ((900, 100, 0), NORTH, ["", ""]),
        ((900, 0, 100), NORTH, ["", ""]),
        ((900, 0, 0), SOUTH, ["", ""]),
    ],
)
def test_the_gun(red, heading, fates):
    fight = staged(red, heading)
    kills, deaths = np.array(fight.step([LEVEL, LEVEL]))[:, :2].T.tolist()
    assert fight.fates == fates and fight.over == any(fates)
    assert kills[::-1] == [bool(fate) for fate in fates] == [-death for death in deaths]


def test_the_floor_and_10_g_kill_and_the_enemy_gets_no_kill():
    low = staged((0, 5000, 2000), altitude=2490)
    assert np.array(low.step([LEVEL, LEVEL]))[:, :2].tolist() == [[0, -1], [0, 0]]
    fast = staged((0, 5000, 0), altitude=4000)
    fast.jets[0].start(0, 0, 4000, NORTH, 520)
    while not fast.over and fast.steps < 20:
        fast.step([[20, 0, 20, 29], LEVEL])
    assert low.fates == fast.fates == ["crashed", ""] and fast.jets[0].load > 10


def test_the_dense_rewards_sum_to_the_change_in_standing_so_no_circling_pays():
    fight = staged((3000, 1000, 0), altitude=4600)
    before = standing.aloft(fight.jets[0].own), standing.position(fight.enemies[0])
    total = np.sum([fight.step([[25, 14, 20, 20], LEVEL])[0] for _ in range(50)], axis=0)
    after = standing.aloft(fight.jets[0].own), standing.position(fight.enemies[0])
    assert total[2:] == pytest.approx(np.subtract(after, before)) and total[2:].all()
    fight = staged((3000, 1000, 0), altitude=8000)
    pushed = [fight.step([[20, 40, 20, 20], LEVEL])[0][2] for _ in range(8)]
    assert pushed[-1] == pytest.approx(0.01 * fight.jets[0].load) and pushed[-1] < -0.015


@pytest.mark.parametrize(("judge", "ranks"), [("kills", [0, 0]), ("returns", [np.nan] * 2)])
def test_the_time_limit_truncates_and_is_a_draw_unless_returns_judge(monkeypatch, judge, ranks):
    monkeypatch.setattr(rules, "MOST_STEPS", 3)
    envs = [game.make_batch(2, judge=judge) for _ in range(2)]
    envs[1].restarts = False
    for env in envs:
        env.reset(np.random.SeedSequence(1))
        for _ in range(3):
            env.step({"action": np.tile(LEVEL, (2, 2, 1))})
        assert env.over.all() and env.truncated.all() and not env.terminated.any()
        np.testing.assert_equal(env.ranks, [ranks] * 2)
    np.testing.assert_equal(envs[0].final_observations, envs[1].observations)
    assert envs[0].acting.all() and not envs[1].acting.any()
    assert len(np.unique([env.observations["observation"][..., 0] for env in envs])) == 8


def chase(north, heading, speed):
    """Whether it hits a target that flies straight, and the bearings of that from it."""
    missile, target = Missile(flying(0, 0, 6000, NORTH)), flying(north, 0, 6500, heading, speed)
    place, bearings = np.array(target.place), []
    while not missile.spent:
        before, place = place, place + 0.2 * np.array(target.velocity)
        if missile.chase(tuple(before), tuple(place), 0.2):
            return True, bearings
        bearings.append(math.atan2(*(place - missile.place)[1::-1]))
    return False, bearings


def test_a_missile_settles_on_a_constant_bearing_and_can_be_outrun():
    hit, bearings = chase(5000, EAST, 250)
    # Pure pursuit would swing round to the target's tail, at a bearing of 90°.
    assert hit and np.ptp(bearings[-20:-3]) < 0.1 and 0.1 < bearings[-3] < 0.6
    assert chase(7900, SOUTH, 400)[0] and chase(2000, NORTH, 400)[0] and not chase(7900, NORTH, 400)[0]


def test_a_launch_needs_a_lock_and_an_empty_sky_and_the_target_sees_it_coming():
    assert not staged((8100, 0, 0), task="missile").may_fire(0) and not staged((4000, 0, 0)).may_fire(0)
    fight = staged((4000, 1000, 0), task="missile")
    assert [fight.may_fire(0), fight.may_fire(1)] == [True, False]
    for _ in range(10):
        fight.step([[*LEVEL, 1]] * 2)
    blue, red = fight.observe()
    assert fight.missiles_left == [1, 2] and not any(blue[15:]) and 3000 < red[19] < red[13] - 200
    while not fight.over:
        fight.step([[*LEVEL, 0]] * 2)
    assert fight.fates == ["", "shot down"] and fight.enemies[0].range > 3000


@pytest.mark.parametrize(("heading", "altitude", "speed"), [(2.5, 7000, 200), (-1.0, 4500, 300), (0, 0, 340)])
def test_the_autopilot_reaches_what_it_is_told_but_stays_off_the_floor(heading, altitude, speed):
    (jet := Jet()).start(0, 0, 6000, NORTH, 240)
    for _ in range(250):
        turn = math.remainder(heading - jet.attitude[2], math.tau)
        jet.fly(steer(jet.own, Order(turn, altitude - jet.own.altitude, speed)))
        assert jet.own.altitude > 3000 and jet.load < 10
    assert abs(turn) < 0.02 and jet.own.altitude == pytest.approx(max(altitude, 3300), abs=60)
    assert jet.own.speed == pytest.approx(speed, abs=15)


@pytest.mark.parametrize("settings", [{}, {"game_args.controls": "autopilot", "game_args.task": "missile"}])
def test_pursue_shoots_down_straight(settings):
    result = sparring.evaluate("pursue", 2, against="straight", game="dogfight", settings=settings)
    assert result["win_rate"] == 1 and result["length_mean"] < 400
    assert {name: part["mean"] for name, part in result["info"].items()} == {"crashes": 0, "kills": 1}


def test_killing_a_simulators_process_costs_one_episode():
    with closing(make_env(config_of("dogfight", rollout__isolation="process"), 2)) as env:
        others = set(psutil.Process().children())
        env.reset(np.random.SeedSequence(0))
        (victim, survivor), crashes = set(psutil.Process().children()) - others, []
        play = Play(env, {HOME: game.bots["evade"](env, None)})

        def both_fly():
            crashes.extend(endings.games[endings.crashed] if (endings := play.step()) else ())
            return play.lengths.min() > 2

        wait_until(both_fly, pause_s=0)
        victim.kill()
        wait_until(lambda: both_fly() and crashes, pause_s=0)
        assert len(crashes) == 1 and survivor.is_running() and not victim.is_running()


def test_the_tacview_recording_holds_the_whole_fight(tmp_path):
    settings = {"game_args.task": "missile"}
    path = sparring.watch(
        "pursue", tmp_path / "f.acmi", against="straight", game="dogfight", settings=settings
    )
    lines = path.read_text().splitlines()
    assert lines[:2] == ["FileType=text/acmi/tacview", "FileVersion=2.2"]
    times = [float(line[1:]) for line in lines if line.startswith("#")]
    assert times == pytest.approx(0.2 * np.arange(len(times)))
    tracks = {
        number: np.array(
            [re.split("[|,]", line[4:])[:6] for line in lines if line[:2] == f"{number},"], float
        )
        for number in (1, 2, 3)
    }
    east, north = np.diff(tracks[2][:, :2], axis=0).T * 111_000  # Metres in a degree.
    assert np.hypot(east, north)[-1] / 0.2 == pytest.approx(240, abs=10) and len(tracks[1]) == len(times)
    assert math.degrees(math.atan2(east[-1], north[-1])) % 360 == pytest.approx(tracks[2][-1, 5], abs=1)
    assert tracks[3][-1, :3] == pytest.approx(tracks[2][-1, :3], rel=0.02, abs=0.001)
    assert "0,Event=Destroyed|2|" in lines and "Pilot=pursue" in lines[4] and "Weapon+Missile" in str(lines)


def test_a_players_name_cannot_add_to_the_recording():
    (env := game.make_batch(1)).reset(np.random.SeedSequence(0))
    lines = write_acmi([env.scene(0)], ["a,Color=Green\n-1", "b\\"]).decode().splitlines()
    assert len(lines) == 6 and lines[4].endswith(r"Pilot=a\,Color=Green -1") and lines[5].endswith("Pilot=b/")


def test_the_preset_trains_on_the_missile_task(tmp_path):
    settings = {"game_args.task": "missile", "rollout.envs": 2, "learner.batch": 64}
    run = sparring.train("dogfight", run_dir=tmp_path, steps=256, settings=settings, serial=True, quiet=True)
    assert_balanced(metrics(tmp_path)[-1])
    assert run.steps_trained >= 256 and sparring.load(run).act(np.zeros(21))[1] is not None


def test_wrong_arguments_and_a_missing_jsbsim_are_named(monkeypatch):
    with pytest.raises(sparring.InputError, match="task must be gun or missile, but is 'laser'"):
        sparring.make("dogfight", task="laser")
    with pytest.raises(sparring.InputError, match="it takes task, controls, judge"):
        sparring.make("dogfight", weapon="gun")
    monkeypatch.setitem(sys.modules, "jsbsim", None)
    with pytest.raises(sparring.InputError, match=r'pip install "\.\[dogfight\]"'):
        sparring.make("dogfight")


@pytest.mark.long
def test_an_evaluation_is_shared_among_the_cores_and_gathers_their_infos(monkeypatch):
    monkeypatch.setattr("sparring.arena.evaluation.usable_cores", lambda: 2)
    shared, two = (
        sparring.evaluate("random", 50, against="straight", game="dogfight", workers=workers)
        for workers in (None, 2)
    )
    assert shared == two and shared["info"]["crashes"]["mean"] == shared["loss_rate"] > 0.8


def test_jsbsim_need_not_be_in_this_pythons_own_site_packages(monkeypatch):
    monkeypatch.setattr("site.getsitepackages", list)
    assert Jet().simulator.get_model_name() == "f16"


@pytest.mark.parametrize("isolation", ["none", "process"])
def test_staggered_fights_reach_the_time_limit_one_after_another(isolation):
    with closing(make_env(config_of("dogfight", rollout__isolation=isolation), 2)) as env:
        env.reset(np.random.SeedSequence(0))
        env.stagger_phases[:] = 0.9, 0.99
        env.stagger()
        play, lengths = Play(env, {HOME: game.bots["straight"](env, None)}), {}
        while len(lengths) < 2:
            endings = wait_until(play.step, pause_s=0)
            lengths = dict(zip(endings.games, endings.lengths[:, 0], strict=True)) | lengths
    assert lengths == {0: 100, 1: 10}
