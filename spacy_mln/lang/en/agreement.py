"""Person, number, gender and semantic class of English mentions."""

import numpy as np

from spacy_mln.engine.lifted.evidence import Coded, Gap
from spacy_mln.lang.batch import Batch
from spacy_mln.lang.columns import at, first_true, running_count, scale
from spacy_mln.lang.common.mentions import inherited
from spacy_mln.lang.plugin import Observers

observers = Observers()
_GENDERS = ("Male", "Female", "LikelyMale", "LikelyFemale", "Neuter", "Unknown")
_RIVAL_STEPS = scale([0, 1, 2, 3, 4, 6])


@observers.add("Person")
def person(batch: Batch) -> Coded:
    return first_true({"First": batch.among("Form", "I We"), "Second": batch.among("Form", "You")}, "Third")


@observers.add("Number")
def number(batch: Batch) -> Coded:
    heads = batch["Head"]
    plural = (batch.among("Tag", "Nouns Names") | batch["plural_word"])[heads] | batch.among(
        "Form", "We They These Coordination"
    )
    return first_true(
        {"Plural": plural, "Unknown": batch.among("Form", "You") | batch.among("Tag", "Numeral")[heads]},
        "Singular",
    )


@observers.add("Type")
def semantic_class(batch: Batch) -> np.ndarray:
    return batch.column("LikeliestType")[batch["Head"]]


@observers.add("stated_gender")
def stated_gender(batch: Batch) -> np.ndarray:
    """0 for male and 1 for female, from a pronoun, a noun such as "aunt", or a title."""
    heads, start, named = batch["Head"], batch["core_first"], batch.among("Kind", "Name")
    by_word = batch["male_noun"] + 2 * batch["female_noun"] - 1
    before = np.where(start > batch["First"], start - 1, -1)
    titled = np.where(
        by_word[np.minimum(start, heads)] >= 0, by_word[np.minimum(start, heads)], at(by_word, before)
    )
    genders = np.where(named & (start < heads) | (named & (by_word[heads] < 0)), titled, by_word[heads])
    genders = np.where(named & ~batch.among("Type", "Person"), -1, genders)
    return np.select([batch.among("Form", "He"), batch.among("Form", "She")], [0, 1], genders)


@observers.add("Gender")
def gender(batch: Batch) -> Coded:
    heads, named = batch["Head"], batch.among("Kind", "Name")
    start = np.minimum(batch["core_first"], heads)
    start = np.minimum(start + batch["Title"][start], heads)
    listed = first_true(
        {"Male": batch.among("FirstName", "Male"), "Female": batch.among("FirstName", "Female")}
    )
    guessed = first_true(
        {
            "Male": batch.among("GenderGuess", "Male1 Male2"),
            "Female": batch.among("GenderGuess", "Female1 Female2"),
        }
    )
    # After a title a lone name is a family name, whatever else it can be.
    forename = named & ((start < heads) | (start == batch["core_first"]))
    by_name = np.where(listed.codes[start] < 2, listed.codes[start], guessed.codes[start] + 2)
    by_name = np.where(forename & (by_name < 4), by_name, -1)
    by_name = np.where((by_name >= 0) & ~batch.among("Type", "Person"), by_name % 2 + 2, by_name)
    codes = np.where(
        batch["stated_gender"] >= 0, batch["stated_gender"], np.where(start < heads, by_name, -1)
    )
    codes = inherited(batch, codes, np.where(named, batch["HeadWord"], -1))
    codes = np.where(codes >= 0, codes, by_name)
    return Coded(np.where(batch.among("Form", "It"), 4, np.where(codes >= 0, codes, 5)), _GENDERS)


observers["StatedGender"] = lambda batch: Coded(batch["stated_gender"], _GENDERS[:2])
observers["name_key"] = lambda batch: batch["HeadWord"] * 2 + (batch["stated_gender"] == 1)


@observers.add("RivalsBetween")
def rivals_between(batch: Batch) -> Gap:
    """The mentions between a pair that agree with the later one."""
    singular, person = batch.among("Number", "Singular"), batch.among("Type", "Person")
    third = batch.among("Person", "Third")
    agreeing = {
        "He": third & singular & person & ~batch.among("Gender", "Female LikelyFemale Neuter"),
        "She": third & singular & person & ~batch.among("Gender", "Male LikelyMale Neuter"),
        "They": third & ~singular,
        "I": batch.among("Form", "I"),
        "We": batch.among("Form", "We"),
        "You": batch.among("Form", "You"),
        "It": third & singular & ~person,
    }
    own = first_true({form: batch.among("Form", form) for form in agreeing}).codes
    own = np.where(own < len(agreeing), own, first_true(agreeing).codes % len(agreeing))
    flags = np.concatenate(list(agreeing.values()))
    counts, shift = running_count(flags), (own * len(own)).astype(np.int32)
    return Gap((counts - flags)[shift + batch["numbers"]], counts, _RIVAL_STEPS, shift=shift)
