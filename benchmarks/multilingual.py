"""The shipped multilingual weights, in three languages: python -m benchmarks.multilingual CORPUS.

CORPUS is as `scripts.prepare_languages` writes it. The pipelines are blank.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import spacy
import typer
from spacy.language import Language
from spacy.scorer import get_ner_prf
from spacy.training import Example

from benchmarks.accuracy import annotated
from benchmarks.languages import counts_as_they_stand
from spacy_mln.corpora.chains import chain_keys
from spacy_mln.corpora.reader import create_corpus
from spacy_mln.encoder.cache import Cache
from spacy_mln.scoring import intervals, summarise

ENTITY_TOKENS = 15_000  # from the start of each split, since the encoder is slow
PREPOSITIONS = """am an ans auf aus bei beim durch für gegen hinter im in ins mit nach neben ohne seit über
um unter vom von vor wegen zu zum zur zwischen""".split()  # noqa: SIM905


def without_prepositions(example: Example) -> None:
    doc = example.reference
    for key in chain_keys(doc):
        doc.spans[key] = [
            span[1:] if len(span) > 1 and span[0].lower_ in PREPOSITIONS else span for span in doc.spans[key]
        ]


def marked_entities_only(example: Example) -> None:
    """Drops the chains that share no mention's last character with the annotation."""
    gold, doc = example.reference, example.predicted
    ends = {span.end_char for key in chain_keys(gold) for span in gold.spans[key]}
    for key in chain_keys(doc):
        if ends.isdisjoint(span.end_char for span in doc.spans[key]):
            del doc.spans[key]


# The language, whether it starts from raw text, and what allows for the corpus's conventions
CHAINS: dict[str, tuple[str, bool, Callable[[Example], None] | None]] = {
    "potsdam": ("de", False, without_prepositions),
    "gerdracor": ("de", False, None),
    "golem_it": ("it", True, marked_entities_only),
    "golem_zh": ("zh", True, marked_entities_only),
}
ENTITIES = {"germeval": "de", "kind": "it", "uner_zh": "zh"}


def pipeline(language: str, name: str, cache: str | None) -> Language:
    nlp = spacy.blank(language)
    component: Any = nlp.add_pipe(name, config={"tier": "accurate"})
    if cache:
        encoding = component._ready().encoding
        encoding.read = Cache(encoding.encoder, encoding.kind.READS_ATTENTION, cache).read
    return nlp


def conll(found: list[Example]) -> str:
    counts = counts_as_they_stand(found)
    low, high = intervals(counts)["conll"]
    return f"{100 * summarise(counts)['conll'].f1:.1f} ({100 * low:.1f}–{100 * high:.1f})"


def main(corpus: Path, split: str = "test", cache: str | None = None, only: list[str] | None = None) -> None:
    """CACHE is a folder that keeps the encoder's output."""
    print("| Corpus, documents | CoNLL F1 | Allowing for its conventions |\n|---|---|---|")
    for name in filter((only or CHAINS).__contains__, CHAINS):
        language, raw_text, allow = CHAINS[name]
        nlp = pipeline(language, "mln_coref", cache)
        examples = create_corpus(corpus / name / f"{split}.spacy", raw_text=raw_text)(nlp)
        exact = conll(found := annotated(nlp, "mln_coref", list(examples)))
        for example in found if allow else ():
            allow(example)  # type: ignore[misc]
        print(f"| {name}, {len(found)} | {exact} | {conll(found) if allow else ''} |", flush=True)
    print("\n| Corpus | Precision | Recall | F1 |\n|---|---|---|---|")
    for name in filter((only or ENTITIES).__contains__, ENTITIES):
        nlp, found, tokens = pipeline(ENTITIES[name], "mln_ner", cache), [], 0
        for example in create_corpus(corpus / name / f"{split}.spacy")(nlp):
            if (tokens := tokens + len(example)) > ENTITY_TOKENS:
                break
            found.append(example)
        scores = get_ner_prf(annotated(nlp, "mln_ner", found))
        figures = " | ".join(f"{100 * scores[f'ents_{letter}']:.1f}" for letter in "prf")
        print(f"| {name} | {figures} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
