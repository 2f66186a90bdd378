"""Train duel with each part of the method left out, at equal steps, and play the results head to head."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.machine import usable_cores

# Ratings would only take time from training. Runs this short learn faster from small batches.
_COMMON = (
    *("eval.against=[]", "league.rating_share=0"),
    *("learner.batch=1024", "rollout.envs=512", "league.max_wait_s=300"),
)
# With `target_kl` the learning rate would sink under lag, and hide what the dual clip does.
_HIGH_LAG = ("learner.publish_every=128", "pool.max_lag=512", "learner.target_kl=null")
_NO_DUAL_CLIP = "learner.dual_clip=null"
_BOT = "normal"


@dataclass(frozen=True)
class Variant:
    name: str
    settings: tuple[str, ...] = ()
    rival: str = "all on"


VARIANTS = (
    Variant("all on"),  # One seed against another, which shows the noise.
    Variant("no masks", ("net.masks=false",)),
    Variant("no target attention", ("net.attention=false",)),
    Variant("no LSTM", ("net.core=none",)),
    Variant("no dual clip", (_NO_DUAL_CLIP,)),
    Variant("high lag", _HIGH_LAG),
    Variant("high lag, no dual clip", (*_HIGH_LAG, _NO_DUAL_CLIP), rival="high lag"),
    Variant("Adam at 0.001", ("learner.optimizer=adam", "learner.lr=1e-3")),
)


def sparring(*arguments: object) -> str:
    command = [sys.executable, "-m", "sparring", *map(str, arguments)]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        raise SystemExit(f"{' '.join(command[2:])} failed:\n{done.stderr}")
    return done.stdout


class Ablation:
    def __init__(self, options: argparse.Namespace) -> None:
        self._options = options
        self.seeds = range(1, options.seeds + 1)

    def train(self, variant: Variant, seed: int) -> None:
        """Serial runs repeat exactly, and need one core each."""
        folder = self._folder(variant.name, seed)
        budget = ("--steps", self._options.steps, "--seed", seed, "--run-dir", folder)
        sparring("train", "duel", *_COMMON, *variant.settings, *budget, "--serial")
        print(f"trained {folder}", file=sys.stderr)

    def row(self, variant: Variant) -> list[str]:
        folders = [self._folder(variant.name, seed) for seed in self.seeds]
        rivals = [self._folder(variant.rival, seed) for seed in self.seeds]
        results = [[self._play(own, rival) for rival in rivals if rival != own] for own in folders]
        lines = [line for folder in folders for line in _metrics(folder) if "dual_clip_fraction" in line]
        clipped = f"{mean(line['dual_clip_fraction'] for line in lines):.3%}"
        return [
            variant.name,
            variant.rival,
            _mean_and_seeds([mean(result["score"] for result in own) for own in results]),
            f"{mean(result['draw_rate'] for own in results for result in own):.0%}",
            _mean_and_seeds([self._play(own, _BOT)["score"] for own in folders]),
            f"{mean(line['lag_mean'] for line in lines):.0f}",
            "" if _NO_DUAL_CLIP in variant.settings else clipped,
        ]

    def _folder(self, name: str, seed: int) -> Path:
        return Path(self._options.out, f"{name.replace(',', '').replace(' ', '-').lower()}-{seed}")

    def _play(self, player: Path, against: Path | str) -> Any:
        options = ("--against", against, "--episodes", self._options.episodes, "--json")
        return json.loads(sparring("eval", player, *options))


def _metrics(folder: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (folder / "metrics.jsonl").read_text().splitlines()]


def _mean_and_seeds(scores: list[float]) -> str:
    return f"{mean(scores):.2f} ({', '.join(f'{score:.2f}' for score in scores)})"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.ablation", description=__doc__)
    parser.add_argument("--steps", type=float, default=3e6, help="of each run (default: 3e6)")
    parser.add_argument("--seeds", type=int, default=2, help="runs of each variant (default: 2)")
    parser.add_argument("--episodes", type=int, default=150, help="of each pairing (default: 150)")
    parser.add_argument("--out", default="runs/ablation", help="for the runs (default: runs/ablation)")
    if (options := parser.parse_args()).seeds < 2:
        parser.error("--seeds must be at least 2")
    if Path(options.out).exists():  # A run that was resumed would keep its old settings.
        parser.error(f"{options.out} exists; remove it, or give another --out")
    ablation = Ablation(options)
    with ThreadPoolExecutor(usable_cores()) as threads:
        list(
            threads.map(lambda run: ablation.train(*run), [(v, s) for v in VARIANTS for s in ablation.seeds])
        )
        rows = list(threads.map(ablation.row, VARIANTS))
    header = [
        "variant",
        "rival",
        "score against it",
        "draws",
        f"against `{_BOT}`",
        "lag",
        "dual-clipped",
    ]
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
