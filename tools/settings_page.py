"""Prints docs/settings.md."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic.fields import FieldInfo

from sparring.config.file import MAX_FILE_BYTES
from sparring.config.schema import FIELDS, FIXED_KEYS, ISOLATED_GAMES, LIVE_KEYS
from sparring.config.sources import MAX_DEPTH, MAX_VALUES
from sparring.envs.pace import MOST_GAMES, SLOW_S
from sparring.envs.presets import MIN_GAMMA, PRESETS, WIDE_INPUT

_INTRODUCTION = f"""\
# Settings

<!-- Generated from sparring/config/schema.py by `make generate`. -->

Later sources win: defaults, the game's preset, a YAML file, then `KEY=VALUE` arguments. An unknown key is
refused with the nearest real one. Values are YAML, so `net.hidden=[128,128]` is a list and `3e-4` a number.

```yaml
# sparring train pendulum.yaml learner.lr=1e-3
game: Pendulum-v1       # a file.py:make here is relative to this file
game_args: {{g: 9.81}}
learner:
  gamma: 0.95
rollout.envs: 128       # nested and dotted keys mix
```

A file holds at most {MAX_FILE_BYTES >> 20} MiB and {MAX_VALUES:,} values, nested at most {MAX_DEPTH} deep.
It may give a key only once. Files that it names are relative to it.

A resumed run starts from its own `config.yaml`, and any key that is not fixed may change. Giving either
budget replaces both. A live key may also change during a run, with [`sparring set`](running.md#set).

| key | default | range | meaning |
| --- | --- | --- | --- |"""

_PRESETS = f"""
## Presets

These follow from the game and apply in this order. Observations are wide above {WIDE_INPUT} inputs, a
discrete one counting once for each value. `launch.servers` and `learner.threads` follow the number of cores.
For a PettingZoo game with teams and masks, or one that always ends at a time limit, `learner.gamma` is
1 − 1/L, where L is a seat's decisions in a random episode, kept from {MIN_GAMMA} to its default. Giving
`seats.teams` skips that random play. A game's own preset comes last, except that
`rollout.isolation=process` lowers a `rollout.envs` that was not chosen for it to {ISOLATED_GAMES}.

A new run that is not `--serial` times a few steps of a Gymnasium or PettingZoo env. If each takes
{SLOW_S * 1000:.0f} ms or more, every core gets a server, with no more games than it can step in a second.
If the game mostly waits, as for a simulator, and has no bots, it gets `rollout.isolation=process` instead,
with as many games as fill a core: at most {MOST_GAMES}, and within half of the free memory. `config.yaml`
shows the choice.

| for | settings |
| --- | --- |"""

_BOUNDS = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}


def _range(field: FieldInfo) -> str:
    bounds = [(sign, getattr(rule, name, None)) for rule in field.metadata for name, sign in _BOUNDS.items()]
    return ", ".join(f"{sign} {bound:,}" for sign, bound in bounds if bound is not None and bound < 1 << 32)


def _row(key: str, field: FieldInfo) -> str:
    default = "" if field.is_required() else f"`{_value(field.default)}`"
    kind = " Fixed." if key in FIXED_KEYS else " Live." if key.startswith(LIVE_KEYS) else ""
    return f"| `{key}` | {default} | {_range(field)} | {field.description}{kind} |"


def _value(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _pairs(settings: Mapping[str, Any]) -> str:
    return " ".join(f"`{key}={_value(value)}`" for key, value in settings.items())


def render() -> str:
    rows = [_row(key, field) for key, field in FIELDS.items()]
    presets = [f"| {name} | {_pairs(settings)} |" for name, settings in PRESETS.items()]
    return "\n".join([_INTRODUCTION, *rows, _PRESETS, *presets])


if __name__ == "__main__":
    print(render())
