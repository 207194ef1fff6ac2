"""The registry of language plugins.

Other packages add to it through the `spacy_mln_languages` entry points.
"""

from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

import catalogue

from spacy_mln.errors import MlnError

if TYPE_CHECKING:
    from spacy_mln.lang.plugin import Plugin

languages = catalogue.create("spacy_mln", "languages", entry_points=True)
ANY_LANGUAGE = "ud"
_BUILT_IN = {
    "de": ("de", "german"),
    "en": ("en", "english"),
    "it": ("it", "italian"),
    "zh": ("zh", "chinese"),
    ANY_LANGUAGE: ("ud", "universal"),
    "ud_untagged": ("ud", "untagged"),
    "ud_tagged": ("ud", "tagged"),
    "ud_parsed": ("ud", "parsed"),
}


def _built_in(package: str, function: str) -> "Plugin":
    return getattr(import_module(f"spacy_mln.lang.{package}"), function)()


for _name, _home in _BUILT_IN.items():
    languages.register(_name, func=partial(_built_in, *_home))


def find_plugin(name: str | None, language: str) -> "Plugin":
    """The named plugin; else the language's own; else the one for any language."""
    if name is None:
        name = language if language in languages else ANY_LANGUAGE
    if name not in languages:
        raise MlnError(
            f"There is no language plugin '{name}'; there are {', '.join(sorted(languages.get_all()))}"
        )
    return languages.get(name)()
