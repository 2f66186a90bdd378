"""Compiles `features` and `moves`, which may not import numba themselves."""

import inspect
from typing import Any

from numba import types
from numba.extending import intrinsic, overload

from sparring.games.compiling import OPTIONS, kernel, part
from sparring.games.geese import features, moves


def _count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@overload(features.popcount, jit_options=OPTIONS, strict=False)
def _popcount(bits: Any) -> Any:
    instruction: Any = intrinsic(_count_bits)
    return lambda bits: instruction(bits)


for _module in (features, moves):
    for _name, _function in inspect.getmembers(_module, inspect.isfunction):
        if _name.startswith("_"):
            part(_function)
for _public in (features.aim, features.face, moves.has_ended):
    part(_public)

play_step = part(moves.play_step)
look_ahead = kernel(moves.look_ahead, __file__)
observe = kernel(features.observe, __file__)
