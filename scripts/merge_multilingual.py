"""Gather what the accurate tier's multilingual components are trained on.

Needs de_core_news_sm and zh_core_web_sm.
python -m scripts.merge_multilingual CORPORA CORPUS reads the English, German and Chinese corpora in CORPUS.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from scripts.merge_accurate import opening, read, sample
from scripts.merge_english import mentions_of, with_shipped_types
from scripts.prepare_english import save
from scripts.prepare_languages import as_written, joined
from scripts.texts.docs import written_docs
from spacy_mln.coref.gold import HEAD_WORDS
from spacy_mln.corpora.formats import read_documents

# Reading a word costs the encoder's time, so each source gives this many words at most.
WORDS = {
    "ontogum": 110_000,
    "gap": 15_000,
    "tne": 15_000,
    "written": 30_000,
    "plays": 60_000,
    "entities": 60_000,
}
SCENE_TOKENS = 1200
WRITTEN_COPIES = 2  # they are the only modern text with links in their languages
# TIGER's relations as Universal Dependencies names them. The others teach nothing.
RELATIONS = {"sb": "nsubj", "oa": "obj", "da": "obj", "ep": "expl", "vo": "vocative", "ag": "nmod:poss"}
FUSED = {"am", "ans", "aufs", "beim", "fürs", "im", "ins", "vom", "zum", "zur"}
TYPES = {"person": "PER", "organization": "ORG", "location": "LOC"}


def with_english_heads(docs: list[Doc]) -> list[Doc]:
    """The multilingual network learns which words are heads, and so cannot yet find them in a span."""
    nlp = spacy.blank("en")
    resolver = nlp.add_pipe("mln_coref", config={"mentions": "marked", "singletons": True, "prefix": "found"})
    for doc in docs:
        copy = doc.copy()
        copy.spans["marked"] = mentions_of(copy)
        doc.user_data[HEAD_WORDS] = [
            (start, end, start + head)
            for chain in resolver.predict([copy])[0]  # type: ignore[attr-defined]
            for start, end, head in zip(chain.starts, chain.ends, chain.heads, strict=True)
        ]
    return docs


def _german_head(span: Span) -> int:
    """As in English: the conjunction of a coordination, and else a noun or pronoun."""
    conjunctions = [token for token in span.root.rights if token.dep_ == "cd" and token.i < span.end - 1]
    nominals = [token for token in span if token.pos_ in ("NOUN", "PROPN", "PRON")]
    return (conjunctions or [span.root] * (span.root in nominals) or nominals or [span.root])[0].i


def with_word_classes(doc: Doc, parser: Language) -> Doc:
    """Gives the Doc the parser's classes of words, and returns the parse."""
    words, spaces = [each.text for each in doc], [bool(each.whitespace_) for each in doc]
    parsed = parser(Doc(parser.vocab, words, spaces, sent_starts=[each.is_sent_start for each in doc]))
    for token, analysis in zip(doc, parsed, strict=True):
        token.pos_, token.dep_ = analysis.pos_, RELATIONS.get(analysis.dep_, "dep")
        token.set_morph(str(analysis.morph))  # type: ignore[attr-defined]
    # A relation without its head would make each word a sentence.
    doc.from_array(["HEAD", "DEP"], np.column_stack([parsed.to_array("HEAD"), doc.to_array("DEP")]))  # type: ignore[list-item, arg-type]
    return parsed


def analysed(scenes: Iterable[Doc], parser: Language) -> Iterator[Doc]:
    """With the parser's word classes and heads, which the plays lack."""
    for doc in scenes:
        parsed = with_word_classes(doc, parser)
        doc.user_data[HEAD_WORDS] = [
            (span.start, span.end, _german_head(parsed[span.start : span.end])) for span in mentions_of(doc)
        ]
        # Singletons are not marked, so these Docs must not teach what is no mention.
        doc.spans["mentions"] = []
        yield doc


def with_fused_articles(doc: Doc) -> None:
    """The article of "im Haus" is in "im", so German corpora start the mention there."""

    def start_of(start: int) -> int:
        return start - (start > 0 and doc[start - 1].lower_ in FUSED)

    for key, group in doc.spans.items():
        doc.spans[key] = [Span(doc, start_of(span.start), span.end, span.label_) for span in group]
    doc.user_data[HEAD_WORDS] = [(start_of(start), *rest) for start, *rest in doc.user_data[HEAD_WORDS]]


def written(parser: Language) -> list[Doc]:
    """Our own texts. The Chinese ones come both in characters and in words, as users' pipelines cut them."""
    german = written_docs(parser)
    for doc in german:
        with_word_classes(doc, parser)
        with_fused_articles(doc)
    cutters = (spacy.blank("it"), spacy.blank("zh"), spacy.load("zh_core_web_sm"))
    return [*german, *(doc for nlp in cutters for doc in written_docs(nlp))]


def in_characters(doc: Doc) -> Doc:
    """As spaCy's blank Chinese pipeline cuts a text."""
    cut = spacy.blank("zh").make_doc(doc.text)
    cut.set_ents([cut.char_span(span.start_char, span.end_char, span.label_) for span in doc.ents])  # type: ignore[misc]
    return cut


def with_three_types(doc: Doc) -> Doc:
    """MobIE marks streets, routes and dates as well."""
    types = (TYPES.get(span.label_.lower().replace("_", "-").partition("-")[0], "") for span in doc.ents)
    doc.set_ents(
        [Span(doc, span.start, span.end, name) for span, name in zip(doc.ents, types, strict=True) if name]
    )
    return doc


def main(corpora: Path, corpus: Path) -> None:
    """Write CORPUS/multilingual/coref.spacy, ner.spacy and ner_dev.spacy."""
    nlp, italian = spacy.blank("xx"), spacy.blank("it")
    coref = sample(read(corpus / "accurate/ontogum.spacy", nlp), WORDS["ontogum"])
    for name in ("gap", "tne"):
        coref += with_english_heads(sample(read(corpus / f"accurate/{name}.spacy", nlp), WORDS[name]))
    coref += sample(written_docs(spacy.blank("en")), WORDS["written"])
    scenes = [opening(doc, SCENE_TOKENS) for doc in read(corpus / "gerdracor/train.spacy", nlp)]
    parser = spacy.load("de_core_news_sm", exclude=["ner", "lemmatizer"])
    coref += analysed(sample(scenes, WORDS["plays"]), parser)
    coref += (own := written(parser) * WRITTEN_COPIES)
    treebank = read_documents(corpora / "UD_Italian-MarkIT/it_markit-ud-train.conllu")
    coref += joined([as_written(document, italian) for document in treebank])
    chinese = sample(read(corpus / "uner_zh/train.spacy", nlp), WORDS["entities"] // 2)
    entities = [
        *map(with_shipped_types, sample(read(corpus / "english/ner.spacy", nlp), WORDS["entities"])),
        *map(with_three_types, sample(read(corpus / "mobie/train.spacy", nlp), WORDS["entities"] // 2)),
        *own,
        *joined(chinese[::2]),
        *map(in_characters, joined(chinese[1::2])),
    ]
    dev = list(map(with_three_types, read(corpus / "mobie/dev.spacy", nlp)[::3]))
    for name, docs in (("coref", coref), ("ner", entities), ("ner_dev", dev)):
        save(DocBin(docs=docs, store_user_data=True), corpus / f"multilingual/{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
