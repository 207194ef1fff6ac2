"""The decorator for every numba kernel."""

import sys
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


class _CompileNotice(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("spacy_mln."):
            _announce()

    def on_end(self, ended: event.Event) -> None:
        pass


@cache
def _announce() -> None:
    print(
        "spacy-mln is compiling its kernels. They are cached, so later runs start at once.", file=sys.stderr
    )


event.register("numba:compile", _CompileNotice())


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. No fastmath: hard rules are infinite weights."""
    jit = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:  # neither the package's folder nor the user's cache folder can be written
        return cast(Function, jit()(function))


def inner(function: Function) -> Function:
    """A kernel that only other kernels call. It compiles faster without a way in from Python."""
    return cast(
        Function, numba.njit(error_model="numpy", no_cfunc_wrapper=True, no_cpython_wrapper=True)(function)
    )
