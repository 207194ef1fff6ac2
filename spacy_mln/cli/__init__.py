"""The `spacy-mln` command."""

import typer

from spacy_mln.cli.convert import convert
from spacy_mln.cli.infer import AlchemyCommand, infer
from spacy_mln.cli.learn import learn
from spacy_mln.cli.score import score

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(convert)
app.command()(score)
app.command(cls=AlchemyCommand)(infer)
app.command(cls=AlchemyCommand)(learn)


@app.callback()
def main() -> None:
    """Entities, coreference and general inference with Markov logic networks."""
