"""Convert a language's corpora to DocBin splits: python -m scripts.prepare_languages LANGUAGE CORPORA OUT."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from itertools import accumulate, pairwise
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc, DocBin, Span

from scripts.merge_accurate import opening
from scripts.merge_english import with_shipped_types
from scripts.prepare_english import SPLITS, save, unpack
from spacy_mln.cli.failure import reporting_errors
from spacy_mln.coref.gold import UNSURE_PRONOUNS
from spacy_mln.corpora import read_docs
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.corpora.docs import to_doc
from spacy_mln.corpora.document import ZERO, Document
from spacy_mln.corpora.formats import read_documents
from spacy_mln.errors import MlnError
from spacy_mln.lang.ud.usage import BRIEF_TOKENS

GOLEM = "GOLEMcoref-7861217"
ARCHIVES = {
    "gerdracor-coref": ("LICENSE", "conll/part/"),
    "pcc2.2": ("README.txt", "coreference-mmax/"),
    GOLEM: ("data/gold_annotations/italian/tsv/", "data/gold_annotations/chinese/tsv/"),
}
PLAYS = {
    "train": "Candidaten Egmont Ephraim Evander Hypochondrist Indianer Jon Manuscript Quitzows Schaeferinsel "
    "Stiftungsfest Sturm",
    "dev": "Freigeist Meineidbauer Teufelsmuehle",
    "test": "Gewaltlosen Misstrauische Waldemar",
}
# By number. Upstream has more stories; a keyword screen for sexual content removed those.
STORIES = {
    "italian": {
        "train": (6, 7, 10, 13, 15, 18, 19, 20, 21, 22, 23, 24, 25, 28, 29, 30, 31, 32, 33, 34),
        "dev": (11, 12, 16),
        "test": (9, 26, 27),
    },
    "chinese": {
        "train": (5, 10, 11, 15, 17, 18, 20, 22, 24, 26, 28, 29, 30, 31),
        "dev": (19, 23),
        "test": (1, 7, 8, 9, 13),
    },
}
TREEBANKS = ("MarkIT", "ParTUT", "TWITTIRO")
SENTENCES_IN_A_DOC = 40

Splits = dict[str, list[Doc]]


class Choice(StrEnum):
    de = "de"
    it = "it"
    zh = "zh"


def write(splits: Splits, folder: Path) -> None:
    for split, docs in splits.items():
        if not docs:
            raise MlnError(f"found no documents for {folder / split}: see assets/README.md")
        save(DocBin(docs=docs, store_user_data=True), folder / f"{split}.spacy")


def number_of(name: str) -> int:
    return int(re.findall(r"\d+", name)[0])


def with_mentions(doc: Doc) -> Doc:
    """Makes training learn mention heads from these chains, although singletons are not marked."""
    doc.spans["mentions"] = [span for key in chain_keys(doc) for span in doc.spans[key]]
    return doc


def in_words(gold: Doc, nlp: Language) -> Doc:
    """The story in the pipeline's words, cut further where a mention starts or ends inside one.

    A zero moves to the last word of its anchor.
    """
    text, chains = gold.text, {key: list(gold.spans[key]) for key in chain_keys(gold)}
    words = [(token.idx, token.idx + len(token)) for token in nlp.make_doc(text)]
    cuts = set()
    for span in (span for chain in chains.values() for span in chain if span.label_ != ZERO):
        cuts |= {span.start_char, span.end_char}
    pieces = [
        piece
        for start, end in words
        for piece in pairwise([start, *(cut for cut in range(start + 1, end) if cut in cuts), end])
    ]
    starts = {start for start, _ in pieces}
    spaces = [end < len(text) and end not in starts for _, end in pieces]
    doc = Doc(nlp.vocab, [text[start:end] for start, end in pieces], spaces, user_data=gold.user_data)

    def moved(span: Span) -> Span:
        start = span.end_char - 1 if span.label_ == ZERO else span.start_char
        found = doc.char_span(start, span.end_char, span.label_, alignment_mode="expand")
        assert found is not None
        return found

    for key, chain in chains.items():
        doc.spans[key] = list(map(moved, chain))
    return with_mentions(doc)


def stories(corpora: Path, language: str, nlp: Language) -> Splits:
    unpack(corpora, GOLEM, ARCHIVES[GOLEM])
    folder = corpora / GOLEM / "data/gold_annotations" / language / "tsv"
    files = {number_of(path.name): path for path in folder.glob("*.tsv")}
    return {
        split: [in_words(doc, nlp) for number in numbers for doc in read_docs(files[number], nlp.vocab)]
        for split, numbers in STORIES[language].items()
    }


def as_written(document: Document, nlp: Language) -> Doc:
    """A treebank sentence with "della" and "vederlo" as one token each, analysed as their first word."""
    doc = to_doc(document, nlp.vocab)
    before = [0, *accumulate(not node.empty for node in document.nodes)]
    texts = [token.text for token in doc]
    owners = list(range(len(doc)))
    for multiword in document.multiwords:
        start, end = before[multiword.start], before[multiword.end]
        texts[start], owners[start:end] = multiword.text, [start] * (end - start)
    kept = [token for token in doc if owners[token.i] == token.i]
    places = {token.i: place for place, token in enumerate(kept)}
    spaces = {owners[token.i]: bool(token.whitespace_) for token in doc}
    return Doc(
        nlp.vocab,
        [texts[token.i] for token in kept],
        list(spaces.values()),
        pos=[token.pos_ for token in kept],
        morphs=[str(token.morph) for token in kept],
        heads=[places[owners[token.head.i]] for token in kept],
        deps=[token.dep_ or "dep" for token in kept],
    )


def joined(sentences: Sequence[Doc]) -> list[Doc]:
    """Training prepares each Doc on its own, which is slow for single sentences."""
    for doc in sentences:
        doc.user_data.clear()
    steps = range(0, len(sentences), SENTENCES_IN_A_DOC)
    return [Doc.from_docs(list(sentences[start : start + SENTENCES_IN_A_DOC])) for start in steps]


def split_by(docs: Iterable[Doc], split_of: Callable[[str], str | None]) -> Splits:
    splits = defaultdict(list)
    for doc in docs:
        splits[split_of(doc.user_data["name"])].append(doc)
    return {split: splits[split] for split in SPLITS}


def _potsdam_split(name: str) -> str:
    number = number_of(name)
    return "dev" if 5144 <= number <= 6993 else "test" if 3367 <= number <= 5039 else "train"


def germeval(corpora: Path, out: Path) -> None:
    """Its people, organisations and places, for measuring only: its train split is not at hand."""
    vocab, splits = spacy.blank("de").vocab, {}
    for split in ("dev", "test"):
        sentences = list(read_docs(corpora / f"ger_ner_evals/corpora/germaner/NER-de-{split}.tsv", vocab))
        splits[split] = joined(list(map(with_shipped_types, sentences)))
    write(splits, out / "germeval")


def german(corpora: Path, out: Path) -> None:
    vocab = spacy.blank("de").vocab
    for name in ("gerdracor-coref", "pcc2.2"):
        unpack(corpora, name, ARCHIVES[name])
    plays = {play: split for split, group in PLAYS.items() for play in group.split()}
    paths = sorted((corpora / "gerdracor-coref/conll/part").glob("*.conll"))
    scenes = (doc for path in paths if path.name.split("_")[0] in plays for doc in read_docs(path, vocab))
    write(split_by(map(with_mentions, scenes), lambda name: plays[name.split("_")[0]]), out / "gerdracor")
    commentaries = read_docs(corpora / "pcc2.2/coreference-mmax", vocab, "mmax")
    write(split_by(map(with_mentions, commentaries), _potsdam_split), out / "potsdam")
    archive = corpora / "MobIE/v1_20210811/ner_conll03_formatted.zip"
    write({split: list(read_docs(archive / f"{split}.conll2003", vocab)) for split in SPLITS}, out / "mobie")
    germeval(corpora, out)


def italian(corpora: Path, out: Path) -> None:
    nlp = spacy.blank("it")
    splits = stories(corpora, "italian", nlp)
    for story in splits["train"]:
        # Annotators differ on which verb of a group bears a zero, and leave many unmarked.
        story.user_data[UNSURE_PRONOUNS] = True
    for name in TREEBANKS:
        path = corpora / f"UD_Italian-{name}/it_{name.lower()}-ud-train.conllu"
        splits["train"] += joined([as_written(document, nlp) for document in read_documents(path)])
    write(splits, out / "golem_it")
    news = {
        split: list(read_docs(corpora / f"KIND/evalita-2023/WN_{split}.tsv", nlp.vocab)) for split in SPLITS
    }
    write({split: joined(sentences) for split, sentences in news.items()}, out / "kind")


def chinese(corpora: Path, out: Path) -> None:
    nlp = spacy.load("zh_core_web_sm")
    splits = stories(corpora, "chinese", nlp)
    # The stories are long, and a rare name means something else in a short text.
    splits["train"] += [opening(story, BRIEF_TOKENS // 2) for story in splits["train"]]
    write(splits, out / "golem_zh")
    # Training from raw text needs the segmenter as a folder.
    nlp.tokenizer.to_disk(out / "golem_zh/tokenizer")  # type: ignore[union-attr]
    files = {split: corpora / f"UNER_Chinese-GSDSIMP/zh_gsdsimp-ud-{split}.iob2" for split in SPLITS}
    write({split: list(read_docs(path, nlp.vocab)) for split, path in files.items()}, out / "uner_zh")


def main(language: Choice, corpora: Path, out: Path) -> None:
    """Write OUT/CORPUS/SPLIT.spacy from the language's corpora under CORPORA."""
    with reporting_errors():
        {"de": german, "it": italian, "zh": chinese}[language](corpora, out)


if __name__ == "__main__":
    typer.run(main)
