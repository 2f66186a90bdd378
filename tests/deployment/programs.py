"""Runs the programs on PATH that a deployment needs."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent.parent


def run(*command, timeout_s=900, **options):
    command = [str(part) for part in command]
    done = subprocess.run(command, capture_output=True, text=True, timeout=timeout_s, **options)
    assert done.returncode == 0, f"{' '.join(command)}\n{done.stdout[-4000:]}{done.stderr[-4000:]}"
    return done.stdout


def succeeds(*command):
    return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def need(*ways):
    """The first of these commands that works. CI installs them all, so there it never skips."""
    for way in ways:
        if succeeds(*way, "--help"):
            return way
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{ways[0][0]} is not installed")
