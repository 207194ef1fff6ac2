"""Each kernel against the features that it stands for, listed one by one."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

from spacy_mln.errors import MlnError
from spacy_mln.papers.kernels import Linear, PartialTree, Polynomial, Subsequence, SubsetTree

DECAY, GAP = 0.6, 0.7


def random_tree(chance, depth=3):
    if depth == 0 or (depth < 3 and chance.random() < 0.4):
        return chance.choice("aB")
    return [
        chance.choice("AB"),
        *(random_tree(chance, depth - 1) for _ in range(chance.randint(1, 5 - depth))),
    ]


def nodes(tree):
    return [tree] if isinstance(tree, str) else [tree, *(each for child in tree[1:] for each in nodes(child))]


def label(tree):
    return tree if isinstance(tree, str) else tree[0]


def joined(root, choices, weight):
    for chosen in itertools.product(*choices):
        yield (root, *(part for part, _ in chosen)), weight * np.prod([own for _, own in chosen])


def subset_fragments(tree):
    if not isinstance(tree, str):
        choices = [[(label(child), 1), *subset_fragments(child)] for child in tree[1:]]
        yield from joined(tree[0], choices, DECAY**0.5)


def partial_fragments(tree):
    yield label(tree), DECAY**0.5 * GAP
    children = [] if isinstance(tree, str) else tree[1:]
    for size in range(1, len(children) + 1):
        for kept in itertools.combinations(range(len(children)), size):
            choices = [list(partial_fragments(children[place])) for place in kept]
            yield from joined(tree[0], choices, DECAY**0.5 * GAP ** (kept[-1] - kept[0]))


def subsequences(symbols):
    for size in (1, 2, 3):
        for kept in itertools.combinations(range(len(symbols)), size):
            yield tuple(symbols[place] for place in kept), DECAY ** (kept[-1] - kept[0] + 1)


def everywhere(fragments):
    return lambda tree: (fragment for node in nodes(tree) for fragment in fragments(node))


def monomials(features):
    return ((pair, 1) for pair in itertools.product([*set(features), ""], repeat=2))


@pytest.fixture(scope="module")
def instances():
    chance = random.Random(0)
    trees = itertools.islice((tree for _ in range(999) if len(nodes(tree := random_tree(chance))) < 13), 14)
    return [{"tree": tree, "words": chance.choices("abc", k=chance.randint(0, 7))} for tree in trees]


@pytest.mark.parametrize(
    ("kernel", "features"),
    [
        (SubsetTree("tree", DECAY, normalise=False), everywhere(subset_fragments)),
        (PartialTree("tree", DECAY, GAP, normalise=False), everywhere(partial_fragments)),
        (Subsequence("words", 3, DECAY, normalise=False), subsequences),
        (Linear("words", normalise=False), lambda words: ((word, 1) for word in set(words))),
        (Polynomial("words", 2, normalise=False), monomials),
    ],
    ids=["subset", "partial", "sequence", "linear", "polynomial"],
)
def test_a_kernel_is_the_dot_product_of_its_features(kernel, features, instances):
    vectors = [Counter() for _ in instances]
    for vector, instance in zip(vectors, instances, strict=True):
        for feature, weight in features(instance[kernel.view]):
            vector[feature] += weight
    expected = np.array([[sum(one[key] * other[key] for key in one) for other in vectors] for one in vectors])
    assert np.count_nonzero(np.tril(expected, -1)) > 10
    np.testing.assert_allclose(kernel(instances, instances), expected)
    np.testing.assert_allclose(kernel(instances[:4], instances[2:]), expected[:4, 2:])


def test_normalised_kernels_combine_with_a_function_of_the_user(instances):
    def own(left, right):
        return np.outer([len(each["words"]) for each in left], [len(each["words"]) for each in right])

    raw = PartialTree("tree", normalise=False)(instances, instances)
    cosines = raw / np.sqrt(np.outer(raw.diagonal(), raw.diagonal()))
    expected = own(instances, instances) + cosines * Linear("words")(instances, instances)
    np.testing.assert_allclose(
        (own + PartialTree("tree") * Linear("words"))(instances[:3], instances), expected[:3]
    )


def test_an_unknown_view_names_the_known_ones(instances):
    with pytest.raises(MlnError, match="tree, words"):
        Linear("pruned")(instances, instances)
