"""Entity tagging and coreference for spaCy with Markov logic networks."""
