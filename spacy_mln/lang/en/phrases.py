"""The build of an English noun phrase: its name, and how it is introduced."""

import numpy as np

from spacy_mln.engine.lifted.observations import Coded, Sets
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import (
    at,
    bucket,
    chain_lengths,
    first_after,
    last_before,
    no_values,
    previous_with,
    running_count,
    sets_within,
)
from spacy_mln.evidence.declarations import Observers
from spacy_mln.jit import kernel
from spacy_mln.lang.base import candidates, dialogue, grammar, mentions, quotations, spelling, tokens
from spacy_mln.lang.base.decisions import role, tag
from spacy_mln.lang.base.matching import agreement, overlap
from spacy_mln.lang.base.mentions import core_first, form, is_pronoun, kind, mention_at, semantic_class
from spacy_mln.lang.base.spelling import word
from spacy_mln.lang.base.tokens import sentence, shifted
from spacy_mln.lang.en import lexical

observers = Observers("English mentions")
let = observers.let


@observers.add("head_family(mention, form)")
def head_family(batch: Batch) -> Coded:
    codes, names = lexical.pronoun_family(batch)
    return Coded(codes[batch.mentions.head], names)


@observers.add("possessed(mention)")
def possessed(batch: Batch) -> np.ndarray:
    first, counts = batch.mentions.first, running_count(tag.among(batch, "Possessive Clitic"))
    return counts[batch.mentions.head] > counts[first] - tag.among(batch, "Possessive")[first]


@observers.add("Sort(mention, sort)")
def sort(batch: Batch) -> Coded:
    """Its Form with one value, HeOrShe, so that both genders share their weights."""
    codes, names = form(batch)
    return Coded(codes, tuple("HeOrShe" if name in ("He", "She") else name for name in names))


@kernel
def initials_of(initials: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    packed = np.empty(len(first), np.int32)
    for span in range(len(first)):
        letters, count = 0, 0
        for token in range(first[span], last[span] + 1):
            if initials[token] >= 0:
                letters |= initials[token] % 32 << 5 * min(count, 6)
                count += 1
        packed[span] = letters if 2 <= count <= 6 else -1
    return packed


@observers.add("letters(mention)")
def letters(batch: Batch) -> np.ndarray:
    """A mention's acronym: its own letters, or the initials of its words."""
    initials = np.where(
        grammar.function_word(batch) | spelling.punctuation(batch), -1, spelling.initial(batch)
    )
    spelled = np.where(is_pronoun(batch), -1, lexical.acronym(batch)[batch.mentions.head])
    return np.where(
        spelled >= 0, spelled, initials_of(initials, batch.mentions.first, mentions.core_last(batch))
    )


is_acronym = let(
    "Acronym(mention) // its head is in capitals",
    lambda batch: lexical.acronym(batch)[batch.mentions.head] >= 0,
)


@observers.add("Apposed(mention, mention)")
def apposed(batch: Batch) -> np.ndarray:
    """The name in apposition within it: "our inspector, Ana Ruiz"."""
    names = tag.among(batch, "Name") & role.among(batch, "Apposition") & (mention_at(batch) >= 0)
    if not names.any():
        return no_values(len(batch.mentions))
    name = first_after(names, sentence(batch))[batch.mentions.head]
    within = (name <= np.minimum(batch.mentions.last, batch.mentions.head + 12)) & kind.among(batch, "Noun")
    return at(mention_at(batch), np.where(within, name, -1))


@observers.add("Forename(mention, word)")
def forename(batch: Batch) -> np.ndarray:
    """The first of a person's several names."""
    name_part, start = grammar.name_part(batch), core_first(batch)
    start = np.where(name_part[start], start, at(first_after(name_part, sentence(batch)), start))
    several = (
        kind.among(batch, "Name") & semantic_class.among(batch, "Person") & (start < batch.mentions.head)
    )
    return np.where(several, at(word.ids(batch), start), -1)


@observers.refine(dialogue.vocative)
def vocative(batch: Batch) -> np.ndarray:
    """A person set off by punctuation, in speech or in a sentence that addresses somebody."""
    heads, first, last = batch.mentions.head, batch.mentions.first, batch.mentions.last
    greeting = lexical.greeting(batch)
    calls = lexical.pronoun_family.among(batch, "You") | lexical.appeal(batch) | greeting
    addressed = quotations.quoted(batch) | (np.bincount(sentence(batch), calls) > 0)[sentence(batch)]
    person = semantic_class.among(batch, "Person") & (
        form.among(batch, "Name Bare") | word.among(batch, "my")[first]
    )
    if not (possible := person & addressed[heads] & (last - first < 4)).any():
        return possible
    listed = shifted(batch, tag.among(batch, "Name"), -2)
    opens = tokens.opening(batch) | shifted(batch, greeting, -1)
    opens |= shifted(batch, word.among(batch, ","), -1) & (
        ~listed | shifted(batch, lexical.exclaims(batch), 1)
    )
    described = shifted(batch, tag.among(batch, "Name Names") | lexical.describes(batch), 2)
    closes = tokens.sentence_end(batch) | shifted(batch, spelling.ends_sentence(batch), 1)
    closes |= shifted(batch, lexical.ends_phrase(batch), 1) & ~described
    return possible & opens[first] & closes[last]


@observers.add("Container(mention, mention)")
def container(batch: Batch) -> np.ndarray:
    """The mention that holds it, if it is no pronoun."""
    first, last, numbers = batch.mentions.first, batch.mentions.last, batch.mentions.numbers
    found = np.full_like(numbers, -1)
    for back in (3, 2, 1):
        outer = np.maximum(numbers - back, -1)
        found = np.where((at(first, outer) <= first) & (last <= at(last, outer)), outer, found)
    return np.where(is_pronoun(batch), -1, found)


@observers.add("Fronted(mention)")
def fronted(batch: Batch) -> np.ndarray:
    """It comes before any subject of its sentence."""
    return ((last_before(grammar.subject(batch), sentence(batch)) < 0) & ~grammar.subject(batch))[
        batch.mentions.head
    ]


@observers.add("Frequency(mention, count)")
def frequency(batch: Batch) -> Coded:
    """Mentions with its head in the whole Doc."""
    later = chain_lengths(previous_with(mentions.head_word(batch)[::-1], batch.mentions.documents[::-1]))[
        ::-1
    ]
    return bucket(later + mentions.head_repeats(batch) + 1, [1, 2, 3, 5, 10])


name_start = let("name_start(token)", spelling.prefix.ids)


@observers.refine(candidates.name_group)
def name_group(batch: Batch) -> np.ndarray:
    """Of persons' names, by the start of each word. A head that is mostly a common word has none."""
    heads, personal = batch.mentions.head, kind.among(batch, "Name") & semantic_class.among(batch, "Person")
    if not personal.any():
        return no_values(len(heads))
    kinship = lexical.male_noun(batch) | lexical.female_noun(batch)
    parts = np.where(grammar.name_part(batch) & spelling.capitalised(batch) & ~kinship, name_start(batch), -1)
    last = np.where(personal & mentions.number.among(batch, "Singular"), heads, -1)
    groups = candidates.groups_sharing(batch, sets_within(parts, core_first(batch), last))
    return np.where(lexical.usual_case.among(batch, "C0 C1 C2 C3")[heads], -1, groups)


@observers.add("owner(mention)")
def owner(batch: Batch) -> np.ndarray:
    """The family of a mention's possessive pronoun, with the participant for "my" and "your"."""
    first = batch.mentions.first
    pronoun = np.where(tag.among(batch, "Possessive")[first] & (first < batch.mentions.head), first, -1)
    if pronoun.max(initial=-1) < 0:
        return pronoun
    participant = at(dialogue.participant(batch), at(mention_at(batch), pronoun)) % 2**24
    family = at(lexical.pronoun_family.ids(batch), pronoun)
    return family + 32 * participant * at(grammar.speech_pronoun(batch), pronoun)


@observers.add("numerals(mention)")
def numerals(batch: Batch) -> Sets:
    words = np.where(tag.among(batch, "Numeral"), word.ids(batch), -1)
    return sets_within(words, batch.mentions.first, np.minimum(batch.mentions.last, batch.mentions.head + 3))


@observers.add("title(mention)")
def title(batch: Batch) -> np.ndarray:
    titles = last_before(lexical.title(batch), sentence(batch))[batch.mentions.head]
    return at(spelling.prefix.ids(batch), np.where(titles >= batch.mentions.first, titles, -1))


overlap(observers, "Numerals", "their numbers", numerals)
agreement(observers, "Owners", "whom their possessive pronouns point to", owner)
agreement(observers, "Titles", "such as Dr and Mrs", title)
agreement(observers, "Letters", "their acronyms or initials", letters)
agreement(observers, "Forenames", "their first names", forename)
