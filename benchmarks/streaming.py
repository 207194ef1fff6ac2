"""Time and memory while the resolver trains on a stream: python -m benchmarks.streaming CORPORA."""

import resource
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import Any

import spacy
import srsly
import typer
from spacy.training import Example
from spacy.util import minibatch

from spacy_mln.models.training import WEIGHT

TEXTS_AT_A_TIME = 50


def examples(corpora: Path, nlp: spacy.Language) -> Iterator[Example]:
    """Plain text with the shipped weights' own chains, so that new words keep coming, as in a real corpus."""
    teacher: Any = nlp.create_pipe("mln_coref")
    for round_number in count(1):
        for path in sorted(corpora.glob("unlabelled/*.jsonl.gz")):
            for doc in teacher.pipe(nlp.make_doc(record["text"]) for record in srsly.read_gzip_jsonl(path)):
                doc.user_data[WEIGHT] = (
                    1 / round_number
                )  # or a text that comes again would not be grounded again
                yield Example(nlp.make_doc(doc.text), doc)


def main(corpora: Path, millions: int = 10) -> None:
    nlp = spacy.blank("en")
    student: Any = nlp.add_pipe("mln_coref")
    tokens, seconds, reported = 0, 0.0, 0
    print("| Million tokens | Training, CPU s | Peak memory, MB |\n|---|---|---|")
    for batch in minibatch(examples(corpora, nlp), TEXTS_AT_A_TIME):
        start = time.process_time()
        student.update(batch)
        tokens, seconds = tokens + sum(map(len, batch)), seconds + time.process_time() - start
        if tokens // 10**6 > reported:
            student._ready()  # gathers the weights, as an evaluation would
            reported, peak = reported + 1, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
            print(f"| {reported} | {seconds:.0f} | {peak:,.0f} |", flush=True)
        if reported == millions:
            return


if __name__ == "__main__":
    typer.run(main)
