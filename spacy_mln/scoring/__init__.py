"""Coreference metrics."""

from spacy_mln.scoring.documents import count_docs, score_docs
from spacy_mln.scoring.gap import score_gap
from spacy_mln.scoring.links import score_links
from spacy_mln.scoring.metrics import PRF, score_chains, summarise
from spacy_mln.scoring.resampling import intervals, paired_test

__all__ = [
    "PRF",
    "count_docs",
    "intervals",
    "paired_test",
    "score_chains",
    "score_docs",
    "score_gap",
    "score_links",
    "summarise",
]
