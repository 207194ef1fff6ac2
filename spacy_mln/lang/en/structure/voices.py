"""The voices of `lang/base/dialogue.py`, with what the layout says about speakers and hearers."""

from collections import defaultdict

import numpy as np

from spacy_mln.engine.lifted.observations import Agreement
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    cover,
    first_after,
    from_previous,
    no_values,
    running_count,
    steps_up,
)
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import decisions, dialogue, mentions, quotations, spelling, tokens
from spacy_mln.lang.base.dialogue import LABELLED, NAMED, UNNAMED, voices_of
from spacy_mln.lang.base.quotations import Lines, quotation, quoted
from spacy_mln.lang.en import lexical
from spacy_mln.lang.en.structure.dashes import dashed
from spacy_mln.lang.en.structure.turns import name_words, turns

observers = Observers("An English document's structure", version=2)
refine = observers.refine
FARTHEST_ADDRESSEE = 6  # tokens from a speaker, as in "Ana turned at last to Ben"

_labels = observers.let(
    "labels", lambda batch: np.array(sorted(turns(batch).labels), np.int32).reshape(-1, 3).T
)
_named_speaker = observers.let(
    "named_speaker(token, speaker)", lambda batch: cover(len(batch.tokens), *_labels(batch))
)


def _speaker_voices(speakers: np.ndarray) -> np.ndarray:
    return np.where(speakers < 0, -1, voices_of(speakers + 1, LABELLED))


refine(quotations.labelled_lines)(
    lambda batch: Lines(_labels(batch)[0], _labels(batch)[1] + 1, _labels(batch)[1])
)
refine(dialogue.known_speaker)(
    lambda batch: np.maximum(quotations.given_speaker(batch), turns(batch).speaker)
)
refine(dialogue.label_voice)(lambda batch: _speaker_voices(_named_speaker(batch)))


def _speakers_by_word(batch: Batch) -> dict[tuple[int, str], dict[int, frozenset[str]]]:
    """For each Doc and word, the speakers who have it in their name, with all the words of that name."""
    speakers = np.maximum(quotations.given_speaker(batch), _named_speaker(batch))
    known = np.flatnonzero((speakers >= 0) & ((steps_up(speakers, -1) != 0) | tokens.document_start(batch)))
    found: dict[tuple[int, str], dict[int, frozenset[str]]] = defaultdict(dict)
    for document, speaker in set(
        zip(batch.tokens.documents[known].tolist(), speakers[known].tolist(), strict=True)
    ):
        words = name_words(batch.vocabulary["speaker"].names[speaker])
        for word in words:
            found[document, word][speaker] = words
    return found


@refine(dialogue.own_voice)
def own_voice(batch: Batch) -> np.ndarray:
    """A name has the voice of the one speaker whose name holds it, or is held by it."""
    heads, named = batch.mentions.head, mentions.kind.among(batch, "Name")
    voices = np.where(named, voices_of(dialogue.name_key(batch), NAMED), voices_of(heads, UNNAMED))
    voices = np.where(dialogue.speaks_alone(batch), dialogue.outer_voice(batch)[heads], voices)
    if owners := _speakers_by_word(batch):
        words, spelled, first = (
            spelling.word.ids(batch),
            batch.vocabulary["word"].names,
            mentions.core_first(batch),
        )
        listed = np.isin(words, batch.vocabulary["word"].ids({word for _, word in owners}))
        for mention in np.flatnonzero(named & (listed[heads] | listed[first])).tolist():
            core, document = slice(first[mention], heads[mention] + 1), int(batch.mentions.documents[mention])
            own = name_words(
                " ".join(spelled[word] for word in words[core][~lexical.title(batch)[core]].tolist())
            )
            sharers = min(filter(None, (owners.get((document, word)) for word in own)), key=len, default={})
            fitting = [speaker for speaker, theirs in sharers.items() if own <= theirs or theirs <= own]
            if len(fitting) == 1:
                voices[mention] = voices_of(np.array(fitting[0] + 1), LABELLED)
    return np.where(dialogue.label_voice(batch)[heads] >= 0, dialogue.label_voice(batch)[heads], voices)


def _called_in(batch: Batch) -> np.ndarray:
    """The voice that each quotation calls by name."""
    own, called = quotation(batch)[batch.mentions.head], np.full(batch.size("quotation"), -1)
    calls = dialogue.vocative(batch) & mentions.kind.among(batch, "Name") & (own >= 0)
    called[own[calls]] = dialogue.own_voice(batch)[calls]
    return called


def _taking_turns(batch: Batch, voices: np.ndarray, told: np.ndarray) -> np.ndarray:
    """A paragraph of speech with no speaker has the voice before last, after next, or that it answers to."""
    first, last = quotations.quotations(batch)
    paragraph = running_count(tokens.paragraph_start(batch))
    opener = np.searchsorted(paragraph[first], paragraph[first])  # the first quotation of its paragraph
    follows = quotations.previous_quotation(batch) >= 0
    follows &= first - from_previous(last) <= batch.settings.limits["longest_pause"]
    unnamed, named_later = set(voices[~told].tolist()), dict[int, int]()
    for each in np.flatnonzero(follows).tolist():
        if opener[each] < each:
            if not told[each] and dashed(batch)[each]:
                voices[each] = voices[each - 1]
        elif follows[before := opener[each - 1]] and voices[before - 1] != voices[each - 1]:
            if not told[each]:
                voices[each] = voices[before - 1]
            elif voices[before - 1] in unnamed and voices[each] != voices[each - 1]:
                named_later.setdefault(voices[before - 1], voices[each])
    called = from_previous(_called_in(batch))
    answers = follows & (paragraph[first] == from_previous(paragraph[last]) + 1) & (called >= 0)
    for each in np.flatnonzero(answers & (voices != from_previous(voices))).tolist():
        if voices[each] in unnamed and called[each] != named_later.get(voices[each - 1], voices[each - 1]):
            named_later.setdefault(voices[each], called[each])
    return np.array([named_later.get(each, each) for each in voices.tolist()], voices.dtype)


@refine(dialogue.voice)
def voice(batch: Batch) -> np.ndarray:
    if not len(decisions.said_by(batch)):
        return dialogue.outer_voice(batch).astype(np.int64)
    told = at(dialogue.own_voice(batch), mentions.mention_at(batch)[decisions.said_by(batch)])
    voices = np.where(told >= 0, told, voices_of(quotations.opening(batch), UNNAMED))
    if (told < 0).any():
        voices = _taking_turns(batch, voices, told >= 0)
    return np.where(quoted(batch), at(voices, quotation(batch)), dialogue.outer_voice(batch))


@observers.add("SpokenTo(mention, mention)")
def spoken_to(batch: Batch) -> np.ndarray:
    """The person whom its quotation's speaker tells, asks or turns to."""
    heads, speakers = batch.mentions.head, decisions.said_by(batch)
    if not len(speakers):
        return no_values(len(heads))
    people = np.zeros(len(batch.tokens), bool)
    single = mentions.semantic_class.among(batch, "Person") & ~mentions.number.among(batch, "Plural")
    people[heads[single & mentions.mention_role.among(batch, "Object Oblique")]] = True
    nearest = first_after(people & ~quoted(batch), tokens.sentence(batch))[speakers]
    near = (nearest >= 0) & (nearest - speakers <= FARTHEST_ADDRESSEE) & ~quoted(batch)[speakers]
    return at(
        np.where(near, at(mentions.mention_at(batch), nearest), -1).astype(np.int32), quotation(batch)[heads]
    )


def _answering(batch: Batch) -> np.ndarray:
    """For each mention in a question of a transcript, the voice that speaks next."""
    heads, speakers = batch.mentions.head, dialogue.known_speaker(batch)
    if speakers.max(initial=-1) < 0:
        return speakers[heads]
    changes = (steps_up(speakers, -1) != 0) & (speakers >= 0)
    answering = at(speakers, first_after(changes, batch.tokens.documents)[heads])
    asks = spelling.word.among(batch, "?")[tokens.sentence_last(batch)[heads]] & ~quoted(batch)[heads]
    return _speaker_voices(
        np.where(asks & (speakers[heads] >= 0) & (answering != speakers[heads]), answering, -1)
    )


@refine(dialogue.hearer)
def hearer(batch: Batch) -> np.ndarray:
    """A vocative, else the reader of a mail, who is spoken to, who answers, or the other voice."""
    heads, hearers = batch.mentions.head, dialogue.called_or_partner(batch)
    if not len(decisions.said_by(batch)) and dialogue.known_speaker(batch).max(initial=-1) < 0:
        return hearers
    reader = _speaker_voices(np.where(quoted(batch), -1, turns(batch).addressee)[heads])
    addressed = at(dialogue.own_voice(batch), spoken_to(batch))
    for better in (_answering(batch), addressed, reader):
        hearers = np.where((better >= 0) & (dialogue.called(batch) < 0), better, hearers)
    return hearers


@refine(dialogue.self_of)
def self_of(batch: Batch) -> np.ndarray:
    """Whom "you" means is known between two labels, and in a mail to one reader."""
    heads = batch.mentions.head
    if not turns(batch).labels and dialogue.known_speaker(batch).max(initial=-1) < 0:
        return no_values(len(heads))
    hearers = dialogue.hearer(batch)
    unquoted, heard = ~quoted(batch)[heads], np.where(hearers % 4 == LABELLED, hearers // 4 - 1, -1)
    known = turns(batch).two_parties[batch.mentions.documents] | (turns(batch).addressee[heads] == heard)
    selves = np.where(
        mentions.person.among(batch, "Second") & unquoted & known, heard, _named_speaker(batch)[heads]
    )
    return np.where(dialogue.speaks_alone(batch) & unquoted, dialogue.known_speaker(batch)[heads], selves)


observers.let(
    "IsSpeaker(mention, mention, match) // Same if the second points to the one who says the first",
    lambda batch: Agreement(dialogue.mention_voice(batch), dialogue.participant(batch)),
)
observers.let(
    "IsHearer(mention, mention, match) // and to the one who hears it",
    lambda batch: Agreement(dialogue.hearer(batch).astype(np.int32), dialogue.participant(batch)),
)
