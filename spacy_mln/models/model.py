"""What the entity tagger and the resolver share: their files, their networks, and batches of evidence."""

import threading
import warnings
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

from spacy.tokens import Doc
from spacy.util import get_lang_class

from spacy_mln.engine.lifted.joins import Joiner
from spacy_mln.engine.lifted.labels import LabelSet
from spacy_mln.engine.lifted.network import LiftedNetwork, Scorer
from spacy_mln.engine.lifted.observations import Schema, Vocabulary
from spacy_mln.engine.lifted.weights import Weights
from spacy_mln.errors import MlnError
from spacy_mln.evidence import frugal
from spacy_mln.evidence.batch import Batch, Sources
from spacy_mln.evidence.declarations import Observers, by_name
from spacy_mln.evidence.definitions import ITEM_SORTS
from spacy_mln.evidence.lexicon import Lexicon
from spacy_mln.evidence.settings import Settings
from spacy_mln.evidence.words import WordTable
from spacy_mln.lang.base.phrases import possible_columns
from spacy_mln.lang.plugin import Plugin
from spacy_mln.logic.spelling import unspell
from spacy_mln.memory import collection_paused
from spacy_mln.models.encoding import Encoding
from spacy_mln.models.observing import SETTINGS_FILE, Functions, observer_functions, stored_settings
from spacy_mln.models.own_names import declared_in, replaceable, set_apart
from spacy_mln.models.rulebook import LEXICON, PREDICATES, Rulebook, gather, predicates_file
from spacy_mln.models.stages import Stage
from spacy_mln.models.user_rules import UserRules

MOST_WORDS = 150_000  # past this many remembered words, start afresh, so that a long run keeps its size


class Model:
    STAGES: ClassVar[Sequence[Stage]]
    OBSERVERS: ClassVar[Observers]  # beside its language's
    WORDS_ONLY: ClassVar[bool] = False  # whether its rules see only the groups that are `for_tagger`
    NETWORK: ClassVar[str] = ""  # the file of the accurate tier's network
    OWN_ITEM: ClassVar[str]  # what the user's own predicates speak of, unless declared otherwise

    @classmethod
    def gather(cls, plugin: Plugin, own_folder: Path | None = None) -> dict[str, bytes]:
        """The files of a new model. Those in `own_folder` hide the plugin's."""
        settings = Settings.read(plugin.folders).with_certainty(plugin.least_certainty)
        settings = settings.updated_from(own_folder) if own_folder else settings
        groups = [each for each in plugin.groups if each.for_tagger or not cls.WORDS_ONLY]
        declared = predicates_file(
            each for each in (*groups, cls.OBSERVERS) if each.version <= settings.version
        )
        taken = declared_in(declared.decode()) - replaceable(plugin)
        files = gather([*filter(None, [own_folder]), *plugin.folders], cls.STAGES, cls.NETWORK, taken)
        return files | {PREDICATES: declared, SETTINGS_FILE: settings.to_bytes()}

    def __init__(
        self,
        language: str,
        plugin: Plugin,
        files: Mapping[str, bytes],
        user_rules: UserRules,
        origin: str,
        encoder: str | None = None,
    ) -> None:
        """`origin` is where the files came from, for error messages."""
        plugin, self.own_names = set_apart(plugin, self.OBSERVERS)
        self.plugin, self.origin, self.language = plugin, origin, language
        self.user_rules = user_rules
        self._files = dict(files)
        self.is_format_1 = SETTINGS_FILE not in files
        observed = by_name((*plugin.groups, self.OBSERVERS))
        self.rulebook = Rulebook(files, self.STAGES, user_rules, self.OWN_ITEM, observed, self.own_names)
        self.vocabulary = Vocabulary()
        schema = Schema(
            ITEM_SORTS,
            inverses={"Next": "Previous", "Previous": "Next"},
            phrases=frozenset({"Text", "Matches"}),
        )
        self.joiner = Joiner(self.rulebook.predicates, schema, self.vocabulary)
        self.settings = stored_settings(plugin, files)
        of_words, observers = observer_functions(plugin, (*plugin.groups, self.OBSERVERS), self.settings)
        observers |= {
            stage.gives: partial(self._decide, stage) for stage in self.rulebook.stages if stage.gives
        }
        self.encoding = None
        if plugin.encoder:
            self.encoding = encoding = Encoding(
                self.NETWORK, files.get(self.NETWORK), origin, encoder, plugin.encoder
            )
            observers |= {"network": lambda batch: encoding.network(), "reader": lambda batch: encoding.read}
        self._own_evidence = user_rules.observers()
        observers |= self.own_observers() | self._own_evidence
        self.lexicon = lexicon = Lexicon.shared(files.get(LEXICON), f"{origin}/{LEXICON}")
        words = WordTable(of_words, lexicon, get_lang_class(language).Defaults.stop_words)
        possible, predicates = None if "Text" in plugin.replaced else possible_columns, self.joiner.predicates
        self._sources = Sources(
            observers, words, self.settings, plugin.find_heads, predicates, self.vocabulary, possible
        )
        # Tells this model's earlier results from those of another.
        self.checksum = zlib.crc32(
            b"".join([user_rules.rules.encode(), *(files[name] for name in sorted(files))])
        )
        self._turns = threading.Condition()
        self._readers: list[int] = []  # the threads that are reading
        self.networks: dict[Stage, Scorer] = {}
        for stage in self.rulebook.stages:
            weights = Weights()
            if stage.weights_file in files:
                weights = Weights.from_bytes(
                    files[stage.weights_file], self.vocabulary, f"{origin}/{stage.weights_file}"
                )
            if self.is_format_1:
                self._warn_of_lost_formulas(stage, weights)
            if (network := self.plan(stage, weights)) is not None:
                self.networks[stage] = network
        self._saved = {stage: network.weights for stage, network in self.networks.items()}
        self._kept_symbols: dict[str, int] | None = None

    def _warn_of_lost_formulas(self, stage: Stage, weights: Weights) -> None:
        """Format 1 has no checksums, so weights without a formula are the only sign of a cut rule file."""
        formulas = {formula.text for formula in self.rulebook.formulas[stage]}
        if lost := weights.by_formula.keys() - formulas:
            message = f"{self.origin}/{stage.rules_file} lacks {len(lost)} formulas that have weights."
            warnings.warn(f"{message} Unless you took them out, the file is cut short.", stacklevel=1)

    def own_observers(self) -> Functions:
        return {}

    def _decide(self, stage: Stage, batch: Batch) -> Any:
        return stage.decide(self.network(stage), batch)

    def plan(self, stage: Stage, weights: Weights) -> Scorer | None:
        value_type = self.joiner.predicates[stage.query].types[1]
        labels = None
        if value_type not in self.joiner.schema.item_types:
            labels = LabelSet(tuple(map(unspell, self.rulebook.types[stage][value_type])))
            if not labels.names:
                raise MlnError(
                    f"{stage.rules_file} must list the values of {stage.query}: {value_type} = {{...}}"
                )
        return LiftedNetwork(self.rulebook.formulas[stage], stage.query, self.joiner, weights, labels)

    def network(self, stage: Stage) -> LiftedNetwork:
        """For prediction, which needs weights."""
        if stage not in self.networks or not self.is_trained(stage):
            raise MlnError(
                f"There are no weights for {stage.rules_file} in the language '{self.language}'. "
                "Train them on an "
                "annotated corpus with `spacy train`, starting from a config in spacy-mln's configs folder "
                "(see docs/training.md), or add the component from a trained pipeline with `source=`. "
                'The accurate tier (tier = "accurate") has weights for any language. '
                f"They would be in {self.origin}/{stage.weights_file}"
            )
        return self.lifted(stage)

    def lifted(self, stage: Stage) -> LiftedNetwork:
        network = self.networks[stage]
        assert isinstance(network, LiftedNetwork)
        return network

    def is_trained(self, stage: Stage) -> bool:
        if stage not in self.networks:
            return False
        own, formulas = self.rulebook.own_formulas[stage], self.rulebook.formulas[stage]
        return bool(self.networks[stage].weights.by_formula) or all(
            each.hard or each.weight is not None or each in own for each in formulas
        )

    def decided_stages(self, batch: Batch) -> list[Stage]:
        """The stages that pick a value for at least one item of the batch."""
        stages = [stage for stage in self.rulebook.stages if stage.gives]
        return [stage for stage in stages if len(batch.tokens) and batch.size(self.network(stage).item_type)]

    def files(self) -> dict[str, bytes]:
        """Everything that makes up the model, by file name."""
        for stage, network in self.networks.items():
            if network.weights is not self._saved.get(stage):
                self._files[stage.weights_file] = network.weights.to_bytes(self.vocabulary)
                self._saved[stage] = network.weights
        if self.encoding and self.encoding.content:
            self._files[self.NETWORK] = self.encoding.content
        return dict(self._files)

    def batch(
        self,
        docs: Sequence[Doc],
        networks: Mapping[Stage, LiftedNetwork] | None = None,
        sparing: bool = False,
    ) -> Batch:
        """`networks` stand in for the model's own at those stages. `sparing` trades time for memory."""
        for doc in docs:
            for attribute, provider in self.plugin.requires.items():
                if not doc.has_annotation(attribute) and not all(token.is_space for token in doc):
                    raise MlnError(
                        f"The '{self.plugin.name}' plugin reads each token's {attribute}, and this "
                        f"Doc has none: put {provider} before this component"
                    )
        if sparing and not self.encoding and sum(map(len, docs)) >= frugal.FEWEST_TOKENS:
            lasting = [*(str(stage.gives) for stage in self.networks), *self._own_evidence]
            return frugal.FrugalBatch(docs, self._sources, lasting)
        if not networks:
            return Batch(docs, self._sources)
        others = {str(stage.gives): partial(stage.decide, network) for stage, network in networks.items()}
        return Batch(docs, replace(self._sources, observers={**self._sources.observers, **others}))

    def keep_symbols(self) -> None:
        """Training calls this: its weights may name any symbol met so far."""
        self._kept_symbols = None

    @contextmanager
    def reading(self, docs: Sequence[Doc]) -> Iterator[Batch]:
        """A batch whose symbols stay valid, whatever other threads do."""
        thread = threading.get_ident()
        with self._turns:
            if self._kept_symbols is None:
                with collection_paused():
                    for stage in filter(self.is_trained, self.networks):
                        self.networks[stage].freeze()
                self._kept_symbols = {name: len(symbols.names) for name, symbols in self.vocabulary.items()}
            while thread not in self._readers and self._is_crowded():
                if self._readers:
                    self._turns.wait()
                else:
                    self._sources.words.clear()
                    for name, symbols in self.vocabulary.items():
                        symbols.truncate(self._kept_symbols.get(name, 0))
            self._readers.append(thread)
        try:
            yield self.batch(docs, sparing=True)
        finally:
            with self._turns:
                self._readers.remove(thread)
                self._turns.notify_all()

    def _is_crowded(self) -> bool:
        kept = self._kept_symbols or {}
        added = [len(symbols.names) - kept.get(name, 0) for name, symbols in list(self.vocabulary.items())]
        return max(added, default=0) > MOST_WORDS
