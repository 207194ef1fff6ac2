"""The gender and semantic class of English mentions."""

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, bucket, choose
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import decisions, dialogue, mentions
from spacy_mln.lang.base.mentions import core_first, form, head_word, kind, semantic_class
from spacy_mln.lang.en import lexical, phrases

observers = Observers("English mentions")
_GENDERS = ("Male", "Female", "LikelyMale", "LikelyFemale", "Neuter", "Unknown")


@observers.refine(semantic_class)
def class_or_person(batch: Batch) -> np.ndarray:
    gendered = (lexical.male_noun(batch) | lexical.female_noun(batch)) & decisions.tag.among(
        batch, "Noun Nouns"
    )
    classes = np.where(gendered, semantic_class.id(batch, "Person"), decisions.likeliest_type.ids(batch))
    return classes[batch.mentions.head]


def _share(batch: Batch, name: str) -> Coded:
    odds, types = decisions.head_marginals(batch)[batch.mentions.head], decisions.head_types(batch)
    own = odds[:, types.index(name)] if name in types else np.zeros(len(odds))
    return bucket(100 * own / (odds[:, 1:].sum(axis=1) + 1e-9), [0, 3, 15, 50, 85, 97])


observers.let(
    "AsPerson(mention, count) // how surely its class is Person, in per cent",
    lambda batch: _share(batch, "Person"),
)
observers.let(
    "AsOrganization(mention, count) // and Organization", lambda batch: _share(batch, "Organization")
)


@observers.add("StatedGender(mention, gender)")
def stated_gender(batch: Batch) -> Coded:
    """Male or Female, by a pronoun, a title or a noun such as "aunt"."""
    heads, start, named = batch.mentions.head, core_first(batch), kind.among(batch, "Name")
    by_word = lexical.male_noun(batch) + 2 * lexical.female_noun(batch) - 1
    opener, before = by_word[np.minimum(start, heads)], np.where(start > batch.mentions.first, start - 1, -1)
    titled = np.where(opener >= 0, opener, at(by_word, before))
    codes = np.where(named & ((start < heads) | (by_word[heads] < 0)), titled, by_word[heads])
    codes = np.where(named & ~semantic_class.among(batch, "Person"), -1, codes)
    return Coded(choose([form.among(batch, "He"), form.among(batch, "She")], [0, 1], codes), _GENDERS[:2])


@observers.refine(mentions.gender)
def gender(batch: Batch) -> Coded:
    heads, named, stated = batch.mentions.head, kind.among(batch, "Name"), stated_gender(batch).codes
    start = np.minimum(core_first(batch), heads)
    start = np.minimum(start + lexical.title(batch)[start], heads)
    listed = [lexical.first_name.among(batch, each)[start] for each in ("Male", "Female")]
    guessed = [lexical.gender_guess.among(batch, each)[start] for each in ("Male1 Male2", "Female1 Female2")]
    # After a title a lone name is a family name, whatever else it can be.
    forename = named & ((start < heads) | (start == core_first(batch)))
    by_name = np.where(forename, choose([*listed, *guessed], [0, 1, 2, 3], -1), -1)
    by_name = np.where((by_name >= 0) & ~semantic_class.among(batch, "Person"), by_name % 2 + 2, by_name)
    codes = np.where(stated >= 0, stated, np.where(start < heads, by_name, -1))
    codes = mentions.inherited(batch, codes, np.where(named, head_word(batch), -1))
    codes = np.where(codes >= 0, codes, by_name)
    codes = np.where(codes >= 0, codes, at(codes, phrases.apposed(batch)))
    return Coded(np.where(form.among(batch, "It"), 4, np.where(codes >= 0, codes, 5)), _GENDERS)


observers.refine(dialogue.name_key)(lambda batch: head_word(batch) * 2 + (stated_gender(batch).codes == 1))
