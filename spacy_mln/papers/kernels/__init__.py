"""Kernels on instances that have several views: trees, sequences of symbols, and sets of features.

A kernel is any function from two lists of instances to their matrix. Ours also combine with + and *.
"""

from spacy_mln.papers.kernels.algebra import Instance, Kernel, KernelFunction, Product, Sum
from spacy_mln.papers.kernels.structures import PartialTree, Subsequence, SubsetTree, Tree
from spacy_mln.papers.kernels.vectors import Linear, Polynomial

__all__ = [
    "Instance",
    "Kernel",
    "KernelFunction",
    "Linear",
    "PartialTree",
    "Polynomial",
    "Product",
    "Subsequence",
    "SubsetTree",
    "Sum",
    "Tree",
]
