"""Gather the results and plot the curves: python -m scripts.papers.report PARTS OUT.json PLOT."""

import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import typer
from matplotlib.figure import Figure

from scripts.papers import common
from spacy_mln.cli.failure import reporting_errors
from spacy_mln.files import read_text

EXPERIMENTS = ("huang", "chen", "bart", "kernels", "german")
TAGGERS = ("CRF", "MLN", "MLN-context", "SameToken", "dictionaries", "default")
BINDERS = ("binding", "binding-shallow", "binding-tree")


def draw(axes: Any, curves: Mapping[str, Mapping[str, dict]], score: str, title: str) -> None:
    for (name, curve), marker in zip(curves.items(), "os^vDx", strict=False):
        shares = list(map(int, curve))
        axes.plot(shares, [point[score] for point in curve.values()], marker=marker, label=name)
    axes.set(title=title, xlabel="Training data (%)", xscale="log")
    axes.set_xticks(shares, list(map(str, shares)))
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()


def main(parts: Path, out: Path, plot: Path) -> None:
    with reporting_errors():
        results: common.Results = defaultdict(dict)
        for experiment in EXPERIMENTS:
            for system, scores in json.loads(read_text(parts / f"{experiment}.json")).items():
                results[system] |= scores
        common.write(results, out)
        figure = Figure(figsize=(10, 4), layout="constrained")
        left, right = figure.subplots(1, 2)
        draw(
            left,
            {name: results[name]["curve"] for name in TAGGERS},
            "f",
            "Entity tagging: token F1 on LitBank",
        )
        draw(
            right, {name: results[name]["curve"] for name in BINDERS}, "accuracy", "Binding: accuracy on GUM"
        )
        figure.savefig(plot, dpi=90)


if __name__ == "__main__":
    typer.run(main)
