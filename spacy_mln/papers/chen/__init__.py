"""J. Chen's thesis: entity tagging with Markov logic, beside a conditional random field."""
