"""Prints what the image needs, as a pip requirements file. It runs before anything is installed."""

import argparse
import re
import tomllib
from pathlib import Path

CPU_INDEX = "https://download.pytorch.org/whl/cpu"


def render(device: str, extras: list[str], cpu_index: str) -> str:
    pyproject = tomllib.loads(Path("pyproject.toml").read_text())
    project, lock = pyproject["project"], Path("requirements.lock").resolve()
    if unknown := set(extras) - project["optional-dependencies"].keys():
        raise SystemExit(f"Sparring has no extra named {', '.join(unknown)}")
    torch = re.findall(r"^torch==(\S+)", lock.read_text(), re.MULTILINE)[0]
    # PyPI's own build has CUDA. `===` keeps a CPU build that lies around from standing in for it.
    lines = [f"torch==={torch}"] if device == "cuda" else [f"torch=={torch}+cpu"]
    if device == "cpu" and cpu_index:
        lines.append(f"--extra-index-url {cpu_index}")
    lines += pyproject["build-system"]["requires"] + project["dependencies"]
    return "\n".join(lines + [each for extra in extras for each in project["optional-dependencies"][extra]])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["cpu", "cuda"])
    parser.add_argument("--extras", default="", help="such as atari,video")
    parser.add_argument("--cpu-index", default=CPU_INDEX, help="empty if pip finds torch's CPU build anyway")
    given = parser.parse_args()
    print(render(given.device, re.findall(r"[\w-]+", given.extras), given.cpu_index))
