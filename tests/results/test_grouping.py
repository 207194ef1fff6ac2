import random

import spacy
from spacy.tokens import Span, SpanGroup

from spacy_mln.coref.results.grouping import GroupMaker


def test_a_group_is_the_one_that_spacy_would_make():
    doc, chance = spacy.blank("en")("Ana’s  dog,\n\na 中文 one, didn't bark. " * 3), random.Random(0)
    starts = [chance.randrange(len(doc)) for _ in range(200)]
    rows = [
        (start, chance.randint(start, len(doc)), chance.choice(["", "Name"]), chance.choice(["", "0.5"]))
        for start in starts
    ]
    plain = SpanGroup(
        doc, name="key", attrs={"a": 1}, spans=[Span(doc, *row[:3], kb_id=row[3]) for row in rows]
    )
    assert GroupMaker(doc)("key", rows, {"a": 1}).to_bytes() == plain.to_bytes()
