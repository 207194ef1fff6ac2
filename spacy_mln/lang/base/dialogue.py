"""Who says each mention, and to whom.

A voice is a number that stands for a participant: a given speaker, a name, or an unnamed speaker of a
quotation. "I", "you", a name and the subject of "said" can then be compared by the voice that they point to.
"""

import re

import numpy as np

from spacy_mln.engine.lifted.observations import Gap
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    cover,
    first_after,
    from_next,
    last_before,
    previous_with,
    running_count,
    scale,
    steps_up,
)
from spacy_mln.evidence.declarations import Classes, Column, Observers
from spacy_mln.lang.base import mentions, quotations, spelling, tokens
from spacy_mln.lang.base.decisions import said_by
from spacy_mln.lang.base.matching import agreement
from spacy_mln.lang.base.mentions import mention_at, person
from spacy_mln.lang.base.quotations import given_speaker, labelled_lines, quotation, quoted

observers = Observers("Dialogue")
declare, let = observers.declare, observers.let
NAMED, UNNAMED, LABELLED, _UNKNOWN_HEARER = range(4)
NARRATOR = LABELLED
_LABEL_WORDS = re.compile(r"[A-Z][a-z]+(?=[A-Z])|[^\W\d_]+")

vocative: Column = declare("Vocative(mention) // it calls the hearer")
part: Classes = declare(
    "Part(mention, part) // Speaker, Vocative, Quoted, Spoken (by a given speaker), Narrated"
)
declare(
    'Grounds(mention, grounds) // of an "I" or "you": Attributed, Guessed, Given, Narrated, or Called by name'
)
speaks_alone: Column = declare("speaks_alone(mention)")
name_key = let("name_key(mention)", mentions.head_word)  # names with one key have one voice


def voices_of(numbers: np.ndarray, kind: int) -> np.ndarray:
    return np.where(numbers < 0, -1, numbers * 4 + kind)


@observers.add("known_speaker(token, speaker)")
def known_speaker(batch: Batch) -> np.ndarray:
    """From `doc.spans["speakers"]`, or else from the label of the line."""
    first, colons, last = labelled_lines(batch)
    labels = (batch.text(start, colon - 1).title() for start, colon in zip(first, colons, strict=True))
    lines = cover(len(batch.tokens), colons, last, batch.vocabulary["speaker"].ids(labels))
    return np.maximum(given_speaker(batch), lines)


@observers.add("label_voice(token, voice)")
def label_voice(batch: Batch) -> np.ndarray:
    """The voice that each token of a line's label names."""
    first, colons, _ = labelled_lines(batch)
    return cover(len(batch.tokens), first, colons - 1, outer_voice(batch)[colons])


outer_voice = let("outer_voice(token, voice)", lambda batch: voices_of(known_speaker(batch) + 1, LABELLED))


def _speakers_by_word(batch: Batch) -> dict[tuple[int, int], int]:
    """For each Doc and each word of its speakers' labels, that speaker; -2 for a word that two share."""
    speakers, owners = known_speaker(batch), dict[tuple[int, int], int]()
    turns = np.flatnonzero((speakers >= 0) & ((steps_up(speakers, -1) != 0) | tokens.document_start(batch)))
    for document, speaker in set(
        zip(batch.tokens.documents[turns].tolist(), speakers[turns].tolist(), strict=True)
    ):
        words = _LABEL_WORDS.findall(batch.vocabulary["speaker"].names[speaker])
        for word in batch.vocabulary["word"].ids(map(str.lower, words)).tolist():
            owners[document, word] = speaker if owners.get((document, word), speaker) == speaker else -2
    return owners


@observers.add("own_voice(mention, voice)")
def own_voice(batch: Batch) -> np.ndarray:
    """The voice that each mention would have, if it spoke."""
    heads, named = batch.mentions.head, mentions.kind.among(batch, "Name")
    voices = np.where(named, voices_of(name_key(batch), NAMED), voices_of(heads, UNNAMED))
    voices = np.where(speaks_alone(batch), outer_voice(batch)[heads], voices)
    if owners := _speakers_by_word(batch):
        words = spelling.word.ids(batch)[heads[named]]
        pairs = zip(batch.mentions.documents[named].tolist(), words.tolist(), strict=True)
        labelled = voices_of(np.array([owners.get(pair, -2) for pair in pairs], int) + 1, LABELLED)
        voices[named] = np.where(labelled >= 0, labelled, voices[named])
    return np.where(label_voice(batch)[heads] >= 0, label_voice(batch)[heads], voices)


@observers.add("voice(token, voice)")
def voice(batch: Batch) -> np.ndarray:
    """Who says each token."""
    speakers = at(own_voice(batch), mention_at(batch)[said_by(batch)])
    speakers = np.where(speakers >= 0, speakers, voices_of(quotations.opening(batch), UNNAMED))
    return np.where(quoted(batch), at(speakers, quotation(batch)), outer_voice(batch))


@observers.add("turn(token)")
def turn(batch: Batch) -> np.ndarray:
    changes = steps_up(voice(batch), -1) | steps_up(quotation(batch), -2)
    return running_count((changes != 0) | tokens.document_start(batch)) - 1


mention_voice = let(
    "mention_voice(mention, voice)", lambda batch: voice(batch)[batch.mentions.head].astype(np.int32)
)
mention_turn = let("mention_turn(mention)", lambda batch: turn(batch)[batch.mentions.head])


@observers.add("called(mention, mention)")
def called(batch: Batch) -> np.ndarray:
    """The nearest vocative of each mention's turn. A narrator's turn is long, so only near ones count."""
    sentences, turns = mentions.mention_sentence(batch), mention_turn(batch)
    found = np.full(len(turns), -1, np.int32)
    if not vocative(batch).any():
        return found
    earlier, later = last_before(vocative(batch), turns), first_after(vocative(batch), turns)
    for nearest, farthest in ((later, 2), (earlier, 4), (later, 0), (earlier, 0)):
        found = np.where(
            (nearest >= 0) & (np.abs(at(sentences, nearest) - sentences) <= farthest), nearest, found
        )
    return found


def called_or_partner(batch: Batch) -> np.ndarray:
    """To whom each mention is said: a vocative in its turn, else the other voice of the conversation."""
    turns, voices = turn(batch), voice(batch)
    if len(turns) and not turns[-1] and not vocative(batch).any():  # one turn, and so no partner
        return voices_of(voices[batch.mentions.head], _UNKNOWN_HEARER)
    starts = np.flatnonzero(steps_up(turns, -1))
    stops = np.append(starts[1:], len(turns))[: len(starts)]
    partners = np.full(len(starts), -1)
    for in_quotes in (False, True):
        own = np.flatnonzero(
            (quoted(batch)[starts] == in_quotes) & (in_quotes | (voices[starts] != NARRATOR))
        )
        if len(own) < 2:
            continue
        pauses = starts[own] - np.append(0, stops[own])[:-1] > batch.settings.limits["longest_pause"]
        talks = running_count(pauses & in_quotes | (steps_up(batch.tokens.documents[starts[own]], -1) != 0))
        changes = steps_up(voices[starts[own]], -1) != 0
        earlier, later = last_before(from_next(changes), talks), first_after(changes, talks)
        partners[own] = at(voices[starts[own]], np.where(earlier >= 0, earlier, later))
    hearers = partners[mention_turn(batch)]
    hearers = np.where(hearers >= 0, hearers, voices_of(voices[batch.mentions.head], _UNKNOWN_HEARER))
    return np.where(called(batch) >= 0, at(own_voice(batch), called(batch)), hearers)


hearer = let("hearer(mention, voice)", called_or_partner)


def beside_its_speaker(batch: Batch) -> np.ndarray:
    """Whether it is in a quotation whose speaker stands beside it."""
    if not len(said_by(batch)):
        return np.zeros(len(batch.mentions), bool)
    speakers, (first, last), sentence = said_by(batch), quotations.quotations(batch), tokens.sentence(batch)
    beside = (sentence[speakers] == sentence[first]) | (sentence[speakers] == sentence[last])
    beside |= (speakers > last) & (speakers <= last + 3)
    return at(beside & (speakers != first), quotation(batch)[batch.mentions.head])


attributed = let("attributed(mention)", beside_its_speaker)
speaks = let("speaks(token)", lambda batch: np.bincount(said_by(batch), minlength=len(batch.tokens)) > 0)


@observers.add("participant(mention, voice)")
def participant(batch: Batch) -> np.ndarray:
    voices = np.where(person.among(batch, "First"), mention_voice(batch), own_voice(batch))
    return np.where(person.among(batch, "Second"), hearer(batch), voices).astype(np.int32)


@observers.add("Self(mention, speaker)")
def self_of(batch: Batch) -> np.ndarray:
    """The known speaker for whom a line's label or an unquoted "I" stands; and "you", between two labels."""
    heads, colons, speakers = batch.mentions.head, labelled_lines(batch).after_label, known_speaker(batch)
    unquoted = ~quoted(batch)[heads]
    labels = at(speakers, np.where(np.isin(heads + 1, colons), heads + 1, -1))
    selves = np.where(speaks_alone(batch) & unquoted, speakers[heads], labels)
    if len(colons):
        parties = np.unique([batch.tokens.documents[colons], speakers[colons]], axis=1)[0]
        in_pair = (np.bincount(parties, minlength=len(batch.docs)) == 2)[batch.mentions.documents]
        heard = person.among(batch, "Second") & unquoted & in_pair & (hearer(batch) % 4 == LABELLED)
        selves = np.where(heard, hearer(batch) // 4 - 1, selves)
    return selves


@observers.add("Teller(mention, mention)")
def teller(batch: Batch) -> np.ndarray:
    """The mention that says its quotation."""
    return at(mention_at(batch)[said_by(batch)], quotation(batch)[batch.mentions.head])


@observers.add("NearestSelf(mention, mention)")
def nearest_self(batch: Batch) -> np.ndarray:
    """The last "I" of its turn, or else the next."""
    earlier = last_before(speaks_alone(batch), mention_turn(batch))
    return np.where(earlier >= 0, earlier, first_after(speaks_alone(batch), mention_turn(batch)))


last_alike = let(
    "LastAlike(mention, mention) // the last mention that points to the same participant",
    lambda batch: previous_with(participant(batch), batch.mentions.documents),
)
let("Introduced(mention) // there is such a mention", lambda batch: last_alike(batch) >= 0)
agreement(observers, "Voices", "who says them", mention_voice)
agreement(observers, "Participants", "whom they point to in a dialogue", participant)
let(
    "TurnsBetween(mention, mention, count) // changes of speaker",
    lambda batch: Gap(mention_turn(batch), mention_turn(batch), scale([0, 1, 2, 3, 4, 6])),
)
