"""What `football` does without gfootball's engine."""

import sys

import numpy as np
import pytest

import sparring
from sparring.games.football import engine
from sparring.games.football.actions import Action, on_side, toward
from sparring.games.football.features import PLAYER_FEATURES, Owner, legal_actions, observe
from sparring.games.football.position import NOBODY, Control, Mode, Player, Position
from sparring.games.football.rewards import CHECKPOINT, Rewards

STRIKER = Control(0, 1, Action.TOP_RIGHT, sprinting=True, dribbling=False, kick=Action.SHOT, kick_age=2)


def position_of(**changes):
    """The left's striker has the ball. The rival next to it has been sent off."""
    places = {(0, True): -54, (0, False): 30 + 4j, (1, True): 53 + 1j, (1, False): 33 + 8j}
    players = [Player(*kind, complex(place), 1 - 2j, True, False, 0.1) for kind, place in places.items()]
    players.append(Player(1, False, 31 + 4j, 0j, False, True, 0.2))
    return Position(players, 31 + 4j, 3 + 1j, 0.1, 0, 1, Mode.NORMAL, (0, 0), 100, [])._replace(**changes)


def test_without_the_engine_the_error_says_how_to_install_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "gfootball_engine", None)
    engine.library.cache_clear()
    with pytest.raises(sparring.InputError, match=r"needs gfootball's engine .* `make football`"):
        sparring.train("football", run_dir=tmp_path / "run", serial=True)


def test_a_seat_sees_the_pitch_from_its_player():
    rows, facts, situation = observe(position_of(score=(2, 3)), STRIKER, timed=True)
    assert (facts.ball_x, facts.ball_y, facts.rival_x, facts.rival_y) == (1, 0, 3, 4)
    assert (facts.keeper_x, facts.keeper_y, facts.lead, facts.steps_left) == (23, -3, -1, 100)
    assert situation == (Mode.NORMAL, Owner.ME, Action.TOP_RIGHT, 4)
    columns = dict(zip(PLAYER_FEATURES, np.reshape(rows, (5, -1)).T.tolist(), strict=True))
    assert (columns["playing"], columns["is_me"]) == ([1, 1, 1, 1, 0], [0, 1, 0, 0, 0])
    assert [columns[name][3] for name in ("bearing_x", "bearing_y", "nearness_to_me")] == [0.6, 0.8, 0.5]


def test_the_right_side_sees_what_the_left_would_in_its_place():
    left = position_of(score=(2, 3))
    players = [p._replace(side=1 - p.side, place=-p.place, velocity=-p.velocity) for p in left.players]
    right = left._replace(players=players, ball=-left.ball, ball_velocity=-left.ball_velocity, score=(3, 2))
    mirrored = STRIKER._replace(side=1, direction=Action.BOTTOM_LEFT)
    assert observe(right, mirrored, timed=True) == observe(left, STRIKER, timed=True)
    for offset in (1, 1j, -2 + 0.1j, -2 - 0.1j, 1 - 1j):
        assert on_side(1, toward(offset)) == toward(-offset)


@pytest.mark.parametrize(
    ("changes", "legal"),
    [
        ({}, {"SHOT", "SHORT_PASS", "DRIBBLE"}),
        ({"owner": NOBODY}, {"SHOT", "SHORT_PASS"}),
        ({"owner": NOBODY, "ball": 0j}, set()),
        ({"owner": 0}, set()),
        ({"owner": 3}, {"SLIDING"}),
    ],
)
def test_masks_follow_the_ball(changes, legal):
    mask = legal_actions(*observe(position_of(**changes), STRIKER, timed=True)[1:])
    asked = ("SHOT", "SHORT_PASS", "DRIBBLE", "SLIDING", "SPRINT", "RELEASE_SPRINT", "BUILTIN_AI")
    assert {name for name in asked if mask[Action[name]]} == legal | {"RELEASE_SPRINT"}


def test_each_checkpoint_pays_once_between_goals():
    rewards = Rewards(position_of(ball=23 + 0j))  # The left's rings are two metres apart.
    for changes, full_time, (goal, win, rings) in [
        ({"ball": 25 + 0j, "owner": NOBODY}, False, (0, 0, 0)),
        ({"ball": 23 + 0j}, False, (0, 0, 0)),
        ({"ball": 54 + 0j, "owner": NOBODY}, False, (0, 0, 0)),  # A shot from the start.
        ({"ball": 30.5 + 0j}, False, (0, 0, 3)),
        ({"ball": 52 + 6j, "owner": NOBODY}, False, (0, 0, 0)),
        ({"ball": 20 + 0j}, False, (0, 0, 0)),
        ({"ball": 52 + 4j, "owner": NOBODY}, False, (0, 0, 3)),
        ({"ball": -16 + 0j, "owner": 3}, False, (0, 0, -8)),
        ({"score": (1, 0), "ball": 0j}, False, (1, 0, 13 + 13)),
        ({"score": (1, 0), "ball": 27.5 + 0j}, False, (0, 0, 8)),
        ({"score": (1, 1), "ball": 0j}, False, (-1, 0, -32)),
        ({"score": (1, 2), "ball": 0j}, True, (-1, -1, -32)),
    ]:
        earned = rewards.earned(position_of(**changes), full_time)
        assert earned == pytest.approx((goal, win, rings * CHECKPOINT)), changes
