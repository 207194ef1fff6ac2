"""Coreference metrics."""

from spacy_mln.scoring.metrics import PRF, score_chains

__all__ = ["PRF", "score_chains"]
