"""What a word's characters say."""

import re
import unicodedata
from functools import lru_cache

import numpy as np

from spacy_mln.evidence.declarations import Column, Observers
from spacy_mln.evidence.words import Words

observers = Observers("A word's spelling", for_tagger=True)
_REPEATS = re.compile(r"(.)\1{2,}")
_ENDS_SENTENCE = re.compile(r"[.!?…。！？]+")


class _ShapeOfCharacter(dict[int, str]):
    def __missing__(self, code: int) -> str:
        category = unicodedata.category(chr(code))
        self[code] = {"Lu": "X", "Ll": "x", "Lo": "o", "Nd": "d", "So": "*"}.get(category, chr(code))
        return self[code]


_SHAPES = _ShapeOfCharacter()


@lru_cache(maxsize=4096)
def _shortened(shape: str) -> str:
    return _REPEATS.sub(r"\1\1", shape)


def _shape(text: str) -> str:
    return _shortened(text[:24].translate(_SHAPES))


def _cases(new: Words) -> list[str]:
    return [
        "Lower" if text.islower()
        else "Title" if text.istitle()
        else "Upper" if text.isupper()
        else "Digit" if text[0].isdigit()
        else "Mixed" if text[0].isalpha()
        else "Symbol"
        for text in new.texts
    ]  # fmt: skip


def initials(texts: list[str]) -> np.ndarray:
    return np.array([ord(text[0].lower()[0]) for text in texts], np.int32)


def from_lexicon(group: Observers, declaration: str) -> Column:
    return group.of_words(declaration, lambda new: new.listed(declaration.partition("(")[0]))


of_words, of_shapes = observers.of_words, observers.of_shapes
word = of_words("Word(token, word) // in lower case", lambda new: new.lowers)
of_words("Spelling(token, spelling) // as written", lambda new: new.texts)
prefix = of_words("Prefix(token, affix) // the first three letters", lambda new: [w[:3] for w in new.lowers])
of_words("Suffix(token, affix) // the last three", lambda new: [w[-3:] for w in new.lowers])
of_words("ShortSuffix(token, affix) // the last two", lambda new: [w[-2:] for w in new.lowers])
of_shapes(
    'Shape(token, shape) // "Xxx" for "Paris", "dd" for "2024"',
    lambda new: list(map(_shape, new.texts)),
)
case = of_shapes("Case(token, case) // Lower, Title, Upper, Digit, Mixed, Symbol", _cases)
capitalised = of_shapes(
    "Capitalised(token) // its first letter is a capital",
    lambda new: new.flags([text[0].isupper() for text in new.texts]),
)
punctuation = of_shapes(
    "Punctuation(token) // no letter or digit at either end",
    lambda new: new.flags([not (text[0].isalnum() or text[-1].isalnum()) for text in new.texts]),
)
stop = of_words("Stop(token) // one of spaCy's stop words", lambda new: new.among(new.stop_words))
of_shapes("blank(token)", lambda new: new.flags(map(str.isspace, new.texts)))
initial = of_words("initial(token)", lambda new: initials(new.texts))
ends_sentence = of_shapes(
    "ends_sentence(token)", lambda new: new.flags(map(_ENDS_SENTENCE.fullmatch, new.texts))
)
line_breaks = of_shapes(
    "line_breaks(token)", lambda new: np.array([w.count("\n") for w in new.texts], np.int32)
)

# For every token of the Docs, whether it only marks its line, as ">" does in mail. The batch leaves it out.
margin = observers.declare("margin")
# Other words for the batch to read, as rows of its word table: -1 leaves a token as it is, and None all.
recased = observers.declare("recased")
quote: Column = observers.declare("quote(token)")
colon: Column = observers.declare("colon(token)")
comma: Column = observers.declare("comma(token)")
pause_mark: Column = observers.declare("pause_mark(token)")
full_stop: Column = observers.declare("full_stop(token)")
closing_mark: Column = observers.declare("closing_mark(token)")
opening_bracket: Column = observers.declare("opening_bracket(token)")
closing_bracket: Column = observers.declare("closing_bracket(token)")
