"""The resolver: mentions, then antecedent probabilities, then correlation clustering."""

import numpy as np

from spacy_mln.coref import aliases, detection
from spacy_mln.coref.calibration import calibrated, needed_certainty
from spacy_mln.coref.chains import Chain, chains_of_entities
from spacy_mln.coref.clustering.entities import Antecedents, Entities, Nudges, find_entities
from spacy_mln.coref.links import constraints_of, nudges_of
from spacy_mln.coref.stages import ANTECEDENTS, CLUSTERS, COREF_STAGES, HEADS
from spacy_mln.engine.lifted.network import Scorer
from spacy_mln.engine.lifted.pairs import PairRules
from spacy_mln.engine.lifted.planning import atoms_of
from spacy_mln.engine.lifted.problems import Rows
from spacy_mln.engine.lifted.weights import Weights
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.declarations import Observer
from spacy_mln.lang.base import decisions
from spacy_mln.logic.spelling import unspell
from spacy_mln.logic.syntax import Constant
from spacy_mln.models.model import Model
from spacy_mln.models.observing import Functions
from spacy_mln.models.stages import Stage

WINDOW = 200  # mentions that are clustered together
antecedents: Observer[Antecedents] = detection.observers.declare("antecedents")


class CorefModel(Model):
    STAGES = COREF_STAGES
    OBSERVERS = detection.observers
    NETWORK = "coref.safetensors"
    OWN_ITEM = "mention"

    def own_observers(self) -> Functions:
        formulas = (formula for own in self.rulebook.own_formulas.values() for formula in own)
        terms = (
            atom.arguments[1]
            for each in formulas
            for atom in atoms_of(each.expression)
            if atom.predicate == "Text"
        )
        texts = frozenset(unspell(term.name) for term in terms if isinstance(term, Constant))
        return {
            aliases.table.name: lambda batch: self.user_rules.alias_table,
            detection.named_texts.name: lambda batch: texts,
            decisions.head_types.name: lambda batch: self.network(HEADS).label_names,
        }

    def plan(self, stage: Stage, weights: Weights) -> Scorer | None:
        if stage == CLUSTERS:
            return PairRules(self.rulebook.formulas[stage], stage.query, self.joiner, weights)
        return super().plan(stage, weights)

    @property
    def pair_rules(self) -> PairRules:
        rules = self.networks[CLUSTERS]
        assert isinstance(rules, PairRules)
        return rules

    def nudged_pairs(self, batch: Batch) -> Rows:
        return self.pair_rules.soft_rows(batch, batch.mentions.documents, batch.candidates)

    def cluster(self, batch: Batch, threshold: float, nudges: Nudges | None = None) -> Entities:
        constraints = constraints_of(self.pair_rules, self.rulebook.own_formulas[CLUSTERS], batch)
        if nudges is None:
            rows = self.nudged_pairs(batch)
            nudges, _ = nudges_of(rows, self.pair_rules.scores(batch, [rows])[0][:, 0], len(batch.mentions))
        found = find_entities(
            antecedents(batch),
            batch.mentions.bounds,
            constraints,
            nudges,
            needed_certainty(batch, threshold),
            WINDOW,
        )
        linked = np.bincount(found.roots)[found.roots] > 1
        return found._replace(probabilities=calibrated(batch, found.probabilities, linked))

    def resolve(self, batch: Batch, threshold: float, singletons: bool) -> list[list[Chain]]:
        """Each Doc's chains, in the order of their first mentions."""
        self.network(ANTECEDENTS)
        if not detection.has_mentions(batch):
            return self._with_names(batch, [[] for _ in batch.docs], np.zeros(0, int))
        (roots, scores, _), heads = self.cluster(batch, threshold), batch.mentions.head
        kept = np.bincount(roots, minlength=len(roots))[roots] > 1
        if singletons and detection.mentions_key(batch) is None and HEADS in self.networks:
            kept |= (
                decisions.head_certainty(batch)[heads] > batch.settings.limits["least_singleton_certainty"]
            )
            kept |= np.isin(heads, detection.named(batch).head)
            kept[aliases.mentions(batch)] = True
        elif singletons:
            kept[:] = True
        return self._with_names(batch, chains_of_entities(batch, np.flatnonzero(kept), roots, scores), roots)

    def _with_names(self, batch: Batch, chains: list[list[Chain]], roots: np.ndarray) -> list[list[Chain]]:
        if aliases.table(batch) is None:
            return chains
        return list(map(aliases.ListedChains, chains, aliases.found_in_docs(batch, roots)))
