"""Inference and weight learning for rule files."""
