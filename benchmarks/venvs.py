"""A venv for each peer, since their pins conflict with each other and with Sparring's."""

import sys
from pathlib import Path

from benchmarks.child import run_to_end

VENVS = Path(__file__).resolve().parent / ".venvs"
REQUIREMENTS = Path(__file__).resolve().parent / "peers" / "requirements"
# Sample Factory needs torch.jit.script, which 2.16 no longer has.
TORCH = {"sample-factory": "torch==2.13.0", "stable-baselines3": "torch==2.16.0"}
INSTALL_TIMEOUT_S = 1200


def python_of(peer: str) -> str:
    """The interpreter that `install` sets up."""
    return str(VENVS / peer / "bin" / "python")


def install(peer: str) -> None:
    """Build the peer's venv, unless it was already built from the same pins."""
    requirements = REQUIREMENTS / f"{peer}.txt"
    pins = f"{TORCH[peer]}\n{requirements.read_text()}"
    installed_pins = VENVS / peer / "installed-pins.txt"
    if installed_pins.exists() and installed_pins.read_text() == pins:
        return
    print(f"Installing {peer} in {VENVS / peer}", file=sys.stderr)
    VENVS.mkdir(exist_ok=True)
    pip_install = [
        sys.executable,
        "-m",
        "uv",
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        python_of(peer),
    ]
    for command in (
        [sys.executable, "-m", "venv", "--clear", str(VENVS / peer)],
        [*pip_install, TORCH[peer]],  # With its own dependencies, which differ by platform.
        [*pip_install, "--no-deps", "--requirement", str(requirements)],
    ):
        run_to_end(command, VENVS / f"{peer}.log", INSTALL_TIMEOUT_S)
    installed_pins.write_text(pins)
