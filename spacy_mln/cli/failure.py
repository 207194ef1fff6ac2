"""Turns bad input into one line on standard error and a non-zero exit."""

from collections.abc import Iterator
from contextlib import contextmanager

import typer

from spacy_mln.errors import MlnError


@contextmanager
def reporting_errors() -> Iterator[None]:
    try:
        yield
    except (MlnError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None
