"""English: it needs no other component, since its own taggers supply the grammar."""

from pathlib import Path

from spacy_mln.lang import base
from spacy_mln.lang.en import (
    agreement,
    anticipation,
    binding,
    clauses,
    defined_terms,
    gold,
    grammar,
    heads,
    identity,
    lexical,
    likenesses,
    names,
    naming,
    phrases,
    rivals,
    structure,
    term_definitions,
    word_usage,
)
from spacy_mln.lang.plugin import Plugin


def english() -> Plugin:
    modules = (
        lexical,
        word_usage,
        grammar,
        clauses,
        phrases,
        agreement,
        rivals,
        term_definitions,
        defined_terms,
        likenesses,
        naming,
        identity,
        anticipation,
        binding,
    )
    return Plugin(
        name="en",
        folders=(Path(__file__).parent, base.FOLDER),
        groups=(*base.GROUPS, *(module.observers for module in modules), *structure.GROUPS),
        find_heads=heads.find_heads,
        gold_labels={"Tag": gold.tags, "Role": gold.roles},
        inflect=names.inflect,
        bare_name=names.bare_name,
        bare_noun=names.bare_noun,
        person_pronouns=names.PERSON_PRONOUNS,
        min_probability=0.5,
        gold_head=gold.head,
        type_aliases={
            "PER": ("PERSON", "Person"),
            "PERSON": ("PER", "Person"),
            "ORG": ("Organization",),
            "GPE": ("LOC", "Place"),
            "FAC": ("LOC", "Place"),
            "LOC": ("Place",),
            "VEH": ("Object",),
        },
    )
