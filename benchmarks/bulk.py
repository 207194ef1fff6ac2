"""Times `spacy-mln annotate` with one process and with several.

    python benchmarks/bulk.py CORPUS [--tokens N] [--processes N] [--to FORMAT]

The corpus's texts are repeated up to the number of tokens. Start-up is the same command on one short text.
Speed-ups are in wall time, so they need idle cores: "cores used" shows how many the run got.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

import spacy

from spacy_mln.corpora import read_docs

_COMMAND = [sys.executable, "-c", "from spacy_mln.cli import app; app()", "annotate", "--no-progress"]
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def write_input(corpus: Path, path: Path, wanted: int) -> int:
    tokens = 0
    texts = ((doc.text, len(doc)) for doc in read_docs(corpus, spacy.blank("en").vocab) if len(doc))
    with path.open("w", encoding="utf-8") as file:
        for text, length in cycle(texts):
            print(json.dumps({"text": text}), file=file)
            if (tokens := tokens + length) >= wanted:
                break
    return tokens


def timed(source: Path, output_format: str, processes: int) -> tuple[float, float]:
    """Wall seconds, and the CPU seconds of the command with its workers."""
    options = ["-o", str(source.with_suffix(".out")), "--to", output_format, "-n", str(processes)]
    before, started = os.times(), time.perf_counter()
    subprocess.run([*_COMMAND, str(source), *options], env=os.environ | _ONE_THREAD, check=True)
    wall, after = time.perf_counter() - started, os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="in any format that convert reads")
    parser.add_argument("--tokens", type=int, default=5_000_000)
    parser.add_argument("--processes", type=int, default=2)
    parser.add_argument("--to", default="jsonl")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        short, long = Path(folder, "short.txt"), Path(folder, "long.jsonl")
        short.write_text("Ann won. She left.", encoding="utf-8")
        tokens = write_input(arguments.corpus, long, arguments.tokens)
        start_up = min(timed(short, arguments.to, 1)[0] for _ in range(2))  # the first may compile
        times = {count: timed(long, arguments.to, count) for count in (1, arguments.processes)}
    print(f"{tokens:,} tokens to {arguments.to}; start-up {start_up:.1f} s")
    print("Processes  Wall s   CPU s  Cores used  Tokens/s  Speed-up  After start-up")
    for count, (wall, cpu) in times.items():
        speed_up, net = times[1][0] / wall, (times[1][0] - start_up) / (wall - start_up)
        usage = f"{count:9}{wall:8.1f}{cpu:8.1f}{cpu / wall:12.2f}"
        print(f"{usage}{tokens / wall:10,.0f}{speed_up:10.2f}{net:16.2f}")


if __name__ == "__main__":
    main()
