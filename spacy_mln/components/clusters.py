"""The extensions that neuralcoref's users know. They only read `doc.spans`, so they survive any saving."""

from collections.abc import Iterator
from dataclasses import dataclass

from spacy.tokens import Doc, Span, SpanGroup, Token

from spacy_mln.corpora.chains import DEFAULT_PREFIX, chain_keys


@dataclass(frozen=True)
class Cluster:
    """The mentions of one entity. `main` is the short form of the one that names it best."""

    i: int
    main: Span
    mentions: list[Span]

    def __getitem__(self, index: int) -> Span:
        return self.mentions[index]

    def __iter__(self) -> Iterator[Span]:
        return iter(self.mentions)

    def __len__(self) -> int:
        return len(self.mentions)

    def __repr__(self) -> str:
        return f"{self.main.text}: [{', '.join(mention.text for mention in self.mentions)}]"


def shown_keys(doc: Doc, prefix: str | None) -> list[str]:
    """Without a prefix: the usual chains or, if the Doc has none, the first that mln_coref wrote."""
    if (keys := chain_keys(doc, prefix or DEFAULT_PREFIX)) or prefix:
        return keys
    ours = (key.rpartition("_")[0] for key, group in doc.spans.items() if "kinds" in group.attrs)
    return chain_keys(doc, next(ours, DEFAULT_PREFIX))


def is_described(group: SpanGroup) -> bool:
    """Whether the group's attributes are ours and still fit its spans."""
    return len(group.attrs.get("kinds", ())) == len(group) > 0


def _cluster(number: int, group: SpanGroup) -> Cluster:
    mentions = list(group)
    if not is_described(group):
        return Cluster(number, mentions[0], mentions)
    index, start, end, _ = group.attrs["main"]
    return Cluster(number, mentions[index][start:end], mentions)


def chain_groups(doc: Doc, prefix: str | None = None) -> list[SpanGroup]:
    return [doc.spans[key] for key in shown_keys(doc, prefix) if len(doc.spans[key])]


def get_clusters(doc: Doc, prefix: str | None = None) -> list[Cluster]:
    return [_cluster(number, group) for number, group in enumerate(chain_groups(doc, prefix))]


def _span_cluster(span: Span) -> Cluster | None:
    around = _token_clusters(span[0]) if len(span) else []
    for spans_of in (lambda cluster: cluster.mentions, lambda cluster: [cluster.main]):
        for cluster in around:
            if any((each.start, each.end) == (span.start, span.end) for each in spans_of(cluster)):
                return cluster
    return None


def _token_clusters(token: Token) -> list[Cluster]:
    position, groups = token.i, enumerate(chain_groups(token.doc))
    return [
        _cluster(number, group)
        for number, group in groups
        if any(span.start <= position < span.end for span in group)
    ]


def _resolved(doc: Doc) -> str:
    from spacy_mln.components.rewriting import resolve_text

    return resolve_text(doc).text


def _has_coref(doc: Doc) -> bool:
    return any(len(group) > 1 for group in chain_groups(doc))


def _is_coref(span: Span) -> bool:
    return _span_cluster(span) is not None


def _in_coref(token: Token) -> bool:
    return bool(_token_clusters(token))


def register_extensions() -> None:
    """Adding `mln_coref` does this. Call it yourself to read saved Docs without the component."""
    # No lambdas: spaCy pickles the getters for its worker processes.
    Doc.set_extension("has_coref", getter=_has_coref, force=True)
    Doc.set_extension("coref_clusters", getter=get_clusters, force=True)
    Doc.set_extension("coref_resolved", getter=_resolved, force=True)
    Span.set_extension("is_coref", getter=_is_coref, force=True)
    Span.set_extension("coref_cluster", getter=_span_cluster, force=True)
    Token.set_extension("in_coref", getter=_in_coref, force=True)
    Token.set_extension("coref_clusters", getter=_token_clusters, force=True)
