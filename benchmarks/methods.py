"""The comparisons in docs/returns.md and docs/teaching.md: serial runs of equal steps, over seeds."""

import argparse
import json
from collections.abc import Mapping
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple

import sparring

_NOISY = f"{Path(__file__).with_name('noisy.py')}:make"
_MSE: dict[str, Any] = {"net.value": "mse"}
_VALUES = {kind: {"net.value": kind} for kind in ("mse", "two_hot", "hl_gauss")}
_FINE = {f"{kind}, 65 bins": {"net.value": kind, "net.value_bins": 65} for kind in ("two_hot", "hl_gauss")}
_TEACHER = _MSE | {"net.hidden": [64, 64], "learner.lr": 1e-3}


class Study(NamedTuple):
    game: str
    steps: int
    variants: Mapping[str, Mapping[str, Any]]


def _studies(folder: Path) -> dict[str, Study]:
    taught = _MSE | {
        "learner.teacher": str(folder / "teacher" / "small-1"),
        "learner.teacher_weight": [[0, 1], [1.5e6, 0]],
    }
    lag = _MSE | {"learner.publish_every": 64}
    vtrace = _MSE | {"learner.returns": "vtrace"}
    # The variant `mse` also stands for GAE at low lag, and for a student with no teacher.
    lags = {"vtrace": vtrace, "gae, high lag": lag, "vtrace, high lag": vtrace | lag}
    return {
        "value": Study("geese", 2_000_000, _VALUES | _FINE),
        "noise": Study(_NOISY, 150_000, _VALUES | _FINE),
        "lag": Study("geese", 2_000_000, lags),
        "teacher": Study("geese", 4_000_000, {"small": _TEACHER}),
        "student": Study("geese", 2_000_000, {"taught": taught}),
    }


def _result(run: Any, game: str) -> float:
    if game == "geese":
        return float(sparring.evaluate(run, 1000, against="careful")["score"])
    return float(sparring.evaluate(run, 100)["length_mean"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help="of value, noise, lag, teacher and student; default: all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument(
        "--dir", type=Path, default=Path("runs/methods"), help="finished runs there are reused"
    )
    options = parser.parse_args()
    studies = _studies(options.dir.absolute())
    for name in options.studies or studies:
        game, steps, variants = studies[name]
        for variant, settings in variants.items():
            results, lags = [], []
            for seed in range(1, 1 + (1 if name == "teacher" else options.seeds)):
                folder = options.dir / name / f"{variant}-{seed}"
                run = sparring.train(
                    game, run_dir=folder, steps=steps, seed=seed, settings=settings, serial=True, quiet=True
                )
                results.append(_result(run, game))
                lines = map(json.loads, (folder / "metrics.jsonl").read_text().splitlines())
                lags += [line["lag_mean"] for line in lines if line["lag_mean"]]
            each = ", ".join(f"{result:.3g}" for result in results)
            print(f"{name}, {variant}: {mean(results):.3g} ({each}); lag {mean(lags):.0f}", flush=True)


if __name__ == "__main__":
    main()
