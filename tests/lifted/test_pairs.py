import itertools

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from spacy_mln.engine.lifted import pairs
from spacy_mln.errors import MlnError

CONDITIONS = [
    "Flag(m) ^ Colour(n, Red)",
    "Word(m, w) ^ Word(n, w)",
    "Word(m, w) ^ Word(n, w) ^ Flag(n) ^ m != n",
    "Word(m, w) ^ Word(n, x) ^ w != x",
    "Word(m, w) ^ !Word(n, w)",
    "Word(m, w) ^ Word(n, w) ^ Colour(m, c) ^ Colour(n, c)",
    "Gap(m, n, Far) ^ !Flag(m)",
    "Next(m, n)",
]
COUNT = 9
DOCUMENTS = np.arange(COUNT) // 5


def within_documents(world, rules):
    found = [(weight, m, n) for weight, [(m, n, _)] in world.ground(rules)]
    return [(weight, m, n) for weight, m, n in found if m != n and DOCUMENTS[m] == DOCUMENTS[n]]


def partition(found):
    rows, columns = np.array(list(found), int).reshape(-1, 2).T
    return list(
        connected_components(coo_matrix((np.ones(len(rows)), (rows, columns)), (COUNT, COUNT)), False)[1]
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("condition", CONDITIONS)
def test_pair_rules_match_grounding(make_world, condition, seed):
    world = make_world(seed, COUNT)
    soft = world.network(f"-1.5 {condition} => Coref(m, n)", "Coref")
    expected = {(m, n) for _, m, n in within_documents(world, soft)}
    rows = soft.soft_rows(world, DOCUMENTS)
    assert set(zip(rows.first, rows.second, strict=True)) == expected
    assert list(soft.scores(world, [rows])[0][:, 0]) == [-1.5] * len(expected)

    [ties] = world.network(f"{condition} => Coref(m, n).", "Coref").hard_rules(world, DOCUMENTS)
    assert partition(ties.pairs.T) == partition(expected)

    [apart] = world.network(f"{condition} => !Coref(m, n).", "Coref").hard_rules(world, DOCUMENTS)
    if apart.sides is None:
        assert set(map(tuple, apart.pairs.T)) == expected
    else:
        left, right = apart.sides
        every = [(m, n) for m, n in itertools.permutations(range(COUNT), 2) if DOCUMENTS[m] == DOCUMENTS[n]]
        assert {(m, n) for m, n in every if min(left[m], right[n]) >= 0 and left[m] != right[n]} == expected


def test_too_many_pairs_are_refused(make_world, monkeypatch):
    monkeypatch.setattr(pairs, "MOST_PAIRS", 10)
    world = make_world(0, COUNT)
    with pytest.raises(MlnError, match="Gap.*25 pairs in one Doc, and the limit is 10"):
        world.network("1 Gap(m, n, Far) => Coref(m, n)", "Coref").soft_rows(world, DOCUMENTS)
