"""`spacy-mln tune`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from spacy_mln.cli.failure import reporting_errors
from spacy_mln.errors import MlnError


class Metric(StrEnum):
    muc = "muc"
    link = "link"


def tune(
    model: Annotated[Path, typer.Argument(help="A saved pipeline with a papers_coref ranker.")],
    corpus: Annotated[Path, typer.Argument(help="Annotated documents, in any readable format.")],
    output: Annotated[Path, typer.Argument(help="A new folder for the tuned pipeline.")],
    metric: Annotated[Metric, typer.Option(help="The F1 score to raise.")] = Metric.muc,
    held_out: Annotated[
        bool,
        typer.Option("--held-out", help="The model was not trained on CORPUS, so do not cross-validate."),
    ] = False,
) -> None:
    """Tune a ranker's four discourse-new biases and three distance limits for an evaluation metric."""
    import spacy

    from spacy_mln.corpora.reader import create_corpus
    from spacy_mln.papers.bart.ranking import Ranker
    from spacy_mln.papers.resolver import Resolver

    with reporting_errors():
        if output.exists():
            raise MlnError(f"{output} exists; name a new folder")
        if not output.parent.is_dir():
            raise MlnError(f"{output}: the folder {output.parent} does not exist")
        nlp = spacy.load(model)
        resolver = next((each for _, each in nlp.pipeline if isinstance(each, Resolver)), None)
        if resolver is None or not isinstance(resolver.system, Ranker):
            raise MlnError(f"{model} has no ranker; train one from configs/papers/purerank-untuned.cfg")
        examples = resolver.after_earlier_components(
            create_corpus(corpus, mentions=resolver.mentions)(nlp), nlp
        )
        state = resolver.trained()
        tuned = resolver.system.tuned(
            resolver.reader, state, resolver.lessons(examples), metric.value, held_out
        )
        resolver.load(state | {"values": list(tuned.values)})
        nlp.to_disk(output)
    for name, value in tuned.values._asdict().items():
        typer.echo(f"{name:18}{value}")
    typer.echo(f"{metric.value} F1: {100 * tuned.before:.1f} untuned, {100 * tuned.after:.1f} tuned")
