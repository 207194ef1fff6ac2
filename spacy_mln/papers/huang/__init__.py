"""Huang, Zhang, Zhou and Chen (2009): coreference as one Markov logic network over all pairs."""
