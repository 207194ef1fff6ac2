"""Evidence on names that needs no tagger: a word as it would be with a capital, and pairs that recur."""

import numpy as np

from spacy_mln.engine.lifted.observations import Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, first_true, follow_links, previous_with
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import spelling, tokens
from spacy_mln.lang.base.tokens import next_token

observers = Observers("English words", for_tagger=True)


observers.of_words(
    "CapitalGuess(token, nameguess) // the NameGuess that it would have with a capital",
    lambda new: new.lexicon.column("NameGuess", new.lexicon.rows(list(map(str.capitalize, new.texts)))),
)


@observers.add("Bond(token, bond)")
def bond(batch: Batch) -> Coded:
    """Whether the Doc has the same word after it elsewhere: Always, Sometimes, Never, Unseen; or Stop."""
    words, following = tokens.word_in_document(batch) + 1, at(spelling.word.ids(batch), next_token(batch))
    pairs = follow_links(previous_with(np.where(words > 0, following + 1, -1), words))
    others, alike = np.bincount(words)[words] - 1, np.bincount(pairs)[pairs] - 1
    cases = {"Stop": words == 0, "Unseen": others == 0, "Never": alike == 0, "Always": alike == others}
    return first_true(cases, "Sometimes")
