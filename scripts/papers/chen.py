"""Chen's taggers on LitBank's ACE types: python -m scripts.papers.chen PREPARED OUT.json."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
import typer
from scipy.stats import ttest_rel
from spacy.tokens import Doc, Span
from spacy.training import Example

from scripts.papers import common
from spacy_mln.corpora.document import NESTED_ENTITIES
from spacy_mln.papers.chen.tagger import NONE
from spacy_mln.papers.reader import reader_for
from spacy_mln.scoring.metrics import ratios

FOLDS, OPENING_TOKENS, PERCENTAGES = 10, 400, (5, 10, 20, 100)
# MC-SAT on ground clauses is slow, so it gets fewer folds, and stops at 20% as the thesis did.
PERCEPTRON, PERCEPTRON_FOLDS = "SameToken-perceptron", 3
# Each system, and the one that it should beat
RIVALS = {
    "CRF": None,
    "MLN": "CRF",
    "MLN-context": "MLN",
    "SameToken": "MLN-context",
    "SameToken-all": "SameToken",
    "dictionaries": "SameToken",
    "conjunctions": "SameToken",
}


def tagged(doc: Doc, most_tokens: int) -> Example:
    """The Doc's first sentences. Each token has the type of the shortest mention that holds it."""
    stop = next((sentence.end for sentence in doc.sents if sentence.end >= most_tokens), len(doc))
    labels = np.full(len(doc), "", object)
    for start, end, label in sorted(doc.user_data[NESTED_ENTITIES], key=lambda each: each[0] - each[1]):
        labels[start:end] = label
    reference, entities = doc[:stop].as_doc(), []
    for label, run in groupby(range(stop), key=lambda token: labels[token]):
        tokens = list(run)
        entities += [Span(reference, tokens[0], tokens[-1] + 1, label)] if label else []
    reference.set_ents(entities)
    return Example(doc[:stop].as_doc(), reference)


def token_counts(tagger: Any, examples: Sequence[Example]) -> np.ndarray:
    """As `ratios` takes them."""
    batch = reader_for("en").batch([each.predicted for each in examples])
    found = np.array(tagger.trained()["labels"])[tagger.label(batch)]
    truth = np.array([token.ent_type_ or NONE for each in examples for token in each.reference])[batch.kept]
    correct = np.sum((found == truth) & (truth != NONE))
    return np.array([correct, np.sum(truth != NONE), correct, np.sum(found != NONE)], float)


def cross_validate(system: str, examples: Sequence[Example], share: int, folds: int) -> np.ndarray:
    """Each subset is tested once. Training takes a share of the other nine, beginning with the next."""
    counts = []
    for fold in range(folds):
        others = [each for step in range(1, FOLDS) for each in examples[(fold + step) % FOLDS :: FOLDS]]
        tagger = common.component(system)
        tagger.load(tagger.learn(others[: -(-len(others) * share // 100)]))
        counts.append(token_counts(tagger, examples[fold::FOLDS]))
    return np.array(counts)


def feeding_coreference(docs: Sequence[Doc]) -> common.Results:
    """The tagger learns from half of the training texts, and a ranker on gold mentions from the rest."""
    training, tests = (
        [doc for doc in docs if doc.user_data["split"] == split] for split in ("train", "test")
    )
    tagger, results = common.component("dictionaries"), {}
    tagger.load(tagger.learn([tagged(doc, len(doc)) for doc in training[::2]]))
    ranker_examples, examples = (
        [common.example(tagger(doc), doc.user_data["chains"]) for doc in each]
        for each in (training[1::2], tests)
    )
    reader = common.component("purerank-untuned", overrides={"mentions": common.MENTIONS})
    ranker_lessons, lessons = reader.lessons(ranker_examples), reader.lessons(examples)
    keys = [common.chains_of(each.reference) for each in examples]
    for name, rules in {
        "no-classes": [],
        "tagger": ["ranker_tagged"],
        "plugin-classes": ["ranker_classes"],
    }.items():
        ranker = common.component("purerank-untuned", overrides={"system.rules": ["ranker", *rules]})
        responses = common.resolve(common.train(ranker, ranker_lessons), lessons)
        results[f"ranker+{name}"] = {"litbank": common.chain_scores(keys, responses)}
    return results


def main(prepared: Path, out: Path) -> None:
    docs = common.load(prepared, "litbank")
    examples, results = [tagged(doc, OPENING_TOKENS) for doc in docs], defaultdict[str, dict](dict)
    for share in PERCENTAGES:
        counts = {system: cross_validate(system, examples, share, FOLDS) for system in RIVALS}
        for system, rival in RIVALS.items():
            scores: dict[str, Any] = common.percent(ratios(counts[system].sum(axis=0)))
            if rival:
                test = ttest_rel(ratios(counts[system])[:, 2], ratios(counts[rival])[:, 2])
                scores["t_test"] = {"against": rival, "p": round(float(test.pvalue), 4)}
            results[system][str(share)] = scores
        if share < 100:
            sampled = cross_validate(PERCEPTRON, examples, share, PERCEPTRON_FOLDS).sum(axis=0)
            same_folds = common.percent(ratios(counts["SameToken"][:PERCEPTRON_FOLDS].sum(axis=0)))
            results[PERCEPTRON][str(share)] = {**common.percent(ratios(sampled)), "SameToken": same_folds}
    common.write(results | feeding_coreference(docs), out)


if __name__ == "__main__":
    typer.run(main)
