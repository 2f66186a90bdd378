"""The part of a run's status that does not need it to be live."""

from collections.abc import Mapping
from typing import Any

from sparring.config.schema import Config
from sparring.runs.progress import Progress


def describe_run(config: Config, progress: Progress, line: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "run_id": progress.run_id,
        "game": config.game,
        "state": progress.state.value,
        "failure": progress.failure or None,
        "budget": config.budget.model_dump(),
        "launch": config.launch.model_dump(),
        "changes": [change.model_dump() for change in progress.changes],
        **line,
    }
