"""A batch for a book. All its evidence would fill the memory, so it forgets columns and makes them again."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc

from spacy_mln.engine.lifted.store import ColumnStore
from spacy_mln.evidence.batch import Batch, Sources

FEWEST_TOKENS = 200_000  # below this, forgetting costs time and saves little
BYTES_PER_TOKEN = 66
_COSTLY = ("Candidate", "mentions", "spans")


def _bytes_in(observation: Any) -> int:
    parts = observation[:2] if isinstance(observation, tuple) else ()
    return observation.nbytes if isinstance(observation, np.ndarray) else sum(map(_bytes_in, parts))


class FrugalBatch(Batch):
    TEMPLATES_AT_A_TIME = 8

    def __init__(self, docs: Sequence[Doc], sources: Sources, lasting: Iterable[str]) -> None:
        """`lasting` names the columns that must be made only once."""
        self._lasting, self._room = {*lasting, *_COSTLY}, BYTES_PER_TOKEN * sum(map(len, docs))
        self._sizes: dict[str, int] = {}  # of what may be forgotten, the last used at the end
        super().__init__(docs, sources)

    def __setitem__(self, name: str, observation: Any) -> None:
        self._lasting.add(name)
        self._sizes.pop(name, None)
        super().__setitem__(name, observation)

    def __getitem__(self, name: str) -> Any:
        found = super().__getitem__(name)
        if name not in self._lasting and (size := _bytes_in(found)):
            self._sizes.pop(name, None)
            self._sizes[name] = size
            while sum(self._sizes.values()) > self._room:
                self._observations.pop(oldest := next(iter(self._sizes)), None)
                del self._sizes[oldest]
        return found

    def column(self, name: str) -> np.ndarray:
        super().column(name)
        return self._columns.pop(name)

    def store(self) -> ColumnStore:
        return ColumnStore()
