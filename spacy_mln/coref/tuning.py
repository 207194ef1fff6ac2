"""Tunes the resolver for a metric, one value at a time, on cached antecedent probabilities."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spacy_mln.coref.model import CorefModel, antecedents
from spacy_mln.evidence.batch import Batch
from spacy_mln.lang.base import mentions
from spacy_mln.scoring import score_chains

KINDS = ("Pronoun", "Speech", "Noun", "Name")
# Of equally good values, the first stays.
BIASES = (0.0, 0.5, -0.5, 1.0, -1.0, 2.0, -2.0, 5.0, -5.0, 10.0, -10.0)
THRESHOLDS = (0.3, 0.25, 0.2, 0.4, 0.15, 0.5, 0.1)
SWEEPS = 2

Chains = list[list[tuple[int, int]]]


class Tuned(NamedTuple):
    biases: dict[str, float]  # by Kind: the log-odds to add to being new
    threshold: float
    before: float
    after: float

    @property
    def rules(self) -> str:
        return "".join(
            f"{bias} Kind(m, {kind}) => Antecedent(m, m)\n" for kind, bias in self.biases.items() if bias
        )


def climb(
    score: Callable[[list[Any]], float], point: list[Any], axes: Sequence[Sequence[Any]], sweeps: int = SWEEPS
) -> tuple[list[Any], float, float]:
    """Tries each axis's values in turn. Gives the best point, and the scores at the start and there."""
    before = best = score(point)
    for _ in range(sweeps):
        for place, values in enumerate(axes):
            for value in values:
                trial = [*point[:place], value, *point[place + 1 :]]
                if trial != point and (reached := score(trial)) > best:
                    point, best = trial, reached
    return point, before, best


def tune(
    model: CorefModel, batch: Batch, keys: Sequence[Chains], threshold: float, singletons: bool, metric: str
) -> Tuned:
    """`keys` holds the true chains of each of the batch's Docs, as character offsets."""
    ranked = antecedents(batch)
    kinds = np.array([mentions.kind.among(batch, kind) for kind in KINDS])
    offsets = [[(token.idx, token.idx + len(token)) for token in doc] for doc in batch.docs]

    def score(point: list[float]) -> float:
        *biases, threshold = point
        odds = ranked.probabilities.copy()
        odds[ranked.bounds[1:] - 1] *= np.exp(biases @ kinds)
        odds /= np.repeat(np.add.reduceat(odds, ranked.bounds[:-1]), np.diff(ranked.bounds))
        antecedents.set(batch, ranked._replace(probabilities=odds))
        responses = [
            [
                [
                    (own[start][0], own[end - 1][1])
                    for start, end in zip(chain.starts, chain.ends, strict=True)
                ]
                for chain in chains
            ]
            for own, chains in zip(offsets, model.resolve(batch, threshold, singletons), strict=True)
        ]
        return score_chains(keys, responses, singletons=singletons)[metric].f1

    point, before, best = climb(score, [*[0.0] * len(KINDS), threshold], [*[BIASES] * len(KINDS), THRESHOLDS])
    return Tuned(dict(zip(KINDS, point, strict=False)), point[-1], before, best)
