"""The hops and the blob service, over real gRPC on loopback."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from types import SimpleNamespace

import grpc
import lz4.block
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from sparring.services.dispatcher.core import Dispatcher

from sparring.data.spaces import describe
from sparring.errors import InputError
from sparring.transport.background import background
from sparring.transport.blob_service import BlobService, Downloader, DownloadError
from sparring.transport.blobs import CHUNK_BYTES, Blob, BlobStore
from sparring.transport.core import Role
from sparring.transport.credentials import Credentials
from sparring.transport.intake import Intake
from sparring.transport.member import Member
from sparring.transport.meter import Meter, steps_held
from sparring.transport.parcels import raw_rows
from sparring.transport.rpc import Client, Server
from sparring.transport.sender import Sender
from sparring.transport.wire.blobs_pb2 import ChunkRequest
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from sparring.transport.wire.coordinator_pb2 import Assignment, Peer
from sparring.transport.wire.samples_pb2 import Parcel, Receipt
from sparring.transport.wire.samples_pb2_grpc import IntakeStub, add_IntakeServicer_to_server
from tests.games import ANY, Counter
from tests.playing import config_of, job_of
from tests.running import wait_until

TOKEN = Credentials("secret")


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


def serve(stack, add, servicer):
    server = stack.enter_context(closing(Server("127.0.0.1:0", TOKEN, Meter())))
    add(servicer, server.grpc)
    server.start()
    return server.address()


def new_dispatcher(clock=lambda: 0):
    member = Member(Role.DISPATCHER)
    member.core = Dispatcher(job_of(config_of(), describe(ANY, Counter.action_space)), member.meter, clock)
    return member


def parcel_for(member, steps=3, **fields):
    payload = os.urandom((steps + 1) * member.core.layout.row_bytes)
    header = {"run_id": "run", "sender": "me", "receiver": member.id, "sequence": 1, "payload": payload}
    header["layout"] = member.core.layout.fingerprint
    return Parcel(**{"steps": steps, "rows": steps + 1, **header, **fields})


@pytest.fixture
def hop(stack):
    member = new_dispatcher()
    address = serve(stack, add_IntakeServicer_to_server, Intake(member))

    def send(parcel, token=TOKEN):
        with closing(Client(address, token)) as client:
            return IntakeStub(client.channel).Send(parcel, metadata=client.auth, timeout=10).stored

    return SimpleNamespace(member=member, address=address, send=send)


def code_of(call):
    with pytest.raises(grpc.RpcError) as error:
        call()
    return error.value.code()


def test_everything_but_health_needs_the_token(hop):
    parcel = parcel_for(hop.member)
    for token in ("", "wrong"):
        assert (
            code_of(lambda token=token: hop.send(parcel, Credentials(token)))
            is grpc.StatusCode.UNAUTHENTICATED
        )
    with closing(Client(hop.address, Credentials(""))) as client:
        assert code_of(lambda: IntakeStub(client.channel).Send(parcel)) is grpc.StatusCode.UNAUTHENTICATED
        health = health_pb2_grpc.HealthStub(client.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health_pb2.HealthCheckResponse.SERVING
    assert steps_held(hop.member.meter.totals()) == 0


def test_no_token_no_listening_beyond_loopback():
    with pytest.raises(InputError, match="set SPARRING_TOKEN"):
        Server("0.0.0.0:0", Credentials(""), Meter())


def test_two_servers_never_share_a_port(hop):
    with pytest.raises(InputError, match="in use"):
        Server(hop.address, TOKEN, Meter())


def test_a_retry_is_stored_once(hop):
    assert [hop.send(parcel_for(hop.member, sequence=number)) for number in (1, 1, 2)] == [True] * 3
    assert hop.member.meter.totals()["steps_received"] == 6


def test_a_full_receiver_holds_its_senders_back(hop):
    core = hop.member.core
    assert hop.send(parcel_for(hop.member, core.flow.parcel_rows))
    assert not hop.send(parcel_for(hop.member, sequence=2))
    assert core.outgoing(0).steps == core.flow.parcel_rows
    assert hop.send(parcel_for(hop.member, sequence=2))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"run_id": "another"}, "other_run"),
        ({"layout": 1}, "other_game"),
        ({"payload": b"short"}, "malformed"),
        ({"generated_at": float("nan")}, "malformed"),
        ({"rows": 2**31}, "oversized_or_cut"),
        ({"compressed": True}, "malformed"),
        ({"compressed": True, "payload": lz4.block.compress(b"short", store_size=False)}, "malformed"),
        ({"compressed": True, "payload": lz4.block.compress(bytes(10**7), store_size=False)}, "malformed"),
    ],
    ids=range(8),
)
def test_a_wrong_parcel_is_refused_and_counted(hop, fault, reason):
    assert code_of(lambda: hop.send(parcel_for(hop.member, **fault))) is grpc.StatusCode.INVALID_ARGUMENT
    assert hop.member.meter.totals() == {f"refused_{reason}": 1}
    assert hop.send(parcel_for(hop.member))


def test_a_dispatcher_packs_by_deadline_and_compresses():
    now = SimpleNamespace(s=0)
    member = new_dispatcher(lambda: now.s)
    parcels = [parcel_for(member, 50, generated_at=at) for at in (7, 5)]
    parcels[1].payload = bytes(len(parcels[1].payload))
    assert all(member.core.offer(parcel, 0) for parcel in parcels)
    assert member.core.outgoing(0) is None
    now.s = 1
    pack = member.core.outgoing(0)
    assert (pack.steps, pack.generated_at) == (100, 5)
    assert raw_rows(pack, member.core) == parcels[0].payload + parcels[1].payload
    assert len(pack.payload) < 1.1 * len(parcels[0].payload)


@pytest.mark.parametrize("answers", [True, False])
def test_a_parcel_in_doubt_never_goes_to_another_receiver(stack, hop, answers):
    asked = threading.Event()

    def refuse(request, context):
        asked.set()
        return Receipt(stored=False) if answers else context.abort(grpc.StatusCode.UNAVAILABLE, "cut")

    first = Peer(id="first", address=serve(stack, add_IntakeServicer_to_server, SimpleNamespace(Send=refuse)))
    source = new_dispatcher()
    source.core.follow(Assignment(send_to=[first], parcel_rows=1))
    source.core.offer(parcel_for(source), 0)
    with background(lambda done: Sender(source, TOKEN).run(source.core, done)):
        wait_until(asked.is_set)
        source.core.follow(Assignment(send_to=[Peer(id=hop.member.id, address=hop.address)], parcel_rows=1))
        wait_until(lambda: steps_held(source.meter.totals()) == 0)
    assert steps_held(hop.member.meter.totals()) == (3 if answers else 0)


def test_a_receiver_without_room_holds_up_no_other(stack, hop):
    full = SimpleNamespace(Send=lambda request, context: Receipt(stored=False))
    receivers = [Peer(id="full", address=serve(stack, add_IntakeServicer_to_server, full))]
    receivers.append(Peer(id=hop.member.id, address=hop.address))
    source = new_dispatcher()
    source.core.follow(Assignment(send_to=receivers, parcel_rows=1))
    with background(lambda done: Sender(source, TOKEN).run(source.core, done)):
        for _ in range(10):
            assert source.core.offer(parcel_for(source), 30)
        wait_until(lambda: steps_held(hop.member.meter.totals()) >= 27)
    assert steps_held(source.meter.totals()) == 0 and not source.report().complaints


def test_a_sender_complains_of_a_receiver_that_is_gone(tmp_path):
    source = new_dispatcher()
    source.core.follow(Assignment(send_to=[Peer(id="gone", address=f"unix:{tmp_path}/gone")], parcel_rows=1))
    source.core.offer(parcel_for(source), 0)
    with background(lambda done: Sender(source, TOKEN).run(source.core, done)):
        assert set(wait_until(lambda: source.report().complaints)) == {"gone"}


def blob_source(stack):
    service = BlobService(Meter())
    address = serve(stack, add_BlobsServicer_to_server, service)
    return service.open("run"), stack.enter_context(closing(Downloader(address, TOKEN, "run")))


def test_a_relay_passes_chunks_on_as_they_arrive(stack):
    (origin, from_origin), (relay, from_relay), leaf = blob_source(stack), blob_source(stack), BlobStore()
    whole = Blob.of(data := os.urandom(5 * CHUNK_BYTES + 7), stamp=3)
    arriving = Blob(whole.name, 3, whole.size)
    origin.add_chunk(arriving, whole.chunks[0])

    def follow(downloader, store):
        while not store.weights:
            downloader.newer_weights(store)

    with ThreadPoolExecutor() as threads:
        downloads = [threads.submit(follow, from_origin, relay), threads.submit(follow, from_relay, leaf)]
        assert leaf.read(ChunkRequest(newer_than=0), 30).data == whole.chunks[0]
        assert relay.weights is None
        for chunk in whole.chunks[1:]:
            origin.add_chunk(arriving, chunk)
    assert [download.result() for download in downloads] == [None, None]
    assert (leaf.weights.stamp, leaf.weights.data()) == (3, data)


def test_a_started_download_outlives_newer_weights_and_memory_stays_flat():
    store, first = BlobStore(), Blob.of(bytes(2 * CHUNK_BYTES))
    store.publish(first)
    for version in range(1, 1000):
        store.publish(Blob.of(b"%d" % version, version))
        assert store.read(ChunkRequest(name=first.name, index=1), 0).size == first.size
    assert store.read(ChunkRequest(newer_than=0), 0).data == b"999"
    assert store.read(ChunkRequest(name=Blob.of(b"990", 990).name), 0) is None


@pytest.mark.parametrize("damage", [{"chunks": [b"weighty"]}, {"stamp": 1 << 60}])
def test_corrupt_weights_are_neither_used_nor_relayed(stack, damage):
    (origin, downloader), store = blob_source(stack), BlobStore()
    origin.publish(replace(Blob.of(b"weights", 1), **damage))
    with pytest.raises(DownloadError, match="does not match its hash"):
        downloader.newer_weights(store)
    assert store.weights is None and not store.read(ChunkRequest(newer_than=0), 0).name
