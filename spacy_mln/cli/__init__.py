"""The `spacy-mln` command."""

import typer

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def main() -> None:
    """Entities, coreference and general inference with Markov logic networks."""
