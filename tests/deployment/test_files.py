"""What can be checked without Docker or a cluster."""

import json
import re
import sys
from functools import cache
from pathlib import Path

import kubernetes_validate
import pytest
import yaml
from typer.main import get_command

import sparring
from sparring.cli.main import app
from sparring.config.file import read_file
from sparring.config.layers import merge
from tests.deployment.programs import ROOT, need, run
from tests.deployment.watching import dashboard_queries
from tools import monitoring

DEPLOY = ROOT / "deploy"
# In the order in which `kubectl apply -f` reads them.
FILES = sorted(path for path in DEPLOY.iterdir() if path.suffix in (".yaml", ".yml", ".json"))
OVERLAYS = sorted(path.parent for path in (ROOT / "examples").glob("*/kustomization.yaml"))
OLDEST_KUBERNETES = "1.29"  # The first with sidecars.
PLAIN = [each for path in FILES for each in yaml.safe_load_all(path.read_text())]


@cache
def rendered(folder):
    return list(yaml.safe_load_all(run(*need(["kubectl"]), "kustomize", folder)))


@pytest.fixture(scope="module", params=[DEPLOY, *OVERLAYS, Path("new")], ids=lambda folder: folder.name)
def objects(request, tmp_path_factory):
    if request.param == Path("new"):
        return rendered(sparring.new(tmp_path_factory.mktemp("new") / "Mein Spiel").with_name("deploy"))
    return PLAIN if request.param == DEPLOY else rendered(request.param)


def named(objects, kind):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def pods(objects):
    return {name: each["spec"]["template"] for name, each in named(objects, "Deployment").items()}


def containers(pod):
    return pod["spec"].get("initContainers", []) + pod["spec"]["containers"]


def parse_command(arguments):
    """The command's own parser refuses a wrong option."""
    return get_command(app).commands[arguments[0]].make_context("sparring", arguments[1:]).params


def test_objects_fit_kubernetes_schemas(objects):
    for each in objects if objects is PLAIN else [each for each in objects if each not in PLAIN]:
        kubernetes_validate.validate(each, OLDEST_KUBERNETES, strict=True)


def test_the_base_is_the_folder_and_its_namespace_comes_first():
    assert sorted(rendered(DEPLOY), key=PLAIN.index) == PLAIN and PLAIN[0]["kind"] == "Namespace"
    assert len(OVERLAYS) == 3


def test_everything_named_exists_in_the_one_namespace(objects):
    (namespace,) = named(objects, "Namespace")
    assert set(re.findall(r'"namespace": "(.*?)"', json.dumps(objects))) == {namespace}
    for pod in pods(objects).values():
        spec, volumes = pod["spec"], {volume["name"]: volume for volume in pod["spec"].get("volumes", [])}
        assert (
            spec.get("serviceAccountName") in named(objects, "ServiceAccount")
            or not spec["automountServiceAccountToken"]
        )
        for container in containers(pod):
            for mount in container.get("volumeMounts", []):
                if files := volumes[mount["name"]].get("configMap"):
                    data = named(objects, "ConfigMap")[files["name"]]["data"]
                    assert data and mount.get("subPath") in (None, *data)
    for name, service in named(objects, "Service").items():
        assert service["spec"]["selector"].items() <= pods(objects)[name]["metadata"]["labels"].items()
        assert service["spec"].get("type", "ClusterIP") == "ClusterIP"


def test_pods_keep_to_the_restricted_profile(objects):
    for pod in pods(objects).values():
        spec = pod["spec"]
        assert (
            spec["securityContext"].items()
            >= {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}.items()
        )
        assert not spec.keys() & {"hostNetwork", "hostPID", "hostIPC"}
        assert all(
            each.keys() & {"emptyDir", "configMap", "persistentVolumeClaim"}
            for each in spec.get("volumes", [])
        )
        for container in containers(pod):
            assert container["securityContext"] == {
                "allowPrivilegeEscalation": False,
                "capabilities": {"drop": ["ALL"]},
            }


def test_commands_parse_and_probes_and_policies_name_their_ports(objects, tmp_path):
    allowed = named(objects, "NetworkPolicy")["services"]["spec"]["ingress"]
    calls, scrapes = ({each["port"] for each in rule["ports"]} for rule in allowed)
    roles = []
    for container in (each for pod in pods(objects).values() for each in containers(pod)):
        if container["name"] in ("prometheus", "grafana"):
            continue
        if role := (given := parse_command(container["args"])).get("role"):
            roles.append(role)
            ports = {
                container[f"{kind}Probe"]["httpGet"]["port"] for kind in ("startup", "liveness", "readiness")
            }
            assert (
                ports == {given["metrics_port"], container["ports"][0]["containerPort"]}
                and len(ports & scrapes) == 1
            )
            assert int(given["listen"].rpartition(":")[2]) in calls and container["name"] == role
    assert len(set(roles)) == 5
    (tmp_path / "run.yaml").write_text(named(objects, "ConfigMap")["run"]["data"]["run.yaml"])
    assert merge(read_file(tmp_path / "run.yaml")).budget.steps


def test_applying_again_resets_nothing():
    deployments = named(PLAIN, "Deployment")
    assert not any("replicas" in deployments[name]["spec"] for name in ("ai-server", "dispatcher", "learner"))
    state = [*named(PLAIN, "Secret").values(), named(PLAIN, "ConfigMap")["released-workers"]]
    assert [each.keys() for each in state] == [{"apiVersion", "kind", "metadata"}] * 3


def test_four_servers_and_two_learners_fit_beside_a_control_plane_on_two_cores():
    copies = {"ai-server": 4, "learner": 2}
    millicores = sum(
        copies.get(name, 1) * int(container["resources"]["requests"]["cpu"].removesuffix("m"))
        for name, pod in pods(PLAIN).items()
        for container in containers(pod)
    )
    assert millicores <= 1000


def test_compose_is_valid_and_private():
    compose = need(["docker-compose"], ["docker", "compose", "version"])[:2]
    command = (
        *compose,
        "--file",
        ROOT / "compose.yaml",
        "--profile",
        "monitoring",
        "config",
        "--format=json",
    )
    services = json.loads(run(*command))["services"]
    assert {name for name, each in services.items() if "profiles" in each} == {"prometheus", "grafana"}
    assert [port["host_ip"] for each in services.values() for port in each.get("ports", [])] == [
        "127.0.0.1"
    ] * 3
    for name, service in services.items():
        assert all(
            (ROOT / each["source"]).exists() for each in service.get("volumes", []) if each["type"] == "bind"
        )
        if name in pods(PLAIN):
            assert service["image"] == containers(pods(PLAIN)[name])[-1]["image"]
        if service["image"] == "sparring:local":
            assert parse_command(service["command"]).get("role", "secrets") == name


def test_generated_monitoring_files_are_current():
    assert [path.name for path, text in monitoring.render().items() if path.read_text() != text] == []


def test_alerts_fire_when_they_should_and_say_what_to_do():
    run(*need(["promtool"]), "test", "rules", ROOT / "tests" / "deployment" / "alerts.yaml")
    rules = yaml.safe_load((DEPLOY / "rules" / "alerts.yaml").read_text())["groups"][0]["rules"]
    assert all(rule["annotations"].keys() == {"summary", "action"} for rule in rules)


def test_every_query_parses(tmp_path):
    rules = [{"record": f"panel_{n}", "expr": query} for n, (_, query) in enumerate(dashboard_queries())]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    assert f"{len(rules)} rules found" in run(*need(["promtool"]), "check", "rules", tmp_path / "rules.yaml")


@pytest.mark.parametrize(("device", "torch"), [("cpu", "torch==2.16.0+cpu"), ("cuda", "torch===2.16.0")])
def test_the_image_asks_for_the_right_torch(device, torch):
    lines = run(
        sys.executable, "tools/image/requirements.py", device, "--extras", "atari", cwd=ROOT
    ).splitlines()
    assert lines[0] == torch and lines[-1].startswith("ale-py") and ("index" in lines[1]) == (device == "cpu")
