"""Times the engine on the reference workloads, and measures its error.

    python benchmarks/engine.py WORKLOADS [--only NAME]

WORKLOADS holds `smokers`, `coref` and `tagging`. Times are CPU seconds with the kernels cached.
"In process" runs from reading the files to writing the result. "Command" also starts Python and numba.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import redirect_stderr
from functools import partial
from io import StringIO
from pathlib import Path
from typing import NamedTuple

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")

from spacy_mln.cli import app  # noqa: E402

# A child inherits its parent's peak memory as its own, so it reads the peak of its own program instead.
_COMMAND = """
import atexit, sys
from spacy_mln.cli import app
atexit.register(lambda: print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]))
app(sys.argv[1:])
"""


class Workload(NamedTuple):
    name: str
    commands: Sequence[Sequence[object]]
    quality: Callable[[], str]


def read_results(path: Path) -> dict[str, float]:
    return {atom: float(value) for atom, value in map(str.split, path.read_text().splitlines())}


def error(results: Path, reference: Path) -> str:
    if not reference.exists():
        return ""
    found = read_results(results)
    errors = [abs(found[atom] - expected) for atom, expected in read_results(reference).items()]
    return f"error {sum(errors) / len(errors):.4f} mean, {max(errors):.3f} largest"


def token_f1(results: Path, gold_path: Path) -> str:
    ranked = sorted(read_results(results).items(), key=lambda item: item[1])
    best = {atom.split(",")[0]: atom for atom, _ in ranked}
    predicted, gold = (
        {atom for atom in atoms if not atom.endswith(",NONE)")}
        for atoms in (best.values(), gold_path.read_text().split())
    )
    return f"token F1 {200 * len(predicted & gold) / (len(predicted) + len(gold)):.1f}"


def workloads(folder: Path, scratch: Path) -> Iterator[Workload]:
    results, learned = scratch / "results", scratch / "learned.mln"
    for model, size, query, flags in [
        ("smokers", 20, "Smokes,Cancer", ""),
        ("smokers", 300, "Smokes,Cancer", ""),
        ("smokers", 300, "Smokes,Cancer", "-ms"),
        ("smokers", 300, "Smokes,Cancer", "-maxSteps 20000"),
        ("coref", 50, "Coref", ""),
        ("coref", 50, "Coref", "-maxSteps 20000"),
        ("coref", 100, "Coref", "-maxSteps 20000"),
        ("coref", 200, "Coref", ""),
    ]:
        data = folder / model / f"{model}-{size}.db"
        command = ["infer", "-i", data.with_name(f"{model}.mln"), "-e", data, "-q", query, "-r", results]
        quality = partial(error, results, data.with_suffix(".ref"))
        yield Workload(f"{data.stem} {flags}".strip(), [command + flags.split()], quality)
    tagging = folder / "tagging"
    for flags in ("", "-dVP"):
        learn = ["learn", "-i", tagging / "tagging.mln", "-t", tagging / "train-4000.db", "-o", learned]
        label = ["infer", "-i", learned, "-e", tagging / "test-4000.db", "-q", "Label", "-r", results]
        quality = partial(token_f1, results, tagging / "test-4000.gold")
        yield Workload(
            f"tagging-4000 {flags}".strip(), [[*learn, "-ne", "Label", *flags.split()], label], quality
        )


def in_process(commands: Sequence[list[str]]) -> float:
    start = time.process_time()
    with redirect_stderr(StringIO()) as messages:
        for command in commands:
            if app(command, standalone_mode=False):
                raise SystemExit(messages.getvalue())
    return time.process_time() - start


def as_commands(commands: Sequence[list[str]]) -> tuple[float, int]:
    """CPU seconds, and the peak memory in MB."""
    start, peaks = os.times(), []
    for command in commands:
        finished = subprocess.run([sys.executable, "-c", _COMMAND, *command], capture_output=True, check=True)
        peaks.append(int(finished.stdout) // 1024)
    end = os.times()
    return end.children_user + end.children_system - start.children_user - start.children_system, max(peaks)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("workloads", type=Path)
    parser.add_argument("--only", default="", help="run the workloads whose names hold this text")
    parser.add_argument("--repeats", type=int, default=3, help="report the fastest of this many runs")
    options = parser.parse_args()
    print("| Workload | In process, s | Command, s | Peak MB | Quality |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in workloads(options.workloads, Path(scratch)):
            if options.only in workload.name:
                commands = [list(map(str, command)) for command in workload.commands]
                inside = min(in_process(commands) for _ in range(options.repeats + 1))
                outside, peak = min(as_commands(commands) for _ in range(options.repeats))
                print(
                    f"| {workload.name} | {inside:.2f} | {outside:.1f} | {peak} | {workload.quality()} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
