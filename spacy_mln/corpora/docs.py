"""Between a Document and a spaCy Doc."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import accumulate, groupby

from spacy.parts_of_speech import IDS as UNIVERSAL_TAGS
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from spacy_mln.corpora.document import CHAIN_PREFIX, QUOTATIONS, SPEAKERS, ZERO, Document, Mention, Node

_CHAIN_KEY = re.compile(rf"{CHAIN_PREFIX}(\d+)")


class TokenMap:
    """Where a document's nodes fall once the empty ones are gone."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.words_before = [0, *accumulate(not node.empty for node in document.nodes)]
        self.sentence_starts = set(document.sentence_starts)

    def bounds(self, mention: Mention) -> tuple[int, int]:
        """The tokens that cover a mention; for a zero, its anchor."""
        words = [index for index in mention.nodes if not self.document.nodes[index].empty]
        if not words:
            anchor = self.anchor(mention.start)
            return anchor, anchor + 1
        return self.words_before[words[0]], self.words_before[words[-1]] + 1

    def anchor(self, index: int) -> int:
        """The word that governs an empty node, else the word before it in its sentence, else the next."""
        nodes = self.document.nodes
        seen = set()
        governor = index
        while nodes[governor].empty and nodes[governor].parents and governor not in seen:
            seen.add(governor)
            governor = nodes[governor].parents[0][0]
        if not nodes[governor].empty:
            return self.words_before[governor]
        while index > 0 and nodes[index].empty and index not in self.sentence_starts:
            index -= 1
        return min(self.words_before[index], self.words_before[-1] - 1)


def to_doc(document: Document, vocab: Vocab, losses: Counter[str] | None = None) -> Doc:
    """Make a gold Doc, and add to `losses` what it cannot hold."""
    losses = Counter() if losses is None else losses
    tokens = TokenMap(document)
    doc = _tokens(document, tokens, vocab, losses)
    doc.user_data["name"] = document.name
    if not len(doc):
        return doc

    def spans(mentions: Iterable[Mention]) -> list[Span]:
        return [
            Span(doc, *tokens.bounds(mention), ZERO if document.is_zero(mention) else mention.label)
            for mention in mentions
        ]

    def position(span: Span) -> tuple[int, int]:
        return span.start, -span.end

    chains = [sorted(spans(chain), key=position) for chain in document.chains]
    new_keys = {}
    for new, old in enumerate(sorted(range(len(chains)), key=lambda old: position(chains[old][0])), 1):
        new_keys[f"{CHAIN_PREFIX}{old + 1}"] = f"{CHAIN_PREFIX}{new}"
        doc.spans[f"{CHAIN_PREFIX}{new}"] = chains[old]
    for key, mentions in document.spans.items():
        if key == QUOTATIONS:
            mentions = [Mention(quote.nodes, new_keys.get(quote.label, quote.label)) for quote in mentions]
        doc.spans[key] = spans(mentions)
    if document.entities is not None:
        doc.set_ents(spans(document.entities))
    if speakers := _speaker_spans(doc, document.words()):
        doc.spans[SPEAKERS] = speakers
    count_span_losses(document, losses)
    return doc


def count_span_losses(document: Document, losses: Counter[str]) -> None:
    """Count what is lost when mentions become plain runs of words."""
    tokens = TokenMap(document)
    in_zeros = set()
    for mention in document.mentions():
        start, end = tokens.bounds(mention)
        if document.is_zero(mention):
            losses["zero mentions anchored on a word"] += 1
            in_zeros.update(mention.nodes)
        elif end - start > sum(not document.nodes[index].empty for index in mention.nodes):
            losses["discontinuous mentions widened to one span"] += 1
    losses["other empty nodes dropped"] += sum(node.empty for node in document.nodes) - len(in_zeros)
    losses["stated mention heads dropped"] += sum(
        mention.head is not None and len(mention.nodes) > 1 for mention in document.mentions()
    )
    losses["multiword tokens split into their words"] += len(document.multiwords)


def _tokens(document: Document, tokens: TokenMap, vocab: Vocab, losses: Counter[str]) -> Doc:
    words = document.words()
    starts = {tokens.words_before[start] for start in document.sentence_starts}
    columns: dict[str, list] = {
        "lemmas": [word.lemma for word in words],
        "pos": [word.pos if word.pos in UNIVERSAL_TAGS else "" for word in words],
        "tags": [word.tag for word in words],
        "morphs": [word.morph for word in words],
    }
    losses["part-of-speech tags outside UD's set dropped"] += sum(
        word.pos not in UNIVERSAL_TAGS for word in words
    )
    columns = {name: values for name, values in columns.items() if any(values)}
    heads = [None if word.head is None else tokens.words_before[word.head] for word in words]
    # spaCy reads sentence breaks off the trees, so they must be whole, and one to a sentence.
    if words and all(_is_tree(document, sentence) for sentence in document.sentences()):
        columns["heads"] = heads
        columns["deps"] = [word.dep or "dep" for word in words]
    else:
        losses["dependencies dropped where a document's trees are not whole"] += len(heads) - heads.count(
            None
        )
        if starts:
            columns["sent_starts"] = [index == 0 or index in starts for index in range(len(words))]
    return Doc(vocab, [word.text for word in words], [word.space for word in words], **columns)


def _is_tree(document: Document, sentence: range) -> bool:
    heads = {index: document.nodes[index].head for index in sentence if not document.nodes[index].empty}
    rooted = {index for index, head in heads.items() if head == index}
    if len(rooted) != 1:
        return not heads
    for index in heads:
        path: list[int] = []
        while index not in rooted:
            head = heads[index]
            if head is None or head not in heads or len(path) > len(heads):
                return False
            path.append(index)
            index = head
        rooted.update(path)
    return True


def _speaker_spans(doc: Doc, words: list[Node]) -> list[Span]:
    spans, start = [], 0
    for speaker, turn in groupby(word.speaker for word in words):
        end = start + len(list(turn))
        if speaker:
            spans.append(Span(doc, start, end, speaker))
        start = end
    return spans


def chain_keys(doc: Doc) -> list[str]:
    numbered = [(int(match[1]), key) for key in doc.spans if (match := _CHAIN_KEY.fullmatch(key))]
    return [key for _, key in sorted(numbered)]
