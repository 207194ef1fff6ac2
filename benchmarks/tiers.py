"""What the network and the formulas each add, on dev: python -m benchmarks.tiers CORPORA."""

import tempfile
from pathlib import Path
from typing import Any

import spacy
import typer

from benchmarks import accuracy
from spacy_mln.encoder.cache import Cache

NETWORK_ALONE = {
    "antecedents.mln": "Antecedent(m, a) => Candidate(m, a).\n1 EncodedLink(m, a) * Antecedent(m, a)\n",
    "clusters.mln": "",
}


def main(corpora: Path, cache: str | None = None) -> None:
    """CACHE is a folder that keeps the encoder's output."""
    print("| `mln_coref` | OntoGUM dev, CoNLL F1 | GAP validation, F1 |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, text in NETWORK_ALONE.items():
            Path(folder, name).write_text(text)
        configs = {
            "Formulas alone (the fast tier)": {},
            "Network alone": {"tier": "accurate", "rule_files": folder},
            "Both (the accurate tier)": {"tier": "accurate"},
        }
        for title, config in configs.items():
            nlp = spacy.blank("en")
            resolver: Any = nlp.add_pipe("mln_coref", config=config)
            if encoding := resolver._ready().encoding:
                encoding.read = Cache(encoding.encoder, True, cache or folder).read
            conll, gap = accuracy.dev_scores(nlp, corpora)
            print(f"| {title} | {conll:.1f} | {gap:.1f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
