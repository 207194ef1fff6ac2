"""Italian, on taggers of our own. A verb stands for its dropped subject, or for the clitic joined to it."""

from pathlib import Path

from spacy_mln.lang import ud
from spacy_mln.lang.it import clauses, conjugation, names, pronouns
from spacy_mln.lang.plugin import Plugin


def italian() -> Plugin:
    return ud.universal().extended(
        "it",
        Path(__file__).parent,
        words=conjugation.words | names.words | pronouns.words,
        observers=clauses.observers | names.observers | pronouns.observers,
        inflect=pronouns.inflect,
        least_certainty=0.4,
    )
