"""JSON values as Kaggle hands them to an agent."""

from collections.abc import Mapping
from typing import Any


class Fields(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value


def as_fields(value: Any) -> Any:
    if isinstance(value, list):
        return [as_fields(item) for item in value]
    if isinstance(value, Mapping):
        return Fields({key: as_fields(item) for key, item in value.items()})
    return value
