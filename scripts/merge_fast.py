"""Gather what the fast tier's shipped English weights are trained on.

python -m scripts.merge_fast CORPORA CORPUS reads CORPUS/english, CORPUS/generated and CORPUS/labelled.
"""

import random
from collections.abc import Iterable
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span
from spacy.util import filter_spans

from scripts.merge_accurate import news, read, weighted, without_namesakes
from scripts.prepare_english import save
from scripts.prepare_tweets import tweets
from scripts.texts.docs import written_docs
from spacy_mln.coref.gold import HEAD_WORDS, PARTIAL, UNSURE, WORD_LABELS
from spacy_mln.models.training import SOFT_ANTECEDENTS, SOFT_LABELS

NEWS_TEXTS = 560
LOWERED_SHARE = 0.3
# How much each source counts, for the resolver and then for the tagger. Chosen on the dev splits.
ONTOGUM_WEIGHT, GAP_WEIGHT, GENERATED_WEIGHT, WRITTEN_WEIGHT = 3.0, 1.5, 1.2, 2.0
RAW_WEIGHT, CARELESS_WEIGHT, TWEETS_WEIGHT, LABELLED_WEIGHT = 2.0, 1.6, 0.7, 0.4


def for_resolver(docs: list[Doc]) -> list[Doc]:
    for doc in docs:
        doc.user_data.pop(SOFT_LABELS, None)
    return docs


def for_tagger(docs: list[Doc]) -> list[Doc]:
    """Without the large marks that only the resolver needs."""
    for doc in docs:
        doc.spans.clear()
        for mark in (SOFT_ANTECEDENTS, HEAD_WORDS, WORD_LABELS):
            doc.user_data.pop(mark, None)
    return docs


def as_one_line(doc: Doc, nlp: Language) -> Doc:
    """As text comes out of a table or a web page: no line or sentence is marked, and names run together."""
    text, places = "", []
    for token in doc:
        places.append(len(text))
        text += " " * (text[-1:] not in " ") if token.is_space else token.text_with_ws
    raw = nlp.make_doc(text)
    spans = (
        raw.char_span(
            places[span.start], places[span.end - 1] + len(span[-1]), span.label_, alignment_mode="expand"
        )
        for span in doc.ents
    )
    raw.set_ents(filter_spans(filter(None, spans)))
    return raw


def carelessly_typed(doc: Doc, chance: random.Random) -> Doc:
    """With some of its names in lower case, as in mail and forums."""
    words = [token.text for token in doc]
    for span in doc.ents:
        if chance.random() < LOWERED_SHARE:
            words[span.start : span.end] = (token.lower_ for token in span)
    typed = Doc(doc.vocab, words, [bool(token.whitespace_) for token in doc])
    typed.set_ents([Span(typed, span.start, span.end, span.label) for span in doc.ents])
    return typed


def entity_docs(corpora: Path, corpus: Path, nlp: Language) -> list[Doc]:
    gold, chance = read(corpus / "english/ner.spacy", nlp), random.Random(0)
    generated, written = (
        for_tagger(read(corpus / "generated/train.spacy", nlp)[::3]),
        for_tagger(written_docs(nlp)),
    )
    return [
        *gold,
        *weighted([as_one_line(doc, nlp) for doc in gold], RAW_WEIGHT),
        *(as_one_line(doc, nlp) for doc in (*generated, *written) if "\n" in doc.text),
        *weighted(generated, 0.5),
        *written,
        *weighted([carelessly_typed(doc, chance) for doc in (*gold, *written)], CARELESS_WEIGHT),
        *weighted(tweets(corpora, nlp), TWEETS_WEIGHT),
    ]


def coref_docs(corpora: Path, corpus: Path, nlp: Language) -> list[Doc]:
    gold = read(corpus / "english/coref.spacy", nlp)
    partial = [doc for doc in gold if doc.user_data.get(PARTIAL)]
    return [
        *weighted([doc for doc in gold if not doc.user_data.get(PARTIAL)], ONTOGUM_WEIGHT),
        *weighted([without_namesakes(doc) for doc in partial if UNSURE in doc.spans], GAP_WEIGHT),
        *(doc for doc in partial if UNSURE not in doc.spans),
        *news(corpora, nlp, NEWS_TEXTS),
        *weighted(read(corpus / "generated/train.spacy", nlp), GENERATED_WEIGHT),
        *weighted(read(corpus / "labelled/written.spacy", nlp), WRITTEN_WEIGHT),
    ]


def labelled_files(corpus: Path, shards: int) -> list[Path]:
    """Where the accurate tier gave the links and entities. The shards of plain text come last."""
    folder = corpus / "labelled"
    named = [folder / f"{name}.spacy" for name in ("gap", "litbank", "tne")]
    return [*named, *sorted(folder.glob("[0-9]*.spacy"))[:shards]]


def main(corpora: Path, corpus: Path, shards: int = 1000) -> None:
    """Write the folders CORPUS/fast/coref and ner, with at most SHARDS of the labelled shards."""
    nlp = spacy.blank("en")

    def write(component: str, name: str, docs: Iterable[Doc]) -> None:
        save(DocBin(docs=docs, store_user_data=True), corpus / "fast" / component / name)

    for earlier in corpus.glob("fast/*/*.spacy"):
        earlier.unlink()
    write("coref", "marked.spacy", coref_docs(corpora, corpus, nlp))
    write("ner", "marked.spacy", entity_docs(corpora, corpus, nlp))
    for path in labelled_files(corpus, shards):
        write("coref", path.name, for_resolver(read(path, nlp)))
        write("ner", path.name, weighted(for_tagger(read(path, nlp)), LABELLED_WEIGHT))


if __name__ == "__main__":
    typer.run(main)
