"""Corrects link probabilities for what the ranker cannot know, above all that a mention itself may be wrong.

This is Platt scaling. `python -m scripts.calibrate` fits its numbers, which lie in settings.toml.
"""

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.lang.base.mentions import is_pronoun

GROUPS = ("noun", "pronoun")


def rescaled(probabilities: np.ndarray, power: float, factor: float) -> np.ndarray:
    """The odds are raised to the power, and multiplied by the factor. What is certain stays so."""
    right = factor * probabilities.astype(float) ** power
    return right / (right + (1 - probabilities.astype(float)) ** power)


def calibrated(batch: Batch, probabilities: np.ndarray, linked: np.ndarray) -> np.ndarray:
    found, limits = probabilities.copy(), batch.settings.limits
    for number, group in enumerate(GROUPS):
        power, factor = limits[f"{group}_certainty_power"], limits[f"{group}_certainty_factor"]
        if (power, factor) != (1, 1):
            own = linked & (is_pronoun(batch) == number)
            found[own] = rescaled(probabilities[own], power, factor)
    return found


def needed_certainty(batch: Batch, threshold: float) -> float:
    """What clustering asks of a link before it is corrected, for a model that is too sure."""
    factor = batch.settings.limits["needed_certainty_factor"]
    return threshold if factor == 1 else float(rescaled(np.array(threshold), 1, factor))
