"""Saved annotations for the page: a system's answers, and the gold documents that go with them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_mln.corpora import read_docs
from spacy_mln.corpora.detect import corpus_files
from spacy_mln.corpora.docs import to_doc
from spacy_mln.corpora.formats import reader_of
from spacy_mln.errors import MlnError


def read_predictions(path: Path, vocab: Vocab, format: str | None) -> Iterator[Doc]:
    """Like `read_docs`, but where a file holds both gold and predicted chains, these are the predicted."""
    for file, found in corpus_files(path, format):
        if found == "jsonl":
            yield from (to_doc(each, vocab) for each in reader_of(found, vocab.lang, predicted=True)(file))
        else:
            yield from read_docs(file, vocab, found)


def matching_gold(docs: Sequence[Doc], gold: Iterable[Doc], origin: Path) -> list[Doc]:
    """For each Doc, the gold one with the same text but for spacing. Names and order need not agree."""
    by_text = defaultdict(list)
    for key in gold:
        by_text["".join(key.text.split())].append(key)
    keys = []
    for doc in docs:
        same = by_text["".join(doc.text.split())]
        if not same:
            raise MlnError(f"{origin}: no document has the text of {doc.user_data['name']}, spacing aside")
        keys.append(same.pop(0) if len(same) > 1 else same[0])
    return keys
