import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from tools import check_layers, generate_wire, settings_page

ROOT = Path(__file__).parent.parent


def test_generated_code_is_current(tmp_path):
    generate_wire.generate(tmp_path)
    generated = list(tmp_path.rglob("*_pb2*"))
    assert generated
    assert [
        path.name for path in generated if path.read_text() != (ROOT / path.relative_to(tmp_path)).read_text()
    ] == []


def test_the_settings_page_is_current():
    assert (ROOT / "docs" / "settings.md").read_text() == settings_page.render() + "\n"


def test_every_package_is_in_the_wheel():
    folders = [
        path.parent.relative_to(ROOT)
        for top in ("sparring", "services", "deploy")
        for path in (ROOT / top).rglob("__init__.py")
    ]
    packages = {".".join(("sparring", *folder.parts[folder.parts[0] == "sparring" :])) for folder in folders}
    assert (
        set(tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["setuptools"]["packages"])
        == packages
    )


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("sparring/data/x.py", "from sparring.nets import policy"),
        ("sparring/nets/x.py", "def f():\n    import sparring.envs.find"),
        ("sparring/games/x.py", "from sparring.data.spec import Leaf"),
        ("sparring/games/x.py", "from sparring import config"),
        ("services/learner/x.py", "from ..dispatcher import core"),
        ("services/dispatcher/x.py", "import torch"),
        ("services/coordinator/x.py", "from sparring.training.trainer import Trainer"),
    ],
)
def test_the_layer_check_finds_a_planted_violation(tmp_path, file, code):
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(code)
    assert len(list(check_layers.violations(tmp_path))) == 1


def test_the_command_line_starts_light():
    code = "import sys, sparring.cli.main; print(*{'torch', 'numpy', 'grpc', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
