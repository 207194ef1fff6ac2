"""Decisions with their probabilities, and the ground formulas that add up to each score."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from spacy.tokens import Span

from spacy_mln.engine.lifted.explanation import Reason, reasons
from spacy_mln.engine.lifted.network import Network
from spacy_mln.engine.lifted.pairs import HardRule
from spacy_mln.engine.lifted.planning import ITEM, PAIR
from spacy_mln.engine.lifted.problems import Choice, Rows
from spacy_mln.errors import MlnError
from spacy_mln.lang.batch import Batch
from spacy_mln.models.coreference import CorefModel
from spacy_mln.models.rulebook import ANTECEDENTS, CLUSTERS


@dataclass(frozen=True)
class Option:
    """One value that a variable could take. The weights of its reasons add up to its score."""

    value: str
    probability: float
    score: float
    reasons: list[Reason]
    span: Span | None = None  # the antecedent, for a link


@dataclass(frozen=True)
class Explanation:
    span: Span
    name: str  # of the token or mention, in ground formulas and in exported files
    options: list[Option]
    rules: list[Reason] = field(default_factory=list)  # Coref formulas that bear on the mention

    def __str__(self) -> str:
        lines = [f"{self.span.text!r} ({self.name}, token {self.span.start})"]
        for option in self.options:
            lines.append(f"  {option.probability:6.1%}  {option.value}  (score {option.score:.2f})")
            lines += [f"      {reason.weight:+6.2f}  {reason.formula}" for reason in option.reasons]
        lines += [f"  rule {rule.weight:+.2f}  {rule.formula}  ({rule.source})" for rule in self.rules]
        return "\n".join(lines)


def _strongest_first(found: Sequence[Reason]) -> list[Reason]:
    return sorted(found, key=lambda reason: -abs(reason.weight))


def explain_labels(network: Network, batch: Batch, tokens: Sequence[int], top: int) -> list[Explanation]:
    """A label's score takes its neighbours' labels as chosen, so a label that does not fit them
    scores -inf.
    """
    problem, names = network.labelling(batch, 0, len(batch.tokens)), network.weights.labels
    scores = network.scores(batch, problem.rows)
    best, marginals, width = network.best(batch), problem.marginals(scores), scores[0].shape[1]
    explanations = []
    for token in tokens:
        edges = [
            (link, first, int(batch.column(link)[first]))
            for link in network.sections.keys() - {ITEM}
            for first in (token, *np.flatnonzero(batch.column(link) == token).tolist())
            if batch.column(link)[first] >= 0
        ]
        options = []
        for label in sorted(
            range(len(names)), key=lambda label: (label != best[token], -marginals[token, label])
        )[:top]:
            score, found = (
                scores[0][token, label],
                reasons(network, batch, ITEM, [(token, token)], (names[label],), label)[0],
            )
            for link, first, second in sorted(edges):
                one, other = (label if end == token else best[end] for end in (first, second))
                rows = [Rows(link, np.array([first], np.int32), np.array([second], np.int32))]
                score += network.scores(batch, rows)[0][0, one * width + other]
                found += reasons(
                    network, batch, link, [(first, second)], (names[one], names[other]), one * width + other
                )[0]
            options.append(
                Option(names[label], float(marginals[token, label]), float(score), _strongest_first(found))
            )
        explanations.append(Explanation(batch.span(token, token), f"T{token}", options))
    return explanations


def _mention_number(batch: Batch, span: Span) -> int:
    """The mention with these bounds, or else the shortest one whose head they hold."""
    starts, ends, heads = (
        batch.positions[batch["First"]],
        batch.positions[batch["Last"]] + 1,
        batch.positions[batch["Head"]],
    )
    found = np.flatnonzero((starts == span.start) & (ends == span.end))
    if not len(found):
        found = np.flatnonzero((heads >= span.start) & (heads < span.end))
    if not len(found):
        raise MlnError(
            f"{span.text!r} (token {span.start}) is not a mention; a rule that names it with Text "
            "would make it one"
        )
    return int(found[np.abs(ends[found] - starts[found] - len(span)).argmin()])


def explain_links(
    model: CorefModel, batch: Batch, spans: Sequence[Span], top: int | None, reasoned: bool
) -> list[Explanation]:
    network = model.network(ANTECEDENTS)
    if not len(batch.tokens) or not len(batch["spans"].head):
        raise MlnError(f"{spans[0].text!r} is not a mention: this Doc has none")
    mentions, problem = [_mention_number(batch, span) for span in spans], Choice(batch[network.domain])
    scores = problem.totals(network.scores(batch, problem.rows))
    bounds, targets, probabilities = batch["antecedents"]
    rows = {
        mention: bounds[mention]
        + np.argsort(-scores[bounds[mention] : bounds[mention + 1]], kind="stable")[:top]
        for mention in mentions
    }
    pairs = [(mention, int(targets[row])) for mention, own in rows.items() for row in own] if reasoned else []
    found = dict(zip(pairs, reasons(network, batch, PAIR, pairs), strict=True))
    new = [pair for pair in pairs if pair[0] == pair[1]]
    for pair, more in zip(new, reasons(network, batch, ITEM, new), strict=True):
        found[pair] += more
    own_rules = _rules_by_mention(model, batch) if reasoned else {}

    def span_of(mention: int) -> Span:
        return batch.span(batch["First"][mention], batch["Last"][mention])

    def option(mention: int, row: int) -> Option:
        target = int(targets[row])
        span = None if target == mention else span_of(target)
        value = "new entity" if span is None else f"{span.text!r} (M{target}, token {span.start})"
        return Option(
            value,
            float(probabilities[row]),
            float(scores[row]),
            _strongest_first(found.get((mention, target), [])),
            span,
        )

    return [
        Explanation(
            span_of(each), f"M{each}", [option(each, row) for row in rows[each]], own_rules.get(each, [])
        )
        for each in mentions
    ]


def _rules_by_mention(model: CorefModel, batch: Batch) -> dict[int, list[Reason]]:
    """A hard formula shows as an infinite weight, for or against."""
    rules, found = model.pair_rules, dict[int, list[Reason]]()
    _, first, second = rules.soft_rows(batch, batch["mention_document"])
    pairs = list(zip(first.tolist(), second.tolist(), strict=True))
    for pair, own in zip(pairs, reasons(rules, batch, PAIR, pairs), strict=True):
        for mention in pair:
            found.setdefault(mention, []).extend(own)
    for rule in rules.hard_rules(batch, batch["mention_document"]):
        if rule.formula in model.rulebook.own_formulas[CLUSTERS]:
            reason = Reason(
                np.inf if rule.ties else -np.inf, f"{rule.formula.text}.", str(rule.formula.location)
            )
            for mention in _touched(rule).tolist():
                found.setdefault(mention, []).append(reason)
    return found


def _touched(rule: HardRule) -> np.ndarray:
    if rule.sides is not None:
        return np.flatnonzero((rule.sides >= 0).any(axis=0) & (rule.sides >= 0).any(axis=1).all())
    assert rule.pairs is not None
    return np.unique(rule.pairs[:, rule.pairs[0] != rule.pairs[1]])
