"""`sparring set`: checks a change of live settings, and keeps it through restarts."""

from collections.abc import Mapping
from typing import Any

from sparring.config.layers import flatten, resume
from sparring.config.learner import BUILT_IN_OBJECTIVES
from sparring.config.schema import LIVE_KEYS, Config
from sparring.data.fit import check_settings
from sparring.errors import InputError
from sparring.runs.progress import Progress, State


def changed_config(config: Config, progress: Progress, asked: Mapping[str, Any]) -> Config:
    if progress.state is State.STOPPING:
        raise InputError("the run is stopping; give the settings when you resume it")
    changed = resume(config, asked)
    before, after = flatten(config.model_dump()), flatten(changed.model_dump())
    for key in after:
        if after[key] != before.get(key) and not key.startswith(LIVE_KEYS):
            raise InputError(f"{key} cannot change during a run; stop the run, and give it as you resume")
    # Only a learner can tell that an objective is wrong, and then it is too late to refuse.
    named = config.learner.objectives.keys() <= changed.learner.objectives.keys()
    if not named or _code_of_objectives(changed) != _code_of_objectives(config):
        raise InputError("during a run only the weights in learner.objectives can change; name them all")
    check_settings(changed, progress.spec)
    return changed


def note_overruled(progress: Progress, asked: Mapping[str, Any]) -> None:
    """Either budget replaces both."""
    budget = any(key.startswith("budget.") for key in asked)
    progress.overruled = [
        key
        for key in progress.given
        if key in asked or key in progress.overruled or (budget and key.startswith("budget."))
    ]


def without_overruled(progress: Progress, given: Mapping[str, Any]) -> dict[str, Any]:
    """A coordinator that restarts has its old arguments, which must not undo a change. Edited ones do."""
    progress.overruled = [
        key for key in progress.overruled if key in given and given[key] == progress.given[key]
    ]
    progress.given = dict(given)
    return {key: value for key, value in given.items() if key not in progress.overruled}


def _code_of_objectives(config: Config) -> dict[str, Any]:
    return {
        name: term.args for name, term in config.learner.objectives.items() if name not in BUILT_IN_OBJECTIVES
    }
