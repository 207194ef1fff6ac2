"""Whether a third-person pronoun corefers with an earlier noun phrase of its sentence.

A candidate is the span from that phrase's head to the pronoun.
"""

from collections.abc import Sequence

from spacy.tokens import Doc, Span, Token

from spacy_mln.corpora.chains import DEFAULT_PREFIX, chains_of
from spacy_mln.papers.bart.trees import lemma, path_up, tree_of
from spacy_mln.papers.kernels import Instance
from spacy_mln.papers.observers import BINDING

FARTHEST = 60  # tokens


def _is_pronoun(token: Token) -> bool:
    return token.morph.get("Person", []) == ["3"] and token.morph.get("PronType", []) == ["Prs"]


def _is_head(token: Token) -> bool:
    return token.pos_ in ("NOUN", "PROPN") and token.dep_ not in ("compound", "flat") or _is_pronoun(token)


class BindingTask:
    key = BINDING

    def candidates(self, doc: Doc) -> list[Span]:
        return [
            doc[head.i : pronoun.i + 1]
            for pronoun in filter(_is_pronoun, doc)
            for head in doc[max(pronoun.sent.start, pronoun.i - FARTHEST) : pronoun.i]
            if _is_head(head)
        ]

    def describe(self, span: Span) -> Instance:
        head, pronoun = span[0], span[-1]
        upward, downward = path_up(head), path_up(pronoun)
        top = next((token for token in upward if token in downward), upward[-1])
        path = [*upward[: upward.index(top) + 1], *(token for token in downward[::-1] if token not in upward)]
        on_path = {token.i for token in path}
        values = {
            "pronoun": pronoun.lower_,
            "head": lemma(head) if head.pos_ == "PRON" else head.tag_,
            "numbers": (head.morph.get("Number", []), pronoun.morph.get("Number", [])),
            "relation": pronoun.dep_,
            "head relation": head.dep_,
            "distance": (len(span) - 1).bit_length(),
        }
        return {
            "pruned": tree_of(
                top, {head.i: "-CANDIDATE", pronoun.i: "-PRONOUN"}, lambda each: each.i in on_path
            ),
            "words": [token.dep_ if token != top else "TOP" for token in path],
            "features": [f"{name}={value}" for name, value in values.items()],
        }

    def truth(self, reference: Doc, spans: Sequence[Span]) -> list[bool | None]:
        """Unknown where the pronoun is in no chain. A head belongs to the shortest mention that it heads."""
        entities: dict[int, str] = {}
        chains = chains_of(reference, DEFAULT_PREFIX) if spans else {}
        mentions = [(key, mention) for key, chain in chains.items() for mention in chain]
        for key, mention in sorted(mentions, key=lambda each: -len(each[1])):
            if own := spans[0].doc.char_span(mention.start_char, mention.end_char, alignment_mode="expand"):
                entities[own.root.i] = key
        return [
            entities.get(span.start) == entities[span.end - 1] if span.end - 1 in entities else None
            for span in spans
        ]

    def label(self, positive: bool) -> str | None:
        return "Bound" if positive else "Free"
