"""From a `Doc` to evidence, with a folder for each language's rule files, word lists and weights."""
