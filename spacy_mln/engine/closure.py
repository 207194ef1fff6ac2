"""Exact `Coref` marginals from independent `Antecedent` choices.

Two mentions corefer when their antecedents lead to the same first mention, so for j before i
P(i ~ j) is the sum over a of P(Antecedent(i, a)) P(a ~ j).
"""

import numpy as np

from spacy_mln.jit import kernel


@kernel
def extend_closure(
    marginals: np.ndarray, mention: int, antecedents: np.ndarray, probabilities: np.ndarray
) -> None:
    """Fill the row and column of `mention` in a zeroed symmetric matrix that is complete before it."""
    row = marginals[mention]
    for candidate in range(len(antecedents)):
        if antecedents[candidate] != mention:
            theirs, probability = marginals[antecedents[candidate]], probabilities[candidate]
            for earlier in range(mention):
                row[earlier] += probability * theirs[earlier]
    for earlier in range(mention):
        marginals[earlier, mention] = row[earlier]
    row[mention] = 1
