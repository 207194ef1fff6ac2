"""What English spelling, word lists and the lexicon say about a word."""

from itertools import compress

import numpy as np

from spacy_mln.evidence.declarations import Classes, Column, Observers
from spacy_mln.evidence.settings import word_tables
from spacy_mln.evidence.words import Words
from spacy_mln.lang.base.spelling import from_lexicon

observers = Observers("English words", for_tagger=True)
declare = observers.declare
_SINGULARS: dict[str, str] = word_tables(__file__)["singulars"]


def _singular(word: str) -> str:
    word = word[:-1] if word[-1] == "." and word[0].isalpha() else word  # "Mrs. G." is "Mrs. G"
    if word[-1] != "s" or len(word) < 4 or word.endswith(("ss", "us", "is")):
        return _SINGULARS.get(word, word)
    if word.endswith("ies"):
        return word[:-3] + "y"
    return word[:-2] if word.endswith(("sses", "ches", "shes", "xes")) else word[:-1]


def _acronyms(new: Words) -> np.ndarray:
    """The letters of a word in capitals, packed as `phrases.initials_of` packs the initials of a name."""
    packed = np.full(len(new.texts), -1, np.int32)
    for row, text in compress(enumerate(new.texts), map(str.isupper, new.texts)):
        if 2 <= len(letters := text.replace(".", "").lower()) <= 6 and letters.isalpha():
            packed[row] = sum(ord(letter) % 32 << 5 * place for place, letter in enumerate(letters))
    return packed


acronym = observers.of_words("acronym(token)", _acronyms)
observers.of_words(
    "Stem(token, word) // without a plural ending",
    lambda new: [_singular(w) if w[-1] in "s." else _SINGULARS.get(w, w) for w in new.lowers],
)
observers.of_words(
    'Reflexive(token) // ends in "self" or "selves"',
    lambda new: new.flags([word.endswith(("self", "selves")) for word in new.lowers]),
)

# From word_lists.toml
title: Column = declare("Title(token) // Dr, Mrs, President ...")
pronoun_family: Classes = declare("PronounFamily(token, form) // I, We, You, He, She, It, They")
male_noun: Column = declare("male_noun(token)")
female_noun: Column = declare("female_noun(token)")
greeting: Column = declare("greeting(token)")
appeal: Column = declare("appeal(token)")
exclaims: Column = declare("exclaims(token)")
ends_phrase: Column = declare("ends_phrase(token)")
describes: Column = declare("describes(token)")
cuts_name: Column = declare("cuts_name(token)")
name_suffix: Column = declare("name_suffix(token)")
for _name in ("auxiliary", "demonstrative", "plural_word", "quantifier"):
    declare(f"{_name}(token)")

from_lexicon(observers, "Cluster(token, cluster) // its Brown cluster: words that are used alike share one")
from_lexicon(observers, "BroadCluster(token, broadcluster) // a coarser one")
from_lexicon(observers, "Topic(token, topic) // its cluster among word vectors")
from_lexicon(observers, "BroadTopic(token, broadtopic) // a coarser one")
usual_case = from_lexicon(observers, "UsualCase(token, usualcase) // how often it has a capital, C0 to C8")
from_lexicon(observers, "WordClasses(token, wordclasses) // its parts of speech in WordNet, such as NounVerb")
from_lexicon(
    observers, "NounClass(token, nounclass) // WordNet's class for its first sense: Person, Artifact ..."
)
from_lexicon(observers, "Sense(token, sense) // that sense")
from_lexicon(observers, "BroaderSense(token, sense) // and its hypernym")
first_name = from_lexicon(
    observers, "FirstName(token, firstname) // Male, Female, Either; Family for a surname"
)
from_lexicon(
    observers, "NameGuess(token, nameguess) // PER, ORG, LOC or O by its vector, and a digit for how surely"
)
from_lexicon(observers, "SecondNameGuess(token, nameguess) // the runner-up")
from_lexicon(observers, "TagGuess(token, tagguess) // a Penn Treebank tag, likewise")
from_lexicon(observers, "SecondTagGuess(token, tagguess)")
from_lexicon(observers, "TypeGuess(token, typeguess) // a semantic class, likewise")
gender_guess = from_lexicon(observers, "GenderGuess(token, genderguess) // Male, Female or Either, as a name")
