import itertools

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array

from spacy_mln.papers.bart.ranking import Rankings, ranking_loss
from spacy_mln.papers.learners.decision_tree import DecisionTree
from spacy_mln.papers.learners.instances import MemoryBased
from spacy_mln.papers.learners.linear import MaxEnt, Svm
from spacy_mln.papers.learners.ripper import Ripper

ROWS = np.array(list(itertools.product([0.0, 1.0], repeat=7)))


def noisy_counts(truth):
    positives = np.random.default_rng(0).binomial(40, np.where(truth, 0.9, 0.05))
    return np.stack([40.0 - positives, positives], axis=1)


@pytest.mark.parametrize("learner", [DecisionTree(), Ripper(), MaxEnt(), Svm()], ids=repr)
def test_a_learner_finds_an_exclusive_or_under_noise(learner):
    pytest.importorskip("sklearn")
    truth = (ROWS[:, 1] != ROWS[:, 4]) & (ROWS[:, 6] > 0)
    model = learner.fit(csr_array(ROWS), noisy_counts(truth))
    assert all(each.dtype != object for each in model.values())
    assert ((learner.predict(model, csr_array(ROWS)) > 0.5) == truth).all()


def test_ripper_keeps_just_the_rules_that_made_the_data():
    truth = (ROWS[:, 0] > ROWS[:, 2]) | (ROWS[:, 3] * ROWS[:, 4] * ROWS[:, 5] > 0)
    rules = Ripper().fit(csr_array(ROWS), noisy_counts(truth))["rules"]
    assert sorted(np.flatnonzero(rule).tolist() for rule in rules) == [[0, 7 + 2], [3, 4, 5]]


def test_the_memory_based_learner_weighs_features_by_gain_ratio():
    stored = [{"features": [f"a={a}", f"b={b}", f"c={b}"]} for a in "xy" for b in "pqr"]
    model = MemoryBased().fit(stored, np.arange(6) < 3)
    assert model["ratios"] == pytest.approx([1, 0, 0], abs=1e-9)
    asked = [{"features": ["a=x", "b=new", "c=p"]}, {"features": ["a=y", "b=p", "c=p"]}]
    assert MemoryBased().margins(model, asked).tolist() == [0.5, -0.5]


def test_the_ranking_loss_and_its_gradient():
    chance = np.random.default_rng(1)
    weights, kinds = chance.normal(size=7), chance.integers(len(ROWS), size=5)
    given = csr_array(ROWS), Rankings(kinds, np.array([2, 3]), np.array([0, 1, 1, 0, 1], bool)), 2.0
    loss, gradient = ranking_loss(weights, *given)
    odds = np.exp(ROWS[kinds] @ weights)
    likelihood = odds[1] / odds[:2].sum() * (odds[2] + odds[4]) / odds[2:].sum()
    assert loss == pytest.approx(weights @ weights / 8 - np.log(likelihood))
    slopes = approx_fprime(weights, lambda at: ranking_loss(at, *given)[0], 1e-3)  # scores have 32 bits
    assert gradient == pytest.approx(slopes, abs=2e-3)
