"""MaxEnt and SVM classifiers. With `combine`, each two features also have a weight together."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from spacy_mln.errors import MlnError
from spacy_mln.papers.extra import from_extra
from spacy_mln.papers.learners import Model, weighted

MOST_COMBINED = 2000


@dataclass(frozen=True)
class _Linear:
    cost: float = 1.0  # of an error, against the squared weights
    combine: bool = True

    def _expanded(self, rows: csr_array) -> csr_array:
        if not self.combine:
            return rows
        if rows.shape[1] > MOST_COMBINED:
            raise MlnError(
                f"{rows.shape[1]:,} features are too many to combine; the limit is {MOST_COMBINED:,}"
            )
        products = from_extra("sklearn.preprocessing").PolynomialFeatures(
            interaction_only=True, include_bias=False
        )
        return products.fit_transform(rows.sorted_indices())

    def _model(self, columns: int, weights: np.ndarray, bias: np.ndarray) -> Model:
        model = {"weights": weights[:columns], "bias": bias}
        if self.combine:
            model["pairs"] = np.zeros((columns, columns))
            model["pairs"][np.triu_indices(columns, 1)] = weights[columns:]
        return model

    def predict(self, model: Model, rows: csr_array) -> np.ndarray:
        scores = rows @ model["weights"] + model["bias"]
        if "pairs" in model:
            scores += ((rows @ model["pairs"]) * rows.toarray()).sum(axis=1)
        return expit(scores)


class MaxEnt(_Linear):
    def fit(self, rows: csr_array, counts: np.ndarray) -> Model:
        learner = from_extra("sklearn.linear_model").LogisticRegression(C=self.cost, max_iter=2000, tol=1e-5)
        learner.fit(*weighted(self._expanded(rows), counts))
        return self._model(rows.shape[1], learner.coef_[0], learner.intercept_)


class Svm(_Linear):
    """Combining features amounts to a polynomial kernel of degree 2. Platt's sigmoid gives probabilities."""

    def fit(self, rows: csr_array, counts: np.ndarray) -> Model:
        examples, labels, weights = weighted(self._expanded(rows), counts)
        machine = from_extra("sklearn.svm").LinearSVC(C=self.cost, dual=False).fit(examples, labels, weights)
        sigmoid = from_extra("sklearn.linear_model").LogisticRegression(C=100)
        slope = sigmoid.fit(machine.decision_function(examples)[:, None], labels, weights).coef_[0, 0]
        bias = slope * machine.intercept_ + sigmoid.intercept_
        return self._model(rows.shape[1], slope * machine.coef_[0], bias)
