"""The probabilities that the file format defines, worked out by hand."""

import math

import numpy as np
import pytest

from spacy_mln.engine.ground.rows import RowIndex
from spacy_mln.network import MlnError, Network


def sigmoid(weight):
    return 1 / (1 + math.exp(-weight))


def marginals(text, facts, query, **options):
    network = Network(text)
    return dict(network.plan(query, network.parse_database(facts), **options).run())


@pytest.mark.parametrize(
    ("text", "facts", "query", "expected"),
    [
        ("P\nQ\n2 P <=> Q\n1 P", "", "P,Q", {"P": 0.731, "Q": 0.607}),
        ("P\nQ\n2 P ^ Q", "", "P", {"P": 0.807}),
        ("P\nQ\nP ^ Q.", "", "P,Q", {"P": 1, "Q": 1}),
        ("P\n10 P\n-10 P", "", "P", {"P": 0.5}),
        ("k = {A, B, C}\nL(k!)\n1 L(A)\n-0.5 L(B)", "", "L", {"L(A)": 0.629, "L(B)": 0.140, "L(C)": 0.231}),
        ("k = {A, B}\nL(k!, k!)", "!L(A,A)", "L(A,B)", {"L(A,B)": 1 / 3}),
        ("k = {A, B}\nL(t, k!)", "L(T,A)\n?L(U,A)", "L", {"L(U,A)": 0.5, "L(U,B)": 0.5}),
        ("P(t)\nQ\n2 P(x) => Q", "?P(A)\n!P(B)", "Q", {"Q": 2 / (3 + math.exp(-2))}),
        ("P(t)\n1 P(x)", "0.2 P(A)", "P", {"P(A)": sigmoid(1 + math.log(0.25))}),
        (
            "P(t)\nt f(t)\n1 f(x) = C => P(x)",
            "C = f(A)\nA = f(B)",
            "P",
            {"P(A)": 0.731, "P(B)": 0.5, "P(C)": 0.5},
        ),
        ("t = {A, B}\nP(t)\nQ(t)\n2 (P(x) v P(A)) ^ (Q(+y) v Q(+y))", "P(B)", "P", {"P(A)": sigmoid(2)}),
        ('P(t)\n1 P("A")\n-1 P(A)', "", "P", {'P("A")': 0.731, "P(A)": 0.269}),
    ],
)
def test_check_values(text, facts, query, expected):
    assert marginals(text, facts, query) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("formula", "weights"),
    [
        ("x > 2 => P(x)", [0, 0, 1, 1]),
        ("lessThanEq(x, 2) => P(x)", [1, 1, 0, 0]),
        ("P(x + 1) v !N(x)", [0, 1, 1, 1]),
        ("N(x) ^ y = succ(x) => P(y)", [0, 1, 1, 1]),
        ("N(x) ^ N(y) => P(x * y)", [1, 2, 2, 3]),
        ("x % 2 = 0 => P(x)", [0, 1, 0, 1]),
        ("N(x) => P(4 / (x - 1))", [1, 1, 0, 1]),
        ("(0 - x) / 3 = -1 => P(x)", [0, 0, 1, 1]),
        ("N(y) ^ x >= y => P(x)", [1, 2, 3, 4]),
        ('substr(x, "a24") => P(x)', [0, 1, 0, 1]),
        ("concat(A, x) = A3 => P(x)", [0, 0, 1, 0]),
    ],
)
def test_built_ins(formula, weights):
    found = marginals(f"n = {{1, ..., 4}}\nP(n)\nN(n)\n1 {formula}", "N(1)\nN(2)\nN(3)\nN(4)", "P")
    assert list(found.values()) == pytest.approx([sigmoid(weight) for weight in weights])


def test_open_and_closed_worlds():
    text, summed = "t = {A, B}\nE(t)\nP(t)\n2 E(x) => P(x)", 2 / (3 + math.exp(-2))
    assert marginals(text, "", "P(B)") == pytest.approx({"P(B)": summed})
    assert marginals(text, "!E(A)", "P(B)") == {"P(B)": 0.5}
    assert marginals(text, "!E(A)", "P(B)", open_world=["E"]) == pytest.approx({"P(B)": summed})
    assert marginals(text, "", "P(B)", closed_world=["E"]) == {"P(B)": 0.5}
    assert marginals(text, "E(A)\n?P(A)", "P", query_evidence=True) == pytest.approx({"P(A)": sigmoid(2)})


def test_a_query_may_mix_constants_and_variables():
    assert list(marginals("t = {A, B}\nR(t, t)", "", "R(x, x), R(B, y)")) == ["R(A,A)", "R(B,A)", "R(B,B)"]


def test_a_hard_formula_over_evidence_becomes_a_domain():
    text = "Link(m, m!)\nCandidate(m, m)\nLink(m, a) => Candidate(m, a).\n1 !(m = a) => Link(m, a)"
    network = Network(text)
    plan = network.plan("Link", network.parse_database("Candidate(1,1)\nCandidate(2,1)\nCandidate(2,2)"))
    assert "closed form (exact): components 1, variables 1," in str(plan)
    expected = {"Link(1,1)": 1, "Link(1,2)": 0, "Link(2,1)": sigmoid(1), "Link(2,2)": sigmoid(-1)}
    assert dict(plan.run()) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "facts", "named"),
    [
        (
            "P(t)\nQ(t)\nR(t)\nP(x) => Q(x).\nQ(x) => R(x).",
            "P(A)\n!R(A)",
            "<rules>:4 <rules>:5 <evidence>:1 <evidence>:2",
        ),
        ("P(t)\nR(t)\nQ\nP(x) => R(x).", "R(B)\nP(A)", "<rules>:4 <evidence>:2 R(A)"),
        ("Q(t, k!)", "Q(T,A)\nQ(T,B)", "<evidence>:1 <evidence>:2"),
        ("P\nQ\nP <=> Q.\nP <=> !Q.", "", "<rules>:3 <rules>:4"),
        ("n = {1, ..., 9}\nh = {1, ..., 8}\nQ(n, h!)\nQ(a, h) ^ Q(b, h) => a = b.", "", "<rules>:4"),
        ("n = {1, ..., 999}\nQ(n, n)\n1 Q(a, b) ^ Q(b, c) => Q(c, d)", "", "<rules>:3 limit"),
        ("n = {1, ..., 999}\nQ(n, n, n)\n1 Q(a, b, c)", "", "<rules>:3 limit"),
        ("Q(t)\nQ(x)", "", "<rules>:2 weight"),
        ("Q(t)\n1 Q(x) => x < 3", "?Q(A)", "<rules>:2 integers"),
    ],
)
def test_bad_input_is_named(text, facts, named):
    with pytest.raises(MlnError) as error:
        marginals(text, facts, "Q")
    assert all(part in str(error.value) for part in named.split())


def test_rows_too_wide_for_one_key_are_still_found():
    table = np.random.default_rng(0).integers(2**30, size=(6, 50))
    probes = table[:, ::-1].copy()
    probes[4, 0] += 1
    assert RowIndex(list(table), 50).lookup(list(probes), 50).tolist() == [-1, *range(48, -1, -1)]


def test_alchemy_examples_are_ground_or_refused_as_in_alchemy(data):
    refused = {"univ.mln": "unknown predicate publication", "testmln8.mln": "write v for or"}
    for path in sorted((data.parent / "mln/alchemy-examples").rglob("*.mln")):
        if path.name in refused:
            with pytest.raises(MlnError, match=refused[path.name]):
                Network.read(path)
        elif path.name not in ("testmln2.mln", "testmln6.mln"):  # the largest two take seconds
            network = Network.read(path)
            assert "components" in str(network.plan(next(iter(network._rules.predicates))))
