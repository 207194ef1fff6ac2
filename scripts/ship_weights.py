"""Copy a trained component's weights into a language's folder: ship_weights.py COMPONENT_FOLDER
LANGUAGE_FOLDER.
"""

import shutil
from pathlib import Path

import typer

from spacy_mln.files import replacing
from spacy_mln.models.rulebook import LEXICON


def main(component: Path, language: Path) -> None:
    weights = [path for path in sorted(component.glob("*.npz")) if path.name != LEXICON]
    if not weights:
        raise typer.BadParameter(f"{component} holds no weights")
    for path in weights:
        with replacing(language / path.name) as draft:
            shutil.copyfile(path, draft)


if __name__ == "__main__":
    typer.run(main)
