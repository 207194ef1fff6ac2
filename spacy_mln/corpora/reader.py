"""Corpora as spaCy Docs and Examples, and the `spacy_mln.Corpus.v1` config reader.

spaCy imports this module for every pipeline, so everything else is imported on use.
"""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from spacy_mln.errors import MlnError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Span
    from spacy.training import Example
    from spacy.vocab import Vocab


def read_docs(path: Path | str, vocab: "Vocab", format: str | None = None) -> Iterator["Doc"]:
    """Gold Docs from a file or folder in any readable format."""
    from spacy_mln.corpora import docbin
    from spacy_mln.corpora.detect import corpus_files
    from spacy_mln.corpora.docs import to_doc
    from spacy_mln.corpora.formats import reader_of

    for file, found in corpus_files(Path(path), format):
        if found == "docbin":
            yield from docbin.load(file, vocab)
        else:
            yield from (to_doc(document, vocab) for document in reader_of(found, vocab.lang or "xx")(file))


def create_corpus(
    path: Path | None,
    format: str | None = None,
    limit: int = 0,
    mentions: str | None = None,
    raw_text: bool = False,
) -> Callable:
    """A corpus for `spacy train`: called with a pipeline, it yields Examples.

    The predicted Doc has the gold tokens, sentence starts and speakers. With `raw_text` the pipeline
    tokenises it and there are no sentence starts. `mentions` is a `doc.spans` key for the gold mentions.
    """
    if limit < 0:
        raise MlnError(f"limit must be 0, for all documents, or more; found {limit}")
    # Training asks again at each epoch and each evaluation, and spaCy is slow to load many span groups.
    loaded: dict[Vocab, list[Doc]] = {}

    def examples(nlp: "Language") -> Iterator["Example"]:
        if path is None:
            raise MlnError("the corpus has no path; set it in the config, or as in --paths.train FILE")
        if nlp.vocab not in loaded:
            loaded.clear()
            docs = (doc for doc in read_docs(path, nlp.vocab, format) if len(doc))
            loaded[nlp.vocab] = list(islice(docs, limit or None))
        if not loaded[nlp.vocab]:
            raise MlnError(f"{path}: found no documents")
        for gold in loaded[nlp.vocab]:
            yield example_of(gold, nlp, mentions, raw_text)

    return examples


def example_of(
    gold: "Doc", nlp: "Language", mentions: str | None = None, raw_text: bool = False
) -> "Example":
    from spacy.training import Example

    predicted = nlp.make_doc(gold.text) if raw_text else _bare_copy(gold)
    _hand_over(gold, predicted, mentions)
    return Example(predicted, gold)


def _bare_copy(gold: "Doc") -> "Doc":
    from spacy.tokens import Doc

    starts: list[bool | int | None] = [token.is_sent_start for token in gold]
    words, spaces = [token.text for token in gold], [bool(token.whitespace_) for token in gold]
    return Doc(gold.vocab, words, spaces, sent_starts=starts if gold.has_annotation("SENT_START") else None)


def _hand_over(gold: "Doc", predicted: "Doc", mentions_key: str | None) -> None:
    from spacy_mln.corpora.chains import chain_keys
    from spacy_mln.corpora.document import SPEAKERS, ZERO

    def spans(places: set[tuple[int, int, str]]) -> list["Span"]:
        # Sorted by position alone, so that the order says nothing about the chains.
        ordered = sorted(places, key=lambda place: (place[0], -place[1], place[2]))
        found = (predicted.char_span(*place, alignment_mode="expand") for place in ordered)
        return [span for span in found if span]

    if SPEAKERS in gold.spans:
        turns = {(turn.start_char, turn.end_char, turn.label_) for turn in gold.spans[SPEAKERS]}
        predicted.spans[SPEAKERS] = spans(turns)
    if mentions_key:
        predicted.spans[mentions_key] = spans(
            {
                (span.start_char, span.end_char, ZERO if span.label_ == ZERO else "")
                for key in chain_keys(gold)
                for span in gold.spans[key]
            }
        )
