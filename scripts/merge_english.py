"""Put the train splits behind the shipped English weights together: merge_english.py CORPUS OUT."""

from collections.abc import Iterator
from pathlib import Path

import spacy
import typer
from spacy.tokens import Doc, DocBin, Span

from spacy_mln.corpora import read_docs
from spacy_mln.corpora.docs import chain_keys
from spacy_mln.lang.en.word_lists import PRONOUNS
from spacy_mln.training.truths import PARTIAL, UNSURE

ENTITY_TYPES = ("PER", "ORG", "LOC")


def mentions_of(doc: Doc) -> list[Span]:
    return [span for key in chain_keys(doc) for span in doc.spans[key]]


def with_all_mentions(ontogum: Doc, gum: Doc) -> Doc:
    """OntoGUM's chains, and GUM's typed mentions with OntoGUM's bounds where those differ."""
    linked = {span.root.i: span for span in sorted(mentions_of(ontogum), key=len)}
    exact = {(span.start, span.end) for span in mentions_of(ontogum)}
    mentions = []
    for span in mentions_of(gum):
        theirs = linked.get(span.root.i, span)
        # A name reads better without the parenthesis that OntoGUM adds to it.
        own = (span.start, span.end) in exact or (theirs.end > span.end and gum[span.end].text == "(")
        bounds = span if own else theirs
        # Clauses count only where OntoGUM marks their verb.
        if span.root.pos_ not in ("VERB", "AUX") or bounds is not span or len(span) == 1:
            mentions.append(Span(ontogum, bounds.start, bounds.end, span.label_))
    ontogum.spans["mentions"] = mentions
    return ontogum


def partial(doc: Doc) -> Doc:
    doc.user_data[PARTIAL] = True
    return doc


def gap_chains(doc: Doc) -> Doc | None:
    """The pronoun joins each occurrence of its name. Other pronouns of its gender may or may not belong."""
    pronoun, *names = doc.spans.pop("gap")
    true = [name for name in names if name.label_ == "true"]
    if not true or true[0].start > pronoun.start:
        return None
    name, rival = true[0], next(each for each in names if each is not true[0])
    words = {token.text for token in name if token.is_title} - {token.text for token in rival}
    repeats = [
        doc[token.i : token.i + 1]
        for token in doc
        if token.text in words and not name.start <= token.i < name.end
    ]
    for key in chain_keys(doc):
        del doc.spans[key]
    doc.spans["coref_clusters_1"] = [name, pronoun, *repeats]
    family = PRONOUNS[pronoun.text.lower()]
    doc.spans[UNSURE] = [doc[token.i : token.i + 1] for token in doc if PRONOUNS.get(token.lower_) == family]
    return partial(doc)


def main(corpus: Path, output: Path) -> None:
    vocab = spacy.blank("en").vocab

    def train(name: str) -> Iterator[Doc]:
        return read_docs(corpus / name / "train.spacy", vocab)

    coref = [
        *map(with_all_mentions, train("ontogum"), train("gum")),
        *map(partial, train("litbank")),
        *filter(None, map(gap_chains, train("gap"))),
    ]
    entities = [*train("uner"), *train("wikigold")]
    for doc in entities:
        doc.ents = [span for span in doc.ents if span.label_ in ENTITY_TYPES]  # type: ignore[assignment]
    output.mkdir(parents=True, exist_ok=True)
    for name, docs in (("coref", coref), ("ner", entities)):
        DocBin(docs=docs, store_user_data=True).to_disk(output / f"{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
