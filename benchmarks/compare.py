"""Our components beside their peers on the test splits: python -m benchmarks.compare CORPORA."""

import multiprocessing
import time
from pathlib import Path
from typing import NamedTuple

import psutil
import spacy
import typer
from spacy.scorer import get_ner_prf
from spacy.training import Example

from benchmarks import systems
from benchmarks.corpora import examples
from spacy_mln.scoring import score_docs

TITLES = {"ontogum": "OntoGUM test, CoNLL F1", "uner": "UNER English-EWT test, span F1"}


class Row(NamedTuple):
    f1: float
    tokens_per_second: float
    load_seconds: float
    megabytes: float
    file_megabytes: float


def f1(corpus: str, found: list[Example]) -> float:
    if corpus == "uner":
        return get_ner_prf(found)["ents_f"]
    return score_docs([example.reference for example in found], [example.predicted for example in found])[
        "conll"
    ].f1


def measure(name: str, corpora: Path) -> Row:
    """Loading includes a first Doc, from the dev split."""
    system, nlp, process = systems.SYSTEMS[name], spacy.blank("en"), psutil.Process()
    first, found = (
        examples(nlp, corpora, system.corpus, "dev")[:1],
        examples(nlp, corpora, system.corpus, "test"),
    )
    before, start = process.memory_info().rss, time.process_time()
    annotate = system.load(nlp)
    annotate(first)
    loaded = time.process_time()
    annotate(found)
    speed = sum(len(example.predicted) for example in found) / (time.process_time() - loaded)
    memory, size = process.memory_info().rss - before, sum(path.stat().st_size for path in system.files())
    return Row(100 * f1(system.corpus, found), speed, loaded - start, memory / 1e6, size / 1e6)


def draw(rows: dict[str, Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3.2), layout="constrained")
    for axes, (corpus, title) in zip(figure.subplots(1, 2), TITLES.items(), strict=True):
        for name, row in rows.items():
            if systems.SYSTEMS[name].corpus == corpus:
                axes.scatter(
                    row.tokens_per_second, row.f1, s=70, color="#0b6bcb" if "mln" in name else "#888888"
                )
                axes.annotate(
                    name, (row.tokens_per_second, row.f1), (0, 9), textcoords="offset points", ha="center"
                )
        axes.set(xscale="log", xlabel="tokens a second, one core", title=title)
        axes.margins(0.25)
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=110)


def main(corpora: Path, picture: Path = Path("docs/images/accuracy-and-speed.png")) -> None:
    if not systems.CRF_MODEL.exists():
        systems.train_crf(corpora)
    rows = {}
    print(
        "| System | Set | F1 | Tokens/s | Load, s | Memory, MB | Files, MB |\n|---|---|---|---|---|---|---|"
    )
    for name, system in systems.SYSTEMS.items():
        with multiprocessing.get_context("spawn").Pool(1) as pool:
            row = rows[name] = pool.apply(measure, (name, corpora))
        figures = (
            f"{row.f1:.1f} | {row.tokens_per_second:,.0f} | {row.load_seconds:.1f} | {row.megabytes:.0f}"
        )
        print(f"| {name} | {TITLES[system.corpus]} | {figures} | {row.file_megabytes:.1f} |", flush=True)
    draw(rows, picture)


if __name__ == "__main__":
    typer.run(main)
