"""Puts documents together into a page."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup
from spacy.language import Language
from spacy.tokens import Doc

from spacy_mln.errors import MlnError
from spacy_mln.files import replacing
from spacy_mln.viewer.comparison import count_errors, judge_chains, judge_entities, move_onto
from spacy_mln.viewer.marks import GOLD, PREDICTED, Mark, Side, read_side
from spacy_mln.viewer.markup import COLOURS, draw_row, row_bounds
from spacy_mln.viewer.reasons import MOST_TOKENS, add_reasons

DEFAULT_TITLE = "Entities and coreference"
_DOCUMENTS = Markup("<!-- documents -->")


@dataclass(frozen=True, repr=False)
class Page:
    """An HTML page that needs no other file and no network."""

    html: str

    def __str__(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return f"<Page of {len(self.html):,} characters: read .html, or call .save(path)>"

    def save(self, path: Path | str) -> None:
        with replacing(Path(path)) as draft:
            draft.write_bytes(self.html.encode())

    def _repr_html_(self) -> str:
        """A frame keeps the page's style and script apart from the notebook and from other pages."""
        return _template("notebook.html").render(page=self.html)


def render(
    docs: Doc | Iterable[Doc],
    nlp: Language | None = None,
    *,
    gold: Doc | Iterable[Doc] | None = None,
    singletons: bool = False,
    prefix: str | None = None,
    title: str = DEFAULT_TITLE,
) -> Page:
    """Show the entities and chains of annotated Docs.

    With `nlp`, the pipeline that annotated them, a click also shows the formulas behind a decision.
    With `gold`, one Doc for each, the page compares the two; `singletons` keeps chains of one mention in
    that comparison. `prefix` picks among the chains of several resolvers.
    """
    predicted = _listed(docs, "docs")
    keys: Sequence[Doc | None] = [None] * len(predicted) if gold is None else _listed(gold, "gold")
    if len(keys) != len(predicted):
        raise MlnError(f"gold needs one Doc for each predicted Doc: found {len(keys)} for {len(predicted)}")
    if nlp is not None and not isinstance(nlp, Language):
        raise MlnError(f"nlp must be the pipeline that annotated the Docs, not {type(nlp).__name__}")
    sections = []
    for number, (doc, key) in enumerate(zip(predicted, keys, strict=True), 1):
        names = [each.user_data.get("name") for each in (doc, key) if each is not None]
        name = str(next(filter(None, names), f"Document {number}"))
        sections.append(draw_document(doc, name, nlp, gold=key, singletons=singletons, prefix=prefix))
    opening, closing = frame(title)
    return Page("".join([opening, *sections, closing]))


def _listed(docs: Doc | Iterable[Doc], argument: str) -> list[Doc]:
    listed = list(docs) if isinstance(docs, Iterable) and not isinstance(docs, Doc) else [docs]
    for each in listed:
        if not isinstance(each, Doc):
            raise MlnError(f"{argument} must be a Doc or several, as in nlp(text), not {type(each).__name__}")
    return listed


def frame(title: str = DEFAULT_TITLE) -> tuple[str, str]:
    """What stands before the documents, and what stands after them."""
    assets = {}
    for kind, name in (("style", "viewer.css"), ("script", "viewer.js")):
        source = (files(__package__) / "templates" / name).read_text(encoding="utf-8")
        assets[kind] = Markup(source)
        assets[f"{kind}_hash"] = Markup(base64.b64encode(hashlib.sha256(source.encode()).digest()).decode())
    opening, closing = (
        _template("page.html").render(title=title, documents=_DOCUMENTS, **assets).split(_DOCUMENTS)
    )
    return opening, closing


def draw_document(
    doc: Doc,
    name: str,
    nlp: Language | None = None,
    *,
    gold: Doc | None = None,
    singletons: bool = False,
    prefix: str | None = None,
) -> str:
    text, predicted = doc.text, read_side(PREDICTED, doc, prefix, singletons or gold is None)
    too_long = nlp is not None and len(doc) > MOST_TOKENS
    if nlp is not None and not too_long:
        add_reasons(predicted, doc, nlp, prefix)
    sides, scores, errors, sentence_starts = [predicted], dict[str, float](), {}, []
    if gold is not None:
        key = read_side(GOLD, gold, None, singletons)
        move_onto(key, gold.text, text, name)
        has_entities = len(gold) > 0 and gold.has_annotation("ENT_IOB")
        # An entity corpus says nothing about chains, and a coreference corpus may say nothing about entities.
        if key.chains or not has_entities:
            scores |= judge_chains(key, predicted, singletons)
        if has_entities:
            scores |= judge_entities(key, predicted)
        sides, errors = [key, predicted], count_errors(key, predicted)
        sentence_starts = [token.idx for token in doc if token.is_sent_start or _follows_stop(doc, token.i)]
    marks = [side.marks for side in sides]
    numbers = {mark: number for number, mark in enumerate(mark for own in marks for mark in own)}
    rows = [
        [draw_row(text, start, end, own, numbers) for own in marks]
        for start, end in row_bounds(text, list(numbers), sentence_starts)
    ]
    return _template("document.html").render(
        name=name,
        tokens=len(doc),
        predicted=predicted,
        comparing=gold is not None,
        singletons=singletons,
        scores=scores,
        errors=errors,
        formula_limit=MOST_TOKENS if too_long else None,
        rows=rows,
        data=_data(text, sides, numbers),
    )


def _follows_stop(doc: Doc, position: int) -> bool:
    return position > 0 and doc[position - 1].text_with_ws in (". ", "? ", "! ", "。")


def _data(text: str, sides: Sequence[Side], numbers: dict[Mark, int]) -> dict[str, Any]:
    chains = {chain: side.name for side in sides for chain in side.chains}
    chain_numbers = {chain: number for number, chain in enumerate(chains)}

    def describe(mark: Mark, side: Side) -> dict[str, Any]:
        described = {
            "side": side.name,
            "text": text[mark.start : mark.end],
            "place": mark.place,
            "probability": mark.probability,
            "chain": mark.chain and chain_numbers[mark.chain],
            "label": mark.label,
            "verdict": mark.verdict,
            "twin": mark.twin and numbers[mark.twin],
        }
        return {key: content for key, content in described.items() if content is not None} | mark.reasons

    return {
        "marks": [describe(mark, side) for side in sides for mark in side.marks],
        "chains": [
            {
                "side": side,
                "number": chain.number,
                "name": chain.name,
                "colour": chain.colour % COLOURS,
                "mentions": [numbers[mark] for mark in chain.mentions],
            }
            for chain, side in chains.items()
        ],
    }


@cache
def _template(name: str) -> Template:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(name)
