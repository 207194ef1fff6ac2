"""Versley's BART (2009): pair classifiers, rankers, metric tuning, and classifiers on parse trees."""
