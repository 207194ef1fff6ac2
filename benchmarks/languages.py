"""Score a trained pipeline on a corpus's test split: python -m benchmarks.languages --help.

`coref` sets it beside the plugin for any language and a baseline, with predicted and with given mentions.
"""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from benchmarks import baseline
from spacy_mln.cli.failure import reporting_errors
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.corpora.reader import create_corpus
from spacy_mln.scoring import count_docs, intervals, paired_test, summarise

app = typer.Typer(add_completion=False)
GIVEN = "given_mentions"
EPOCHS = 6
THRESHOLDS = (0.1, 0.15, 0.2, 0.3, 0.4)
CERTAINTIES = (0.3, 0.5, 0.7)

System = Callable[[Doc], Any]


def analysed(nlp: Language, path: Path, raw_text: bool) -> list[Example]:
    """The examples, after every component before mln_coref."""
    examples = list(create_corpus(path, mentions=GIVEN, raw_text=raw_text)(nlp))
    for _, component in nlp.pipeline[: nlp.pipe_names.index("mln_coref")]:
        for example in examples:
            example.predicted = component(example.predicted)
    return examples


def counts_of(system: System, examples: Sequence[Example]) -> dict[str, Any]:
    for example in examples:
        for key in chain_keys(example.predicted):
            del example.predicted.spans[key]
        system(example.predicted)
    return counts_as_they_stand(examples)


def counts_as_they_stand(examples: Sequence[Example]) -> dict[str, Any]:
    for example in examples:
        for doc in (example.predicted, example.reference):
            # Without its label a zero is scored as its anchor word, which is all that the baseline can find.
            for key in chain_keys(doc):
                doc.spans[key] = [doc[span.start : span.end] for span in doc.spans[key]]
    return count_docs([each.reference for each in examples], [each.predicted for each in examples])


def best_on(dev: Sequence[Example], systems: Sequence[System]) -> System:
    return max(systems, key=lambda system: summarise(counts_of(system, dev))["conll"].f1)


def at_threshold(component: Any, threshold: float, doc: Doc) -> None:
    component.threshold = threshold
    component(doc)


def trained_rival(nlp: Language, language: str, train: Sequence[Example]) -> Any:
    rival: Any = nlp.create_pipe("mln_coref", config={"language": language})
    rival.initialize(lambda: train)
    for _ in range(EPOCHS):
        rival.update(train)
    return rival


def report(scores: dict[str, Any], output: Path | None) -> None:
    print(srsly.json_dumps(scores, indent=1))
    if output:
        output.parent.mkdir(parents=True, exist_ok=True)
        srsly.write_json(output, scores)


@app.command()
def coref(
    model: str,
    corpus: Annotated[Path, typer.Argument(help="A folder with train.spacy, dev.spacy and test.spacy.")],
    rival: Annotated[str, typer.Option(help="A plugin to train on the same data, such as ud.")] = "",
    raw_text: Annotated[bool, typer.Option(help="Tokens and sentences are predicted too.")] = False,
    output: Path | None = None,
) -> None:
    """CoNLL F1 on exact spans, singletons out. The rival's and the baseline's settings are chosen on dev."""
    with reporting_errors():
        nlp = spacy.load(model)
        own: Any = nlp.get_pipe("mln_coref") if nlp.has_pipe("mln_coref") else nlp.add_pipe("mln_coref")
        dev, test = (analysed(nlp, corpus / f"{split}.spacy", raw_text) for split in ("dev", "test"))
        baselines = [partial(baseline.resolve, own, least_certainty=each) for each in CERTAINTIES]
        systems, components = {"baseline": best_on(dev, baselines), "model": own}, [own]
        if rival:
            components.append(trained_rival(nlp, rival, analysed(nlp, corpus / "train.spacy", raw_text)))
            systems[rival] = best_on(dev, [partial(at_threshold, components[1], each) for each in THRESHOLDS])
        scores: dict[str, Any] = {}
        for mentions, key in (("predicted", None), ("gold", GIVEN)):
            for component in components:
                component.mentions = key
            counts = {name: counts_of(system, test) for name, system in systems.items()}
            for name, found in counts.items():
                scores[f"{name}, {mentions} mentions"] = {
                    "conll_f1": round(100 * summarise(found)["conll"].f1, 1),
                    "interval": [round(100 * float(edge), 1) for edge in intervals(found)["conll"]],
                    "p_against_model": round(float(paired_test(found, counts["model"])["conll"]), 3),
                }
        report(scores, output)


@app.command()
def entities(model: str, corpus: Path, output: Path | None = None) -> None:
    """F1 of mln_ner on exact spans with their types, flat or nested, on the corpus's own tokens."""
    with reporting_errors():
        nlp = spacy.load(model)
        tagger: Any = nlp.get_pipe("mln_ner")
        examples = list(create_corpus(corpus / "test.spacy")(nlp))
        list(tagger.pipe(example.predicted for example in examples))
        scores = {
            name: round(100 * value, 1)
            for name, value in tagger.score(examples).items()
            if isinstance(value, float)
        }
        report(scores, output)


if __name__ == "__main__":
    app()
