"""Unlabelled general text, on which a tagger that is being fine-tuned must keep giving its old answers."""

import random
import re
from collections.abc import Iterator

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import get_lang_class

from spacy_mln.evidence.lexicon import Lexicon
from spacy_mln.files import read_text
from spacy_mln.lang.plugin import Plugin

FILE = "rehearsal.txt"
_SLOT = re.compile(r"\$([A-Za-z]+)")
_LINES_IN_A_TEXT = 20
_CARELESS_SHARE = 0.2  # of names, which lose their capital


def _fillers(lexicon: Lexicon) -> dict[str, list[str]]:
    words = np.array(lexicon.words(), object)

    def listed(column: str, *values: str) -> list[str]:
        codes, names = lexicon.column(column, np.arange(len(words)))
        wanted = [code for code, name in enumerate(names) if name and name.startswith(values)]
        return [word for word in words[np.isin(codes, wanted)] if word.isalpha()]

    names = {
        "first": listed("FirstName", "Male", "Female"),
        "last": listed("NameGuess", "PER"),
        "org": listed("NameGuess", "ORG"),
        "place": listed("NameGuess", "LOC"),
    }
    fillers = {slot: [word for word in found if not word.islower()] for slot, found in names.items()}
    return fillers | {"noun": [word for word in listed("WordClasses", "Noun") if word.islower()]}


def rehearsal_examples(plugin: Plugin, language: str, lexicon: Lexicon, seed: int) -> Iterator[Example]:
    """Endless, or empty for a language that has no such sentences."""
    path = next(filter(lambda path: path.is_file(), (folder / FILE for folder in plugin.folders)), None)
    if path is None:
        return
    lines = [line for line in read_text(path).splitlines() if line and not line.startswith("#")]
    fillers, chance, tokenizer = _fillers(lexicon), random.Random(seed), get_lang_class(language)().tokenizer

    def filled(slot: re.Match[str]) -> str:
        word = chance.choice(fillers.get(slot[1].lower()) or [slot[1]])
        is_small = slot[1].islower() or chance.random() < _CARELESS_SHARE
        return word.lower() if is_small else word[0].upper() + word[1:]

    while True:
        chance.shuffle(lines)
        for start in range(0, len(lines), _LINES_IN_A_TEXT):
            own = lines[start : start + _LINES_IN_A_TEXT]
            doc: Doc = tokenizer("\n\n".join(_SLOT.sub(filled, line) for line in own))
            yield Example(doc, doc)
