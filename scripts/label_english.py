"""Label plain text with the accurate tier, for the fast tier to learn from.

python -m scripts.label_english CORPORA CORPUS writes DocBins to CORPUS/labelled. It skips those that
it finds, so a run can be cut off or extended. Every shard has the same mix of genres.
"""

import random
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import spacy
import srsly
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from scripts.grammar_teacher import GrammarTeacher
from scripts.merge_accurate import read
from scripts.prepare_english import save
from scripts.texts.docs import written_docs
from spacy_mln.coref.gold import HEAD_WORDS
from spacy_mln.coref.model import antecedents
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.lang.base import decisions
from spacy_mln.models.training import SOFT_ANTECEDENTS, SOFT_LABELS

# Texts of each genre in a shard, which comes to about 25,000 words
GENRES = {
    "wikinews": 10, "onestopenglish": 6, "wikipedia-biographies": 11, "wikipedia-squad": 2, "cuad": 6,
    "tat-qa": 2, "earnings21": 3, "sgd": 3, "ami": 2, "primock57": 2, "aci-bench-notes": 1, "craft": 1,
    "sotu": 2, "squality-stories": 5, "novels": 6,
}  # fmt: skip
LEAST_WORDS = 330  # the openings of many texts teach more than a few whole ones
LEAST_PROBABILITY = 0.01


def _opening(text: str) -> str:
    lines = [match.end() for match in re.finditer(r"\S$", text, re.MULTILINE)]
    return next((text[:end] for end in lines if len(text[:end].split()) >= LEAST_WORDS), text)


def _texts(path: Path) -> Iterator[str]:
    """A document's first piece comes before any later one, which may lack its antecedents."""
    records: list[Any] = list(srsly.read_gzip_jsonl(path))
    random.Random(0).shuffle(records)
    records.sort(key=lambda record: not record["id"].endswith("#0"))
    return (_opening(record["text"]) for record in records)


def shards(corpora: Path) -> Iterator[list[str]]:
    sources = {genre: _texts(corpora / f"unlabelled/{genre}.jsonl.gz") for genre in GENRES}
    while texts := [text for genre, share in GENRES.items() for text in islice(sources[genre], share)]:
        yield texts


def teacher() -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_ner", config={"tier": "accurate"})
    nlp.add_pipe("mln_coref", config={"tier": "accurate"})
    return nlp


def add_links(doc: Doc, resolver: Any) -> None:
    """Its chains, its typed mentions, and each mention's likely antecedents."""
    with resolver._reading([doc]) as (model, batch):
        (chains,) = model.resolve(batch, resolver.threshold, singletons=False)
        if not len(batch.tokens) or not len(batch.mentions):
            return
        spans, heads = list(map(batch.mention_span, batch.mentions.numbers.tolist())), batch.mentions.head
        (codes, types), sure = decisions.likeliest_type(batch), decisions.head_certainty(batch)[heads] > 0.5
        bounds, targets, probabilities = antecedents(batch)
        positions = batch.tokens.positions[heads].tolist()
    for number, chain in enumerate(chains, 1):
        doc.spans[f"coref_clusters_{number}"] = list(
            map(doc.__getitem__, map(slice, chain.starts, chain.ends))
        )
    linked = {(span.start, span.end) for key in chain_keys(doc) for span in doc.spans[key]}
    doc.spans["mentions"] = [
        Span(doc, span.start, span.end, types[code])
        for span, code, kept in zip(spans, codes[heads].tolist(), sure.tolist(), strict=True)
        if kept or (span.start, span.end) in linked
    ]
    places = [(span.start, span.end) for span in spans]
    doc.user_data[HEAD_WORDS] = [(*place, head) for place, head in zip(places, positions, strict=True)]
    sources = np.repeat(np.arange(len(spans)), np.diff(bounds))
    doc.user_data[SOFT_ANTECEDENTS] = [
        (*places[sources[row]], *places[targets[row]], round(float(probabilities[row]), 3))
        for row in np.flatnonzero(probabilities >= LEAST_PROBABILITY).tolist()
    ]


def add_entities(doc: Doc, tagger: Any) -> None:
    rows = tagger.probabilities(doc)
    labels: dict[str, float] = next(filter(None, rows), {})
    doc.user_data[SOFT_LABELS] = {label: [round(row.get(label, 0), 2) for row in rows] for label in labels}
    doc.set_ents([Span(doc, start, end, label) for start, end, label, _ in tagger.predict([doc])[0]])


def unmarked(path: Path, nlp: Language) -> Iterator[Doc]:
    """The words of a partly annotated corpus, which the teacher has learned from and now completes."""
    for doc in read(path, nlp):
        yield Doc(nlp.vocab, [token.text for token in doc], [bool(token.whitespace_) for token in doc])


def label(texts: Iterable[Doc], nlp: Language, grammar: GrammarTeacher) -> DocBin:
    docs = DocBin(store_user_data=True)
    for doc in texts:
        if not doc.spans:  # our written texts lack only the grammar
            add_links(doc, nlp.get_pipe("mln_coref"))
            add_entities(doc, nlp.get_pipe("mln_ner"))
        grammar.add_labels(doc)
        docs.add(doc)
    return docs


def main(corpora: Path, corpus: Path, count: int = typer.Option(30, "--shards")) -> None:
    nlp = teacher()
    parts = {name: unmarked(corpus / f"accurate/{name}.spacy", nlp) for name in ("tne", "gap", "litbank")}
    parts["written"] = iter(written_docs(nlp))
    for number, texts in enumerate(islice(shards(corpora), count)):
        parts[f"{number:03}"] = map(nlp.make_doc, texts)
    if missing := [name for name in parts if not (corpus / f"labelled/{name}.spacy").exists()]:
        grammar = GrammarTeacher(nlp.get_pipe("mln_ner"), read(corpus / "accurate/ontogum.spacy", nlp))
        for name in missing:
            save(label(parts[name], nlp, grammar), corpus / f"labelled/{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
