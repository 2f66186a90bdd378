"""What a service says about itself on its HTTP port."""

import time
from contextlib import closing

import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from prometheus_client.parser import text_string_to_metric_families
from sparring.services.coordinator.samples import run_samples

from sparring.data.exchange import Exchange
from sparring.data.flow import plan_flow
from sparring.data.layout import Layout
from sparring.data.ring import create_ring
from sparring.data.spaces import describe
from sparring.transport.blob_service import BlobService, Downloader
from sparring.transport.blobs import Blob, BlobStore
from sparring.transport.credentials import Credentials
from sparring.transport.meter import Meter
from sparring.transport.prometheus import Sample, serve_metrics
from sparring.transport.rpc import Client, Server
from sparring.transport.wire.blobs_pb2_grpc import add_BlobsServicer_to_server
from tests.cluster import Cluster
from tests.games import ANY, Counter
from tests.playing import config_of
from tests.running import get


@pytest.fixture
def server():
    with closing(Server("127.0.0.1:0", Credentials(""), Meter())) as server:
        yield server


def test_a_stuck_loop_is_dead_and_a_waiting_one_only_unready(server, monkeypatch):
    server.start()
    health, now = server.health, time.monotonic()
    address = f"127.0.0.1:{serve_metrics('127.0.0.1', 0, list, health)}"

    def answers(after_s):
        with monkeypatch.context() as patch, closing(Client(server.address(), Credentials(""))) as client:
            patch.setattr(
                "sparring.transport.health.time", type("Clock", (), {"monotonic": lambda: now + after_s})
            )
            check = health_pb2_grpc.HealthStub(client.channel).Check(health_pb2.HealthCheckRequest())
            return get(address, "/healthz")[0], get(address, "/readyz")[0], check.status == check.SERVING

    assert answers(after_s=590) == (200, 200, True)
    assert answers(after_s=700) == (503, 503, False)
    health.allow_for(longest_step_s=100)
    health.awaited = lambda: "the coordinator"
    assert answers(after_s=700) == (200, 503, True)
    assert get(address, "/readyz") == (503, "waiting for the coordinator\n")


def test_a_users_names_stay_text_in_labels(server):
    name = 'a "bot"}\\ 1\nsparring_fake 2 é'
    port = serve_metrics(
        "127.0.0.1", 0, lambda: [Sample("run_score", 0.5, {"opponent": name})], server.health
    )
    families = text_string_to_metric_families(get(f"127.0.0.1:{port}", "/metrics")[1])
    ours = [each[:3] for family in families for each in family.samples if each.name.startswith("sparring")]
    assert ours == [("sparring_run_score", {"opponent": name}, 0.5)]


def test_a_blobs_age_goes_with_it(server):
    add_BlobsServicer_to_server(blobs := BlobService(Meter()), server.grpc)
    server.start()
    (blob := Blob.of(b"weights", stamp=1)).born_at -= 1000
    blobs.open("run").publish(blob)
    with closing(Downloader(server.address(), Credentials(""), "run")) as downloader:
        assert downloader.newer_weights(store := BlobStore())
    assert 1000 < blob.age_s <= store.weights.age_s < 1100


def test_every_reason_for_a_drop_is_counted_from_zero_whoever_dropped(tmp_path):
    def drops():
        return {
            labels["reason"]: n for name, n, labels in run_samples(cluster.core) if name == "run_drops_total"
        }

    cluster = Cluster(tmp_path)
    assert list(drops().values()) == [0] * 8
    cluster.join("ai-server", "server", counters={"steps_dropped_non_finite": 7})
    del cluster.reports["server"]
    cluster.run(6)
    assert drops()["non_finite"] == sum(drops().values()) == 7


def test_no_bottleneck_is_named_while_a_side_is_missing(tmp_path):
    cluster = Cluster(tmp_path)
    learner, _ = cluster.join("learner", "learner"), cluster.join("ai-server", "server")
    for version in range(1, 4):
        learner.counters.update(versions=version, idle_seconds=version)
        cluster.run(2)
    assert cluster.core.line["bottleneck"] == "ai-server"
    del cluster.reports["server"]
    cluster.run(7)
    assert cluster.core.line["bottleneck"] is None


def test_a_ring_fills_from_nothing_to_one(tmp_path):
    config, layout = config_of(), Layout(describe(ANY, Counter.action_space))
    create_ring(tmp_path / "ring", (flow := plan_flow(config, layout)).ring_bytes)
    with closing(Exchange(tmp_path / "ring", config.pool, flow, layout.row_bytes)) as exchange:
        exchange.full_steps, levels = 8, [exchange.level()]
        for steps in (2, 7):
            exchange.put(b"rows", steps, 0)
            levels.append(exchange.level())
    assert levels == [(0, 0), (2, 0.25), (9, 1)]
