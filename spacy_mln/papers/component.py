"""The papers' components learn all at once, in `initialize`, and keep what they learn as one state."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Self

import numpy as np
from spacy.language import Language
from spacy.training import Example

from spacy_mln.components.annotator import Annotator
from spacy_mln.components.upstream import after_earlier_components
from spacy_mln.engine.lifted.weights import pack, unpack
from spacy_mln.errors import MlnError
from spacy_mln.models.storage import Stored

FORMAT = 1
MODEL = "model.npz"
State = dict[str, Any]  # arrays, further states, and whatever JSON holds


class BatchTrained(Annotator):
    def __init__(self, nlp: Language, name: str) -> None:
        self.name, self.language = name, nlp.lang
        self.state: State | None = None

    @abstractmethod
    def learn(self, examples: Sequence[Example]) -> State: ...

    def load(self, state: State) -> Self:
        self.state = state
        return self

    def trained(self) -> State:
        if self.state is None:
            raise MlnError(
                f"{self.name} is not trained: run `spacy train` on a config in configs/papers, "
                "or give nlp.initialize annotated examples"
            )
        return self.state

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        self.load(self.learn(list(after_earlier_components(self, get_examples(), nlp))))

    def __getstate__(self) -> dict[str, Any]:
        """The functions that `load` makes cannot be pickled, so they are made again."""
        return {name: value for name, value in self.__dict__.items() if not callable(value)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        self.__dict__.update(attributes)
        if self.state is not None:
            self.load(self.state)

    def _store(self) -> Stored:
        arrays: dict[str, np.ndarray] = {}

        def plain(value: Any) -> Any:
            if isinstance(value, np.ndarray):
                arrays[key := f"array{len(arrays)}"] = value
                return {"@array": key}
            return {key: plain(each) for key, each in value.items()} if isinstance(value, dict) else value

        header = {"format": FORMAT, "state": plain(self.state)}
        return Stored({MODEL: pack(header, **arrays)}, {})

    def _restore(self, stored: Stored, origin: str) -> Self:
        header, arrays = unpack(stored.files.get(MODEL, b""), f"{origin}/{MODEL}", FORMAT)

        def filled(value: Any) -> Any:
            if not isinstance(value, dict):
                return value
            return (
                arrays[value["@array"]] if "@array" in value else {key: filled(value[key]) for key in value}
            )

        return self if header["state"] is None else self.load(filled(header["state"]))


def check_choice(setting: str, value: str, choices: Iterable[str]) -> str:
    if value not in choices:
        raise MlnError(f"{setting} must be one of {', '.join(choices)}, not {value!r}")
    return value
