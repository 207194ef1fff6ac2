"""Goes on from a trained tagger, with old or new labels, without forgetting what it knew.

The tagger as it was is the teacher wherever the examples are silent: on the types that they never mark, and
on general sentences that are mixed in with them.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import cycle, islice
from typing import Any

import numpy as np
from spacy.training import Example

from spacy_mln.engine.lifted.learning import Gold
from spacy_mln.engine.lifted.observations import Vocabulary
from spacy_mln.engine.lifted.weights import FormulaWeights, Weights
from spacy_mln.lang.accurate import evidence
from spacy_mln.models.alignment import Alignment
from spacy_mln.models.encoding import Encoding
from spacy_mln.models.training import WEIGHT, Overrides
from spacy_mln.ner.evidence import taken
from spacy_mln.ner.model import NER, POSITIONS, EntityModel, label_names
from spacy_mln.ner.rehearsal import rehearsal_examples
from spacy_mln.ner.training import EntityTrainer

# An update rehearses as many tokens as it learns; a small one up to 10 times as many, or 4,000.
MOST_TIMES, ENOUGH_TOKENS = 10, 4000
MOST_REPEATS = 6
# A trained tagger needs smaller steps, above all if it learns no new type, and less help with recall.
NEW_TYPE_RATE, OLD_TYPE_RATE, MARGIN = 0.06, 0.035, 0.4
REHEARSAL_TEXTS, REHEARSAL_WEIGHT = 300, 6.0


def add_types(model: EntityModel, types: Iterable[str]) -> None:
    """A new type starts as the mean of the old ones, so it knows what a name looks like, and never wins."""
    old = model.types
    if not (new := [name for name in dict.fromkeys(types) if name not in old]):
        return
    known = model.networks[NER].weights.by_formula if old else {}
    by_formula = {text: _with_means(entry, old, new, model.vocabulary) for text, entry in known.items()}
    model.keep_symbols()
    network = model.plan(NER, Weights(label_names([*old, *new]), by_formula))
    assert network is not None
    model.networks[NER] = network
    if old and model.encoding and model.encoding.fits_encoder():
        _widen_network(model.encoding, old, new)


def _widen_network(encoding: Encoding, old: Sequence[str], new: Sequence[str]) -> None:
    from spacy_mln.encoder.learning import starting_network
    from spacy_mln.encoder.trunk import Design

    design, known = Design.over(encoding.encoder, label_names([*old, *new]), {}), len(label_names(old))
    network = starting_network(encoding.kind, design, [], 0, encoding.network())
    for name, rows in network.state_dict().items():
        if name.startswith("output."):
            for position in range(len(POSITIONS)):
                rows[known + position :: len(POSITIONS)] = rows[1 + position : known : len(POSITIONS)].mean(0)
    encoding.adopt(network.half().float())


def _with_means(
    entry: FormulaWeights, old: Sequence[str], new: Sequence[str], vocabulary: Vocabulary
) -> FormulaWeights:
    def ids(sort: str, name: str) -> np.ndarray:
        return vocabulary[sort].ids(label_names([name])[1:] if sort == "label" else [name])

    rows = [(row, sort) for row, sort in enumerate(entry.types) if sort in ("label", "entity")]
    if not rows:
        return entry
    constants, values = [], []
    for name in new:
        for source in old:
            copy = entry.constants.copy()
            for row, sort in rows:
                for before, after in zip(ids(sort, source), ids(sort, name), strict=True):
                    copy[row, entry.constants[row] == before] = after
            changed = (copy != entry.constants).any(axis=0)
            constants.append(copy[:, changed])
            values.append(entry.values[changed] / len(old))
    return _summed(entry.types, [entry.constants, *constants], [entry.values, *values])


def _summed(types: tuple[str, ...], constants: list[np.ndarray], values: list[np.ndarray]) -> FormulaWeights:
    """One weight for each choice of constants, rounded as the file rounds."""
    columns, keys = np.hstack(constants), np.zeros(sum(map(len, values)), np.int64)
    for row in columns:
        keys = np.unique(keys << 32 | row, return_inverse=True)[1]
    sums = np.bincount(keys, np.concatenate(values)).astype(np.float16).astype(np.float32)
    return FormulaWeights(types, columns[:, np.unique(keys, return_index=True)[1]], sums)


class FineTuner(EntityTrainer):
    def __init__(
        self,
        model: EntityModel,
        teacher: EntityModel,
        seed: int,
        settings: Overrides,
        schedule: Mapping[str, Any] | None,
    ) -> None:
        gentle = {"rate": OLD_TYPE_RATE if model.types == teacher.types else NEW_TYPE_RATE, "margin": MARGIN}
        settings = {**settings, NER.name: {**gentle, **settings.get(NER.name, {})}}
        super().__init__(model, (), seed, settings, schedule)
        self._teacher, self._marked = teacher, set[str]()
        texts = rehearsal_examples(model.plugin, model.language, model.lexicon, seed)
        self._rehearsal = cycle(islice(texts, REHEARSAL_TEXTS))

    def start(self, examples: Callable[[], Iterable[Example]]) -> None:
        self._note_types(examples())
        if self._fitting:
            own = list(examples())
            rehearsed = list(dict.fromkeys(self._to_rehearse(own)))
            self.fit_network([*own, *rehearsed], from_scratch=False)
            self._rehearsal = cycle(rehearsed)  # the encoder is slow, and has read these

    def update(self, examples: Iterable[Example]) -> float:
        self._note_types(own := list(examples))
        # A few sentences give too few steps to move a weight far.
        times = min(max(ENOUGH_TOKENS // max(sum(map(len, own)), 1), 1), MOST_REPEATS)
        return super().update([*own * times, *self._to_rehearse(own)])

    def _note_types(self, examples: Iterable[Example]) -> None:
        labels = {span.label_ for example in examples for span in example.reference.ents}
        if not (found := set(map(self.model.own_type, labels))) <= self._marked:
            self._marked |= found
            self._training_set.forget()

    def _to_rehearse(self, examples: Sequence[Example]) -> Iterator[Example]:
        size = sum(map(len, examples))
        wanted = max(size, min(MOST_TIMES * size, ENOUGH_TOKENS))
        while wanted > 0 and (example := next(self._rehearsal, None)) is not None:
            # The network leaves lighter examples out of some epochs, and the user's must not be those.
            example.reference.user_data[WEIGHT] = 1.0 if self._fitting else REHEARSAL_WEIGHT
            wanted -= len(example)
            yield example

    def _gold_of(self, example: Example, alignment: Alignment) -> Gold:
        gold = super()._gold_of(example, alignment)
        silent, teacher = gold.allowed.all(axis=1), self._teacher
        if gold.soft is not None or (self._marked.issuperset(teacher.types) and not silent.any()):
            return gold
        with teacher.reading([example.predicted]) as batch:
            if self._fitting and teacher.encoding:
                self._fitting.prepare(batch)
                evidence.network.set(batch, teacher.encoding.network())
            taken.set(batch, np.zeros(len(alignment), bool))
            marginals = teacher.network(NER).marginals(batch)
        known = len(label_names(teacher.types))
        soft = np.zeros(gold.allowed.shape)
        soft[:, :known] = marginals[:, :known]
        marked = np.repeat([name in self._marked for name in teacher.types], len(POSITIONS))
        soft[np.ix_(~silent, 1 + np.flatnonzero(marked))] = 0
        soft[:, 0] = np.maximum(1 - soft[:, 1:].sum(axis=1), 1e-6)
        inside = ~gold.allowed[:, 0]
        soft[inside] = gold.allowed[inside]
        return Gold(soft > 0, gold.cost, soft=soft)
