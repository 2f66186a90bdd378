"""What the learners really trained on, from the records that `traps` keeps."""

from itertools import pairwise

import numpy as np

import sparring
from sparring.league.store import read_table

VERSION = np.dtype([(name, "f8") for name in ("at", "incarnation", "version", "newest_step_at", "torn")])


def _read(folder, suffix, dtype):
    files = [path.read_bytes() for path in folder.glob(f"*.{suffix}")]
    return np.frombuffer(b"".join(data[: len(data) - len(data) % dtype.itemsize] for data in files), dtype)


def versions(folder):
    """One for each learner that had steps in a version, by time."""
    found = _read(folder, "versions", VERSION)
    return found[found["at"].argsort()]


def outage_s(trained, began, ended):
    """Until a step played after the fault was trained on, or the longest pause after that if it is longer."""
    fresh = trained["at"][(trained["newest_step_at"] > began) & (trained["at"] <= ended)]
    return float(np.diff(fresh, prepend=began).max())


def most_learning_lost_s(trained):
    """The longest stretch of one incarnation's training that the next did not start from."""
    runs = [trained[trained["incarnation"] == each] for each in np.unique(trained["incarnation"])]
    lost = [0.0]
    for old, new in pairwise(runs):
        undone = old["at"][old["version"] >= new["version"].min()]
        lost.append(np.ptp(undone) if len(undone) else 0)
    return max(lost)


def check_steps(folder):
    """Returns how many were trained on."""
    serials = np.sort(_read(folder, "serials", np.dtype("f8")))
    assert not versions(folder)["torn"].any(), "a torn step was trained on"
    assert np.diff(serials).all(), "a step was trained on twice"
    return len(serials)


def check_league(run, pair_episodes):
    """Nobody beats `perfect` or loses to `hopeless`, and no result has counted twice."""
    table = read_table(run / "league.sqlite")
    points, episodes = table.between("perfect", "hopeless")
    assert points == episodes > 0
    for name, player in table.players.items():
        assert np.isfinite(player.elo)
        for other in table.players:
            points, episodes = table.between(name, other)
            assert 0 <= points <= episodes <= pair_episodes + 1, (name, other, points, episodes)
            assert other != "perfect" or points <= episodes / 2
            assert other != "hopeless" or points >= episodes / 2
    for snapshot in table.snapshots():
        assert sparring.load(run / "snapshots" / snapshot.source).steps_trained == snapshot.steps
