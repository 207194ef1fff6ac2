"""Dependency parses as trees for the kernels. A word is a node named for its relation.

Its children are its dependents and, in its own place among them, its tag over its lemma.
"""

from collections.abc import Callable, Mapping

from spacy.tokens import Token

from spacy_mln.papers.kernels import Tree

DEEPEST = 60  # deeper words are left out, as only a broken parse has them


def lemma(token: Token) -> str:
    return token.lemma_.lower() if token.lemma_ and token.pos_ != "PRON" else token.lower_


def tree_of(
    root: Token, marks: Mapping[int, str], kept: Callable[[Token], bool] = lambda token: True, depth: int = 0
) -> Tree:
    """A mark, by token index, goes on the word's node. Pruning drops the words that are not `kept`."""

    def below(tokens: list[Token]) -> list[Tree]:
        return [tree_of(token, marks, kept, depth + 1) for token in tokens if kept(token) and depth < DEEPEST]

    word = [root.tag_ or root.pos_, lemma(root)]
    return [root.dep_ + marks.get(root.i, ""), *below(list(root.lefts)), word, *below(list(root.rights))]


def path_up(token: Token) -> list[Token]:
    return [token, *token.ancestors]


def word_at(token: Token, offset: int) -> Token | None:
    """The token so far away, if it is in the same sentence."""
    sentence = token.sent
    return token.doc[token.i + offset] if sentence.start <= token.i + offset < sentence.end else None
