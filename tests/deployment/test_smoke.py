"""`make smoke`: compose.yaml on a real engine, under a project name and on ports of its own."""

import json
import os

import pytest

import sparring
from tests.deployment.programs import ROOT, run
from tests.deployment.watching import ROLES, Prometheus, prometheus_image
from tests.running import wait_until

pytestmark = pytest.mark.smoke


@pytest.fixture
def compose(tmp_path):
    override = tmp_path / "override.json"
    override.write_text(json.dumps({"services": {"prometheus": {"image": prometheus_image(tmp_path)}}}))
    files = ("--file", ROOT / "compose.yaml", "--file", override)

    def compose(*arguments, settings="geese --steps 1e12"):
        environment = {**os.environ, "SPARRING_PORT": "0", "PROMETHEUS_PORT": "0", "SPARRING_RUN": settings}
        return run("docker", "compose", "-p", "sparring-smoke", *files, *arguments, env=environment).strip()

    compose("--profile", "monitoring", "down", "--volumes")  # What an interrupted test has left.
    yield compose
    print(compose("logs", "--tail", 15, "coordinator", "learner"))
    compose("--profile", "monitoring", "down", "--volumes")


def connect(compose, monkeypatch):
    monkeypatch.setenv("SPARRING_TOKEN", compose("exec", "-T", "coordinator", "cat", "/secrets/run/token"))
    return compose("port", "coordinator", 7700)


def test_compose_learns_scales_and_keeps_its_run(compose, tmp_path, monkeypatch):
    compose("up", "--build", "--detach", "--wait", "--scale", "ai-server=2")
    compose("up", "--detach", "prometheus")
    address, token = connect(compose, monkeypatch), os.environ["SPARRING_TOKEN"]
    assert address.startswith("127.0.0.1:") and len(token) == 48
    wait_until(lambda: sparring.status(address)["servers"] == 2)

    prometheus = Prometheus(compose("port", "prometheus", 9090))
    prometheus.await_every_panel(but=("Reward terms", "Weighted size of reward terms"))  # Geese has one.
    assert prometheus.targets_up() == dict.fromkeys(ROLES, 1) | {"ai-server": 2}

    before = sparring.status(address)
    assert before["state"] == "running"
    compose("--profile", "monitoring", "down")
    compose("up", "--detach", "--wait", "--scale", "learner=2", "--scale", "memory-pool=2")
    address = connect(compose, monkeypatch)
    wait_until(lambda: sparring.status(address)["learners"] == 2)
    after = sparring.status(address)
    assert (after["run_id"], os.environ["SPARRING_TOKEN"]) == (before["run_id"], token)
    assert after["steps_trained"] >= before["steps_trained"] > 0

    compose("up", "--detach", "--wait", settings="")  # The default budget.
    address = connect(compose, monkeypatch)
    wait_until(lambda: sparring.status(address)["state"] == "finished", timeout_s=1800, pause_s=2)
    assert "waiting for one" not in compose(
        "logs", "coordinator"
    )  # The workers found its new address at once.
    result = sparring.evaluate(sparring.pull(address, tmp_path / "run"), against=["greedy"], episodes=1000)
    print(f"\nscore {result['score']:.3f} against greedy after {sparring.status(address)['elapsed_s']:.0f} s")
    assert result["score"] > 0.85  # Untrained, it scores under 0.1.
