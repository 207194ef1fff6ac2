"""What every component of ours does with Docs: take them in batches, and lay an error to the right one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from spacy.tokens import Doc
from spacy.util import raise_error

from spacy_mln.memory import collection_paused
from spacy_mln.models.storage import Storable


class Annotator(Storable):
    _batch_tokens = 30_000  # enough to hide the cost of each step's call
    _error_handler: Any = staticmethod(raise_error)

    @abstractmethod
    def predict(self, docs: Sequence[Doc]) -> list[Any]: ...

    @abstractmethod
    def set_annotations(self, docs: Sequence[Doc], predictions: Sequence[Any]) -> None: ...

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 1000) -> Iterator[Doc]:
        for batch in _batches(docs, batch_size, self._batch_tokens):
            try:
                predictions = self.predict(batch)
                with collection_paused():
                    self.set_annotations(batch, predictions)
            except Exception:
                yield from self._one_by_one(batch)
            else:
                yield from batch

    def _one_by_one(self, docs: Sequence[Doc]) -> Iterator[Doc]:
        """So that an error is laid to the Doc that caused it."""
        for doc in docs:
            try:
                self(doc)
            except Exception as error:
                self._error_handler(self.name, self, [doc], error)
            else:
                yield doc

    def set_error_handler(self, error_handler: Callable[..., Any]) -> None:
        self._error_handler = error_handler

    def get_error_handler(self) -> Callable[..., Any]:
        return self._error_handler


def _batches(docs: Iterable[Doc], most_docs: int, most_tokens: int) -> Iterator[list[Doc]]:
    batch, tokens = [], 0
    for doc in docs:
        batch.append(doc)
        tokens += len(doc)
        if tokens >= most_tokens or len(batch) >= most_docs:
            yield batch
            batch, tokens = [], 0
    if batch:
        yield batch
