"""Tags parts of speech and roles with the encoder's help, for the fast taggers to learn from."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_mln.coref.gold import WORD_LABELS
from spacy_mln.encoder import learning
from spacy_mln.encoder.cache import Cache
from spacy_mln.encoder.entities import EntityNetwork
from spacy_mln.encoder.lessons import EntityLesson
from spacy_mln.encoder.passage import Passage
from spacy_mln.encoder.trunk import Design
from spacy_mln.lang.accurate.evidence import passages
from spacy_mln.lang.en import gold

EPOCHS, RATE = 6, 0.002


class GrammarTeacher:
    def __init__(self, tagger: Any, treebank: Iterable[Doc]) -> None:
        """`tagger` is an accurate mln_ner, which lends its encoder. One label stands for a tag and a role."""
        self._tagger, self._labels, lessons = tagger, dict[str, int](), []
        encoding = tagger._ready().encoding
        own_reader, encoding.read = (
            encoding.read,
            Cache(encoding.encoder, attention=False).read,
        )  # for the epochs
        for doc in treebank:
            if (tags := gold.tags(doc)) and (roles := gold.roles(doc)):
                numbers = [
                    self._labels.setdefault(f"{tag} {role}", len(self._labels)) if tag and role else -1
                    for tag, role in zip(tags, roles, strict=True)
                ]
                passage, positions = self._read(doc)
                lessons.append(EntityLesson(passage, np.array(numbers)[positions]))
        design = Design.over(encoding.encoder, self._labels, {})
        self._network: Any = learning.starting_network(EntityNetwork, design, lessons, 0, None)
        learning.fit(self._network, lessons, EPOCHS, RATE, 0)
        encoding.read = own_reader

    def _read(self, doc: Doc) -> tuple[Passage, np.ndarray]:
        with self._tagger._reading([doc]) as (_, batch):
            ((_, passage),) = passages(batch, with_voices=False)
            return passage, batch.tokens.positions

    def add_labels(self, doc: Doc) -> None:
        passage, positions = self._read(doc)
        names, found = list(self._labels), ["- -"] * len(doc)
        for position, number in zip(
            positions, self._network.label_scores(passage).argmax(axis=1), strict=True
        ):
            found[position] = names[number]
        tags, roles = zip(*map(str.split, found), strict=True)
        doc.user_data[WORD_LABELS] = {"Tag": tags, "Role": roles}
