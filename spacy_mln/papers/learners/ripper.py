"""A rule learner of RIPPER's kind.

Each rule grows by FOIL gain on two thirds of the examples and is pruned on the rest. Rules are added while
mostly right. Each then meets a replacement, a revision and its deletion. The shortest description wins.
A rule is a list of tests: column c holds, or, as c + columns, it does not.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr

from spacy_mln.papers.learners import Model

Rule = list[int]
_MOST_FAILURES = 3


def _tests(rows: csr_array) -> np.ndarray:
    held = rows.toarray() > 0
    return np.concatenate([held, ~held], axis=1)


def _covered(tests: np.ndarray, rules: list[Rule]) -> np.ndarray:
    covered = np.zeros(len(tests), bool)
    for rule in rules:
        covered |= tests[:, rule].all(axis=1)
    return covered


def _grow(tests: np.ndarray, counts: np.ndarray, rule: Rule) -> Rule:
    rule, rows = list(rule), np.flatnonzero(_covered(tests, [rule]) & counts.any(axis=1))
    while (totals := counts[rows].sum(axis=0)).all():
        negatives, positives = counts[rows].T @ tests[rows]
        precisions = np.maximum(positives, 1e-9) / np.maximum(positives + negatives, 1)
        gains = positives * np.log2(precisions * totals.sum() / totals[1])
        if gains.max() < 1e-6:
            break
        rule.append(int(gains.argmax()))
        rows = rows[tests[rows, rule[-1]]]
    return rule


def _prune(tests: np.ndarray, counts: np.ndarray, rule: Rule, by_errors: bool) -> Rule:
    """The beginning of the rule that does best on held-out examples."""
    if not rule:
        return rule
    negatives, positives = counts.T @ np.logical_and.accumulate(tests[:, rule], axis=1)
    worth = positives - negatives if by_errors else (positives + 1) / (positives + negatives + 2)
    return rule[: worth.argmax() + 1]


def _bits(tests: np.ndarray, counts: np.ndarray, rules: list[Rule]) -> float:
    """The length of the rules, and of the exceptions among the examples that they cover and the others."""
    covered = _covered(tests, rules)
    sides = np.stack([counts[covered].sum(axis=0), counts[~covered].sum(axis=0)])
    totals = np.maximum(sides.sum(axis=1, keepdims=True), 1)
    exceptions = (totals * entr(sides / totals)).sum() / np.log(2)
    return float(exceptions + sum(map(len, rules)) * np.log2(tests.shape[1]) / 2)


@dataclass(frozen=True)
class Ripper:
    optimisations: int = 2
    seed: int = 0

    def fit(self, rows: csr_array, counts: np.ndarray) -> Model:
        tests, random, rules = _tests(rows), np.random.default_rng(self.seed), list[Rule]()

        def induced(others: list[Rule], start: Rule, by_errors: bool) -> tuple[Rule, np.ndarray]:
            left = counts * ~_covered(tests, others)[:, None]
            growing = random.binomial(left.astype(int), 2 / 3).astype(float)
            rule = _prune(tests, left - growing, _grow(tests, growing, start), by_errors)
            return rule, left[_covered(tests, [rule])].sum(axis=0)

        def cover() -> None:
            failures = 0
            while failures < _MOST_FAILURES:
                rule, (negatives, positives) = induced(rules, [], False)
                if positives > negatives and _bits(tests, counts, [*rules, rule]) < _bits(
                    tests, counts, rules
                ):
                    rules.append(rule)
                else:
                    failures += 1

        cover()
        for _ in range(self.optimisations):
            for place, rule in enumerate(rules):
                others = rules[:place] + rules[place + 1 :]
                rivals = (induced(others, start, True) for start in ([], rule))
                sound = [rival for rival, (negatives, positives) in rivals if positives > negatives]
                rules[place] = min([rule, *sound], key=lambda each: _bits(tests, counts, [*others, each]))
            cover()
            for place in reversed(range(len(rules))):
                if _bits(tests, counts, rules[:place] + rules[place + 1 :]) <= _bits(tests, counts, rules):
                    del rules[place]
        table = np.zeros((len(rules), tests.shape[1]), bool)
        for place, rule in enumerate(rules):
            table[place, rule] = True
        regions = [*(_covered(tests, [rule]) for rule in rules), ~_covered(tests, rules)]
        met = np.array([counts[region].sum(axis=0) + 1 for region in regions])
        return {"rules": table, "probabilities": met[:, 1] / met.sum(axis=1)}

    def predict(self, model: Model, rows: csr_array) -> np.ndarray:
        """The precision of the surest rule that fires; the last probability is for no rule."""
        fired = ~_tests(rows) @ model["rules"].T.astype(np.float32) == 0
        surest = (fired * model["probabilities"][:-1]).max(axis=1, initial=0)
        return np.where(fired.any(axis=1), surest, model["probabilities"][-1])
