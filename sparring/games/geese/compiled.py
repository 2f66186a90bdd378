"""Compiles `features`, which may not import numba itself."""

import inspect
from typing import Any

from numba import njit, types
from numba.extending import intrinsic, overload, register_jitable

from sparring.games.geese import features

# No kernel allocates, and counting references to their arrays would take longer than their work.
OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy"}
kernel = njit(cache=True, **OPTIONS)
# Only kernels call these, so they need no wrappers for Python, which take time to compile.
part = register_jitable(no_cfunc_wrapper=True, forceinline=True, **OPTIONS)


@intrinsic
def _count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@overload(features.popcount, jit_options=OPTIONS, strict=False)
def _popcount(bits: Any) -> Any:
    return lambda bits: _count_bits(bits)


for _name, _function in inspect.getmembers(features, inspect.isfunction):
    if _name.startswith("_"):
        part(_function)

observe = kernel(features.observe)
