"""The decorator for every numba kernel."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. No fastmath: hard rules are infinite weights."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))
