"""Starts real `sparring` commands, and watches them from outside."""

import json
import os
import subprocess
import sys
import time
import urllib.error
import urllib.request
from contextlib import suppress

import psutil

import sparring

# Generous, because it only bounds a failure.
PATIENCE_S = 90


def wait_until(condition, timeout_s=PATIENCE_S, pause_s=0.1):
    give_up_at = time.monotonic() + timeout_s
    while not (result := condition()):
        assert time.monotonic() < give_up_at, "timed out"
        time.sleep(pause_s)
    return result


def get(address, path):
    """The status and the text of a page."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://{address}{path}", timeout=PATIENCE_S) as page:
            return page.status, page.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def metrics(run_dir):
    path = run_dir / "metrics.jsonl"
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def wait_for_steps(run_dir, more_than=0):
    return wait_until(lambda: [line for line in metrics(run_dir)[-1:] if line["steps_trained"] > more_than])[
        0
    ]


def members(run, role):
    return [member for member in sparring.status(run)["members"] if member["role"] == role]


def assert_balanced(line):
    assert line["steps_lost"] == line["steps_in_flight"] == 0
    assert line["steps_generated"] == line["steps_trained"] + sum(line["dropped_by_reason"].values())


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Command:
    def __init__(self, process, output):
        self.process, self._output = process, output

    @property
    def out(self):
        return self._output.with_suffix(".out").read_text()

    @property
    def err(self):
        return self._output.with_suffix(".err").read_text()

    def wait(self, expected=0, timeout_s=PATIENCE_S):
        assert self.process.wait(timeout_s) == expected, self.out + self.err
        return self


class Launcher:
    def __init__(self, folder):
        self._folder, self._count = folder, 0

    def start(self, *arguments, **environment):
        self._count += 1
        output = self._folder / f"command-{self._count}"
        with output.with_suffix(".out").open("w") as out, output.with_suffix(".err").open("w") as err:
            process = subprocess.Popen(
                [sys.executable, "-m", "sparring", *map(str, arguments)],
                cwd=self._folder,
                env={**os.environ, **environment, "SPARRING_TEST": str(self._folder)},
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
        return Command(process, output)

    def survivors(self):
        """Every live process that descends from these commands, even if its parent is gone."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.environ().get("SPARRING_TEST") == str(self._folder):
                    found.append(process)
        return found

    def kill_all(self):
        for process in self.survivors():
            with suppress(psutil.Error):
                process.kill()
