"""What both components do for spaCy: hold a model, train it, and save it."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_mln.components.annotator import Annotator
from spacy_mln.components.upstream import Passes, after_earlier_components, whole_corpus
from spacy_mln.engine.lifted.export import export
from spacy_mln.errors import MlnError
from spacy_mln.evidence.batch import Batch
from spacy_mln.files import write_files
from spacy_mln.lang.registry import find_plugin
from spacy_mln.models.model import Model
from spacy_mln.models.storage import Stored
from spacy_mln.models.user_rules import MissingFile, UserRules

TIERS = ("fast", "accurate")
ACCURATE_BATCH_TOKENS = 12_000  # no more than the encoder's reader remembers for the next component
OwnModel = TypeVar("OwnModel", bound=Model)


class Options(NamedTuple):
    rules: str
    evidence: dict[str, Any]
    language: str | None
    rule_files: str | None
    aliases: str | None = None
    tier: str = "fast"
    encoder: str | None = None


class Trainer(Protocol):
    def update(self, examples: Sequence[Example]) -> float: ...

    def publish(self) -> None: ...


class Component(Annotator, Generic[OwnModel]):
    is_trainable = True
    model = None  # spaCy expects a Thinc model here, and leaves the optimiser alone without one
    _model_class: type[OwnModel]

    def __init__(self, nlp: Language, name: str, options: Options) -> None:
        if options.tier not in TIERS:
            raise MlnError(f'tier must be "fast" or "accurate", not {options.tier!r}')
        if options.encoder and options.tier == "fast":
            raise MlnError('`encoder` is an option of the accurate tier: set tier = "accurate" as well')
        self.name, self.vocab = name, nlp.vocab
        self._options, self._language = options, str(nlp.lang)
        self._model: OwnModel | None = None
        self._stored: Stored | None = None
        self._trainer: Trainer | None = None
        if options.tier == "accurate":
            self._batch_tokens = ACCURATE_BATCH_TOKENS
        # A pipeline that is being loaded brings its own files, and so may one that gets `from_bytes` next.
        if name not in nlp._meta.get("components", ()):
            with suppress(MissingFile):
                self._ready()

    def _build(self, stored: Stored | None, origin: str) -> OwnModel:
        options = self._options
        plugin = find_plugin(
            options.language or (stored.settings.get("language") if stored else None), self._language
        )
        if stored and (tier := stored.settings.get("tier", "fast")) != options.tier:
            raise MlnError(
                f"{origin} was saved in the {tier} tier, and has no weights for the {options.tier} one"
            )
        if options.tier == "accurate":
            from spacy_mln.lang.accurate.plugins import accurate

            plugin = accurate(plugin)
        if self._model_class.WORDS_ONLY:
            # The flat tagger reads words alone, in every language.
            plugin = replace(plugin, requires={})
        own_files = dict(stored.settings.get("own_files", {})) if stored else {}
        user_rules = UserRules(options.rules, options.evidence, own_files, options.aliases)
        if stored:
            return self._model_class(
                self._language, plugin, stored.files, user_rules, origin, options.encoder
            )
        folder = Path(options.rule_files) if options.rule_files else None
        if folder and not folder.is_dir():
            raise MissingFile(f"rule_files: {folder} is not a folder")
        files = self._model_class.gather(plugin, folder)
        return self._model_class(
            self._language, plugin, files, user_rules, str(folder or plugin.folders[0]), options.encoder
        )

    def _ready(self) -> OwnModel:
        """The model, with all that training has taught it so far."""
        if self._model is None:
            self._model, self._stored = self._build(self._stored, self.name), None
        if self._trainer is not None:
            self._trainer.publish()
        return self._model

    @property
    def has_weights(self) -> bool:
        model = self._ready()
        deciding = [stage for stage in model.rulebook.stages if stage.gives]
        return all(map(model.is_trained, deciding)) and (not model.encoding or model.encoding.fits_encoder())

    @abstractmethod
    def _new_trainer(self) -> Trainer: ...

    @abstractmethod
    def _prepare(self, batch: Batch) -> None:
        """Hand the component's settings to a batch."""

    @contextmanager
    def _reading(self, docs: Sequence[Doc]) -> Iterator[tuple[OwnModel, Batch]]:
        model = self._ready()
        with model.reading(docs) as batch:
            self._prepare(batch)
            yield model, batch

    def _corpus(self, get_examples: Callable[[], Iterable[Example]], nlp: Language | None) -> Passes:
        """All the training examples, after the earlier components if the plugin reads what they set."""
        corpus = whole_corpus(get_examples, nlp)
        if self._ready().plugin.requires:
            return Passes(lambda: after_earlier_components(self, corpus(), nlp))
        return Passes(corpus)

    def update(
        self,
        examples: Iterable[Example],
        *,
        drop: float = 0.0,
        sgd: Any = None,
        losses: dict[str, float] | None = None,
    ) -> dict[str, float]:
        """`drop` and `sgd` are for Thinc models; ours take their settings in `initialize`."""
        if self._trainer is None:
            self._trainer = self._new_trainer()
        losses = {} if losses is None else losses
        losses[self.name] = losses.get(self.name, 0.0) + self._trainer.update(list(examples))
        return losses

    def export(self, doc: Doc, folder: Path | str) -> list[Path]:
        """Write STAGE.mln and STAGE.db for each stage that has something to decide in this Doc."""
        texts = {}
        with self._reading([doc]) as (model, batch):
            for stage in model.decided_stages(batch):
                texts[f"{stage.name}.mln"], texts[f"{stage.name}.db"] = export(model.network(stage), batch)
        write_files(Path(folder), {name: text.encode() for name, text in texts.items()})
        return [Path(folder, name) for name in texts]

    def dump_weights(self) -> Iterator[str]:
        """Every learned weight before its formula, a line each."""
        model = self._ready()
        for network in model.networks.values():
            yield from network.weights.lines(network.formulas, model.vocabulary)

    def _store(self) -> Stored:
        model = self._ready()
        settings = {"language": model.plugin.name, "own_files": model.user_rules.files}
        return Stored(model.files(), settings | ({"tier": "accurate"} if model.encoding else {}))

    def _restore(self, stored: Stored, origin: str) -> Self:
        try:
            self._model, self._trainer = self._build(stored, origin), None
        except MlnError as error:
            if origin not in str(error):
                error.args = (f"{origin}: {error}",)
            raise
        return self

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_stored": self._store(), "_model": None, "_trainer": None}
