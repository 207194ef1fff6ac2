"""BART's expletive and binding classifiers on GUM: python -m scripts.papers.kernels PREPARED OUT.json."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import typer
from spacy.tokens import Doc
from spacy.training import Example

from scripts.papers import bart, common
from spacy_mln.papers.observers import EXPLETIVES
from spacy_mln.scoring import paired_test
from spacy_mln.scoring.metrics import count_chains

PERCENTAGES = (5, 10, 20, 50, 100)
EXPLETIVE_RULE = "5 Expletive(m) => Antecedent(m, m)"


def examples_of(docs: Sequence[Doc], split: str) -> list[Example]:
    examples = [
        common.example(doc, doc.user_data["chains"]) for doc in docs if doc.user_data["split"] == split
    ]
    for example in examples:
        positions = example.predicted.user_data["expletives"]
        example.reference.spans[EXPLETIVES] = [example.reference[each : each + 1] for each in positions]
    return examples


def trained(system: str, examples: Sequence[Example], **overrides: Any) -> Any:
    detector = common.component(system, overrides=overrides)
    return detector.load(detector.learn(examples))


def measured(detector: Any, examples: Sequence[Example]) -> dict[str, float]:
    return {name.partition("_")[2]: round(100 * value, 1) for name, value in detector.score(examples).items()}


def classifiers(training: Sequence[Example], tests: Sequence[Example]) -> common.Results:
    results: common.Results = {}
    for name in ("expletive-Boyd", "expletive", "expletive-shallow"):
        results[name] = {"gum": measured(trained(name, training), tests)}
    for name in ("binding-shallow", "binding-tree", "binding"):
        most = common.component(name).most_instances
        curve = {
            str(share): measured(trained(name, training, most_instances=most * share // 100), tests)
            for share in PERCENTAGES
        }
        results[name] = {"gum": curve["100"], "curve": curve}
    for name in ("expletive", "binding"):
        answers = [answer for _, answer in common.component(name).labelled(tests)]
        results[name]["cases"] = {"all": len(answers), "positive": int(np.sum(answers))}
    return results


def as_evidence(docs: Sequence[Doc], training: Sequence[Example], split: str) -> common.Results:
    """The classifiers learn from the genres that the ranker does not, so it meets their real errors."""
    apart = [each for each in training if each.predicted.user_data["open"]]
    detectors = trained("expletive-shallow", apart), trained("binding", apart, most_instances=2000)
    ranker_training, examples = bart.ontogum(docs, "train"), bart.ontogum(docs, split)
    for detector in detectors:
        list(detector.pipe(each.predicted for each in (*ranker_training, *examples)))
    reader, keys = (
        common.component("purerank-untuned"),
        [common.chains_of(each.reference) for each in examples],
    )
    ranker_gold_docs, gold_docs, responses = reader.gold_docs(ranker_training), reader.gold_docs(examples), {}
    for name in ("", "expletive", "binding"):
        rules = [*reader.system.rules, *([f"ranker_{name}"] if name else [])]
        ranker = common.train(
            common.component("purerank-untuned", overrides={"system.rules": rules}), ranker_gold_docs
        )
        responses["ranker", name] = common.resolve(ranker, gold_docs)
    responses["default", ""] = common.default_model(examples, None)
    responses["default", "expletive"] = common.default_model(
        examples, None, rules=EXPLETIVE_RULE, evidence={"Expletive": {"spans": EXPLETIVES}}
    )
    types, results = bart.types_of(gold_docs), {}
    for (model, name), found in responses.items():
        scores = bart.scores_of(keys, found, types)
        if name:
            with_it, without = (count_chains(keys, each, False) for each in (found, responses[model, ""]))
            scores["conll_p"] = round(paired_test(with_it, without)["conll"], 3)
        results[f"{model}+{name or 'nothing'}"] = {"system_mentions": scores}
    return results


def main(prepared: Path, out: Path, split: str = "test") -> None:
    docs = common.load(prepared, "gum")
    training = examples_of(docs, "train")
    common.write(classifiers(training, examples_of(docs, split)) | as_evidence(docs, training, split), out)


if __name__ == "__main__":
    typer.run(main)
