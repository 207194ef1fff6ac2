"""Which occurrences of "it" refer to nothing: "It is clear that ...", "It was snowing"."""

import re
from collections.abc import Iterable, Sequence

from spacy.tokens import Doc, Span, Token

from spacy_mln.papers.bart.trees import lemma, path_up, tree_of, word_at
from spacy_mln.papers.kernels import Instance
from spacy_mln.papers.observers import EXPLETIVES

_CLAUSES = {"ccomp", "xcomp", "advcl", "csubj", "relcl", "acl", "acl:relcl"}
_PREDICATES = {"acomp", "attr", "oprd"}
_INTRODUCERS = {"mark", "aux", "auxpass", "aux:pass", "cop"}

# Surface patterns after Boyd et al. (2005), over the words that follow "it", written as lemma/TAG.
_ANY, _SKIPPED = r"\S+ ", r"(?:\S+/(?:RB\w?|MD|TO) |have/\S+ )*"
_VERB, _BE = rf"{_SKIPPED}(?:be/\S+ {_SKIPPED})?\S+/VB\w? {_SKIPPED}", rf"{_SKIPPED}be/\S+ {_SKIPPED}"
_ADJECTIVE, _NOUN = r"\S+/JJ\w? ", r"(?:\S+/(?:DT|PRP\$?|JJ\w?|CD|POS|NN\w*) ){0,4}\S+/(?:NN\w*|PRP) "
_THAT, _WH, _RELATIVE = "that/", r"(?:\S+/W\S+ |whether/|if/)", "(?:who|which|that)/"
PATTERNS = {
    "adjective that": _VERB + _ADJECTIVE + _THAT,
    "adjective wh": _VERB + _ADJECTIVE + _WH,
    "adjective to": _VERB + _ADJECTIVE + "to/",
    "adjective for to": rf"{_VERB}{_ADJECTIVE}(?:for|of)/IN {_NOUN}to/",
    "noun that": _VERB + _NOUN + _THAT,
    "noun to": _VERB + _NOUN + "to/",
    "verb that": _VERB + _THAT,
    "verb to": _VERB + "to/",
    "object": rf"{_SKIPPED}{_ADJECTIVE}(?:to|that|for)/",
    "cleft": rf"{_BE}(?:{_ANY}){{1,5}}{_RELATIVE}",
    "bare cleft": _RELATIVE,
    "weather": rf"{_SKIPPED}(?:be/\S+ )?{_SKIPPED}(?:rain|snow|hail|drizzle|pour|thunder|freeze)/",
    "condition": rf"{_VERB}(?:hot|cold|warm|cool|sunny|cloudy|windy|rainy|foggy|dark|light|quiet|humid)/",
    "time": rf"{_BE}(?:{_ANY})?(?:time|late|early|night|noon|midnight|morning|summer|winter|o'clock|mile)/",
    "comes to": r"come/\S+ to/",
    "turns out": rf"{_SKIPPED}turn/\S+ out/",
    "seems": rf"{_SKIPPED}(?:seem|appear|look|sound|feel)/\S+ (?:like|as|that|to)/",
    "takes": rf"{_SKIPPED}take/\S+ (?:{_ANY}){{1,5}}to/",
    "up to": rf"{_BE}up/\S+ to/",
    "turn": rf"{_BE}\S+/PRP\$ turn/",
    "were": r"be/VBD (?:not/\S+ for/|\S+/[,.] )",
    "matters": rf"(?:do/\S+ )?{_SKIPPED}(?:matter|depend|happen)/",
    "worth": rf"{_BE}worth/",
    "because": rf"{_BE}(?:because|as|like)/",
}


def _shallow(pronoun: Token) -> list[str]:
    doc, sentence = pronoun.doc, pronoun.sent
    before, after = list(doc[sentence.start : pronoun.i])[::-1], doc[pronoun.i + 1 : sentence.end]
    text = "".join(f"{lemma(token)}/{token.tag_} " for token in after[:20])

    def first(tokens: Iterable[Token], tag: str) -> str:
        return next((lemma(token) for token in tokens if token.pos_ == tag), "")

    values: dict[str, object] = {name: bool(re.match(pattern, text)) for name, pattern in PATTERNS.items()}
    values |= {
        "verb before": first(before, "VERB"),
        "verb after": first(after, "VERB"),
        "adjective after": first(after, "ADJ"),
        "after preposition": bool(before) and before[0].pos_ == "ADP",
    }
    for offset in (-2, -1, 1, 2, 3, 4):
        values[f"tag {offset}"] = token.tag_ if (token := word_at(pronoun, offset)) else ""
    return [f"{name}={value}" for name, value in values.items()]


def _copula_predicates(verb: Token) -> list[Token]:
    """Under UD the predicate heads its copula; in spaCy's English trees it hangs on it."""
    if any(child.dep_ == "cop" for child in verb.children):
        return [verb]
    return [child for child in verb.children if child.dep_ in _PREDICATES]


class ExpletiveTask:
    key = EXPLETIVES

    def candidates(self, doc: Doc) -> list[Span]:
        return [doc[token.i : token.i + 1] for token in doc if token.lower_ == "it"]

    def describe(self, span: Span) -> Instance:
        pronoun, path = span[0], path_up(span[0])
        # In "make it easy to", the parser hangs the pronoun on the adjective.
        governors, predicates = path[1 : 2 + (pronoun.head.pos_ == "ADJ")], _copula_predicates(pronoun.head)
        marks = {token.i: "-PATH" for token in path}
        for token in predicates:
            marks[token.i] = marks.get(token.i, "") + "-PREDICATE"
        cores = {token.i for token in (*governors, *predicates)}

        def informative(token: Token) -> bool:
            if token.i in marks or (
                token.head.i in cores and token.dep_ not in ("punct", "cc", "conj", "det")
            ):
                return True
            introduces = token.dep_ in _INTRODUCERS or token.tag_.startswith("W")
            return token.head.dep_ in _CLAUSES and introduces

        return {
            "tree": tree_of(path[-1], marks),
            "pruned": tree_of(governors[-1] if governors else pronoun, marks, informative),
            "words": [word.tag_ for offset in range(1, 7) if (word := word_at(pronoun, offset))],
            "features": _shallow(pronoun),
        }

    def truth(self, reference: Doc, spans: Sequence[Span]) -> list[bool | None]:
        """By the relation `expl`, or by a span group under our key."""
        marked = {token.idx for token in reference if token.dep_.partition(":")[0] == "expl"}
        marked |= {span.start_char for span in reference.spans.get(self.key, ())}
        return [span.start_char in marked for span in spans]

    def label(self, positive: bool) -> str | None:
        return "Expletive" if positive else None
