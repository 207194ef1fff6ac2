"""The systems of Huang et al. (2009), Chen's thesis and BART, as spaCy components. See docs/papers.md."""
