"""Standard output, for commands whose reader may stop early, as `head` does."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from spacy_mln.cli.failure import reporting_errors

_CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


@contextmanager
def printing() -> Iterator[None]:
    """`reporting_errors`, but a closed pipe ends the command without a word."""
    with reporting_errors():
        try:
            yield
            sys.stdout.flush()
        except BrokenPipeError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit(_CLOSED_PIPE) from None
