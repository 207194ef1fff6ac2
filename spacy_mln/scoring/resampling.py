"""How far a score can be trusted, found by resampling documents."""

from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from spacy_mln.errors import MlnError
from spacy_mln.scoring.metrics import Counts, all_ratios

_BATCH = 250


def _weighted_totals(
    counts: Mapping[str, Counts], samples: int, draw: Callable[[int, int], NDArray]
) -> dict[str, Counts]:
    """Sum the rows `samples` times over, under weights of shape (batch, documents) from `draw`."""
    documents = len(next(iter(counts.values())))
    if documents < 2 or samples < 1:
        raise MlnError(f"resampling needs 2 documents and 1 sample or more; found {documents} and {samples}")
    batches: dict[str, list[Counts]] = {name: [] for name in counts}
    for done in range(0, samples, _BATCH):
        weights = draw(min(_BATCH, samples - done), documents).astype(np.float64)
        for name, rows in counts.items():
            batches[name].append(weights @ rows)
    return {name: np.concatenate(totals) for name, totals in batches.items()}


def _f1(totals: Mapping[str, Counts]) -> dict[str, NDArray[np.float64]]:
    return {name: scores[..., 2] for name, scores in all_ratios(totals).items()}


def intervals(
    counts: Mapping[str, Counts], *, samples: int = 1000, seed: int = 0
) -> dict[str, tuple[float, float]]:
    """The 95% percentile bootstrap interval of each F1."""
    random = np.random.default_rng(seed)
    totals = _weighted_totals(
        counts, samples, lambda batch, size: random.multinomial(size, np.full(size, 1 / size), batch)
    )
    return {name: tuple(np.percentile(f1, [2.5, 97.5]).tolist()) for name, f1 in _f1(totals).items()}


def paired_test(
    first: Mapping[str, Counts], second: Mapping[str, Counts], *, samples: int = 1000, seed: int = 0
) -> dict[str, float]:
    """Two-sided p-values for the differences in F1, by swapping the systems' answers in random documents."""
    random = np.random.default_rng(seed)
    names = [name for name in first if name in second]
    if any(len(first[name]) != len(second[name]) for name in names):
        raise MlnError("a paired test needs both systems' counts on the same documents")
    differences = {name: second[name] - first[name] for name in names}
    shifts = _weighted_totals(
        differences, samples, lambda batch, size: random.integers(2, size=(batch, size))
    )

    def gaps(shift: Mapping[str, Counts | int]) -> dict[str, NDArray[np.float64]]:
        ours = _f1({name: first[name].sum(axis=0) + shift[name] for name in names})
        theirs = _f1({name: second[name].sum(axis=0) - shift[name] for name in names})
        return {name: np.abs(ours[name] - theirs[name]) for name in ours}

    observed = gaps(dict.fromkeys(names, 0))
    return {
        name: float((1 + np.sum(gap >= observed[name] - 1e-12)) / (1 + samples))
        for name, gap in gaps(shifts).items()
    }
