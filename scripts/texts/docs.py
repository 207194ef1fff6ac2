"""The marked texts as Docs to train on."""

from collections import defaultdict
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

from scripts.texts.notation import MarkedText, read_texts
from spacy_mln.coref.gold import HEAD_WORDS


def as_doc(marked: MarkedText, nlp: Language) -> Doc:
    """Where the tokenizer joins what the marks part, the mention takes the whole token."""
    doc = nlp.make_doc(marked.text)

    def span(start: int, end: int, label: str = "") -> Span:
        found = doc.char_span(start, end, label, alignment_mode="expand")
        assert found is not None
        return found

    labels = {end: label for _, end, label in marked.names}
    mentions, chains, heads = [], defaultdict(list), []
    for mention in sorted(marked.mentions, key=lambda mention: (mention.start, -mention.end)):
        head = span(mention.head - 1, mention.head)[0]
        if head.text in ("'s", "’s", "'", "’"):
            head = head.nbor(-1)
        mentions.append(own := span(mention.start, mention.end, labels.get(head.idx + len(head), "")))
        heads.append((own.start, own.end, head.i))
        chains[mention.key].append(own)
    linked = (chain for key, chain in chains.items() if key and len(chain) > 1)
    for number, chain in enumerate(linked, 1):
        doc.spans[f"coref_clusters_{number}"] = chain
    doc.spans["mentions"] = mentions
    doc.set_ents(filter_spans(span(*name) for name in marked.names))
    doc.user_data |= {"name": marked.name, HEAD_WORDS: heads}
    return doc


def written_docs(nlp: Language, dev: bool = False) -> list[Doc]:
    """The texts in the pipeline's language, cut by its tokenizer."""
    paths = sorted(Path(__file__).with_name(f"{nlp.lang}{'_dev' * dev}").glob("*.txt"))
    return [as_doc(marked, nlp) for path in paths for marked in read_texts(path)]
