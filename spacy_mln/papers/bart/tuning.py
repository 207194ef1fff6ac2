"""Tunes a ranker's seven values for an evaluation metric, on cached scores."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from spacy_mln.coref.clustering.linking import best_first
from spacy_mln.coref.tuning import climb
from spacy_mln.evidence.columns import follow_links
from spacy_mln.papers.component import check_choice
from spacy_mln.papers.resolver import GoldDoc

DISTANCES = (0, 1, 2, 3, 5, 8, 12, 20, 35, 60, 1_000_000)  # the limits that can be chosen, in sentences
BIASES = sorted((step / 10 for step in range(-40, 41)), key=abs)
SWEEPS = 4


class Values(NamedTuple):
    """The log of a factor on each ranker's discourse-new option, and how far back an antecedent may be."""

    pronoun_bias: float
    speech_bias: float
    nominal_bias: float
    name_bias: float
    pronoun_distance: int
    speech_distance: int
    nominal_distance: int

    @classmethod
    def neutral(cls) -> "Values":
        return cls(0.0, 0.0, 0.0, 0.0, DISTANCES[-1], DISTANCES[-1], DISTANCES[-1])


class Choices(NamedTuple):
    """For each mention and limit, its best antecedent, and by how much that beats being new."""

    antecedents: np.ndarray
    margins: np.ndarray
    categories: np.ndarray
    entities: np.ndarray
    links: int

    @classmethod
    def of(cls, gold_doc: GoldDoc, scores: np.ndarray) -> "Choices":
        batch, mentions = gold_doc.batch, np.arange(len(scores))[:, None]
        sentences = batch["sentence"][batch.mentions.head]
        apart = sentences[:, None] - sentences
        best = np.stack(
            [best_first(np.where(apart <= limit, scores, -np.inf), -np.inf) for limit in DISTANCES], 1
        )
        margins = scores[mentions, best] - scores[mentions, mentions]
        return cls(best, margins, batch["Category"].codes, gold_doc.entities, gold_doc.links)

    @classmethod
    def joined(cls, parts: Sequence["Choices"]) -> "Choices":
        sizes = [len(part.entities) for part in parts]
        offsets = np.repeat(np.cumsum(sizes) - sizes, sizes)
        antecedents, margins, categories, entities = (
            np.concatenate(column) for column in zip(*(part[:4] for part in parts), strict=True)
        )
        entities = np.unique(offsets * 2**32 + entities, return_inverse=True)[1]
        return cls(
            antecedents + offsets[:, None], margins, categories, entities, sum(part.links for part in parts)
        )

    def chosen(self, values: Values) -> np.ndarray:
        mentions = np.arange(len(self.categories))
        limits = np.searchsorted(DISTANCES, [*values[4:], DISTANCES[-1]])[self.categories]
        linked = self.margins[mentions, limits] > np.array(values[:4])[self.categories]
        return np.where(linked, self.antecedents[mentions, limits], mentions)

    def clusters(self, values: Values) -> np.ndarray:
        return follow_links(self.chosen(values))

    def score(self, values: Values, metric: str) -> float:
        """MUC F1, or the F1 of the chosen links."""
        chosen = self.chosen(values)
        linked = chosen != np.arange(len(chosen))
        if metric == "link":
            correct = np.count_nonzero(linked & (self.entities[chosen] == self.entities))
        else:
            cells = np.sort(follow_links(chosen) * len(chosen) + self.entities)
            correct = np.count_nonzero(cells[1:] == cells[:-1])
        return 2 * int(correct) / max(int(linked.sum()) + self.links, 1)


class Tuned(NamedTuple):
    values: Values
    before: float
    after: float


def tune(parts: Sequence[Choices], metric: str = "muc") -> Tuned:
    check_choice("metric", metric, ("muc", "link"))
    choices, axes = Choices.joined(parts), [*[BIASES] * 4, *[DISTANCES[::-1]] * 3]
    point, *scores = climb(
        lambda point: choices.score(Values(*point), metric), list(Values.neutral()), axes, SWEEPS
    )
    return Tuned(Values(*point), *scores)
