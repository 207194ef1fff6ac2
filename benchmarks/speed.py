"""Speed beside en_core_web_sm, on one core: python -m benchmarks.speed CORPORA.

Every system gets fresh, tokenised Docs of text that it was not trained on, and our components start each
timing with no remembered words.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.corpora import examples, retokenised

COMPONENTS = ("mln_ner", "mln_coref")
BOOK_TOKENS = 150_000
REPEATS = 3
PEER_BATCH = 2  # Docs: with spaCy's default, long Docs halve its speed
START = """
import resource, time, spacy
nlp = spacy.blank("en")
before, start = resource.getrusage(0).ru_maxrss, time.process_time()
for name in {names}:
    nlp.add_pipe(name)
nlp('"I met Anna in Rome," said Tom. Anna smiled at him.')
print(time.process_time() - start, (resource.getrusage(0).ru_maxrss - before) / 1024)
"""


def with_component(name: str) -> Language:
    nlp = spacy.blank("en")
    nlp.add_pipe(name)
    return nlp


def tokens_per_second(make: Callable[[], Language], texts: list[Doc], batch_size: int | None = None) -> float:
    """The best of a few runs, each on a new pipeline that has been warmed up on one sentence."""
    best = 0.0
    for _ in range(REPEATS):
        nlp = make()
        nlp('"I met Anna in Rome," said Tom. Anna smiled at him.')
        docs, start = retokenised(nlp, texts), time.process_time()
        for _ in nlp.pipe(docs, batch_size=batch_size):
            pass
        best = max(best, sum(map(len, docs)) / (time.process_time() - start))
    return best


def start_up(names: tuple[str, ...], cache: str | None = None) -> tuple[float, float]:
    """CPU seconds and megabytes for `add_pipe` and a first Doc, in a new process."""
    environment = os.environ | ({"NUMBA_CACHE_DIR": cache} if cache else {})
    # Linux hands a parent's peak memory down through exec, but a shell's fork starts small.
    command = ["sh", "-c", '"$0" -c "$1"; true', sys.executable, START.format(names=names)]
    seconds, megabytes = subprocess.check_output(command, env=environment, text=True).split()
    return float(seconds), float(megabytes)


def unseen_texts(corpora: Path) -> list[Doc]:
    nlp = spacy.blank("en")
    return [
        example.predicted
        for name in ("ontogum", "litbank")
        for example in examples(nlp, corpora, name, "test")
    ]


def book(corpora: Path) -> None:
    nlp = spacy.blank("en")
    words = [
        token.text for example in examples(nlp, corpora, "litbank", "train") for token in example.predicted
    ]
    whole, tenth = (
        tokens_per_second(lambda: with_component("mln_coref"), [Doc(nlp.vocab, words[:size])])
        for size in (BOOK_TOKENS, BOOK_TOKENS // 10)
    )
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"One Doc of {BOOK_TOKENS:,} tokens: {whole:,.0f} tokens/s, {whole / tenth:.0%} of the speed "
        "of its first tenth"
    )
    print(f"Peak memory so far, corpora included: {peak:,.0f} MB")


def main(corpora: Path, first_run: bool = True) -> None:
    texts = unseen_texts(corpora)
    book(corpora)
    sentences = [sentence.as_doc() for doc in texts for sentence in doc.sents]
    peer = tokens_per_second(lambda: spacy.load("en_core_web_sm"), texts, PEER_BATCH)
    print(f"en_core_web_sm: {peer:,.0f} tokens/s on {sum(map(len, texts)):,} tokens")
    for name in COMPONENTS:
        long, short = (tokens_per_second(partial(with_component, name), docs) for docs in (texts, sentences))
        seconds, megabytes = start_up((name,))
        print(
            f"{name}: {long:,.0f} tokens/s, {long / peer:.0f} times the peer; one-sentence Docs "
            f"{short / long:.0%} of that"
        )
        print(f"{name}: add_pipe and a first Doc take {seconds:.2f} s and {megabytes:.0f} MB")
    if first_run:
        with tempfile.TemporaryDirectory() as cache:
            print(f"First run of both, compiling: {start_up(COMPONENTS, cache)[0]:.0f} s")


if __name__ == "__main__":
    typer.run(main)
