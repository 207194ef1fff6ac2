"""Evidence about a mention, and about where two mentions stand."""

import numpy as np

from spacy_mln.engine.lifted.observations import Coded, Gap
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    bucket,
    chain_lengths,
    cover,
    first_after,
    last_before,
    previous_with,
    running_count,
    scale,
)
from spacy_mln.evidence.declarations import Classes, Column, Observer, Observers
from spacy_mln.evidence.tables import Spans
from spacy_mln.lang.base import decisions, grammar, quotations, tokens
from spacy_mln.lang.base.phrases import occurrences

observers = Observers("A mention")
declare, let = observers.declare, observers.let
_MENTION_STEPS = scale([1, 2, 3, 4, 5, 6, 8, 11, 15, 20, 30, 50, 100, 250])
_SENTENCE_STEPS = scale([0, 1, 2, 3, 4, 6, 10, 20, 50])
_GAP_STEPS = scale([-1, 0, 1, 2, 3, 4, 6, 10, 15, 25, 40], lowest=-1)
_RIVAL_STEPS = scale([0, 1, 2, 3, 4, 6])


@observers.add("mentions")
def ordered(batch: Batch) -> Spans:
    """In text order, except that a speaker comes just before the quotation, where "I" can find it."""
    spans, speakers, openings = decisions.spans(batch), decisions.said_by(batch), quotations.opening(batch)
    place = np.full(len(batch.tokens), np.iinfo(np.int32).max // 4)
    np.minimum.at(place, speakers[speakers > openings], openings[speakers > openings])
    order = np.minimum(2 * place[spans.head], 2 * spans.first.astype(np.int64) + 1)
    return spans.select(np.lexsort((-spans.last, spans.first, order)))


@observers.add("Text(mention, text)")
def text(batch: Batch, phrase: str | None = None) -> np.ndarray | list[str]:
    """Its whole text; a text that a rule names always is a mention."""
    mentions = batch.mentions
    if phrase is None:
        return list(map(batch.text, mentions.first.tolist(), mentions.last.tolist()))
    first, last = occurrences(batch, phrase)
    return np.isin(mentions.first.astype(np.int64) << 32 | mentions.last, first.astype(np.int64) << 32 | last)


let("Head(mention, token) // its head word", lambda batch: batch.mentions.head)
let("First(mention, token) // its first token", lambda batch: batch.mentions.first)
let("Last(mention, token) // its last", lambda batch: batch.mentions.last)
let(
    "Before(mention, token) // the token before it in the sentence",
    lambda batch: tokens.previous_token(batch)[batch.mentions.first],
)
let("After(mention, token) // and the one after", lambda batch: tokens.next_token(batch)[batch.mentions.last])
head_word = let(
    "HeadWord(mention, word) // the stem of its head",
    lambda batch: grammar.stem.ids(batch)[batch.mentions.head],
)
mention_role = let(
    "MentionRole(mention, role) // the Role of its head",
    lambda batch: decisions.role.ids(batch)[batch.mentions.head],
)
kind: Classes = declare(
    "Kind(mention, kind) // Name, Noun, Pronoun, Speech (I, you, we), Demonstrative, Coordination, Event"
)
form: Classes = declare(
    "Form(mention, form) // a pronoun's family (I, We, You, He, She, It, They, This, These), or else Name, "
    "Coordination, Event, Possessed, Definite, Pointed, Indefinite, Quantified, Counted or Bare"
)
is_pronoun: Column = declare("Pronoun(mention) // of kind Pronoun, Speech or Demonstrative")
person: Classes = declare("Person(mention, person) // First, Second, Third")
number: Classes = declare("Number(mention, number) // Singular, Plural, Unknown")
gender: Classes = declare(
    "Gender(mention, gender) // Male, Female, LikelyMale, LikelyFemale, Neuter, Unknown"
)
semantic_class = let(
    "Type(mention, type) // its semantic class",
    lambda batch: decisions.likeliest_type.ids(batch)[batch.mentions.head],
)
partial = let(
    "Partial(mention) // in training only: from a corpus that marks some entities and not others",
    lambda batch: np.zeros(len(batch.mentions), bool),
)
let(
    "Length(mention, count) // in tokens, in steps up to 10",
    lambda batch: bucket(batch.mentions.last - batch.mentions.first + 1, [1, 2, 3, 4, 6, 10]),
)
let(
    "Postmodified(mention) // two or more tokens follow the head",
    lambda batch: batch.mentions.last > batch.mentions.head + 1,
)
one_word = let("one_word(mention)", lambda batch: batch.mentions.first == batch.mentions.last)
mention_sentence = let("mention_sentence(mention)", lambda batch: tokens.sentence(batch)[batch.mentions.head])
mention_at = let(
    "mention_at(token, mention)",  # the mention that the token heads
    lambda batch: cover(len(batch.tokens), batch.mentions.head, batch.mentions.head, batch.mentions.numbers),
)
head_repeats = let(
    "head_repeats(mention)",
    lambda batch: chain_lengths(previous_with(head_word(batch), batch.mentions.documents)),
)
let(
    "Repeats(mention, count) // earlier mentions with its head",
    lambda batch: bucket(head_repeats(batch), [0, 1, 2, 4, 8]),
)
let(
    "MentionsBefore(mention, count) // how many mentions come before it in the Doc",
    lambda batch: bucket(batch.mentions.numbers - batch.mentions.openers, [0, 1, 3, 6, 15, 50]),
)


@observers.add("Place(mention, count)")
def place(batch: Batch) -> Coded:
    """How many come before it in its sentence."""
    return bucket(
        chain_lengths(previous_with(mention_sentence(batch), batch.mentions.documents)), [0, 1, 2, 4]
    )


@observers.add("Depth(mention, count)")
def depth(batch: Batch) -> Coded:
    """How many mentions hold it: 0, 1, 2."""
    mentions, count = batch.mentions, len(batch.tokens) + 1
    changes = np.bincount(mentions.first, minlength=count) - np.bincount(mentions.last + 1, minlength=count)
    return bucket(np.cumsum(changes)[mentions.head] - 1, [0, 1, 2])


before_name_head: Column = declare("before_name_head(token)")
after_name_head: Column = declare("after_name_head(token)")
name_goes_on: Column = declare("name_goes_on(mention)")


@observers.add("core_first(mention, token)")
def core_first(batch: Batch) -> np.ndarray:
    """The first word of the run of name words that leads to the head."""
    others = last_before(~before_name_head(batch), tokens.sentence(batch))
    return np.maximum(others[batch.mentions.head] + 1, batch.mentions.first)


@observers.add("core_last(mention, token)")
def core_last(batch: Batch) -> np.ndarray:
    """The head, or the end of a name that goes on after it, as "Bank of England" does."""
    mentions = batch.mentions
    stops = first_after(~after_name_head(batch), tokens.sentence(batch))[mentions.head]
    last = np.where(stops < 0, mentions.last, np.minimum(stops - 1, mentions.last))
    return np.where(name_goes_on(batch), last, mentions.head).astype(np.int32)


def inherited(batch: Batch, values: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Fill each missing value from the nearest earlier mention that has one, and the same key."""
    return np.where(
        values >= 0, values, at(values, previous_with(keys, batch.mentions.documents, values >= 0))
    )


def counted_between(classes: np.ndarray, own: np.ndarray) -> Gap:
    """Counts the mentions between two that are in the later one's class. Each class is a row of flags."""
    flags, shift = classes.ravel(), (own * len(own)).astype(np.int32)
    counts = running_count(flags)
    return Gap((counts - flags)[shift + np.arange(len(own))], counts, _RIVAL_STEPS, shift=shift)


# For each family of pronouns, the mentions that agree with it; and each mention's own family.
agreeing: Observer[tuple[np.ndarray, np.ndarray]] = declare("agreeing")

let(
    "MentionsBetween(mention, mention, count) // the later one first; 1 for neighbours, and then in steps",
    lambda batch: Gap(batch.mentions.numbers, batch.mentions.numbers, _MENTION_STEPS),
)
let(
    "SentencesBetween(mention, mention, count)",
    lambda batch: Gap(mention_sentence(batch), mention_sentence(batch), _SENTENCE_STEPS),
)
let(
    "SameHeadsBetween(mention, mention, count) // 1 for the last mention with the same head",
    lambda batch: Gap(head_repeats(batch), head_repeats(batch), scale([1, 2, 3])),
)
let(
    "RivalsBetween(mention, mention, count) // mentions between the two that agree with the later one",
    lambda batch: counted_between(*agreeing(batch)),
)
let(
    "Tokens(mention, mention, count) // from the end of the earlier to the start of the later",
    lambda batch: Gap(batch.mentions.first, batch.mentions.last, _GAP_STEPS, lowest=-1),
)
let(
    "Nesting(mention, mention, nesting) // Inside or Outside the earlier one",
    lambda batch: Gap(batch.mentions.head, batch.mentions.last, ("Inside", "Outside")),
)
