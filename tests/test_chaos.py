"""A short `make chaos`. How soon training resumes is left to that, as it depends on the machine."""

import random
from contextlib import closing

import numpy as np
import pytest

from tests.chaos import audit
from tests.chaos.faults import KILL, STOP, Fault
from tests.chaos.harness import Chaos


@pytest.mark.long
def test_a_run_survives_a_series_of_faults(tmp_path):
    with closing(Chaos(tmp_path, random.Random(0), servers=2, dispatchers=1, learners=2)) as chaos:
        for fault in (
            Fault("memory-pool", STOP, "ring_write"),
            Fault("coordinator", KILL, "checkpoint_write"),
            Fault("dispatcher", KILL),
            Fault("learner", KILL, half_the_servers_too=True),
        ):
            chaos.strike(fault)
        assert chaos.finish()["steps lost"] > 0


def records(folder, serials, *versions):
    (folder / "1.serials").write_bytes(np.float64(serials).tobytes())
    (folder / "1.versions").write_bytes(np.float64(versions).tobytes())
    return folder


@pytest.mark.parametrize(("serials", "torn", "message"), [([3, 1, 3], 0, "twice"), ([3, 1, 2], 1, "torn")])
def test_the_audit_finds_what_it_looks_for(tmp_path, serials, torn, message):
    with pytest.raises(AssertionError, match=message):
        audit.check_steps(records(tmp_path, serials, (0, 1, 1, 0, torn)))


def test_the_audit_times_an_outage_and_a_rollback(tmp_path):
    before = [(at, 1, at, at, 0) for at in range(10)]
    after = [(13, 2, 6, 9, 0), (15, 2, 7, 14, 0)]  # The first holds only steps from before the fault.
    trained = audit.versions(records(tmp_path, [], *before, *after))
    assert (audit.outage_s(trained, 9.5, 20), audit.most_learning_lost_s(trained)) == (5.5, 3)
