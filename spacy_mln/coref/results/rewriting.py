"""Resolved text: third-person pronouns replaced by the name of their chain."""

from bisect import bisect_right
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from spacy.tokens import Doc, Span

from spacy_mln.coref.results.clusters import NAMING, Cluster, described_clusters, main_kind, plugin_of
from spacy_mln.coref.results.names import short_names
from spacy_mln.coref.results.prose import Prose

PRONOUNS = ("Pronoun", "Possessive")
GLOSS = "Gloss"  # the usage of words that stay, and get the name in brackets after them
_DEEPEST_NESTING = 3


class Replacement(NamedTuple):
    """Characters `start` to `end` of the original became `new_start` to `new_end` of the resolved text."""

    start: int
    end: int
    new_start: int
    new_end: int


@dataclass(frozen=True)
class ResolvedText:
    text: str
    replacements: list[Replacement]

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """The original's characters behind `text[start:end]`.

        Any part of a replacement gives the whole pronoun.
        """
        if not 0 <= start <= end <= len(self.text):
            raise IndexError(f"{start}:{end} lies outside the resolved text of {len(self.text)} characters")
        first = self._source(start)[0]
        return first, self._source(end - 1)[1] if end > start else first

    def _source(self, offset: int) -> tuple[int, int]:
        before = bisect_right(self.replacements, offset, key=lambda each: each.new_start)
        last = self.replacements[before - 1] if before else Replacement(0, 0, 0, 0)
        if offset < last.new_end:
            return last.start, last.end
        return last.end + offset - last.new_end, last.end + offset - last.new_end + 1


class Target(NamedTuple):
    """A mention, and the name that is to stand for it."""

    mention: Span
    usage: str
    cluster: Cluster
    name: Span
    keeps_capital: bool
    language: str
    listed_name: str = ""  # from the user's table, to be written in place of `name`


def resolve_text(
    doc: Doc,
    *,
    min_probability: float | None = None,
    replace: Callable[[Span, Cluster], bool] | None = None,
    prefix: str | None = None,
) -> ResolvedText:
    """`replace(mention, cluster)` chooses among all mentions; by default, third-person pronouns but
    reflexives.
    """
    chosen = (
        target
        for target in find_targets(doc, prefix, min_probability)
        if (replace(target.mention, target.cluster) if replace else target.usage in PRONOUNS)
    )
    targets = {target.mention.start: target for target in sorted(chosen, key=lambda each: len(each.mention))}
    return Rewriter(doc, targets).rewrite(doc[:], targets)


def find_targets(doc: Doc, prefix: str | None, min_probability: float | None) -> list[Target]:
    """Every mention that its chain's name could stand for, if its link is likely enough."""
    named = [
        (group, cluster) for group, cluster in described_clusters(doc, prefix) if main_kind(group) in NAMING
    ]
    targets = []
    for (group, cluster), name in zip(named, short_names(doc, named), strict=True):
        main, attrs = cluster.main, group.attrs
        keeps_capital = bool(attrs["main"][3]) or name.start > main.start
        # Format 1 did not calibrate its probabilities.
        usual = plugin_of(attrs["language"]).min_probability if "format" in attrs else 0
        least = usual if min_probability is None else min_probability
        targets += [
            Target(mention, usage, cluster, name, keeps_capital, attrs["language"])
            for mention, usage, score in zip(cluster, attrs["kinds"], attrs["scores"], strict=True)
            if score >= least and (mention.end <= main.start or mention.start >= main.end)
        ]
    return targets


class Rewriter:
    def __init__(self, doc: Doc, nested: Mapping[int, Target]) -> None:
        """`nested` are the targets to replace inside names, as in "his mother", by their first tokens."""
        self.prose, self._nested = Prose(doc), nested

    def rewrite(self, span: Span, targets: Mapping[int, Target], outer: tuple[int, ...] = ()) -> ResolvedText:
        """`outer` lists the clusters whose names this span is a part of."""
        text, copy = self.prose.text, self.prose.without_markup if outer else self.prose.verbatim
        pieces, replacements, length = [], [], 0
        done, stop = (
            (0, len(text)) if len(span) == len(span.doc) and not outer else (span.start_char, span.end_char)
        )
        for position in range(span.start, span.end):
            target = targets.get(position)
            if (
                target is None
                or target.mention.start_char < done
                or target.mention.end > span.end
                or target.cluster.i in outer
                or (found := self.replacement(target, outer)) is None
            ):
                continue
            name, end = found
            pieces += [copy(done, target.mention.start_char), name]
            length += len(pieces[-2]) + len(name)
            replacements.append(Replacement(target.mention.start_char, end, length - len(name), length))
            done = end
        return ResolvedText("".join([*pieces, copy(done, stop)]), replacements)

    def name(self, target: Target, outer: tuple[int, ...] = ()) -> str | None:
        """As it reads in the middle of a sentence. None if it cannot be copied."""
        if target.listed_name and self.prose.may_copy(target.listed_name):
            return target.listed_name
        nested = self._nested if len(outer) < _DEEPEST_NESTING else {}
        rewritten = self.rewrite(target.name, nested, (*outer, target.cluster.i))
        name = " ".join(_balanced(rewritten.text).split())
        if not self.prose.may_copy(name):
            return None
        starts_replaced = any(each.new_start == 0 for each in rewritten.replacements)
        return name if target.keeps_capital or starts_replaced else name[0].lower() + name[1:]

    def replacement(self, target: Target, outer: tuple[int, ...] = ()) -> tuple[str, int] | None:
        """Its text, and the end of what it replaces."""
        mention = target.mention
        if not self.prose.may_change(mention) or (name := self.name(target, outer)) is None:
            return None
        if target.usage == GLOSS:
            return f"{mention.text} ({name})", mention.end_char
        if not outer and mention.text[0].isupper() and (target.usage in PRONOUNS or mention[0].is_stop):
            name = name[0].upper() + name[1:]
        if (inflected := plugin_of(target.language).inflect(name, mention, target.usage)) is None:
            return None
        name, further_tokens = inflected
        end = mention.doc[mention.start : mention.end + further_tokens].end_char
        return name.removesuffix(".") if self.prose.text.startswith(".", end) else name, end


def _balanced(name: str) -> str:
    """A mention may hold half of a pair of marks, as in: the "Borrower."""
    for pair in ('""', "“”", "()"):
        if sum(mark in pair for mark in name) % 2:
            name = name.translate(dict.fromkeys(map(ord, pair)))
    return name
