"""Runs the commands of docs/tutorials.md, and those of a new project's README."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import kaggle_environments
import pytest
from typer.testing import CliRunner

import sparring
from sparring.cli.main import app
from tests.running import metrics

ROOT = Path(__file__).parent.parent


def blocks_of(page):
    blocks = re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL)
    return [[shlex.split(line, comments=True) for line in block.splitlines()] for block in blocks]


def run(commands):
    """In this process, which spares each the start of torch. Returns what the last `eval` gave."""
    evaluation = None
    for program, command, *arguments in commands:
        assert program == "sparring"
        more = {"train": ["--serial"], "eval": ["--json"]}.get(command, [])
        result = CliRunner().invoke(app, [command, *arguments, *more], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        evaluation = json.loads(result.stdout) if command == "eval" else evaluation
    return evaluation


@pytest.fixture(autouse=True)
def own_imports(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_the_tutorials_work_and_their_agents_learn(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples" / "tutorials", tmp_path / "mes leçons"))
    plain, nim, fast, network, loss, kaggle = map(run, blocks_of(ROOT / "docs" / "tutorials.md"))
    # Random play finds the treasure in a third of its episodes, and scores under 0.1 in Nim.
    assert min(each["return_mean"] for each in (plain, fast, network, loss)) > 0.9 and nim["score"] > 0.4
    for folder in ("treasure", "fast"):
        last = metrics(Path("runs", folder))[-1]
        assert last["info"] == {"found": pytest.approx(last["return_mean"])}
    assert "RewardPrediction" in Path("report.html").read_text()
    final = kaggle_environments.make("connectx", debug=True).run(["main.py", "main.py"])[-1]
    assert [state.status for state in final] == ["DONE", "DONE"] and kaggle["episodes"] == 4


def test_a_new_project_works_as_its_readme_says(tmp_path, monkeypatch):
    monkeypatch.chdir(sparring.new(tmp_path / "Mein Spiel é").parent)
    commands = blocks_of(Path("README.md"))[0]
    assert commands[1][2:] == ["mein-spiel-e.yaml", "--minutes", "1"]
    commands[1][3:] = ["--steps", "2000"]
    assert run(commands)["against"] == ["tactician"]
    assert Path("agent.onnx").exists() and "X" in Path("replay.html").read_text()
    assert sparring.evaluate("tactician", against="random", game="mein-spiel-e.yaml")["score"] > 0.7
    with pytest.raises(sparring.InputError, match="not empty"):
        sparring.new(".")
