"""Speed and memory beside en_core_web_sm and beside a release: python -m benchmarks.speed --help.

In each round ours and the peer run one after the other, on text that neither was trained on.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Annotated, Any, NamedTuple

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from benchmarks.corpora import examples, retokenised

PEER, ENCODER = "en_core_web_sm", "FacebookAI/roberta-base"
PEER_BATCH = 2  # Docs: with spaCy's default, long Docs halve its speed
PEER_SHARE = 5  # it reads every fifth Doc
MESSAGES, RULES, BOOK_TOKENS = 100, 500, 1_000_000
ROOT = Path(__file__).parent.parent


class Row(NamedTuple):
    measure: str
    unit: str
    peer: str
    rounds: list[tuple[float, float]]  # ours, and the peer's

    def __str__(self) -> str:
        ours, theirs = zip(*self.rounds, strict=True)
        cells = [
            f"{self.measure}, {self.unit}",
            _figure(median(ours)),
            self.peer,
            _figure(median(theirs)),
            f"{_figure(min(theirs))} to {_figure(max(theirs))}" if len(theirs) > 1 else "one run",
            _figure(median(one / other for one, other in self.rounds)),
        ]
        return f"| {' | '.join(cells)} |"


def _figure(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def pipeline(*names: str, **config: Any) -> Language:
    """The last component gets the config."""
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name, config=config if name == names[-1] else {})
    nlp('"I met Anna in Rome," said Tom. Anna smiled at him.')
    return nlp


def tokens_per_second(nlp: Language, texts: list[Doc], batch_size: int | None = None) -> float:
    docs, start = retokenised(nlp, texts), time.process_time()
    for _ in nlp.pipe(docs, batch_size=batch_size):
        pass
    return sum(map(len, docs)) / (time.process_time() - start)


def milliseconds_each(nlp: Language, messages: list[str]) -> float:
    start = time.process_time()
    for message in messages:
        nlp(message)
    return 1000 * (time.process_time() - start) / len(messages)


@dataclass
class Bench:
    corpora: Path
    release: Path | None
    workloads: Path | None
    rounds: int
    cold_rounds: int
    scratch: Path

    @cached_property
    def texts(self) -> list[Doc]:
        splits = (examples(spacy.blank("en"), self.corpora, name, "test") for name in ("ontogum", "litbank"))
        return [example.predicted for split in splits for example in split]

    @cached_property
    def peer(self) -> Language:
        (nlp := spacy.load(PEER))("Anna smiled at him.")
        return nlp

    def throughput(self) -> Iterator[Row]:
        """Ours start each round with no remembered words."""
        rounds: dict[str, list[tuple[float, float]]] = {"mln_coref": [], "mln_ner": []}
        for _ in range(self.rounds):
            theirs = tokens_per_second(self.peer, self.texts[::PEER_SHARE], PEER_BATCH)
            for name, found in rounds.items():
                found.append((tokens_per_second(pipeline(name), self.texts), theirs))
        yield from (Row(f"`{name}`", "tokens/s", f"`{PEER}`", found) for name, found in rounds.items())

    def calls(self) -> Iterator[Row]:
        """Each round has messages of its own."""
        sentences = [sentence.text for doc in self.texts for sentence in doc.sents]
        messages = list(map(" ".join, zip(sentences[::2], sentences[1::2], strict=False)))
        step = len(messages) // MESSAGES
        pairs = {doc[at : at + 2].text for doc in self.texts for at in range(len(doc) - 1)}
        names = sorted(pair for pair in pairs if pair.istitle() and pair.replace(" ", "").isalpha())[:RULES]
        rules = [
            f'Text(m, "{name}") ^ Text(n, "Party {at}") => Coref(m, n).' for at, name in enumerate(names)
        ]
        assert len(rules) == RULES
        plain, ruled = (pipeline("mln_ner", "mln_coref", rules=text) for text in ("", "\n".join(rules)))
        times = [
            [milliseconds_each(nlp, messages[start::step]) for nlp in (self.peer, plain, ruled)]
            for start in range(self.rounds)
        ]
        yield Row("`nlp(text)` on two sentences", "ms", f"`{PEER}`", [(each[1], each[0]) for each in times])
        yield Row(f"The same with {RULES} hard `Text` rules", "ms", "no rules", [(e[2], e[1]) for e in times])

    def threads(self) -> Iterator[Row]:
        nlp, tokens = pipeline("mln_ner", "mln_coref"), sum(map(len, self.texts))

        def speed(threads: int) -> float:
            docs = retokenised(nlp, self.texts)
            parts, start = [docs[first::4] for first in range(4)], time.perf_counter()
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(lambda part: list(nlp.pipe(part)), parts))
            return tokens / (time.perf_counter() - start)

        speed(1)
        rounds = [(speed(2), speed(1)) for _ in range(self.rounds)]
        yield Row("Two threads, each with `nlp.pipe`", "tokens/s of wall time", "one thread", rounds)

    def accurate(self) -> Iterator[Row]:
        """The bare model reads the same word pieces, in full windows that do not overlap."""
        import torch
        from transformers import AutoModel, AutoTokenizer

        torch.set_num_threads(1)
        nlp, tokenizer = pipeline("mln_coref", tier="accurate"), AutoTokenizer.from_pretrained(ENCODER)
        model = AutoModel.from_pretrained(ENCODER, dtype=torch.float32).eval()

        @torch.inference_mode()
        def bare(doc: Doc) -> float:
            pieces, start = tokenizer(doc.text, return_tensors="pt").input_ids, time.process_time()
            for window in pieces.split(tokenizer.model_max_length, dim=1):
                model(window)
            return len(doc) / (time.process_time() - start)

        bare(self.texts[0][:50].as_doc())
        rounds = [(tokens_per_second(nlp, [doc]), bare(doc)) for doc in self.texts[::3][: self.rounds]]
        yield Row("Accurate `mln_coref`", "tokens/s", "bare `roberta-base`", rounds)

    def warm(self) -> Iterator[Row]:
        self._beside_release(1, "start")
        yield Row("Warm start", "s", "release", self._beside_release(self.rounds, "start"))

    def cold(self) -> Iterator[Row]:
        rounds = self._beside_release(self.cold_rounds, "start-wall", cold=True)
        yield Row("Cold start", "s of wall time", "release", rounds)

    def memory(self) -> Iterator[Row]:
        books = examples(spacy.blank("en"), self.corpora, "litbank", "train")
        words = cycle(token.text for example in books for token in example.predicted)
        (path := self.scratch / "words.json").write_text(json.dumps(list(islice(words, BOOK_TOKENS))))
        rounds = self._beside_release(1, "memory", path)
        yield Row("Peak memory on one Doc of a million tokens", "MB", "release", rounds)

    def infer(self) -> Iterator[Row]:
        assert self.workloads
        rounds = self._beside_release(self.rounds, "infer", self.workloads.resolve() / "coref")
        yield Row("`infer` on coref-200, 1,000 samples", "s", "release", rounds)

    @cached_property
    def _release_path(self) -> str:
        """The release's entry points must hide those of the installed version."""
        assert self.release
        points = tomllib.loads((self.release / "pyproject.toml").read_text())["project"]["entry-points"]
        (folder := self.scratch / "spacy_mln-0.dist-info").mkdir()
        (folder / "METADATA").write_text("Metadata-Version: 2.1\nName: spacy-mln\nVersion: 0\n")
        with (folder / "entry_points.txt").open("w") as file:
            for group, entries in points.items():
                print(f"[{group}]", *map(" = ".join, entries.items()), sep="\n", file=file)
        return f"{self.scratch}{os.pathsep}{self.release.resolve()}"

    def _beside_release(self, rounds: int, *probe: object, cold: bool = False) -> list[tuple[float, float]]:
        def run(path: str) -> float:
            cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=self.scratch)} if cold else {}
            command = [sys.executable, "-P", str(ROOT / "benchmarks/probes.py"), *map(str, probe)]
            environment = os.environ | cache | {"PYTHONPATH": path}
            finished = subprocess.run(command, env=environment, capture_output=True, text=True)
            if finished.returncode:
                raise SystemExit(finished.stderr)
            return float(finished.stdout)

        return [(run(str(ROOT)), run(self._release_path)) for _ in range(rounds)]


# Each group of rows, and the options that it needs
GROUPS: dict[str, tuple[Callable[[Bench], Iterator[Row]], tuple[str, ...]]] = {
    "throughput": (Bench.throughput, ()),
    "calls": (Bench.calls, ()),
    "threads": (Bench.threads, ()),
    "warm": (Bench.warm, ("release",)),
    "cold": (Bench.cold, ("release",)),
    "memory": (Bench.memory, ("release",)),
    "accurate": (Bench.accurate, ()),
    "infer": (Bench.infer, ("release", "workloads")),
}


def main(
    corpora: Path,
    release: Annotated[Path | None, typer.Option(help="A checkout of the release to compare with.")] = None,
    workloads: Annotated[Path | None, typer.Option(help="The folder of benchmarks/engine.py.")] = None,
    rows: Annotated[str, typer.Option(help="The groups of rows, with commas.")] = ",".join(GROUPS),
    rounds: Annotated[int, typer.Option(min=1, max=10)] = 5,
    cold_rounds: Annotated[int, typer.Option(min=1, help="Each takes about a minute.")] = 1,
) -> None:
    if unknown := set(rows.split(",")) - GROUPS.keys():
        raise typer.BadParameter(f"--rows takes {', '.join(GROUPS)}, and not {unknown.pop()}")
    print(
        "| Measure | Ours | Peer | The peer's | Its range | Ours over the peer's |\n|---|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(corpora, release, workloads, rounds, cold_rounds, Path(scratch))
        for name in rows.split(","):
            group, needs = GROUPS[name]
            if lacking := [option for option in needs if getattr(bench, option) is None]:
                print(f"Skipped {name}, which needs --{lacking[0]}", file=sys.stderr)
                continue
            for row in group(bench):
                print(row, flush=True)


if __name__ == "__main__":
    typer.run(main)
