"""A real `sparring train`, into which one fault after another is brought."""

import os
import signal
import time
from contextlib import suppress
from pathlib import Path

from sparring.services.coordinator.weight_tree import FANOUT

import sparring
from tests.chaos import audit
from tests.chaos.game import ROUNDS, quiz
from tests.chaos.traps import FOLDER
from tests.running import Launcher, metrics, wait_until

HERE = Path(__file__).parent
CHECKPOINT_S = 4


class Chaos:
    def __init__(self, folder, random, servers, dispatchers, learners):
        self.run, self.records = folder / "run", folder / "records"
        self.records.mkdir(parents=True)
        self._random, self._launcher = random, Launcher(folder)
        self._counts = {"ai-server": servers, "dispatcher": dispatchers, "coordinator": 1}
        self._counts |= {"learner": learners, "memory-pool": learners}
        self._command = self._launcher.start(
            *(
                "train",
                f"{HERE / 'game.py'}:quiz",
                f"checkpoint.every_s={CHECKPOINT_S}",
                "--run-dir",
                self.run,
            ),
            *("--servers", servers, "--dispatchers", dispatchers, "--learners", learners),
            PYTHONPATH=f"{HERE / 'hooks'}{os.pathsep}{HERE.parent.parent}",
            **{FOLDER: str(self.records)},
        )

    def allows(self, fault):
        """Only a fleet that the learner cannot serve by itself has relays."""
        return (fault.role, fault.point) != ("ai-server", "relay") or self._counts["ai-server"] > FANOUT

    def strike(self, fault):
        """Waits for the run to be whole again, and returns the seconds for which it did not train."""
        victims = self._choose(fault, self._wait_until_whole())
        time.sleep(self._random.random() / 2)
        if fault.point:
            (draft := self.records / "draft").write_text(str(int(fault.signal)))
            trap = draft.rename(self.records / f"{victims[0]}.{fault.point}")
            wait_until(lambda: not trap.exists(), pause_s=0.005)
        else:
            for pid in victims:
                os.kill(pid, fault.signal)
        began = time.monotonic()
        if fault.thaws:
            time.sleep(self._random.uniform(3, 4.7))
            with suppress(ProcessLookupError):
                os.kill(victims[0], signal.SIGCONT)
        time.sleep(1)
        self._wait_until_whole(gone=victims if fault.signal and not fault.thaws else ())
        return audit.outage_s(audit.versions(self.records), began, time.monotonic())

    def finish(self):
        """Stops the run and audits it. Returns figures."""
        self._wait_until_whole()
        wait_until(lambda: (metrics(self.run)[-1]["return_mean"] or 0) > 0.95 * ROUNDS)
        self._command.process.terminate()
        self._command.wait()
        wait_until(lambda: not self._launcher.survivors(), timeout_s=10)
        last = metrics(self.run)[-1]
        assert last["steps_generated"] == last["steps_trained"] + last["steps_dropped"] + last["steps_lost"]
        audit.check_league(self.run, quiz.preset["league.pair_episodes"])
        right = sparring.evaluate(self.run, 64, greedy=True)["return_mean"] / ROUNDS
        assert right > 0.95
        return {
            "steps audited": audit.check_steps(self.records),
            "steps lost": last["steps_lost"],
            "most learning lost (s)": round(audit.most_learning_lost_s(audit.versions(self.records)), 1),
            "share of right answers": right,
        }

    def close(self):
        self._launcher.kill_all()

    def _choose(self, fault, members):
        candidates = [member for member in members if member["role"] == fault.role]
        if fault.role == "learner" and (fault.point not in ("", "cut") or fault.half_the_servers_too):
            candidates = [member for member in candidates if member["rank"] == 0]
        elif fault.point == "relay":
            parents = {member.get("weights_from") for member in members}
            candidates = [member for member in candidates if member["id"] in parents]
        victims = [self._random.choice(candidates)]
        if fault.half_the_servers_too:
            servers = [member for member in members if member["role"] == "ai-server"]
            victims += self._random.sample(servers, -(-len(servers) // 2))
        return [victim["pid"] for victim in victims]

    def _wait_until_whole(self, gone=()):
        """Every service is at work, and every server and learner is seen to move on to another version."""
        seen = {}

        def whole():
            assert self._command.process.poll() is None, self._command.out + self._command.err
            try:
                members = sparring.status(self.run)["members"]
            except sparring.InputError:
                return None
            working = [each for each in members if each["pid"] not in gone and each.get("working", True)]
            roles = [member["role"] for member in working]
            if len(working) < len(members) or {role: roles.count(role) for role in roles} != self._counts:
                return seen.clear()
            versions = {
                each["id"]: each["version"] for each in members if each["role"] in ("ai-server", "learner")
            }
            moved = [
                version is not None and version != seen.setdefault(key, version)
                for key, version in versions.items()
            ]
            return members if all(moved) else None

        members = wait_until(whole)
        now = time.monotonic()
        wait_until(lambda: audit.versions(self.records)["newest_step_at"].max(initial=0) > now)
        return members
