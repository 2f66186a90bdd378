"""Damaged parcels, records and rings are refused or survived, and sound ones always pass."""

import re
from contextlib import closing, suppress
from functools import cache
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sparring.services.dispatcher.core import Dispatcher

from sparring.acting.actors import PolicyActor
from sparring.data.batch import gather
from sparring.data.inspection import Inspection
from sparring.data.layout import STEP, Layout
from sparring.data.ring import Ring
from sparring.envs.find import make_env
from sparring.envs.gymnasium_list import GymnasiumList
from sparring.errors import InputError
from sparring.training.trainer import Trainer
from sparring.transport.meter import Meter
from sparring.transport.parcels import BadParcelError, compress, raw_rows
from sparring.transport.wire.coordinator_pb2 import Assignment, Report
from sparring.transport.wire.samples_pb2 import Parcel
from tests import probe_games, test_roles
from tests.games import named
from tests.playing import config_of, job_of, record
from tests.test_cores import Pipeline
from tests.test_ring import drain, open_exchange

CONFIGS = {
    "plain": config_of(rollout__length=4),
    "recurrent pointer": config_of(
        probe_games.named("Tallest"), net__core="gru", net__core_size=4, rollout__length=4
    ),
    "roles": config_of(f"{test_roles.__file__}:Errands", rollout__length=4),
}
EDITS = st.lists(
    st.tuples(st.integers(0, 1 << 20), st.binary(min_size=1, max_size=12)), min_size=1, max_size=6
)


def edited(data, edits):
    data = bytearray(data)
    for place, patch in edits:
        start = place % len(data)
        data[start : start + len(patch)] = patch[: len(data) - start]
    return bytes(data)


@cache
def played(name):
    env = make_env(config := CONFIGS[name], 2)
    trainer = Trainer(config, env.spec)
    actor = PolicyActor(
        {role: each.policy for role, each in trainer.roles.items()}, np.random.SeedSequence(0)
    )
    layout = Layout(env.spec, config.net.state_width)
    return trainer, layout, Inspection(env.spec, layout, 4), record(env, 7, 4, actor)[0]


@settings(max_examples=300)
@given(st.lists(st.integers(0, 4), min_size=1, max_size=12), st.booleans())
def test_the_inspection_accepts_exactly_the_grammar_of_unrolls(kinds, recurrent):
    spec = make_env(config_of(named("Counter")), 1).spec
    layout = Layout(spec, int(recurrent))
    layout.columns(rows := layout.allocate(len(kinds)))["kind"] = kinds
    is_sound = re.fullmatch(f"(3{{{layout.state_rows}}}0{{1,3}}[12])+", "".join(map(str, kinds)))
    assert (Inspection(spec, layout, 3).steps_of(rows) is not None) == bool(is_sound)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", CONFIGS)
@given(EDITS)
def test_damaged_rows_are_refused_or_leave_the_weights_finite(name, edits):
    trainer, layout, inspection, rows = played(name)
    assert inspection.steps_of(rows).tolist() == np.flatnonzero(layout.columns(rows)["kind"] == STEP).tolist()
    damaged = layout.from_bytes(edited(rows.tobytes(), edits))
    if (steps := inspection.steps_of(damaged)) is not None:
        trainer.update(gather(layout, [(damaged, steps)]), 1)
    assert all(np.isfinite(array).all() for array in trainer.weights().values())


@settings(max_examples=300)
@given(EDITS, st.integers(0, 40), st.booleans())
def test_a_damaged_parcel_is_refused_or_gives_the_rows_that_it_names(edits, cut, compressed):
    trainer, layout, _, rows = played("plain")
    receiver = Dispatcher(job_of(CONFIGS["plain"], trainer.checkpoint(0).header.spec), Meter())
    payload = compress(rows.tobytes()) if compressed else rows.tobytes()
    parcel = Parcel(steps=layout.count_steps(rows), rows=len(rows), payload=payload, compressed=compressed)
    assert raw_rows(parcel, receiver) == rows.tobytes()
    parcel.payload = edited(payload, edits)[: len(payload) - cut]
    with suppress(BadParcelError):
        assert len(raw_rows(parcel, receiver)) == rows.nbytes


@settings(max_examples=300)
@given(EDITS, st.sampled_from([1, 2]))
def test_a_ring_with_a_damaged_table_goes_on(tmp_path_factory, edits, reuse):
    with closing(open_exchange(path := tmp_path_factory.mktemp("ring") / "ring", reuse=reuse)) as exchange:
        for _ in range(3):
            exchange.put(bytes(50), 1, 0)
        with path.open("r+b") as file:
            table = edited(file.read(64 + 4 * 48), edits)
            file.seek(0)
            file.write(table)
        for _ in range(500):  # A record may have been given as many as 64 uses.
            exchange.put(b"sound", 1, 0)
            if (taken := exchange.take()) and bytes(taken.payload) == b"sound":
                return
            assert not taken or len(taken.payload) <= 1000
        pytest.fail("the ring is stuck")


def test_a_holder_that_is_frozen_keeps_nobody_waiting_for_the_ring(tmp_path):
    exchange = open_exchange(tmp_path / "ring")
    exchange.put(b"first", 1, 0)
    with closing(Ring(tmp_path / "ring")) as frozen, frozen.locked():
        assert exchange.put(b"second", 1, 0) is exchange.take() is None
    assert drain(exchange) == [(b"first", True)]


def test_a_pool_whose_learner_is_frozen_in_the_ring_makes_a_new_one(monkeypatch):
    monkeypatch.setattr("sparring.services.memory_pool.core._FROZEN_READER_S", 0)
    with closing(Pipeline(learner__batch=2)) as pipeline:
        pipeline.pool.describe(report := Report())
        with closing(Ring(Path(report.ring))) as frozen, frozen.locked():
            pipeline.pool.step()
            pipeline.pool.describe(report)
            pipeline.learner.follow(Assignment(ring=report.ring))
            pipeline.send(0, 0)
            assert pipeline.train()["steps_trained"] == 2


def test_the_learner_refuses_a_record_that_is_not_what_its_header_says():
    with closing(Pipeline(learner__batch=2)) as pipeline:
        assert pipeline.pool.offer(
            Parcel(steps=2, rows=3, payload=pipeline.pool.layout.allocate(3).tobytes()), 0
        )
        pipeline.send(0, 0)
        totals = pipeline.train()
    assert (totals["refused_malformed"], totals["steps_dropped_refused"], totals["steps_trained"]) == (
        1,
        2,
        2,
    )


def test_a_final_observation_outside_its_space_is_the_games_fault():
    class Overshooting(gymnasium.Env):
        observation_space = action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            return 0, {}

        def step(self, action):
            return 2, 0, False, True, {}

    with pytest.raises(InputError, match="observation holds 2, which is outside its space"):
        record(GymnasiumList([Overshooting()]), 1)
