"""The autoscaler against a simulated fleet, and the Kubernetes client against a stand-in for the API."""

import json
import random
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, pairwise

import pytest
from kubernetes.client import Configuration
from sparring.services.coordinator.autoscaler import Load, Totals
from sparring.services.coordinator.fleet import Fleet

from sparring.cluster.namespace import Namespace
from sparring.config.layers import merge
from sparring.config.schema import Autoscale
from sparring.errors import InputError
from tests.cluster import Cluster

HOUR = 3600


class World:
    """Learners that can use `need` servers, and pods that take 40 s to start. It is its own namespace."""

    def __init__(self, replicas=1, room=1000, most_servers=1000, overwrite=False, **settings):
        self.history, self.room, self.most_servers, self.overwrite = [replicas], room, most_servers, overwrite
        self.fleet = Fleet(self, Autoscale(**{"max_servers": 100} | settings))
        self.now, self.totals, self.asked = 0, Totals(0, 0, 0, 0, 0), deque([replicas], maxlen=40)

    def replicas(self, name):
        return self.history[-1]

    def scale(self, name, replicas):
        self.history.append(replicas)

    def read_map(self, name):
        return {}

    def run(self, seconds, need, growth=None):
        for _ in range(seconds):
            self.now += 1
            self.asked.append(self.history[-1])
            servers = min(*self.asked, self.room, self.most_servers)
            used = min(servers, wanted := need(self.now) if callable(need) else need)
            idle, thrown = (0, servers - used) if self.overwrite else (servers - used, 0)
            grown = growth or Totals(idle, 1 - used / wanted, used, used + thrown, thrown)
            self.totals = Totals(*map(sum, zip(self.totals, grown, strict=True)))
            self.fleet.step(False, Load(servers, self.most_servers, 1, 1, self.totals), self.now)
        return self.history[-1]


def turns(history):
    return len(list(groupby(b > a for a, b in pairwise(history)))) - 1


@pytest.mark.parametrize("need", [0.3, 1.1, 1.6, 2.4, 7, 30])
@pytest.mark.parametrize("start", [1, 100])
@pytest.mark.parametrize("overwrite", [False, True])
def test_it_settles_near_what_the_learners_can_use(need, start, overwrite):
    world = World(start, overwrite=overwrite)
    settled = world.run(HOUR // 4, need)
    assert 0.8 * need <= settled <= 1.25 * need + 1
    assert world.run(HOUR // 4, need) == settled and turns(world.history) <= 0


def test_noise_does_not_make_it_flap():
    draws = random.Random(0)
    noise = [draws.uniform(8, 12) for _ in range(4 * HOUR // 30 + 1)]
    world = World()
    world.run(4 * HOUR, lambda now: noise[now // 30])
    assert turns(world.history) <= 2


def test_a_load_that_swings_is_followed_ever_more_rarely():
    def need(now):
        return 4 if now // 300 % 2 else 16

    world = World()
    world.run(HOUR, need)
    assert turns(world.history) >= 2
    before = list(world.history)
    assert world.run(2 * HOUR, need) >= 13 and world.history == before


def test_it_keeps_within_its_limits():
    assert World(max_servers=5).run(HOUR, need=50) == 5
    assert World(20, max_servers=5).run(60, need=20) == 5
    assert World(20, min_servers=3).run(HOUR, need=0.5) == 3
    assert World(most_servers=6).run(HOUR, need=50) == 6
    assert World(room=4).run(HOUR, need=50) == 8  # Enough pending pods to make a cluster grow.
    with pytest.raises(InputError, match="min_servers may be at most"):
        merge({"game": "geese", "autoscale": {"min_servers": 3, "max_servers": 2}})


def test_it_leaves_alone_what_is_off_or_paused():
    assert World(3, max_servers=None).run(HOUR, need=50) == 3
    world = World(3)
    world.run(20, need=50)
    world.history.append(0)
    assert world.run(HOUR, need=50) == 0


@pytest.mark.parametrize(
    "growth",
    [Totals(8, 0, 0, 1, 0), Totals(0, 1, 0, 0, 0), Totals(7, 0.9, 1, 1, 0)],
    ids=["a frozen learner", "hung games", "a slow dispatcher"],
)
def test_a_fault_elsewhere_scales_nothing(growth):
    assert World(8).run(HOUR, need=8, growth=growth) == 8


def test_the_load_counts_only_servers_that_play(tmp_path):
    cluster = Cluster(tmp_path, rollout__length=32, learner__batch=512)
    learner, playing = cluster.join("learner", "learner"), cluster.join("ai-server", "playing")
    cluster.join("ai-server", "still making its games")
    assert cluster.core.load()[:3] == (0, 256 * 512 // 64, 0)
    learner.version = playing.version = 0
    playing.counters.update(idle_seconds=2, steps_generated=70)
    learner.counters.update(idle_seconds=3, versions=1)
    cluster.run(0.2)
    load = cluster.core.load()
    assert (load.servers, load.learners, load.totals) == (1, 1, Totals(2, 3, 1, 70, 0))


class Api(BaseHTTPRequestHandler):
    """Like the real one, it leaves out zeros and empty maps."""

    def do_GET(self):
        found = self.server.objects.get(self.path.split("/namespaces/ours/")[1])
        code = 403 if self.server.refusing else 404 if found is None else 200
        body = {
            key: kept for key, part in (found or {}).items() if (kept := {k: v for k, v in part.items() if v})
        }
        self.send_response(code)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def do_PATCH(self):
        assert self.headers["Content-Type"].endswith("merge-patch+json")
        for key, part in json.loads(self.rfile.read(int(self.headers["Content-Length"]))).items():
            self.server.objects[self.path.split("/namespaces/ours/")[1]].setdefault(key, {}).update(part)
        self.do_GET()

    def log_message(self, *_):
        pass


@pytest.fixture
def api():
    with ThreadingHTTPServer(("127.0.0.1", 0), Api) as server:
        sizes = {"ai-server": 4, "dispatcher": 1, "learner": 2}
        server.objects = {f"deployments/{name}/scale": {"spec": {"replicas": n}} for name, n in sizes.items()}
        server.objects |= {"configmaps/released-workers": {}, "secrets/token": {}}
        configuration = Configuration(f"http://127.0.0.1:{server.server_port}")
        configuration.proxy, server.refusing = None, False
        server.namespace = Namespace("ours", configuration)
        server.sizes = lambda: tuple(map(server.namespace.replicas, sizes))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


IDLE = Load(0, 1, 0, 0, Totals(0, 0, 0, 0, 0))


def start_coordinator(api, ended):
    Fleet(api.namespace, Autoscale()).step(ended, IDLE, 0)
    return api.sizes()


def test_workers_are_released_and_come_back_as_they_were(api):
    assert start_coordinator(api, ended=False) == (4, 1, 2)
    assert start_coordinator(api, ended=True) == start_coordinator(api, ended=True) == (0, 0, 0)
    api.namespace.scale("ai-server", 9)  # In readiness for more training.
    assert start_coordinator(api, ended=True) == (0, 0, 0)
    assert start_coordinator(api, ended=False) == (9, 1, 2)
    api.namespace.scale("learner", 0)  # A pause.
    assert start_coordinator(api, ended=False) == (9, 1, 0)


def test_a_refusal_is_shown_until_it_has_passed(api):
    fleet, api.refusing = Fleet(api.namespace, Autoscale()), True
    fleet.step(True, IDLE, 0)
    assert fleet.trouble == "cannot read deployment/ai-server in namespace ours: Forbidden; trying again"
    api.refusing = False
    fleet.step(True, IDLE, 5)
    assert (fleet.trouble, api.sizes()) == ("", (0, 0, 0))


def test_a_secret_is_filled_once(api, launcher, tmp_path):
    for value in ("first", "second"):
        api.namespace.fill_secret("token", "token", value)
    assert api.objects["secrets/token"] == {"data": {"token": "Zmlyc3Q="}}
    (tmp_path / "mine").write_text("chosen\n")
    (tmp_path / "empty").touch()
    launcher.start("secret", "mine", "empty", "new").wait()
    mine, empty, new = ((tmp_path / name).read_text() for name in ("mine", "empty", "new"))
    assert mine == "chosen\n" and len(empty) == len(new) == 48 and empty != new
