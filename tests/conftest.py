import os

import pytest
import torch
from hypothesis import settings

from tests.running import Launcher

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
torch.set_num_threads(1)
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(autouse=True)
def shm(tmp_path_factory, monkeypatch):
    """Each test has shared memory of its own, so that what it leaves there is its own litter."""
    folder = tmp_path_factory.mktemp("shm")
    monkeypatch.setenv("SPARRING_SHM_DIR", str(folder))
    for name in ("SPARRING_TOKEN", "SPARRING_TOKEN_FILE", "SPARRING_TLS", "KUBERNETES_SERVICE_HOST"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def launcher(tmp_path):
    launcher = Launcher(tmp_path)
    yield launcher
    launcher.kill_all()
