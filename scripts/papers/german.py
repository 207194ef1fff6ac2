"""BART for German, on the Potsdam Commentary Corpus: python -m scripts.papers.german PREPARED OUT.json."""

from pathlib import Path

import typer

from scripts.papers import common

FOLDS = 5


def main(prepared: Path, out: Path, thesaurus: Path | None = None) -> None:
    """Without the thesaurus file, German-all goes without synonyms, and the results say so."""
    examples = [
        common.example(doc, doc.user_data["chains"]) for doc in common.load(prepared, "potsdam", "de")
    ]
    found = str(thesaurus) if thesaurus and thesaurus.is_file() else None
    if found is None:
        print("There is no thesaurus file, so German-all has no synonyms")
    reader = common.component("German-all", "de", {"thesaurus": found})
    reader.open_thesaurus()
    lessons, results = reader.lessons(examples), {}
    keys = [common.chains_of(each.reference) for fold in range(FOLDS) for each in examples[fold::FOLDS]]
    for name in ("German-tree", "German-split", "German-all"):
        responses = []
        for fold in range(FOLDS):
            training = [lesson for number, lesson in enumerate(lessons) if number % FOLDS != fold]
            responses += common.resolve(
                common.train(common.component(name, "de"), training), lessons[fold::FOLDS]
            )
        results[name] = {"potsdam": common.chain_scores(keys, responses)}
    results["German-all"]["potsdam"]["synonyms"] = found is not None
    common.write(results, out)


if __name__ == "__main__":
    typer.run(main)
