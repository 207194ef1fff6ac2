"""Which mention stands for an entity, and which pronouns its name can replace."""

import numpy as np
from spacy.tokens import Span

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import first_after
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import decisions, grammar, mentions, naming, spelling, tokens
from spacy_mln.lang.base.naming import LONGEST_NAME, ShortForm

observers = Observers()


@observers.refine(naming.short_form)
def short_form(batch: Batch) -> ShortForm:
    """The mention up to the first mark or clause after its head."""
    first, last = batch.mentions.first, batch.mentions.last
    breaks = spelling.punctuation(batch) | decisions.tag.among(batch, "Relative Subordinator")
    stops = first_after(breaks, tokens.sentence(batch))[batch.mentions.head]
    last = np.where(stops < 0, last, np.minimum(stops - 1, last))
    return ShortForm(first, last, (grammar.name_part(batch) | ~tokens.opening(batch))[first])


@observers.refine(naming.fitness)
def fitness(batch: Batch) -> np.ndarray:
    """Names come first, fuller ones before shorter; then nouns, and pronouns last."""
    first, last, _ = naming.short_form(batch)
    name_length = np.minimum(mentions.core_last(batch) - mentions.core_first(batch), 2)
    rank = np.select(
        [mentions.is_pronoun(batch), mentions.kind.among(batch, "Name")], [0, 20 + name_length], 10
    )
    return rank - 4 * (last - first >= LONGEST_NAME)


def inflect(name: str, pronoun: Span, usage: str) -> tuple[str, int] | None:
    """How a name shows possession depends on the language, so possessives stay. So does an elided "l'"."""
    return None if usage in ("Possessive", "Zero") or pronoun.text.endswith(("'", "’")) else (name, 0)
