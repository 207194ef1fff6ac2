"""Readers and writers of annotated corpora."""

from spacy_mln.corpora.reader import read_docs

__all__ = ["read_docs"]
