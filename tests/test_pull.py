import json
import os
import random
import resource
import shutil
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from sparring.services.coordinator.copies import Copies

import sparring
from sparring.league.store import read_table, write_table
from sparring.runs.files import write_atomically
from sparring.runs.folder import RunFolder
from sparring.transport.credentials import Credentials
from sparring.transport.meter import Meter
from sparring.transport.rpc import Server
from sparring.transport.wire.folder_pb2 import OpenRequest
from sparring.transport.wire.folder_pb2_grpc import add_FolderServicer_to_server
from tests.running import wait_until

GEESE = Path(__file__).parent / "formats" / "1" / "geese"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


class Origin(Copies):
    """Lets a test act between the listing and each part."""

    def before_read(self, request):
        pass

    def Read(self, request, context):
        self.before_read(request)
        return super().Read(request, context)


@pytest.fixture
def origin(tmp_path):
    folder = RunFolder(shutil.copytree(GEESE, tmp_path / "there"))
    folder.make_subfolders()
    (folder.logs / "länge one.log").write_bytes(random.Random(0).randbytes(5_000_000))
    (folder.logs / "empty.log").touch()
    origin = Origin(folder, folder.read_progress().run_id, threading.Lock())
    with closing(Server("127.0.0.1:0", Credentials(""), Meter())) as server:
        add_FolderServicer_to_server(origin, server.grpc)
        server.start()
        origin.address, origin.folder = server.address(), folder
        yield origin


def go_on(folder):
    with folder.metrics_file.open("a") as lines:
        lines.write('{"steps_trained": 1}\n')
    write_atomically(folder.best_file, folder.policy_file.read_bytes())
    next(folder.snapshots.iterdir()).rename(folder.snapshots / "000009.safetensors")
    (table := read_table(folder.league_file)).admitted += 1
    write_table(folder.league_file, table)


def test_a_copy_is_of_one_instant_and_a_second_brings_only_the_news(origin, tmp_path):
    before, asked = contents(origin.folder.path), set()
    origin.before_read = lambda request: request.path == "run.json" and go_on(origin.folder)
    here = sparring.pull(origin.address, tmp_path / "a folder" / "here")
    assert contents(here) == before != contents(origin.folder.path)

    (here / "notes.txt").write_text("mine")
    origin.before_read = lambda request: asked.add(request.path)
    sparring.pull(origin.address, here)
    assert contents(here) == contents(origin.folder.path) | {"notes.txt": b"mine"}
    assert asked == {"metrics.jsonl", "best.safetensors", "league.sqlite", "snapshots/000009.safetensors"}


def test_a_broken_pull_changes_nothing(origin, tmp_path):
    before = contents(here := sparring.pull(origin.address, tmp_path / "here"))
    go_on(origin.folder)
    origin.before_read = lambda request: "snapshots" in request.path and setattr(request, "listing", "gone")
    with pytest.raises(sparring.RunError, match=r"broke off in snapshots/000009\.safetensors"):
        sparring.pull(origin.address, here)
    assert contents(here) == before


@pytest.mark.parametrize("what", ["holds training", "another run", r"no run\.json"])
def test_nothing_of_the_users_is_overwritten(origin, tmp_path, what):
    here = RunFolder(sparring.pull(origin.address, tmp_path / "here"))
    if what == "holds training":
        here.metrics_file.write_text(here.metrics_file.read_text() + '{"steps_trained": 256}\n')
    elif what == "another run":
        here.write_progress(here.read_progress().model_copy(update={"run_id": "mine"}))
    else:
        (here.path / "run.json").unlink()
    go_on(origin.folder)
    before = contents(here.path)
    with pytest.raises(sparring.InputError, match=what):
        sparring.pull(origin.address, here.path)
    assert contents(here.path) == before


@pytest.mark.parametrize(
    "path", ["../out", "/tmp/out", "logs/../../out", "logs/..", "live.json", "game.py", ""]
)
def test_only_a_runs_files_are_taken(origin, tmp_path, monkeypatch, path):
    listing = origin.Open(OpenRequest(), None)
    listing.files.add(path=path)
    monkeypatch.setattr("sparring.launch.pulling._Source.open", lambda _: listing)
    with pytest.raises(sparring.RunError, match="no part of a run folder"):
        sparring.pull(origin.address, tmp_path / "here")
    assert not (tmp_path / "here").exists()


def test_abandoned_copies_give_their_descriptors_back(origin, monkeypatch):
    def held():
        return sum(str(origin.folder.path) in file.path for file in psutil.Process().open_files())

    listings = [origin.Open(OpenRequest(), None) for _ in range(10)]
    assert held() == 4 * (len(listings[0].files) - 1)  # The league is in memory.
    monkeypatch.setattr("sparring.services.coordinator.copies._KEPT_S", 0)
    origin.expire()
    assert held() == 0


FAKE_KUBECTL = """#!/bin/sh
case "$*" in
    "--namespace=ours get secret/token"*) printf c2VjcmV0 ;;
    "--namespace=ours port-forward"*service/coordinator*)
        echo "Forwarding from {address} -> 7700"; exec sleep 60 ;;
    *) echo 'Error from server (NotFound): namespaces "theirs" not found' >&2; exit 1 ;;
esac
"""


def test_pull_and_status_reach_a_real_coordinator_by_address_or_namespace(launcher, tmp_path, monkeypatch):
    there = shutil.copytree(GEESE, tmp_path / "there")
    (tmp_path / "token").write_text("\ufeffsecret\r\n")
    arguments = ("serve", "coordinator", "geese", "autoscale.max_servers=3", "--run-dir", there)
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (512, limits[1]))
    coordinator = launcher.start(*arguments, "--listen=127.0.0.1:0", SPARRING_TOKEN_FILE="token").process
    resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    wait_until((there / "live.json").exists)
    assert resource.prlimit(coordinator.pid, resource.RLIMIT_NOFILE)[0] == min(limits[1], 65_536)
    address = json.loads((there / "live.json").read_text())["address"]
    (tmp_path / "kubectl").write_text(FAKE_KUBECTL.format(address=address))
    (tmp_path / "kubectl").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")

    assert (
        launcher.start("pull", "k8s://ours", "here").wait().out
        == "Copied the run to here. Its policy has been trained on 24,064 steps.\n"
    )
    assert sparring.load(tmp_path / "here").steps_trained == 24_064
    assert not any(b"secret" in data for data in contents(tmp_path / "here").values())
    assert (
        "autoscale.max_servers has no effect outside Kubernetes" in sparring.status("k8s://ours")["notices"]
    )
    assert not [child for child in psutil.Process().children() if child.name() == "sleep"]
    for wrong, message in (
        (address, "refused SPARRING_TOKEN"),
        ("k8s://theirs", 'namespaces "theirs" not found'),
        ("k8s://--help", "is not a namespace"),
        ("sparring", "is not an address"),
    ):
        with pytest.raises(sparring.InputError, match=message):
            sparring.pull(wrong, tmp_path / "never")
    assert not (tmp_path / "never").exists()
