"""spaCy loads this module for every pipeline, so the systems themselves are imported on use."""

import inspect
from importlib import import_module
from typing import Any

from spacy.language import Language
from spacy.util import registry

# What configs can name as `@misc = "spacy_mln.NAME.v1"`, by the module that defines it.
_PARTS = {
    "pairs": "PairClassifier",
    "huang.network": "PairNetwork",
    "bart.ranking": "Ranker",
    "chen.methods": "Likelihood VotedPerceptron CrfSuite",
    "learners.decision_tree": "DecisionTree",
    "learners.ripper": "Ripper",
    "learners.linear": "MaxEnt Svm",
    "learners.instances": "KernelSvm MemoryBased",
    "kernels": "SubsetTree PartialTree Subsequence Linear Polynomial",
}


class _Part:
    """Stands for a class. Configs are checked against its signature, which is when it gets imported."""

    def __init__(self, module: str, name: str) -> None:
        self._module, self.__name__ = f"spacy_mln.papers.{module}", name

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(getattr(import_module(self._module), self.__name__))

    def __call__(self, **settings: Any) -> Any:
        return getattr(import_module(self._module), self.__name__)(**settings)


for _module, _names in _PARTS.items():
    for _name in _names.split():
        registry.misc.register(f"spacy_mln.{_name}.v1", func=_Part(_module, _name))


@registry.misc("spacy_mln.Sum.v1")
def make_sum(*parts: Any) -> Any:
    from spacy_mln.papers.kernels import Sum

    return Sum(parts)


@registry.misc("spacy_mln.Product.v1")
def make_product(*parts: Any) -> Any:
    from spacy_mln.papers.kernels import Product

    return Product(parts)


@Language.factory(
    "papers_coref",
    assigns=["doc.spans"],
    default_config={"mentions": None, "thesaurus": None},
    default_score_weights={"coref_muc_f": 1.0, "coref_conll_f": 0.0},
)
def make_resolver(nlp: Language, name: str, system: Any, mentions: str | None, thesaurus: str | None) -> Any:
    from spacy_mln.papers.resolver import Resolver

    return Resolver(nlp, name, system, mentions, thesaurus)


@Language.factory("papers_tagger", assigns=["doc.ents"], default_score_weights={"ents_f": 1.0})
def make_tagger(nlp: Language, name: str, rules: list[str], method: Any) -> Any:
    from spacy_mln.papers.chen.tagger import Tagger

    return Tagger(nlp, name, rules, method)


@Language.factory(
    "papers_expletive",
    assigns=["doc.spans"],
    default_config={"most_instances": 4000},
    default_score_weights={"expletives_f": 1.0},
)
def make_expletive(nlp: Language, name: str, learner: Any, most_instances: int) -> Any:
    from spacy_mln.papers.bart.detector import Detector
    from spacy_mln.papers.bart.expletives import ExpletiveTask

    return Detector(nlp, name, ExpletiveTask(), learner, most_instances)


@Language.factory(
    "papers_binding",
    assigns=["doc.spans"],
    default_config={"most_instances": 4000},
    default_score_weights={"binding_accuracy": 1.0},
)
def make_binding(nlp: Language, name: str, learner: Any, most_instances: int) -> Any:
    from spacy_mln.papers.bart.binding import BindingTask
    from spacy_mln.papers.bart.detector import Detector

    return Detector(nlp, name, BindingTask(), learner, most_instances)
