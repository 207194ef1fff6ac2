"""What model-labelled text teaches the fast ranker: python -m benchmarks.learning_curve CORPORA CORPUS.

CORPUS is as the `weights` workflow leaves it. The other stages keep their shipped weights.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import spacy
import typer

from benchmarks import accuracy
from scripts.merge_accurate import read
from scripts.merge_fast import coref_docs, labelled_files
from spacy_mln.coref.stages import ANTECEDENTS
from spacy_mln.corpora.reader import example_of
from spacy_mln.engine.lifted.weights import Weights

EPOCHS, SHARDS_IN_A_STEP = 4, 10
TITLES = ("OntoGUM dev, CoNLL F1", "GAP validation, F1")


def students(corpora: Path, corpus: Path) -> Iterator[tuple[int, spacy.Language]]:
    """The number of labelled tokens so far, and a pipeline that was trained with them from nothing."""
    nlp = spacy.blank("en")
    resolver: Any = nlp.add_pipe("mln_coref")
    resolver._ready().networks[ANTECEDENTS].set_weights(Weights())
    docs, paths, tokens = coref_docs(corpora, corpus, nlp), labelled_files(corpus, 1000), 0
    shards = [path for path in paths if path.stem.isdigit()]
    steps = [shards[at : at + SHARDS_IN_A_STEP] for at in range(0, len(shards), SHARDS_IN_A_STEP)]
    examples = [example_of(doc, nlp) for doc in docs]
    for step in ([], [path for path in paths if path not in shards], *steps):
        added = [example_of(doc, nlp) for path in step for doc in read(path, nlp)]
        examples, tokens = examples + added, tokens + sum(map(len, added))
        resolver.update([])
        training_set = resolver._trainer._ranking  # It keeps what it has grounded for the next step.
        training_set.learner.restart()
        training_set.learner.train(training_set.minibatches(examples), EPOCHS)
        yield tokens, nlp


def draw(curve: dict[int, tuple[float, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 2.8), layout="constrained")
    for axes, title, values in zip(
        figure.subplots(1, 2), TITLES, zip(*curve.values(), strict=True), strict=True
    ):
        axes.plot([tokens / 1e6 for tokens in curve], values, "o-", color="#0b6bcb")
        axes.set(xlabel="million model-labelled tokens", title=title)
        axes.margins(y=0.3)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main(corpora: Path, corpus: Path, picture: Path = Path("docs/images/learning-curve.png")) -> None:
    print(f"| Model-labelled tokens | {' | '.join(TITLES)} |\n|---|---|---|")
    curve = {}
    for tokens, nlp in students(corpora, corpus):
        curve[tokens] = accuracy.dev_scores(nlp, corpora)
        print(f"| {tokens:,} | {curve[tokens][0]:.1f} | {curve[tokens][1]:.1f} |", flush=True)
    draw(curve, picture)


if __name__ == "__main__":
    typer.run(main)
