import hashlib
import os
import random
import shutil
import subprocess
import sys
import time
from collections import Counter, deque
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.config.schema import Pool
from sparring.data.exchange import Exchange
from sparring.data.flow import Flow
from sparring.data.ring import SLOTS, Ring, create_ring
from sparring.data.scratch import Scratch, sweep
from sparring.errors import InputError
from tests.running import wait_until


def open_exchange(path, steps=4, capacity=1000, record_bytes=100, **pool):
    if not path.exists():
        create_ring(path, capacity)
    return Exchange(path, Pool(**pool), Flow(1, 1, 1, record_bytes, steps, capacity), row_bytes=1)


def drain(exchange):
    return [(bytes(payload), first) for payload, first, _ in iter(exchange.take, None)]


@given(st.lists(st.binary(min_size=1, max_size=40) | st.none(), max_size=80))
def test_the_ring_behaves_like_a_queue(tmp_path_factory, operations):
    create_ring(path := tmp_path_factory.mktemp("ring") / "ring", 100)
    model = deque()
    with closing(Ring(path)) as writer, closing(Ring(path)) as reader:
        for payload in operations:
            if payload is None and model:
                assert bytes(reader.use(reader.tail)) == model.popleft()
                reader.release_spent()
            elif payload:
                assert writer.fits(len(payload)) == (sum(map(len, model)) + len(payload) <= 100)
                if writer.fits(len(payload)):
                    writer.append(payload, 1, 0, quota=1)
                    model.append(payload)
            assert reader.entries()["size"].tolist() == list(map(len, model))


def test_records_are_served_by_generation_time_and_a_full_ring_waits(tmp_path):
    exchange = open_exchange(tmp_path / "ring", steps=3)
    assert [exchange.put(b"%d" % at, 1, at) for at in (2, 3, 1, 4)] == [0, 0, 0, None]
    assert drain(exchange) == [(b"1", True), (b"2", True), (b"3", True)]
    assert exchange.put(b"4", 1, 4) == 0


def test_overwrite_drops_the_oldest_and_serves_the_newest(tmp_path):
    exchange = open_exchange(tmp_path / "ring", steps=6, when_full="overwrite")
    assert [exchange.put(b"%d" % at, 2, at) for at in range(5)] == [0, 0, 0, 2, 2]
    assert [payload for payload, _ in drain(exchange)] == [b"4", b"3", b"2"]


def test_many_tiny_records_fill_the_table_not_the_memory(tmp_path):
    exchange = open_exchange(tmp_path / "ring", steps=10**6, capacity=10**5)
    assert [exchange.put(b"x", 1, 0) for _ in range(SLOTS + 1)] == [0] * SLOTS + [None]


@given(st.sampled_from([1, 1.5, 3]), st.randoms())
def test_reuse_is_held_and_never_deadlocks(tmp_path_factory, reuse, randomness):
    with closing(open_exchange(tmp_path_factory.mktemp("ring") / "ring", 20, 400, reuse=reuse)) as exchange:
        uses = Counter()
        for number in range(80):
            payload = bytes([number]) * randomness.randint(20, 100)  # So the ring holds 20 at most.
            # Generation times in any order, as from machines whose clocks disagree.
            while exchange.put(payload, 1, randomness.random()) is None:
                record, first, _ = exchange.take()
                assert first == (uses[record[0]] == 0)
                uses[record[0]] += 1
    assert sum(uses[number] for number in range(40)) == 40 * reuse


def checked_record(number):
    body = number.to_bytes(8, "little") + random.Random(number).randbytes(64) * (1 + number * 7919 % 3000)
    return hashlib.md5(body).digest() + body


def hammer(path, side, first_number):
    """Runs in a process of its own, until it is killed."""
    exchange = open_exchange(Path(path), 10**6, record_bytes=200_000, when_full="overwrite")
    records = [checked_record(int(first_number) + i) for i in range(20)]
    os.write(1, b".")
    while True:
        for record in records:
            exchange.put(record, 1, time.time()) if side == "writer" else exchange.take()


def test_no_torn_record_whichever_side_is_killed(tmp_path):
    exchange = open_exchange(path := tmp_path / "ring", 10**6, 700_000, 200_000, when_full="overwrite")
    randomness, seen = random.Random(0), 0
    for turn in range(8):
        code = "import sys, tests.test_ring; tests.test_ring.hammer(*sys.argv[1:])"
        sides = [
            subprocess.Popen([sys.executable, "-c", code, path, side, str(20 * turn)], stdout=subprocess.PIPE)
            for side in ["writer"] + ["reader"] * (turn % 2)
        ]
        assert all(side.stdout.read(1) for side in sides)
        taken = [exchange.take() for _ in range(randomness.randint(50, 500))]
        for side in sides:
            side.kill()
            side.communicate()
        for payload in [bytes(each[0]) for each in taken if each] + [
            payload for payload, _ in drain(exchange)
        ]:
            assert payload == checked_record(int.from_bytes(payload[16:24], "little"))
            seen += 1
        # The dead held no lock, and left the ring in order.
        assert exchange.put(b"after", 1, 0) is not None
        assert drain(exchange) == [(b"after", True)]
    assert seen


def test_a_ring_too_large_for_shared_memory_is_refused(shm):
    needed = shutil.disk_usage(shm).total * 2
    with pytest.raises(InputError, match=r"needs [\d,]+ bytes in .*, which has [\d,]+ free.*--shm-size"):
        create_ring(shm / "ring", needed)
    assert not list(shm.iterdir())


def test_only_a_dead_owners_scratch_folder_is_swept(shm):
    code = "from sparring.data.scratch import Scratch; s = Scratch(); input()"
    with closing(Scratch()) as mine:
        owner = subprocess.Popen([sys.executable, "-c", code], stdin=subprocess.PIPE)
        wait_until(lambda: len(list(shm.glob("sparring*"))) == 2)
        sweep()
        assert len(list(shm.iterdir())) == 2
        owner.kill()
        owner.communicate()
        sweep()
        assert list(shm.iterdir()) == [mine.path]
