import random
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

PEOPLE = [("John", "Mary"), ("Peter", "Susan"), ("David", "Alice"), ("Thomas", "Laura")]
CITIES = ["Paris", "London", "Berlin", "Madrid"]
SENTENCES = [
    "{man}|0 smiled .",
    "Then he|0 left .",
    "{woman}|1 saw him|0 .",
    "Later she|1 visited {city}|2 .",
    "{man}|0 liked {city}|2 .",
    "Then {woman}|1 laughed .",
]


def _story(vocab, seed):
    chance = random.Random(seed)
    names = dict(zip(("man", "woman"), chance.choice(PEOPLE), strict=True), city=chance.choice(CITIES))
    text = " ".join(["{man}|0 met {woman}|1 in {city}|2 .", *chance.sample(SENTENCES, 5)]).format(**names)
    words, _, entities = zip(*(each.partition("|") for each in text.split()), strict=True)
    predicted, reference = Doc(vocab, list(words)), Doc(vocab, list(words))
    for number in range(3):
        chain = [
            reference[place : place + 1] for place, entity in enumerate(entities) if entity == str(number)
        ]
        reference.spans[f"coref_clusters_{number + 1}"] = chain
    predicted.spans["mentions"] = [
        predicted[place : place + 1] for place, entity in enumerate(entities) if entity
    ]
    reference.ents = [
        Span(reference, place, place + 1, "GPE" if entity == "2" else "PER")
        for place, entity in enumerate(entities)
        if entity and words[place].istitle()
    ]
    return Example(predicted, reference)


@pytest.fixture(scope="session")
def stories():
    """Each is about a man, a woman and a city."""
    return lambda nlp, seeds=range(24): [_story(nlp.vocab, seed) for seed in seeds]


@pytest.fixture(scope="session")
def configs():
    return Path(__file__).parents[2] / "configs" / "papers"


@pytest.fixture(scope="session")
def pipeline(configs):
    """The system of a config, added to a blank pipeline."""
    pytest.importorskip("sklearn")
    pytest.importorskip("pycrfsuite")

    def build(system, overrides=None):
        sections = spacy.util.load_config(configs / f"{system}.cfg")["components"]
        nlp, factory = spacy.blank("en"), next(name for name in sections if name.startswith("papers_"))
        settings = {key: value for key, value in sections[factory].items() if key != "factory"}
        for name, value in (overrides or {}).items():
            spacy.util.set_dot_to_object(settings, name, value)
        nlp.add_pipe(factory, config=settings)
        return nlp

    return build
