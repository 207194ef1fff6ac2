"""Writes chains into `doc.spans`."""

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING

from spacy.tokens import Doc

from spacy_mln.coref.results.grouping import GroupMaker
from spacy_mln.coref.results.notes import notes_key, notes_of
from spacy_mln.coref.results.watching import mark_resolved, watch
from spacy_mln.corpora.chains import chain_keys

if TYPE_CHECKING:
    from spacy_mln.coref.chains import Chain


def store_chains(
    doc: Doc, prefix: str, chains: Sequence["Chain"], language: str, format_1: bool = False
) -> None:
    """A pipeline that was saved in format 1 keeps the results that it gave then."""
    groups = doc.spans.data
    for key in (*chain_keys(doc, prefix), notes_key(prefix)) if groups else ():
        groups.pop(key, None)
    if not chains:
        watch(doc)
        return
    noted, make_group = [], GroupMaker(doc)
    for number, (starts, ends, scores, kinds, heads, main) in enumerate(chains, 1):
        key = f"{prefix}_{number}"
        attrs = {"scores": scores, "kinds": kinds, "heads": heads, "main": main, "language": language}
        if not format_1:
            attrs["format"] = 2
            noted.append((starts, attrs))
        # The writers and the scorer turn a span with this label into an empty node.
        labels = ["zero" if kind == "Zero" else "" for kind in kinds] if "Zero" in kinds else repeat("")
        groups[key] = make_group(key, zip(starts, ends, labels, repeat("")), attrs)
    if noted:
        groups[notes_key(prefix)] = notes_of(make_group, prefix, noted)
    watch(doc)
    mark_resolved(doc)
