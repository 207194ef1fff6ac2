"""A decision tree on information gain, in the place of C4.5."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from spacy_mln.papers.extra import from_extra
from spacy_mln.papers.learners import Model, weighted


@dataclass(frozen=True)
class DecisionTree:
    least_leaf: int = 5
    pruning: float = 3.0  # the bits, summed over the examples, that a split must save

    def fit(self, rows: csr_array, counts: np.ndarray) -> Model:
        learner = from_extra("sklearn.tree").DecisionTreeClassifier(
            criterion="entropy",
            min_weight_fraction_leaf=min(self.least_leaf / counts.sum(), 0.5),
            ccp_alpha=self.pruning / counts.sum(),
            random_state=0,
        )
        tree = learner.fit(*weighted(rows, counts)).tree_
        return {
            "columns": tree.feature,
            "children": np.stack([tree.children_left, tree.children_right], axis=1),
            "probabilities": tree.value[:, 0, 1] / tree.value[:, 0].sum(axis=1),
        }

    def predict(self, model: Model, rows: csr_array) -> np.ndarray:
        held, nodes = rows.toarray().astype(int), np.zeros(rows.shape[0], int)
        while len(inner := np.flatnonzero(model["columns"][nodes] >= 0)):
            nodes[inner] = model["children"][nodes[inner], held[inner, model["columns"][nodes[inner]]]]
        return model["probabilities"][nodes]
