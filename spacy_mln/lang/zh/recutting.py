"""Mends the words around names. A segmenter that has not met a name often cuts it, or joins it to a verb."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from spacy.tokens import Doc, Span, SpanGroup
from spacy.util import filter_spans

_HAN = re.compile("[\u3400-\u9fff]{2,6}")
_LATIN = "[A-Za-z][A-Za-z0-9]*"
FEWEST_USES = 3
ALMOST_ALWAYS = 0.85

Place = tuple[int, int, int]  # character offsets and a label


def _whole(name: str, text: str) -> str:
    """With any character that almost always stands beside it."""
    for pattern in (f"{name}.", f".{name}"):
        for longer, count in Counter(re.findall(pattern, text)).most_common(1):
            if count >= max(ALMOST_ALWAYS * text.count(name), FEWEST_USES + 1) and _HAN.fullmatch(longer):
                return _whole(longer, text)
    return name


def recurring_names(doc: Doc) -> list[str]:
    """Longest first. A rare string that only adds to a common name is that name and another word."""
    text, uses = doc.text, Counter(token.text for token in doc)
    tagged = Counter(token.text for token in doc if token.pos_ == "PROPN" or token.ent_type_ == "PERSON")
    likely = (word for word, count in tagged.items() if 3 * count > uses[word] and _HAN.fullmatch(word))
    counts = {name: text.count(name) for name in (_whole(word, text) for word in likely)}
    return sorted(
        (
            name
            for name, count in counts.items()
            if count >= FEWEST_USES
            and not any(name.startswith(other) and more > 3 * count for other, more in counts.items())
        ),
        key=lambda name: (-len(name), name),
    )


def _places(spans: Iterable[Span]) -> list[Place]:
    return [(span.start_char, span.end_char, span.label) for span in spans]


def _spans_at(doc: Doc, places: list[Place]) -> list[Span]:
    return [span for place in places if (span := doc.char_span(*place, alignment_mode="expand"))]


def _split(doc: Doc, edges: set[int]) -> None:
    """What follows a name is mostly its verb, so the last piece keeps the token's place in the tree."""
    with doc.retokenize() as retokenizer:
        for token in doc:
            if cuts := [offset for offset in range(1, len(token)) if token.idx + offset in edges]:
                pieces = [token.text[start:end] for start, end in pairwise([0, *cuts, len(token)])]
                last = (token, len(cuts))
                heads = [last] * len(cuts) + [last if token.head == token else token.head]
                attrs = {"DEP": ["nsubj"] * len(cuts) + [token.dep_], "POS": ["X"] * len(pieces)}
                retokenizer.split(token, pieces, heads, attrs)  # type: ignore[arg-type]


def recut(doc: Doc) -> Doc:
    """Make one token of each recurring name, and of each word in Latin letters. Run it after the parser."""
    matches = list(re.finditer("|".join([*recurring_names(doc), _LATIN]), doc.text))
    # spaCy leaves span groups on their old token numbers, and can break the entities' IOB sequence.
    entities, groups = _places(doc.ents), {key: _places(group) for key, group in doc.spans.items()}
    if entities:
        doc.set_ents([])
    _split(doc, {edge for match in matches for edge in match.span()})
    with doc.retokenize() as retokenizer:
        for span in _spans_at(doc, [(*match.span(), 0) for match in matches]):
            if len(span) > 1:
                retokenizer.merge(span, {"POS": "PROPN"})
            elif span[0].pos_ == "X":
                span[0].pos_ = "PROPN"
    if entities:
        doc.set_ents(filter_spans(_spans_at(doc, entities)))
    for key, places in groups.items():
        doc.spans[key] = SpanGroup(doc, name=key, attrs=doc.spans[key].attrs, spans=_spans_at(doc, places))
    return doc
