"""On Kubernetes: notices that the run's ConfigMap has been edited."""

from collections.abc import Callable, Mapping
from typing import Any

from sparring.config.layers import resume
from sparring.config.schema import Config
from sparring.errors import InputError

ReadSettings = Callable[[], Mapping[str, Any]]


class SettingsFile:
    def __init__(self, read: ReadSettings, given: Mapping[str, Any], config: Config) -> None:
        self.trouble = ""
        self._read, self._given, self._config = read, given, config

    def has_news(self) -> bool:
        """Whether it holds other settings, under which the run could go on."""
        try:
            news = (given := self._read()) != self._given and resume(self._config, given) != self._config
        except InputError as error:
            self.trouble = f"the edited settings are not in use, and would fail a restart: {error}"
            return False
        removed = ", ".join(key for key in self._given if key not in given)
        self.trouble = removed and f"settings that are removed keep their values: {removed}"
        return news
