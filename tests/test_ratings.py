"""The league's maths: results, ratings, matchmaking and the table on disk."""

import sqlite3
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.arena.intervals import share_interval
from sparring.config.schema import League
from sparring.data.spec import GameSpec
from sparring.errors import InputError
from sparring.league.matchmaking import is_mastered, most_redundant, opponent_odds
from sparring.league.outcome import duels, places, score
from sparring.league.ratings import elo_change, expected_score
from sparring.league.store import read_table, write_table
from sparring.league.table import Player, Table

NAN = np.nan


def spec_of(*teams):
    return GameSpec(observations=(), actions=(), seats=len(teams), teams=teams)


def table_of(names, kind="snapshot"):
    return Table({name: Player(name, kind, name) for name in names}, anchor=names[0])


@pytest.mark.parametrize(
    ("ranks", "returns", "margin", "expected"),
    [
        ([0, 1], [-5, 100], 0, 1),  # The env's own outcome outweighs any shaped reward.
        ([1, 1], [7, 0], 0, 0.5),
        ([2, 1], [0, 0], 5, 0),
        ([NAN, NAN], [3, 2], 0, 1),
        ([NAN, NAN], [3, 2], 1, 0.5),
        ([NAN, NAN], [0, 1.01], 1, 0),
        ([NAN, NAN], [0.1 + 0.2, 0.3], 0, 0.5),
        ([NAN, NAN], [2e-12, 1e-12], 0, 1),
    ],
)
def test_ranks_decide_and_otherwise_returns(ranks, returns, margin, expected):
    results = duels(spec_of(0, 1), np.array([ranks], float), np.array([returns], float), margin)
    assert results[0].tolist() == [[0.5, expected], [1 - expected, 0.5]]


def test_a_team_has_its_best_rank_or_its_mean_return():
    ranks, returns = np.array([[3, NAN, 0, 1], [NAN] * 4]), np.array([[0, 0, 0, 9], [1, 1, 1, 2]], float)
    assert duels(spec_of(0, 0, 0, 1), ranks, returns, 0)[:, 0, 1].tolist() == [1, 0]


@given(st.lists(st.integers(0, 3), min_size=2, max_size=6), st.data())
def test_the_score_is_the_share_of_opponents_outranked(ranks, data):
    spec, count = spec_of(*range(len(ranks))), data.draw(st.integers(1, len(ranks) - 1))
    ours = np.arange(len(ranks))[None] < count
    scored = score(spec, duels(spec, np.array([ranks], float), np.zeros(ours.shape), 0), ours, ~ours)
    pairs = [(a < b) + (a == b) / 2 for a in ranks[:count] for b in ranks[count:]]
    assert scored.scores[0] == pytest.approx(sum(pairs) / len(pairs))
    assert scored.wins[0] == (min(ranks[:count]) < min(ranks[count:]))


def test_every_team_takes_every_place():
    assert places(spec_of(0, 0, 1, 2), np.arange(3)).tolist() == [[0, 0, 1, 2], [2, 2, 0, 1], [1, 1, 2, 0]]


def test_elo_by_the_book():
    assert [elo_change(1500, 1500, result) for result in (1, 0.5, 0)] == [16, 0, -16]
    assert expected_score(400) == pytest.approx(10 / 11)
    assert elo_change(0, 400, 1) == pytest.approx(32 * 10 / 11)


@pytest.mark.parametrize("pairs", ["all", "neighbours"])
def test_ratings_recover_known_strengths(pairs):
    strengths = dict(zip("abcdefg", [0, -300, 150, 400, 420, 700, 1000], strict=True))
    table, random = table_of(list(strengths), "bot"), np.random.default_rng(0)
    for first, second in combinations(strengths, 2):
        lead = strengths[first] - strengths[second]
        if pairs == "all" or abs(lead) <= 300:
            table.record(first, second, random.binomial(4000, 1 / (1 + 10 ** (-lead / 400))), 4000)
    table.refit()
    assert table.players["a"].elo == 0
    assert {name: player.elo for name, player in table.players.items()} == pytest.approx(strengths, abs=25)


def test_the_latest_rating_follows_a_known_strength():
    table, random = table_of(["a"]), np.random.default_rng(0)
    for _ in range(200):
        table.record_latest("a", random.binomial(50, 0.76), 50)
    assert table.latest_elo == pytest.approx(200, abs=25)


def test_ratings_stay_finite_and_ordered_without_a_single_upset():
    table = table_of([*"abcd", "unplayed"], "bot")
    table.players["unplayed"].elo = 123
    for weaker, stronger in combinations("abcd", 2):
        table.record(stronger, weaker, 1000, 1000)
    table.refit()
    ratings = [table.players[name].elo for name in "abcd"]
    assert ratings == sorted(set(ratings)) and ratings[-1] < 10_000
    assert table.players["unplayed"].elo == pytest.approx(123)


@pytest.mark.parametrize("scores", [[0, 0, 0], [1, 1, 1], [0, 1, 1]])
def test_prioritised_odds_are_defined_at_the_extremes(scores):
    odds = opponent_odds(np.array(scores, float), League(uniform=0))
    assert odds.tolist() == pytest.approx([1, 0, 0] if scores == [0, 1, 1] else [1 / 3] * 3)


def test_odds_mix_uniform_and_prioritised():
    odds = opponent_odds(np.array([0.5, 0.75]), League(uniform=0.1, prioritized=0.3))
    assert odds.tolist() == pytest.approx([0.25 * 0.5 + 0.75 * 0.8, 0.25 * 0.5 + 0.75 * 0.2])


def test_old_results_against_the_latest_policy_fade():
    table = table_of(["a"])
    table.record_latest("a", 100_000, 100_000)
    for _ in range(12):
        table.record_latest("a", 0, 50)
    assert table.players["a"].our_score < 0.05


def test_the_pool_is_mastered_only_when_each_member_is_played_and_beaten():
    table, settings = table_of(["a", "b"]), League(pair_episodes=10, admit_score=0.6)
    table.record_latest("a", 90, 100)
    table.record_latest("b", 5, 5)
    assert not is_mastered(table.rated(), settings)
    table.record_latest("b", 5, 15)
    assert not is_mastered(table.rated(), settings)
    table.record_latest("b", 20, 20)
    assert is_mastered(table.rated(), settings)


def hands_table(hands):
    table = table_of([f"{hand} {number}" for number, hand in enumerate(hands)])
    for first, second in combinations(table.players, 2):
        won = ("RPS".index(first[0]) - "RPS".index(second[0]) + 1) % 3 / 2
        table.record(first, second, 100 * won, 100)
    table.refit()
    return table


def test_a_full_pool_keeps_one_of_each_style_whatever_their_age():
    table = hands_table("RPSSSSSS")
    while len(table.players) > 4:
        table.remove(most_redundant(table).name)
    assert list(table.players) == ["R 0", "P 1", "S 6", "S 7"]
    assert len(table.results) == 6


def test_a_cycle_is_named_and_noise_is_not():
    assert hands_table("RPS").cycles() == [("S 2", "P 1", "R 0")]
    table = table_of(["a", "b", "c"])
    for pair in ("ab", "bc", "ca"):
        table.record(*pair, 55, 100)
    assert table.cycles() == []


def test_a_table_comes_back_from_disk(tmp_path):
    table, path = hands_table("RPS"), tmp_path / "league.sqlite"
    table.players["'); DROP TABLE players; --"] = Player(
        "'); DROP TABLE players; --", "bot", "x", rated=False
    )
    table.record_latest("R 0", 3, 4)
    for table.admitted in (1, 2):
        write_table(path, table)
        assert read_table(path) == table and list(read_table(path).players) == list(table.players)


def test_a_damaged_or_newer_table_is_refused(tmp_path):
    write_table(path := tmp_path / "league.sqlite", Table())
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(InputError, match="format 99"):
        read_table(path)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged"):
        read_table(path)


@pytest.mark.parametrize("chance", [0.02, 0.5, 0.95])
def test_the_interval_of_a_share_covers_the_truth(chance):
    samples = np.random.default_rng(0).random((1000, 40)) < chance
    covered = [low <= chance <= high for low, high in map(share_interval, samples)]
    assert 0.93 <= np.mean(covered) < 1


def test_a_team_without_a_rank_does_not_void_the_others_ranks():
    results = duels(spec_of(0, 1, 2), np.array([[0, 1, NAN]]), np.array([[0.0, 5, 1]]), 0)[0]
    assert (results[0, 1], results[1, 2], results[0, 2]) == (1, 1, 0)


def test_a_new_opponents_rating_does_not_drag_the_latest_policys_along():
    table = table_of(["a", "b"])
    table.record("b", "a", 760, 1000)
    table.refit()
    table.latest_elo, table.players["weak"] = 250, Player("weak", "bot", "weak")
    table.record("a", "weak", 990, 1000)
    table.refit()
    assert table.latest_elo == pytest.approx(250, abs=1) and table.players["weak"].elo < -700


def test_a_new_snapshot_and_the_latest_policy_keep_their_rating_until_it_has_met_everyone():
    table = table_of(["weak", "old"])
    table.record("old", "weak", 990, 1000)
    table.refit()
    old = table.players["old"]
    table.players["new"] = new = Player("new", "snapshot", "new", elo=old.elo + 50)
    table.latest_elo = old.elo + 60
    table.record("new", "weak", 6, 6)  # Alone, this says 450.
    table.record("old", "weak", 910, 1000)
    table.refit()
    assert old.elo == pytest.approx(400 * np.log10(1900 / 100), abs=2)
    assert (new.elo - old.elo, table.latest_elo - old.elo) == pytest.approx((50, 60))
    table.record("new", "old", 760, 1000)
    table.refit()
    assert (new.elo - old.elo, table.latest_elo - old.elo) == pytest.approx((200, 210), abs=1)
