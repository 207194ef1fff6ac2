"""Learners that keep their examples: a support vector machine on any kernel, and nearest neighbours."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from scipy.special import entr

from spacy_mln.papers.extra import from_extra
from spacy_mln.papers.kernels import Instance, KernelFunction


class InstanceLearner(Protocol):
    def fit(self, instances: Sequence[Instance], labels: np.ndarray) -> dict[str, Any]: ...

    def margins(self, model: dict[str, Any], instances: Sequence[Instance]) -> np.ndarray:
        """Above 0 for a positive instance."""


@dataclass(frozen=True)
class KernelSvm:
    kernel: KernelFunction
    cost: float = 3.0
    positive_weight: float = 1.0

    def fit(self, instances: Sequence[Instance], labels: np.ndarray) -> dict[str, Any]:
        machine = from_extra("sklearn.svm").SVC(
            C=self.cost, kernel="precomputed", class_weight={1: self.positive_weight}
        )
        machine.fit(self.kernel(instances, instances), labels.astype(int))
        support = [instances[each] for each in machine.support_]
        return {"support": support, "weights": machine.dual_coef_[0], "bias": machine.intercept_}

    def margins(self, model: dict[str, Any], instances: Sequence[Instance]) -> np.ndarray:
        return self.kernel(instances, model["support"]) @ model["weights"] + model["bias"]


def _entropy(counts: Counter) -> float:
    return float(entr(np.array(list(counts.values())) / counts.total()).sum())


@dataclass(frozen=True)
class MemoryBased:
    """A vote among the examples at the nearest few distances. A differing feature adds its gain ratio.

    The view lists `feature=value` for every feature, in one order.
    """

    view: str = "features"
    distances: int = 1

    def fit(self, instances: Sequence[Instance], labels: np.ndarray) -> dict[str, Any]:
        rows, truth, ratios = [list(each[self.view]) for each in instances], labels.tolist(), []
        for values in zip(*rows, strict=True):
            spread = _entropy(Counter(values))
            gain = spread + _entropy(Counter(truth)) - _entropy(Counter(zip(values, truth, strict=True)))
            ratios.append(gain / spread if spread else 0.0)
        return {"rows": rows, "labels": labels, "ratios": np.array(ratios)}

    def margins(self, model: dict[str, Any], instances: Sequence[Instance]) -> np.ndarray:
        rows = np.array([*model["rows"], *(each[self.view] for each in instances)])
        codes = np.unique(rows, return_inverse=True)[1].reshape(rows.shape)
        known, margins = codes[: len(model["rows"])], []
        for row in codes[len(known) :]:
            apart = ((known != row) @ model["ratios"]).round(9)
            margins.append(model["labels"][apart <= np.unique(apart)[: self.distances][-1]].mean() - 0.5)
        return np.array(margins)
