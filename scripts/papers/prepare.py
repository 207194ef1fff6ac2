"""Read and parse the corpora of the papers' experiments once: python -m scripts.papers.prepare CORPORA OUT.

Each Doc holds what a system may see. Its answers are in `user_data`, which loads faster than span groups.
"""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin

from scripts import prepare_english, prepare_languages
from spacy_mln.cli.failure import reporting_errors
from spacy_mln.corpora import read_docs
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.corpora.docs import to_doc
from spacy_mln.corpora.document import NESTED_ENTITIES, SPEAKERS, ZERO
from spacy_mln.corpora.reader import example_of
from spacy_mln.errors import MlnError


def _pipeline(name: str, *excluded: str) -> Language:
    if not spacy.util.is_package(name):
        raise MlnError(f"the experiments need {name}: python -m spacy download {name}")
    return spacy.load(name, exclude=excluded)


def _chains(gold: Doc) -> list[list[tuple[int, int]]]:
    chains = (
        sorted({(span.start, span.end) for span in gold.spans[key] if span.label_ != ZERO})
        for key in chain_keys(gold)
    )
    return [chain for chain in chains if chain]


def _question(gold: Doc, nlp: Language, split: str) -> Doc:
    doc = example_of(gold, nlp).predicted
    doc.spans.pop(SPEAKERS, None)
    doc.user_data = {"name": gold.user_data.get("name", ""), "split": split, "chains": _chains(gold)}
    for key in (NESTED_ENTITIES, SPEAKERS):
        doc.user_data[key] = [(span.start, span.end, span.label_) for span in gold.spans.get(key, ())]
    doc.user_data["expletives"] = [token.i for token in gold if token.dep_ == "expl"]
    return doc


def litbank(corpora: Path) -> Iterator[Doc]:
    prepare_english.unpack(corpora, "litbank")
    nlp = spacy.blank("en")
    for split, documents in prepare_english.litbank_splits(corpora).items():
        yield from (_question(to_doc(document, nlp.vocab), nlp, split) for document in documents)


def gum(corpora: Path) -> Iterable[Doc]:
    """With automatic parses, since GUM's own trees say which pronouns are expletive."""
    prepare_english.unpack(corpora, "gum")
    nlp, docs = _pipeline("en_core_web_sm", "ner"), []
    ontogum = prepare_english.gum_splits(corpora, prepare_english.ONTOGUM)
    for split, documents in prepare_english.gum_splits(corpora, prepare_english.GUM).items():
        for document, other in zip(documents, ontogum[split], strict=True):
            docs.append(_question(to_doc(document, nlp.vocab), nlp, split))
            docs[-1].user_data["ontogum"] = _chains(to_doc(other, nlp.vocab))
            docs[-1].user_data["open"] = prepare_english.is_open(document)
    return nlp.pipe(docs, batch_size=4)


def potsdam(corpora: Path) -> Iterable[Doc]:
    prepare_english.unpack(corpora, "pcc2.2", prepare_languages.ARCHIVES["pcc2.2"])
    nlp = _pipeline("de_core_news_sm")
    commentaries = read_docs(corpora / "pcc2.2/coreference-mmax", nlp.vocab, "mmax")
    return nlp.pipe((_question(gold, nlp, "all") for gold in commentaries), batch_size=16)


def golem(corpora: Path) -> Iterable[Doc]:
    nlp = _pipeline("zh_core_web_sm")
    stories = prepare_languages.stories(corpora, "chinese", nlp)
    return nlp.pipe(
        (_question(gold, nlp, split) for split in stories for gold in stories[split]), batch_size=1
    )


READERS: dict[str, Callable[[Path], Iterable[Doc]]] = {
    reader.__name__: reader for reader in (litbank, gum, potsdam, golem)
}


def main(corpora: Path, out: Path, only: list[str] | None = None) -> None:
    """Write OUT/CORPUS.spacy from the corpora under CORPORA."""
    with reporting_errors():
        for name in only or READERS:
            docs = DocBin(docs=READERS[name](corpora), store_user_data=True)
            prepare_english.save(docs, out / f"{name}.spacy")


if __name__ == "__main__":
    typer.run(main)
