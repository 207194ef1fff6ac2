"""Accuracy of the English components: python -m benchmarks.accuracy CORPORA."""

import json
from collections.abc import Callable
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.training import Example

from benchmarks.corpora import examples
from scripts.texts.docs import written_docs
from spacy_mln.cli.failure import reporting_errors
from spacy_mln.components.coref import CorefResolver
from spacy_mln.coref.gold import Annotation
from spacy_mln.coref.stages import SPEAKERS
from spacy_mln.corpora.chains import chains_of
from spacy_mln.corpora.reader import example_of
from spacy_mln.scoring import score_gap

Figures = dict[str, float]
BINS = 10


def shipped(tier: str = "fast") -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_ner", config={"tier": tier})
    nlp.add_pipe("mln_coref", config={"tier": tier})
    return nlp


def annotated(nlp: Language, component: str, found: list[Example]) -> list[Example]:
    list(nlp.get_pipe(component).pipe(example.predicted for example in found))  # type: ignore[attr-defined]
    return found


def calibration_error(judged: list[tuple[float, bool]]) -> float:
    """The mean gap between stated probability and share right, over ten bins weighted by their size."""
    stated, right = np.array(judged).T
    bins = np.minimum(stated * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, stated - right)).sum() / len(judged))


def judged_entities(found: list[Example]) -> list[tuple[float, bool]]:
    judged = []
    for example in found:
        gold = {(span.start_char, span.end_char, span.label) for span in example.reference.ents}
        if group := example.predicted.spans.get("mln_ner"):
            right = ((span.start_char, span.end_char, span.label) in gold for span in group)
            judged += list(zip(group.attrs["scores"], right, strict=True))
    return judged


def judged_links(
    found: list[Example], counts: Callable[[str], bool] = lambda kind: True
) -> list[tuple[float, bool]]:
    """A link is right when an earlier mention of its chain is in its gold chain, by exact spans."""
    judged = []
    for example in found:
        chains = chains_of(example.reference, "coref_clusters").items()
        gold = {(span.start_char, span.end_char): key for key, chain in chains for span in chain}
        for key, chain in chains_of(example.predicted, "coref_clusters").items():
            keys = [gold.get((span.start_char, span.end_char)) for span in chain]
            scores, kinds = (example.predicted.spans[key].attrs[name] for name in ("scores", "kinds"))
            judged += [
                (scores[at], keys[at] is not None and keys[at] in keys[:at])
                for at in range(1, len(chain))
                if counts(kinds[at])
            ]
    return judged


def speaker_accuracy(resolver: CorefResolver, found: list[Example]) -> float:
    """The share of gold quotations that are found and given to a mention of their true speaker."""
    right = total = 0
    for example in found:
        with resolver._reading([example.predicted]) as (model, batch):
            annotation, quotations = (
                Annotation(example, model.plugin, resolver.prefix),
                example.reference.spans["quotations"],
            )
            keys, spans = list(annotation.chains), batch["spans"]
            entities = dict(zip(spans.head.tolist(), annotation.entities(batch, spans).tolist(), strict=True))
            for span in quotations:
                quotation = batch["quotation"][(span.start + span.end) // 2]
                entity = entities.get(batch[SPEAKERS.query][quotation], -1) if quotation >= 0 else -1
                right += entity >= 0 and keys[entity] == span.label_
            total += len(quotations)
    return right / total


def ontogum(nlp: Language, corpora: Path, split: str) -> Figures:
    figures = {}
    for raw_text, text in ((False, "gold tokens"), (True, "raw text")):
        found = annotated(nlp, "mln_coref", examples(nlp, corpora, "ontogum", split, raw_text))
        scores = nlp.get_pipe("mln_coref").score(found)  # type: ignore[attr-defined]
        figures[f"OntoGUM {split}, CoNLL F1, singletons out, {text}"] = scores["coref_conll_f"]
        if not raw_text:
            figures[f"OntoGUM {split}, calibration error of links"] = calibration_error(judged_links(found))
    return figures


def uner(nlp: Language, corpora: Path, split: str) -> Figures:
    figures = {}
    for raw_text, text in ((False, "gold tokens"), (True, "raw text")):
        found = annotated(nlp, "mln_ner", examples(nlp, corpora, "uner", split, raw_text))
        figures[f"UNER English-EWT {split}, span F1, {text}"] = get_ner_prf(found)["ents_f"]
        if not raw_text:
            figures[f"UNER English-EWT {split}, calibration error of entities"] = calibration_error(
                judged_entities(found)
            )
    return figures


def gap(nlp: Language, corpora: Path, split: str) -> Figures:
    found = annotated(nlp, "mln_coref", examples(nlp, corpora, "gap", "dev"))
    scores = score_gap([example.reference for example in found], [example.predicted for example in found])
    return {f"GAP validation, F1, {group}": score.f1 for group, score in scores.items()}


def dev_scores(nlp: Language, corpora: Path) -> tuple[float, float]:
    """CoNLL F1 on OntoGUM dev and F1 on GAP validation, in per cent."""
    found = annotated(nlp, "mln_coref", examples(nlp, corpora, "ontogum", "dev"))
    conll = nlp.get_pipe("mln_coref").score(found)["coref_conll_f"]  # type: ignore[attr-defined]
    overall, *_ = gap(nlp, corpora, "dev").values()
    return 100 * conll, 100 * overall


def litbank(nlp: Language, corpora: Path, split: str) -> Figures:
    resolver, found = (
        nlp.get_pipe("mln_coref"),
        annotated(nlp, "mln_coref", examples(nlp, corpora, "litbank", split)),
    )
    assert isinstance(resolver, CorefResolver)
    name = f"LitBank fold 0 {split}"
    return {
        f"{name}, CoNLL F1, singletons {'in' if resolver.singletons else 'out'}": resolver.score(found)[
            "coref_conll_f"
        ]
        or 0,
        f"{name}, speakers of quotations, accuracy": speaker_accuracy(resolver, found),
    }


def written(nlp: Language, corpora: Path, split: str) -> Figures:
    found = annotated(nlp, "mln_coref", [example_of(doc, nlp) for doc in written_docs(nlp, dev=True)])
    scores = nlp.get_pipe("mln_coref").score(found)  # type: ignore[attr-defined]
    return {"Short model-labelled texts, dev, CoNLL F1, singletons out": scores["coref_conll_f"]}


SETS = {measure.__name__: measure for measure in (ontogum, uner, gap, litbank, written)}


def main(
    corpora: Path,
    model: str | None = None,
    tier: str = "fast",
    split: str = "test",
    only: str | None = None,
    output: Path | None = None,
) -> None:
    """Score the shipped weights, or the pipeline MODEL."""
    nlp, figures = spacy.load(model) if model else shipped(tier), Figures()
    with reporting_errors():
        for name in only.split(",") if only else SETS:
            figures |= SETS[name](nlp, corpora, split)
    for name, value in figures.items():
        print(f"{100 * value:6.1f}  {name}")
    if output:
        output.write_text(json.dumps(figures, indent=1))


if __name__ == "__main__":
    typer.run(main)
