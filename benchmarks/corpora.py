"""The English evaluation sets, as Examples whose predicted side holds no answers."""

from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from scripts import prepare_english as sources
from spacy_mln.corpora.docs import to_doc
from spacy_mln.corpora.reader import example_of


def examples(nlp: Language, corpora: Path, name: str, split: str, raw_text: bool = False) -> list[Example]:
    readers = {
        "ontogum": lambda: sources.gum_splits(corpora, sources.ONTOGUM, [split]),
        "litbank": lambda: sources.litbank_splits(corpora, [split]),
        "uner": lambda: sources.uner_splits(corpora),
        "gap": lambda: sources.gap_splits(corpora),
    }
    return [
        example_of(to_doc(document, nlp.vocab), nlp, raw_text=raw_text) for document in readers[name]()[split]
    ]


def retokenised(nlp: Language, docs: list[Doc]) -> list[Doc]:
    """Fresh copies, with words alone, in the pipeline's own vocabulary."""
    return [
        Doc(nlp.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])
        for doc in docs
    ]
