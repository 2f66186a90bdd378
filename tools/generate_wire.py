"""Compiles proto/ into sparring/transport/wire/, under the folder given (by default, the repository)."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PACKAGE = "sparring/transport/wire"


def generate(out: Path) -> None:
    outputs = [f"--{plugin}_out={out}" for plugin in ("python", "grpc_python", "mypy", "mypy_grpc")]
    sources = [f"{PACKAGE}/{proto.name}" for proto in sorted((ROOT / "proto").glob("*.proto"))]
    # The mypy plugins are scripts beside this Python.
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    subprocess.run(
        [sys.executable, "-m", "grpc_tools.protoc", f"-I{PACKAGE}=proto", *outputs, *sources],
        cwd=ROOT,
        env={**os.environ, "PATH": path},
        check=True,
    )


if __name__ == "__main__":
    generate(ROOT)
