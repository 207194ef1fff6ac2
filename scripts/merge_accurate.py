"""Gather what the accurate tier's English resolver is trained on.

python -m scripts.merge_accurate CORPORA CORPUS reads CORPUS/english and CORPUS/generated.
"""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from scripts.prepare_english import save
from scripts.texts.docs import written_docs
from spacy_mln.coref.gold import FOREIGN, PARTIAL, UNSURE, UNSURE_PRONOUNS
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.models.training import WEIGHT

# Reading a word costs the encoder's time, so large corpora are sampled.
NEWS_TEXTS, NOVEL_TOKENS, GENERATED_WORDS, GAP_WORDS = 340, 450, 35_000, 150_000
OTHERS_WEIGHT = 0.7  # beside OntoGUM, whose conventions are the ones to predict


def read(path: Path, nlp: Language) -> list[Doc]:
    return list(DocBin(store_user_data=True).from_disk(path).get_docs(nlp.vocab))


def sample(docs: list[Doc], words: int) -> list[Doc]:
    """Evenly spread over the corpus."""
    share = min(words / sum(map(len, docs)), 1)
    return [doc for number, doc in enumerate(docs) if int(number * share) != int((number + 1) * share)]


def weighted(docs: list[Doc], weight: float) -> list[Doc]:
    for doc in docs:
        doc.user_data[WEIGHT] = weight
    return docs


def foreign(doc: Doc) -> Doc:
    doc.user_data |= {PARTIAL: True, FOREIGN: True}
    return doc


def opening(doc: Doc, tokens: int) -> Doc:
    """The sentences that start within the first tokens, with their spans."""
    marked = doc.has_annotation("SENT_START")
    stop = next((token.i for token in doc[tokens:] if token.is_sent_start or not marked), len(doc))
    cut = doc[:stop].as_doc()
    cut.spans.clear()
    cut.user_data |= doc.user_data
    for key, group in doc.spans.items():
        if spans := [span for span in group if span.end <= stop]:
            cut.spans[key] = [Span(cut, span.start, span.end, span.label_) for span in spans]
    return cut


def without_namesakes(doc: Doc) -> Doc:
    """A GAP snippet, less sure of a name's word where it is part of another name, as a relative's is."""
    for key in chain_keys(doc):
        name, *others = doc.spans[key]
        words = {token.text for token in name}
        doubtful = [
            span
            for span in others
            if span.text in words
            and any(
                token.is_title and token.text not in words and not token.is_stop
                for token in doc[max(span.start - 1, 0) : span.end + 1]
            )
        ]
        doc.spans[key] = [name, *(span for span in others if span not in doubtful)]
        doc.spans[UNSURE].extend(doubtful)
    return doc


def news(corpora: Path, nlp: Language, count: int) -> Iterator[Doc]:
    """From TNE, which leaves most pronouns and possessors unmarked."""
    paths = sorted(corpora.glob("TNE/data/train*.jsonl.gz"))
    if not paths:
        raise typer.BadParameter(f"{corpora}/TNE/data has no train split: see assets/README.md")
    records = srsly.read_gzip_jsonl(paths[0])
    for record in islice(records, 0, 7 * count, 7):
        doc = nlp.make_doc(record["text"])
        spans: dict[str, Any] = {
            phrase["id"]: doc.char_span(phrase["first_char"], phrase["last_char"], alignment_mode="expand")
            for phrase in record["nps"]
        }
        for number, chain in enumerate(record["coref"], 1):
            doc.spans[f"coref_clusters_{number}"] = [spans[member] for member in chain["members"]]
        doc.user_data[UNSURE_PRONOUNS] = True
        yield foreign(doc)


def english_parts(corpora: Path, corpus: Path) -> dict[str, list[Doc]]:
    nlp = spacy.blank("en")
    gold = read(corpus / "english/coref.spacy", nlp)
    partial = [doc for doc in gold if doc.user_data.get(PARTIAL)]
    return {
        "ontogum": [doc for doc in gold if not doc.user_data.get(PARTIAL)],
        "generated": sample(read(corpus / "generated/train.spacy", nlp), GENERATED_WORDS),
        "written": written_docs(nlp),
        "gap": sample([without_namesakes(doc) for doc in partial if UNSURE in doc.spans], GAP_WORDS),
        "tne": list(news(corpora, nlp, NEWS_TEXTS)),
        "litbank": [foreign(opening(doc, NOVEL_TOKENS)) for doc in partial if UNSURE not in doc.spans],
    }


def main(corpora: Path, corpus: Path) -> None:
    """Write a DocBin for each source in CORPUS/accurate."""
    for name, docs in english_parts(corpora, corpus).items():
        print(f"{name}: {sum(map(len, docs)):,} tokens")
        weighted(docs, 1.0 if name == "ontogum" else OTHERS_WEIGHT)
        save(DocBin(docs=docs, store_user_data=True), corpus / f"accurate/{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
