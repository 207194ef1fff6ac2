"""Where chunks are annotated: in this process, or in several on this machine."""

import gc
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import NamedTuple, Protocol

from spacy_mln.bulk.annotator import Annotator
from spacy_mln.bulk.chunks import Chunk, Result
from spacy_mln.errors import MlnError

CHUNKS_PER_WORKER = 4  # waiting or under way: enough that one slow chunk leaves no worker idle


class Pending(Protocol):
    def done(self) -> bool: ...

    def result(self) -> Result: ...


class Workers(NamedTuple):
    submit: Callable[[Chunk], Pending]
    backlog: Callable[[], int]  # how many chunks may be unfinished at a time


def finished(result: Result) -> Pending:
    future = Future[Result]()
    future.set_result(result)
    return future


@contextmanager
def local_workers(annotator: Annotator, processes: int) -> Iterator[Workers]:
    if processes == 1:
        yield Workers(lambda chunk: finished(annotator(chunk)), lambda: 0)
        return
    pool = ProcessPoolExecutor(processes, initializer=_start_worker, initargs=(annotator,))
    try:
        pool.submit(int).result()  # forks now, while this process has no other thread and no open journal
        yield Workers(lambda chunk: pool.submit(_annotate, chunk), lambda: CHUNKS_PER_WORKER * processes)
    except BrokenProcessPool:
        raise MlnError("a worker process died, perhaps for lack of memory; try fewer --processes") from None
    finally:
        pool.shutdown(cancel_futures=True)


_annotator: Annotator


def _start_worker(annotator: Annotator) -> None:
    global _annotator
    _annotator = annotator
    gc.freeze()  # collections would copy every page that is shared with the parent
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A pool's workers would otherwise outlive a killed run."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _annotate(chunk: Chunk) -> Result:
    return _annotator(chunk)
