"""A player's networks: one Policy for each role, so that roles never share weights or statistics."""

from collections.abc import Mapping

from sparring.config.schema import Config
from sparring.data.layout import Array
from sparring.data.spec import GameSpec
from sparring.nets.hardware import CPU, choose_dtype
from sparring.nets.policy import Policy

Policies = Mapping[str, Policy]


def make_policies(spec: GameSpec, config: Config, precision: str) -> Policies:
    """For play on the CPU."""
    policies = {role: Policy(part, config.net) for role, part in spec.by_role().items()}
    for policy in policies.values():
        policy.freeze_in(choose_dtype(precision, policy, CPU))
    return policies


def load_policies(policies: Policies, arrays: Mapping[str, Array]) -> None:
    for role, policy in policies.items():
        policy.load_arrays(arrays_of(role, arrays))


def join_roles[Value](by_role: Mapping[str, Mapping[str, Value]]) -> dict[str, Value]:
    """All roles' arrays under distinct names, for one file."""
    return {name + _suffix(role): array for role, part in by_role.items() for name, array in part.items()}


def arrays_of(role: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    suffix = _suffix(role)
    return {name.removesuffix(suffix): array for name, array in arrays.items() if name.endswith(suffix)}


def _suffix(role: str) -> str:
    return role and f" of {role!r}"
