"""What an annotated Doc says each stage of the resolver should decide."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from spacy_mln.coref.stages import ANTECEDENTS, ENDS, HEADS, SPEAKERS, STARTS
from spacy_mln.corpora.chains import chains_of
from spacy_mln.engine.lifted.learning import Gold
from spacy_mln.engine.lifted.network import LiftedNetwork
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, cover, groups_of, total
from spacy_mln.evidence.tables import Mentions, Spans
from spacy_mln.lang.base import decisions, grammar, mentions, quotations
from spacy_mln.lang.plugin import Plugin
from spacy_mln.models.alignment import Alignment
from spacy_mln.models.stages import Stage
from spacy_mln.models.training import SOFT_ANTECEDENTS

PARTIAL = "partial"  # in doc.user_data: the Doc marks some kinds of entity only
FOREIGN = "foreign"  # in doc.user_data: it follows other conventions than those to predict
HEAD_WORDS = "head_words"  # in doc.user_data: rows of a mention's start, end and head, for want of trees
WORD_LABELS = "word_labels"  # in doc.user_data: for Tag, Inflection or Role, a label for each token
UNSURE = "unsure"  # in doc.spans: mentions whose entity is not known
UNSURE_PRONOUNS = "unsure_pronouns"  # in doc.user_data: an unmarked pronoun may yet belong to a chain
MISSED_LINK, FALSE_LINK, WRONG_LINK = 1.5, 0.5, 1.0  # costs, in log-odds
PASSED_OVER = -20.0  # a cost that takes a candidate out of the running
LEAST_IN_REACH = 0.3  # of a soft target's probability
PARTIAL_IMPORTANCE = 0.4  # for whole documents under other conventions


def one_of(names: Sequence[str], labels: Sequence[str | None]) -> np.ndarray:
    """Allows each item its label, or every label if it has none of these."""
    numbers = {name: number for number, name in enumerate(names)}
    chosen = np.array([numbers.get(label or "", -1) for label in labels], int)[:, None]
    return (chosen < 0) | (chosen == np.arange(len(names)))


class Annotation:
    def __init__(self, example: Example, plugin: Plugin, prefix: str) -> None:
        self.doc, self.plugin = example.reference, plugin
        self.partial = bool(self.doc.user_data.get(PARTIAL))
        self.chains = chains_of(self.doc, prefix) or chains_of(self.doc)
        self.linked = [span for chain in self.chains.values() for span in chain]
        self.mentions = list(self.doc.spans.get("mentions", self.linked))
        self.soft = self.doc.user_data.get(SOFT_ANTECEDENTS)
        self._example = example
        self._alignment: Alignment | None = None

    def alignment(self, batch: Batch) -> Alignment:
        if self._alignment is None:
            self._alignment = Alignment(self._example, batch.tokens.positions)
        return self._alignment

    @cached_property
    def _given_heads(self) -> dict[tuple[int, int], int]:
        return {(start, end): head for start, end, head in self.doc.user_data.get(HEAD_WORDS, ())}

    def place(self, batch: Batch, spans: Sequence[Span]) -> Spans:
        first, last = self.alignment(batch).spans(spans)
        given = [self._given_heads.get((span.start, span.end)) for span in spans]
        known = [
            self.plugin.gold_head(span) if head is None else head
            for span, head in zip(spans, given, strict=True)
        ]
        heads = batch.find_heads(first, last) if None in known else first.copy()
        heads[[head is not None for head in known]] = self.alignment(batch).tokens(
            [head for head in known if head is not None]
        )
        return Spans(heads, first, last)

    def by_head(self, batch: Batch, marked: Sequence[Span]) -> tuple[Spans, list[str]]:
        """The spans and their labels. Of those with one head, the longest stays."""
        spans = self.place(batch, marked)
        order = np.lexsort((spans.first - spans.last, spans.head))
        order = order[np.diff(spans.head[order], prepend=-1) > 0]
        return spans.select(order), [marked[each].label_ for each in order]

    def unsure(self, batch: Batch) -> np.ndarray:
        return (
            cover(len(batch.tokens), *self.alignment(batch).spans(list(self.doc.spans.get(UNSURE, ())))) >= 0
        )

    def type_of(self, label: str, types: Sequence[str]) -> str | None:
        options = (label.title(), *self.plugin.type_aliases.get(label, ()))
        return next((name for name in options if name in types), None)

    def word_labels(self, query: str) -> Sequence[str | None] | None:
        """A label for each token but white space, if the Doc has any."""
        try:
            if (given := self.doc.user_data.get(WORD_LABELS, {}).get(query)) is None:
                return self.plugin.gold_labels[query](self.doc)
            return [label for label, token in zip(given, self.doc, strict=True) if not token.is_space]
        except (AttributeError, TypeError, ValueError):
            raise MlnError(f'user_data["{WORD_LABELS}"] must map {query} to a label for each token') from None

    def gold(self, stage: Stage, network: LiftedNetwork, batch: Batch) -> Gold | None:
        """None if the Doc does not annotate this stage. Boundaries are learned on the true heads."""
        if stage.query in self.plugin.gold_labels:
            tags = self.word_labels(stage.query)
            return Gold(one_of(network.label_names, self.alignment(batch).labels(tags))) if tags else None
        if stage == SPEAKERS:
            return self._speakers(batch) if self.linked and batch.size("quotation") else None
        if stage == ANTECEDENTS:
            learn = self._soft_antecedents if self.soft else self._antecedents
            return learn(batch) if (self.linked or self.soft) and len(batch.mentions) else None
        if not (self.mentions or self.linked) or self.partial:
            return None
        spans, labels = self.by_head(batch, self.mentions or self.linked)
        if stage == HEADS:
            return self._heads(network, len(batch.tokens), spans.head, labels)
        assert stage in (STARTS, ENDS)
        decisions.head_token.set(batch, spans.head)
        bounds, targets = batch[network.domain]
        return Gold(targets == np.repeat(spans.first if stage == STARTS else spans.last, np.diff(bounds)))

    def _heads(self, network: LiftedNetwork, count: int, heads: np.ndarray, types: Sequence[str]) -> Gold:
        names = network.label_names
        # With an empty list of mentions, the Doc does not say what is none.
        allowed = one_of(names, [names[0] if self.mentions else None] * count)
        allowed[heads] = one_of(names, [self.type_of(label, names) for label in types])
        allowed[heads, 0] = False
        return Gold(allowed)

    def _matches(self, batch: Batch, marked: Sequence[Span], spans: Spans | Mentions) -> np.ndarray:
        """Which of the marked spans each of ours is, by its bounds or else by its head; -1 for none."""
        gold = self.place(batch, marked)
        longest_last = np.argsort(gold.last - gold.first, kind="stable")
        by_head = cover(len(batch.tokens), gold.head[longest_last], gold.head[longest_last], longest_last)
        theirs, ours = (
            list(zip(each.first.tolist(), each.last.tolist(), strict=True)) for each in (gold, spans)
        )
        exact, taken = {bounds: number for number, bounds in enumerate(theirs)}, set(ours)
        found = np.array([exact.get(bounds, -1) for bounds in ours], int)
        # A mention that has its exact match lends its head to no other.
        by_head[gold.head[[bounds in taken for bounds in theirs]]] = -1
        return np.where(found >= 0, found, by_head[spans.head])

    def entities(self, batch: Batch, spans: Spans | Mentions) -> np.ndarray:
        """The chain of each span, or -1."""
        chains = np.repeat(np.arange(len(self.chains)), list(map(len, self.chains.values())))
        return at(chains, self._matches(batch, self.linked, spans))

    def _soft_rows(self) -> tuple[list[Span], dict[tuple[int, int], float]]:
        """The spans that the rows name, and the probability of each pair of them."""
        try:
            pairs = {
                ((start, end), (first, stop)): float(p) for start, end, first, stop, p in self.soft or ()
            }
            places = {
                place: number
                for number, place in enumerate(sorted({place for pair in pairs for place in pair}))
            }
            if not all(0 <= p <= 1 for p in pairs.values()) or not all(
                0 <= a < b <= len(self.doc) for a, b in places
            ):
                raise ValueError
            spans = [self.doc[start:end] for start, end in places]
        except (TypeError, ValueError):
            expected = "rows of a mention's start and end, an antecedent's start and end, and a probability"
            raise MlnError(f'user_data["{SOFT_ANTECEDENTS}"] must have {expected}') from None
        return spans, {(places[one], places[other]): p for (one, other), p in pairs.items()}

    def _soft_antecedents(self, batch: Batch) -> Gold:
        """A link to any mention of a chain does as well as the link that a row names. The probability of an
        antecedent that is out of reach goes to the rest.
        """
        spans, pairs = self._soft_rows()
        chains = {
            (span.start, span.end): number
            for number, chain in enumerate(self.chains.values())
            for span in chain
        }
        entities = [
            chains.get((span.start, span.end), len(self.chains) + at) for at, span in enumerate(spans)
        ]
        new, wanted = len(self.chains) + len(spans), Counter[tuple[int, int]]()
        for (mention, antecedent), probability in pairs.items():
            wanted[mention, new if mention == antecedent else entities[antecedent]] += probability  # type: ignore[assignment]
        if "mentions" in self.doc.spans:
            wanted[-1, new] = 1  # what the Doc does not know as a mention refers to nothing
        ours, (bounds, targets) = self._matches(batch, spans, batch.mentions), batch.candidates
        sources = np.repeat(batch.mentions.numbers, np.diff(bounds))
        offered = np.where(sources == targets, new, at(np.array(entities), ours)[targets])
        pools = groups_of(offered + 1, sources)
        rows = zip(ours[sources].tolist(), offered.tolist(), strict=True)
        soft = np.array([wanted[row] for row in rows]) / total(pools)
        totals = np.repeat(np.add.reduceat(soft, bounds[:-1]), np.diff(bounds))
        # A mention whose likely antecedents we missed is not new, and cannot teach.
        soft = np.where(totals > LEAST_IN_REACH, soft / np.maximum(totals, LEAST_IN_REACH), 0)
        return Gold.of_probabilities(soft)._replace(pools=pools)

    def _true_speakers(self, batch: Batch) -> np.ndarray:
        """The chain that says each quotation: as marked, or else that of an "I" within it."""
        if marked := list(self.doc.spans.get("quotations", ())):
            numbers = {key: number for number, key in enumerate(self.chains)}
            speakers = np.array([numbers.get(span.label_, -1) for span in marked])
            return cover(len(batch.tokens), *self.alignment(batch).spans(marked), speakers)[
                quotations.opening(batch) + 1
            ]
        selves = batch.tokens.numbers[grammar.self_pronoun(batch) & quotations.quoted(batch)]
        found = np.full(batch.size("quotation"), -1)
        np.maximum.at(
            found, quotations.quotation(batch)[selves], self.entities(batch, Spans(selves, selves, selves))
        )
        return found

    def _speakers(self, batch: Batch) -> Gold | None:
        if (true_speakers := self._true_speakers(batch)).max() < 0:
            return None
        heads = decisions.spans(batch).head
        entity_at = cover(len(batch.tokens), heads, heads, self.entities(batch, decisions.spans(batch)))
        bounds, targets = quotations.speaker_candidates(batch)
        wanted = np.repeat(true_speakers, np.diff(bounds))
        allowed = (entity_at[targets] == wanted) | (wanted < 0)
        allowed[bounds[1:] - 1] |= ~np.logical_or.reduceat(allowed, bounds[:-1])
        return Gold(allowed)

    def _antecedents(self, batch: Batch) -> Gold:
        entities, (bounds, targets) = self.entities(batch, batch.mentions), batch.candidates
        sources, own_rows = np.repeat(batch.mentions.numbers, np.diff(bounds)), bounds[1:] - 1
        allowed = (entities[sources] == entities[targets]) & (entities[sources] >= 0) & (sources != targets)
        anaphoric = np.logical_or.reduceat(allowed, bounds[:-1])
        allowed[own_rows] = ~anaphoric
        cost = (
            np.where(anaphoric[sources], np.where(sources == targets, MISSED_LINK, WRONG_LINK), FALSE_LINK)
            * ~allowed
        )
        # A pronoun whose antecedent we missed is not new, and cannot teach.
        gold_starts = np.array(
            [
                self.alignment(batch).spans(chain)[0].min(initial=len(batch.tokens))
                for chain in self.chains.values()
            ]
        )
        allowed |= (
            mentions.kind.among(batch, "Pronoun")
            & ~anaphoric
            & (entities >= 0)
            & (gold_starts[entities] < batch.mentions.first)
        )[sources]
        if self.doc.user_data.get(UNSURE_PRONOUNS):
            unmarked = mentions.is_pronoun(batch) & (entities < 0)
            allowed |= unmarked[sources]
            cost[unmarked[targets] & ~allowed] = PASSED_OVER
        if not self.partial:
            return Gold(allowed, cost)
        mentions.partial.set(batch, np.ones(len(entities), bool))
        # Passing over an unsure antecedent for a sure one costs little, and keeps chains tied to their names.
        cost[at(self.unsure(batch), batch.mentions.head)[targets]] = 0
        return Gold(
            allowed | (entities[sources] < 0), cost, 1.0 if UNSURE in self.doc.spans else PARTIAL_IMPORTANCE
        )
