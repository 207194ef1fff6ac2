"""Annotated Docs as one self-contained HTML page."""

from spacy_mln.viewer.page import Page, render

__all__ = ["Page", "render"]
