"""`--init`: another policy's tensors, wherever they fit."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping

from torch import Tensor

from sparring.config.net import Net
from sparring.data.model_file import ModelFile
from sparring.data.spec import GameSpec
from sparring.errors import InputError
from sparring.nets.arrays import copy_arrays, fits
from sparring.nets.policy import encoded_leaves
from sparring.nets.roles import Policies, arrays_of, join_roles

# Statistics are taken as if from no more batches than this, so that they can follow another game.
_MOST_BATCHES = 100
_LISTED = 40


def start_from(source: ModelFile, policies: Policies) -> str:
    """Loads each layer whose tensors all fit, and says which stay as they were."""
    theirs = {
        role: _by_leaf(arrays_of(role, source.tensors), spec, source.header.config.net)
        for role, spec in source.header.spec.by_role().items()
    }
    if len(theirs) == 1:  # A lone role serves for any.
        theirs = dict.fromkeys(policies, *theirs.values())
    elif not theirs.keys() & policies.keys():
        raise InputError(f"--init has the roles {', '.join(theirs)}, and this game has none of them")
    loaded, fresh = list[str](), list[str]()
    for role, policy in policies.items():
        arrays, tensors = theirs.get(role, {}), _by_leaf(policy.state_dict(), policy.spec, policy.settings)
        for layer in _layers(tensors):
            if whole := all(name in arrays and fits(arrays[name], tensors[name]) for name in layer):
                copy_arrays(arrays, layer)
            (loaded if whole else fresh).extend(join_roles({role: layer}))
        for name, tensor in tensors.items():
            if name.endswith("normalizer.count"):
                tensor.clamp_(max=_MOST_BATCHES)
    if all(".normalizer." in name for name in loaded):
        raise InputError("no weight of --init fits this network; give the net.* settings of that policy")
    unused = [name for name in join_roles(theirs) if name not in {*loaded, *fresh}]
    parts = [f"--init loaded {len(loaded)} of {len(loaded) + len(fresh)} tensors"]
    parts += [f"these start afresh: {_listed(fresh)}"] * bool(fresh)
    parts += [f"these have no place: {_listed(unused)}"] * bool(unused)
    return "; ".join(parts)


def _by_leaf[Value](tensors: Mapping[str, Value], role: GameSpec, settings: Net) -> dict[str, Value]:
    """Encoders and heads are numbered, and another game's numbers mean other leaves."""

    def named(place: re.Match[str]) -> str:
        leaf = (role.actions if place[1] == "heads" else encoded_leaves(role, settings))[int(place[2])]
        return f"{place[1]}.{leaf.name}"

    return {re.sub(r"^(encoders|heads)\.(\d+)", named, name): each for name, each in tensors.items()}


def _layers(tensors: Mapping[str, Tensor]) -> Iterable[dict[str, Tensor]]:
    layers = defaultdict[str, dict[str, Tensor]](dict)
    for name, tensor in tensors.items():
        layers[name.rpartition(".")[0]][name] = tensor
    return layers.values()


def _listed(names: list[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if names[_LISTED:] else "")
