"""MaxEnt rankers, one for each category of mention, with a discourse-new option, trained by L-BFGS."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array

from spacy_mln.coref.clustering.linking import best_first, closest_first
from spacy_mln.engine.lifted.observations import Candidates
from spacy_mln.engine.lifted.problems import Choice, bounds_of
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import follow_links, no_values
from spacy_mln.papers.bart.tuning import Choices, Tuned, Values, tune
from spacy_mln.papers.component import State, check_choice
from spacy_mln.papers.features import Features, distinct_rows
from spacy_mln.papers.observers import holds
from spacy_mln.papers.pairs import PairClassifier
from spacy_mln.papers.reader import Reader, rule_texts
from spacy_mln.papers.resolver import GoldDoc

REACH = 30  # mentions back that are always candidates


def candidates(batch: Batch) -> np.ndarray:
    """For each mention: itself, those just before it, and earlier ones with its string or an alias of it."""
    back = batch.mentions.numbers[:, None] - batch.mentions.numbers
    return (back >= 0) & (
        (back <= REACH) | holds(batch, "StringMatch", "Same") | holds(batch, "Alias", "Yes")
    )


class Rankings(NamedTuple):
    """The options of many mentions, end to end."""

    kinds: np.ndarray  # each option's row in the matrix of features
    sizes: np.ndarray
    correct: np.ndarray


def ranking_loss(
    weights: np.ndarray, rows: csr_array, rankings: Rankings, deviation: float
) -> tuple[float, np.ndarray]:
    """Minus the log of the probability of all correct options, with a Gaussian prior; and its gradient."""
    kinds, sizes, correct = rankings
    choice = Choice(Candidates(bounds_of(sizes), no_values(len(kinds))))
    scores = [(rows @ weights).astype(np.float32)[kinds, None], np.zeros((0, 1), np.float32)]
    free, wanted = choice.expectations(scores)[0], choice.clamped(scores, correct[:, None])[0]
    mass = choice.mass(free.astype(float), correct[:, None])
    loss = -np.log(np.maximum(mass, 1e-30)).sum() + weights @ weights / (2 * deviation**2)
    return loss, np.bincount(kinds, (free - wanted)[:, 0], rows.shape[0]) @ rows + weights / deviation**2


@dataclass(frozen=True)
class Ranker:
    """`pure` ranks alone. The other modes need a pair classifier, and have no discourse-new option.

    `candidates` ranks the antecedents that the classifier accepts. `mixed` ranks for pronouns, and leaves the
    other mentions to the classifier.
    """

    rules: Sequence[str]
    mode: str = "pure"
    classifier: PairClassifier | None = None
    tune: bool = False
    folds: int = 3
    deviation: float = 1.0

    def __post_init__(self) -> None:
        pure = check_choice("mode", self.mode, ("pure", "candidates", "mixed")) == "pure"
        if pure != (self.classifier is None) or (self.tune and not pure):
            raise MlnError("A pure ranker takes no classifier; the other modes need one, and are not tuned")

    def _ground(self, features: Features, gold_docs: Sequence[GoldDoc]) -> tuple[csr_array, list[Rankings]]:
        """The distinct rows of features, and each Doc's rankings."""
        codes, parts = [], []
        for batch, entities, _ in gold_docs:
            options = candidates(batch)
            correct = np.tril(options & (entities[:, None] == entities), -1)
            anaphoric = correct.any(axis=1)
            np.fill_diagonal(correct, ~anaphoric)
            if self.mode != "pure":
                options = np.tril(options, -1) & anaphoric[:, None]
            codes.append(features.codes(batch, *np.nonzero(options), grow=True))
            parts.append((options.sum(axis=1)[options.any(axis=1)], correct[options]))
        examples, kinds = distinct_rows(every := np.concatenate(codes))
        own_kinds = np.split(kinds, np.cumsum(list(map(len, codes)))[:-1])
        return features.matrix(every[examples]), [
            Rankings(each, *part) for each, part in zip(own_kinds, parts, strict=True)
        ]

    def _fit(self, rows: csr_array, parts: Sequence[Rankings]) -> np.ndarray:
        rankings = Rankings(*map(np.concatenate, zip(*parts, strict=True)))
        # Frequent features bend the loss most; scaling them down lets L-BFGS finish in far fewer steps.
        scale = (1 + np.bincount(rankings.kinds, rankings.correct, rows.shape[0]) @ rows / 4) ** -0.5

        def scaled(point: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = ranking_loss(point * scale, rows, rankings, self.deviation)
            return loss, gradient * scale

        return scale * minimize(scaled, 0 * scale, jac=True, method="L-BFGS-B", options={"ftol": 1e-5}).x

    def learn(self, reader: Reader, gold_docs: Sequence[GoldDoc]) -> State:
        features = Features(reader, rule_texts(self.rules), "Antecedent")
        rows, parts = self._ground(features, gold_docs)
        state = {
            "features": features.state(),
            "weights": self._fit(rows, parts),
            "values": list(Values.neutral()),
        }
        if self.classifier:
            state["classifier"] = self.classifier.learn(reader, gold_docs)
        if self.tune:
            state["values"] = list(self._cross_validate(gold_docs, rows, parts, "muc").values)
        return state

    def tuned(
        self, reader: Reader, state: State, gold_docs: Sequence[GoldDoc], metric: str, held_out: bool
    ) -> Tuned:
        """The best values for Docs that the weights have not seen, or else by cross-validation."""
        if self.mode != "pure":
            raise MlnError("Only a pure ranker has a discourse-new option to tune")
        if held_out:
            scorer = self.scorer(reader, state)
            return tune([Choices.of(gold_doc, scorer(gold_doc.batch)) for gold_doc in gold_docs], metric)
        features = Features(reader, state["features"]["texts"], "Antecedent")
        return self._cross_validate(gold_docs, *self._ground(features, gold_docs), metric)

    def _cross_validate(
        self, gold_docs: Sequence[GoldDoc], rows: csr_array, parts: Sequence[Rankings], metric: str
    ) -> Tuned:
        if not 2 <= self.folds <= len(gold_docs):
            raise MlnError(f"Tuning needs 2 or more folds, and a document for each of its {self.folds}")
        cached = []
        for fold in range(self.folds):
            others = [part for number, part in enumerate(parts) if number % self.folds != fold]
            row_scores = rows @ self._fit(rows, others)
            for gold_doc, part in zip(gold_docs[fold :: self.folds], parts[fold :: self.folds], strict=True):
                options = candidates(gold_doc.batch)
                scores = np.full(options.shape, -np.inf)
                scores[options] = row_scores[part.kinds]
                cached.append(Choices.of(gold_doc, scores))
        return tune(cached, metric)

    def scorer(self, reader: Reader, state: State) -> Callable[..., np.ndarray]:
        """A function that scores each mention's options; the diagonal is for being new."""
        features = Features(reader, query="Antecedent", **state["features"])
        weights = np.append(state["weights"], 0)

        def scores(batch: Batch, options: np.ndarray | None = None) -> np.ndarray:
            options = candidates(batch) if options is None else options
            found = np.full(options.shape, -np.inf)
            found[options] = weights[features.codes(batch, *np.nonzero(options))].sum(axis=1)
            return found

        return scores

    def resolver(self, reader: Reader, state: State) -> Callable[[Batch], np.ndarray]:
        scorer = self.scorer(reader, state)
        if self.classifier is None:
            values = Values(*state["values"])
            return lambda batch: Choices.of(
                GoldDoc(batch, batch.mentions.numbers, 0), scorer(batch)
            ).clusters(values)
        classify, threshold = (
            self.classifier.scorer(reader, state["classifier"]),
            self.classifier.threshold or 0.5,
        )

        def resolve(batch: Batch) -> np.ndarray:
            probabilities = classify(batch)
            if self.mode == "candidates":
                return follow_links(best_first(scorer(batch, probabilities > threshold), -np.inf))
            ranked, classified = best_first(scorer(batch), -np.inf), closest_first(probabilities, threshold)
            return follow_links(np.where(batch["Pronoun"], ranked, classified))

        return resolve
