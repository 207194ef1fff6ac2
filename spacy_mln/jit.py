"""The decorator for every numba kernel."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

Function = TypeVar("Function", bound=Callable[..., Any])
_jit: Any = partial(numba.njit, error_model="numpy", no_cfunc_wrapper=True)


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


class _QuickCache(FunctionCache):
    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba would first import its whole compiler, which costs most of a second; cached code needs only
        # the memory runtime.
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call and cache on disk. No fastmath: hard rules are infinite weights."""
    compiled = _jit(function)
    # Where no cache folder can be written, each process compiles for itself.
    with suppress(RuntimeError):
        compiled._cache = _QuickCache(function)
    return cast(Function, compiled)


def inner(function: Function) -> Function:
    """A kernel that only other kernels call. It compiles faster without a way in from Python."""
    return cast(Function, _jit(function, no_cpython_wrapper=True))
