"""Reads the notation that README.md describes. python -m scripts.texts.notation FILE... checks files."""

import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

_MARK = re.compile(r"(\{\w*\||[{}^\]]|\[[POL]:)")
_LINK_IN_NAME = re.compile(" (of|for|on) ")
_LABELS = {"[P:": "PER", "[O:": "ORG", "[L:": "LOC"}


@dataclass
class Mention:
    """Characters of the text. `head` is the one after its head word."""

    key: str
    start: int
    end: int = 0
    head: int = 0


@dataclass
class MarkedText:
    name: str
    text: str = ""
    mentions: list[Mention] = field(default_factory=list)
    names: list[tuple[int, int, str]] = field(default_factory=list)


def _default_head(marked: MarkedText, start: int) -> int:
    """The last word so far; but "Bank" in "the Bank of Ghana", as the English corpora have it."""
    taken = {other.head for other in marked.mentions}
    for first, last, _ in marked.names[-1:]:
        link = _LINK_IN_NAME.search(marked.text, first, last)
        if link and first >= start and len(marked.text) - last <= len("'s") and link.start() not in taken:
            return link.start()
    return len(marked.text)


def parse(name: str, body: str) -> MarkedText:
    marked, opened = MarkedText(name), list[Mention]()
    named: tuple[int, str] | None = None

    def fault(problem: str) -> ValueError:
        return ValueError(f"{name}: {problem}, after {marked.text[-50:]!r}")

    for piece in _MARK.split(body):
        here = len(marked.text)
        if piece == "{" or (piece in ("}", "^") and not opened) or (piece in _LABELS and named):
            raise fault(f"{piece} is out of place")
        if piece.startswith("{"):
            opened.append(Mention(piece[1:-1], here))
        elif piece == "^":
            opened[-1].head = here
        elif piece == "}":
            mention = opened.pop()
            mention.end, mention.head = here, mention.head or _default_head(marked, mention.start)
            if any(other.head == mention.head for other in marked.mentions):
                raise fault("two mentions share a head, so the outer one needs a ^")
            marked.mentions.append(mention)
        elif piece in _LABELS:
            named = here, _LABELS[piece]
        elif piece == "]" and named:
            marked.names.append((named[0], here, named[1]))
            named = None
        else:
            marked.text += piece
    if opened or named:
        raise fault("a mention or a name is not closed")
    return marked


def read_texts(path: Path) -> Iterator[MarkedText]:
    bodies = re.split(r"^==\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE)[1:]
    for number, body in enumerate(bodies, 1):
        yield parse(f"{path.parent.name}/{path.stem}-{number}", body.strip("\n"))


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        texts = list(read_texts(Path(argument)))
        keys = Counter((text.name, mention.key) for text in texts for mention in text.mentions if mention.key)
        linked = sum(count for count in keys.values() if count > 1)
        characters = sum(len(text.text) for text in texts)
        print(f"{argument}: {len(texts)} texts, {characters} characters, {linked} linked mentions")
