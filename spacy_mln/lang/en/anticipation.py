"""Pronouns that come before what they stand for: "Before she left, Ada ..."."""

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, first_after, last_before, no_values
from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.lang.base import mentions, spelling, tokens

observers = Observers("English mentions", version=2)
opens_preface: Column = observers.declare("opens_preface(token)")


@observers.add("Awaits(mention, mention)")
def awaits(batch: Batch) -> np.ndarray:
    """For a pronoun in a phrase that opens its sentence: the subject after the comma, if the two agree."""
    heads, sentence, comma = batch.mentions.head, tokens.sentence(batch), spelling.comma(batch)
    early = mentions.kind.among(batch, "Pronoun") & (last_before(comma, sentence)[heads] < 0)
    pause = first_after(comma, sentence)[heads]
    if not (early & (pause >= 0)).any():
        return no_values(len(heads))
    opens = opens_preface(batch) | tokens.shifted(batch, opens_preface(batch), 1)
    preface = at(opens, last_before(tokens.opening(batch), sentence))
    named_subjects = mentions.mention_role.among(batch, "Subject") & ~mentions.is_pronoun(batch)
    subjects = at(named_subjects, mentions.mention_at(batch))
    subject = at(mentions.mention_at(batch), at(first_after(subjects, sentence), pause))
    families, own = mentions.agreeing(batch)
    return np.where(early & preface[heads] & families[own, subject], subject, -1)
