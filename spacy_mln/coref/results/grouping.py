"""Makes span groups quickly."""

from collections.abc import Iterable
from typing import Any

from spacy.attrs import IDX, LENGTH
from spacy.tokens import Doc, Span, SpanGroup

Row = tuple[int, int, str, str]  # start, end, label and kb_id


class GroupMaker:
    """A new Span costs three new Tokens. A group copies what it is given, so one Span can serve for all."""

    def __init__(self, doc: Doc) -> None:
        self._doc, self._span = doc, Span(doc, 0, 0)
        self.offsets, self._lengths = doc.to_array([IDX, LENGTH]).T

    def __call__(self, name: str, rows: Iterable[Row], attrs: dict[str, Any]) -> SpanGroup:
        span: Any = self._span
        group, number = SpanGroup(self._doc, name=name, attrs=attrs), self._doc.vocab.strings.add
        offset, length = self.offsets.item, self._lengths.item
        for start, end, label, kb_id in rows:
            span.start, span.end = start, end
            span.start_char = offset(start)
            span.end_char = offset(end - 1) + length(end - 1) if end > start else span.start_char
            span.label, span.kb_id = number(label) if label else 0, number(kb_id) if kb_id else 0
            group.append(span)
        return group
