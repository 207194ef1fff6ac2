import random
from dataclasses import astuple
from itertools import combinations, permutations

import pytest

from spacy_mln.errors import MlnError
from spacy_mln.scoring import PRF, intervals, paired_test, score_chains, score_links
from spacy_mln.scoring.metrics import count_chains


def random_chains(rng):
    chains = [[] for _ in range(4)]
    for mention in rng.sample(range(12), 9):
        rng.choice(chains).append(mention)
    return chains


def test_the_worked_example_of_pradhan_et_al():
    scores = score_chains([["abc", "defg"]], [["ab", "cd", "fghi"]])
    expected = {"muc": 0.4, "bcub": 5 / 11, "ceafm": 8 / 15, "ceafe": 0.52, "blanc": 25 / 68, "mentions": 0.8}
    assert {name: scores[name].f1 for name in expected} == pytest.approx(expected)
    assert scores["conll"].f1 == pytest.approx((0.4 + 5 / 11 + 0.52) / 3)


@pytest.mark.parametrize("seed", range(30))
def test_counts_against_enumeration(seed):
    rng = random.Random(seed)
    key, response = random_chains(rng), random_chains(rng)
    counts = count_chains([key], [response], singletons=True)

    def best(similarity):
        pairings = (zip(key, order, strict=True) for order in permutations(response))
        return max(sum(similarity(set(a), set(b)) for a, b in pairing if a and b) for pairing in pairings)

    def links(chains):
        together = {frozenset(pair) for chain in chains for pair in combinations(chain, 2)}
        return together, {frozenset(pair) for pair in combinations(sum(chains, []), 2)} - together

    assert counts["ceafm"][0, 0] == best(lambda a, b: len(a & b))
    assert counts["ceafe"][0, 0] == pytest.approx(best(lambda a, b: 2 * len(a & b) / (len(a) + len(b))))
    shared = [len(ours & theirs) for ours, theirs in zip(links(key), links(response), strict=True)]
    assert counts["blanc"][0, [0, 5]].tolist() == shared


def test_singletons_are_out_unless_asked_for():
    keys, responses = [["ab", "c"]], [["ab", "d"]]
    assert score_chains(keys, responses)["conll"].f1 == 1
    assert score_chains(keys, responses, singletons=True)["mentions"].f1 == pytest.approx(2 / 3)


def test_documents_are_pooled_and_their_mentions_kept_apart():
    assert score_chains([["abcd"], ["ab"]], [["abcd"], []])["muc"].recall == 0.75


def test_nothing_scores_zero():
    assert set(score_chains([], []).values()) == set(score_chains([[]], [[]]).values()) == {PRF(0, 0, 0)}


def test_unequal_document_counts():
    with pytest.raises(MlnError, match="2 documents and the response has 1"):
        score_chains([[], []], [[]])


def test_links_by_type():
    types = {1: "name", 2: "pronoun", 3: "name", 4: "pronoun", 5: "name", 6: "pronoun"}
    scores = score_links([[[1, 2, 5], [3, 4]]], [[[1, 2, 4], [3, 6]]], [types])
    assert astuple(scores["pronoun"]) == pytest.approx((1 / 3, 1 / 2, 0.4))
    assert scores["name"] == PRF(0, 0, 0)


def right_in(right, total):
    return count_chains([["ab"]] * total, [["ab"]] * right + [["ac"]] * (total - right), singletons=False)


def test_the_interval_of_a_proportion_is_the_binomial_one():
    assert intervals(right_in(50, 100), samples=4000)["muc"] == pytest.approx((0.40, 0.60), abs=0.011)
    assert intervals(right_in(5, 9), seed=3) == intervals(right_in(5, 9), seed=3)


def test_the_paired_test_is_the_sign_test_on_right_or_wrong_documents():
    assert paired_test(right_in(9, 10), right_in(5, 10), samples=8000)["muc"] == pytest.approx(
        2 / 16, abs=0.015
    )
    assert paired_test(right_in(5, 10), right_in(5, 10))["conll"] == 1


def test_one_document_cannot_be_resampled():
    with pytest.raises(MlnError, match="2 documents"):
        intervals(right_in(1, 1))
