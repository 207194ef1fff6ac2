"""Runs the components that come before one that is about to be trained."""

from collections.abc import Iterable
from itertools import takewhile

from spacy.language import Language
from spacy.training import Example


def after_earlier_components(own: object, examples: Iterable[Example], nlp: Language | None) -> list[Example]:
    """Copies of the examples, as `own` meets them in the pipeline."""
    copies = [Example(example.predicted.copy(), example.reference) for example in examples]
    if nlp is None:
        return copies
    # `spacy train` disables its frozen and its sourced components while it initializes the others.
    training = nlp.config["training"]
    running = {
        *nlp.pipe_names,
        *training.get("frozen_components", ()),
        *training.get("annotating_components", ()),
    }
    for name, component in takewhile(lambda each: each[1] is not own, nlp.components):
        for example in copies if name in running else ():
            example.predicted = component(example.predicted)
    return copies
