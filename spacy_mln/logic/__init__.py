"""The rule language and its files."""
