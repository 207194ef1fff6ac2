"""Classifiers over Boolean features. A model is plain arrays, and predicts without scikit-learn."""

from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

Model = dict[str, np.ndarray]


class Learner(Protocol):
    def fit(self, rows: csr_array, counts: np.ndarray) -> Model:
        """`counts` has, for each row, how often it was a negative example and how often a positive one."""

    def predict(self, model: Model, rows: csr_array) -> np.ndarray:
        """Each row's probability of being positive."""


def weighted(rows: csr_array, counts: np.ndarray) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """Rows, labels and sample weights, as scikit-learn takes them."""
    kept, labels = np.nonzero(counts)
    return rows[kept], labels, counts[kept, labels]
