"""Passages that stand alone: each names the entities that it takes over from the text before it."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.tokens import Doc, Span

from spacy_mln.coref.results.clusters import NAMING, described_clusters, main_kind
from spacy_mln.coref.results.cuts import rank_cuts
from spacy_mln.coref.results.entities import ALIASES, Entity, entities
from spacy_mln.coref.results.rewriting import GLOSS, PRONOUNS, Rewriter, Target, find_targets
from spacy_mln.errors import MlnError
from spacy_mln.markup.spans import shown_text

MAX_CHARS = 800


@dataclass(frozen=True)
class Chunk:
    """`text` is `doc.text[start:end]` with names put in."""

    text: str
    start: int
    end: int
    entities: list[Entity]

    def __hash__(self) -> int:
        return hash((self.text, self.start))


def chunks(
    doc: Doc, max_chars: int = MAX_CHARS, *, min_probability: float | None = None, prefix: str | None = None
) -> list[Chunk]:
    """No text is longer than `max_chars`. A reference less likely than `min_probability` gets no name."""
    if not isinstance(max_chars, int | np.integer) or max_chars < 1:
        raise MlnError(f"max_chars must be a whole number above 0, not {max_chars!r}")
    records = entities(doc, prefix=prefix)
    mentions = sorted(
        (span.start_char, number) for number, each in enumerate(records) for span in each.mentions
    )

    def mentioned(start: int, end: int) -> list[Entity]:
        inside = mentions[bisect_left(mentions, (start,)) : bisect_left(mentions, (end,))]
        return [records[number] for number in dict.fromkeys(number for _, number in inside)]

    passages = _passages(doc, max_chars, _Namer(doc, min_probability, prefix)) if len(doc) else ()
    return [Chunk(text, start, end, mentioned(start, end)) for text, start, end in passages]


def _passages(doc: Doc, max_chars: int, namer: "_Namer") -> Iterator[tuple[str, int, int]]:
    starts, lengths, is_space = doc.to_array([IDX, LENGTH, IS_SPACE]).T.astype(int)
    words = np.flatnonzero(is_space == 0)
    ends = (starts + lengths)[words].tolist()
    # ranks[n] is for a cut after words[n], wherever in the white space that follows.
    ranks = np.maximum.reduceat(rank_cuts(doc), words + 1) if len(words) else words
    first = 0
    while first < len(words):
        start = int(starts[words[first]])
        stop = bisect_right(ends, start + max_chars)
        while stop > first:
            last = stop - 1 - int(np.argmax(ranks[first:stop][::-1]))
            if len(text := namer.named(doc[words[first] : words[last] + 1])) <= max_chars:
                yield text, start, ends[last]
                break
            stop = last
        else:  # one token is too long, or its name is
            last, word = first, doc[words[first]].text
            for cut in range(0, len(word), max_chars):
                yield word[cut : cut + max_chars], start + cut, min(start + cut + max_chars, ends[last])
        first = last + 1


class _Namer:
    def __init__(self, doc: Doc, min_probability: float | None, prefix: str | None) -> None:
        self._introduced: dict[int, int] = {}  # where each chain first has a name or a description
        self._heads: dict[tuple[int, int], int] = {}
        self._has_name: set[int] = set()
        aliases = {word.i: span.id_ for span in doc.spans.get(ALIASES, ()) if span.id for word in span}
        listed: dict[int, str] = {}
        for group, cluster in described_clusters(doc, prefix):
            for span, kind, head in zip(cluster, group.attrs["kinds"], group.attrs["heads"], strict=True):
                self._heads[span.start, span.end] = span.start + head
                if kind in NAMING:
                    self._introduced.setdefault(cluster.i, span.start)
                if kind in ("Name", "Noun") and span.start + head in aliases:
                    listed.setdefault(cluster.i, aliases[span.start + head])
            if main_kind(group) == "Name" or cluster.i in listed:
                self._has_name.add(cluster.i)
        self._targets = [
            target._replace(listed_name=listed.get(target.cluster.i, ""))
            for target in sorted(
                find_targets(doc, prefix, min_probability),
                key=lambda each: (each.mention.start, -each.mention.end),
            )
        ]
        self._starts = [each.mention.start for each in self._targets]
        self._rewriter = Rewriter(
            doc, {each.mention.start: each for each in self._targets if each.usage in PRONOUNS}
        )

    def named(self, passage: Span) -> str:
        chosen, settled = dict[int, Target](), set[int]()
        inside = slice(bisect_left(self._starts, passage.start), bisect_left(self._starts, passage.end))
        for target in self._targets[inside]:
            number = target.cluster.i
            if (
                number in settled
                or self._introduced[number] >= passage.start
                or passage.start <= target.name.start < target.mention.start
                or not (name := self._rewriter.name(target))
            ):
                continue
            if target.usage in NAMING and (number not in self._has_name or _says(target, name)):
                settled.add(number)
            elif target.usage in (*NAMING, *PRONOUNS):
                target = self._fitted(target)
                if target.mention.end <= passage.end and self._rewriter.replacement(target):
                    chosen.setdefault(target.mention.start, target)
                    settled.add(number)
        return self._rewriter.rewrite(passage, chosen).text.rstrip()

    def _fitted(self, target: Target) -> Target:
        """The name replaces "she", "Brandt" and "the company". It follows a phrase that says more."""
        mention = target.mention
        if target.usage in PRONOUNS:
            return target
        head = self._heads[mention.start, mention.end] - mention.start
        while head + 1 < len(mention) and mention[head + 1].text[0].isupper():
            head += 1
        words = mention[: head + 1]
        is_plain = len(words) == 1 or (len(words) == 2 and (words.start, words.start + 1) not in self._heads)
        if is_plain and len(mention) - len(words) <= mention[-1].text.startswith(("'", "’")):
            return target
        return target._replace(mention=mention if target.usage == "Coordination" else words[-1:], usage=GLOSS)


def _says(target: Target, name: str) -> bool:
    """Whether a mention holds the name already, or is a fuller one."""
    mention, text = target.mention, shown_text(target.mention)
    is_fuller = len(text) >= len(name) and not mention[0].is_stop and all(word.is_title for word in mention)
    return is_fuller or name.casefold() in text.casefold()
