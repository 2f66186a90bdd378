"""Compiles `features`, which may not import numba itself.

numba's cache notices changes only in a kernel's own file. After changing what a kernel takes from another
file, delete this folder's `__pycache__`.
"""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit, types
from numba.extending import intrinsic, overload, register_jitable

from sparring.games.geese import features

Function = TypeVar("Function", bound=Callable[..., Any])
# No kernel allocates, so none needs to count references to its arrays.
_OPTIONS: Any = {"_nrt": False, "error_model": "numpy"}


def kernel(function: Function) -> Function:
    """Compiled for Python to call."""
    return cast(Function, njit(cache=True, **_OPTIONS)(function))


def part(function: Function) -> Function:
    """Compiled into the kernels that call it. For Python it stays as it is."""
    register_jitable(no_cfunc_wrapper=True, forceinline=True, **_OPTIONS)(function)
    return function


def _count_bits(context: Any, bits: Any) -> Any:
    return types.int64(types.int64), lambda context, builder, signature, values: builder.ctpop(values[0])


@overload(features.popcount, jit_options=_OPTIONS, strict=False)
def _popcount(bits: Any) -> Any:
    instruction: Any = intrinsic(_count_bits)
    return lambda bits: instruction(bits)


for _name, _function in inspect.getmembers(features, inspect.isfunction):
    if _name.startswith("_"):
        part(_function)

observe = kernel(features.observe)
