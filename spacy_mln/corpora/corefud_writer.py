"""Writes CoNLL-U with coreference in the `Entity` attribute, as CorefUD 1.x does."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

from spacy_mln.corpora import iob
from spacy_mln.corpora.brackets import CROSSING, bracket_cells
from spacy_mln.corpora.corefud import DEFAULT_FIELDS, EntityBrackets
from spacy_mln.corpora.document import Document, Mention, Node
from spacy_mln.corpora.lines import Line
from spacy_mln.errors import MlnError

_RESERVED = re.compile(r"[-()|=%\s\[\]]", re.ASCII)


def write(documents: list[Document], path: Path, losses: Counter[str]) -> None:
    # CorefUD wants entity ids to be unique in the whole file.
    entity_ids = (f"e{number}" for number in count(1))
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for document in documents:
            pieces = [
                piece
                for chain, entity in zip(document.chains, entity_ids, strict=False)
                for mention in _uncrossed(chain, losses)
                for piece in _pieces(_with_head(document, mention, losses), entity)
            ]
            attributes = _attributes(document, bracket_cells(pieces))
            file.write(f"# newdoc id = {document.name}\n# global.Entity = {DEFAULT_FIELDS}\n")
            for number, sentence in enumerate(document.sentences(), 1):
                file.write(f"# sent_id = {re.sub(r'[ /]', '_', document.name)}-{number}\n")
                file.writelines(f"{line}\n" for line in _sentence(document, sentence, attributes, losses))
                file.write("\n")


def _with_head(document: Document, mention: Mention, losses: Counter[str]) -> Mention:
    head = document.head_of(mention)
    if head is None and len(mention.pieces()) > 1:
        # CorefUD's tools take the first word for a missing head, but fail if the mention has gaps.
        losses["discontinuous mentions given their first word as head"] += 1
        head = mention.start
    return replace(mention, head=head)


def _pieces(mention: Mention, entity: str) -> Iterator[tuple[str, str, range]]:
    label = _RESERVED.sub(lambda match: f"%{ord(match[0]):02X}", mention.label)
    head = "" if mention.head is None else mention.nodes.index(mention.head) + 1
    pieces = mention.pieces()
    for number, nodes in enumerate(pieces, 1):
        identifier = f"{entity}[{number}/{len(pieces)}]" if len(pieces) > 1 else entity
        yield identifier, f"{identifier}-{label}-{head}".rstrip("-"), nodes


def _uncrossed(chain: list[Mention], losses: Counter[str]) -> Iterator[Mention]:
    overlapping: list[Mention] = []
    for mention in sorted(chain, key=Mention.order):
        overlapping = [earlier for earlier in overlapping if earlier.end > mention.start]
        if overlapping and not _reads_back([*overlapping, mention]):
            losses[CROSSING] += 1
        else:
            overlapping.append(mention)
            yield mention


def _reads_back(mentions: list[Mention]) -> bool:
    brackets = EntityBrackets(DEFAULT_FIELDS)
    cells = bracket_cells(piece for mention in mentions for piece in _pieces(mention, "e1"))
    for node in sorted(cells):
        brackets.read("".join(cells[node]), node, Line(Path(), node, ""))
    try:
        return Counter(brackets.chains()[0]) == Counter(mentions)
    except MlnError:
        return False


def _attributes(document: Document, brackets: dict[int, list[str]]) -> list[list[str]]:
    """Each node's part of the last column, but for its spacing."""
    attributes: list[list[str]] = [[] for _ in document.nodes]
    for index, cell in brackets.items():
        attributes[index].append(f"Entity={''.join(cell)}")
    if document.entities is not None:
        for index, tag in enumerate(iob.encode(document.entities, len(document.nodes))):
            attributes[index].append(f"NE={tag}")
    return attributes


def _node_ids(document: Document, sentence: range) -> dict[int, str]:
    ids, words, empties = {}, 0, 0
    for index in sentence:
        words, empties = (words, empties + 1) if document.nodes[index].empty else (words + 1, 0)
        ids[index] = f"{words}.{empties}" if empties else str(words)
    return ids


def _sentence(
    document: Document, sentence: range, attributes: list[list[str]], losses: Counter[str]
) -> Iterator[str]:
    ids = _node_ids(document, sentence)
    multiwords = {token.start: token for token in document.multiwords if token.start in sentence}
    rows, text = [], ""
    multiword_end = 0
    for index in sentence:
        node = document.nodes[index]
        if multiword := multiwords.get(index):
            multiword_end = multiword.end
            space = document.nodes[multiword.end - 1].space
            span = f"{ids[index]}-{ids[multiword.end - 1]}"
            rows.append([span, multiword.text, *[""] * 7, "" if space else "SpaceAfter=No"])
            text += multiword.text + " " * space
        misc = attributes[index]
        if index >= multiword_end and not node.empty:
            misc = misc if node.space else [*misc, "SpaceAfter=No"]
            text += node.text + " " * node.space
        cells = [ids[index], node.text, node.lemma, node.pos, node.tag, node.morph]
        rows.append([*cells, *_syntax(node, index, ids), "|".join(misc)])
    speakers = Counter(document.nodes[index].speaker for index in sentence)
    ((speaker, spoken),) = speakers.most_common(1)
    losses["words given their sentence's main speaker"] += len(sentence) - spoken
    if speaker:
        yield f"# speaker = {speaker}"
    yield f"# text = {text.strip()}"
    yield from ("\t".join(cell or "_" for cell in row) for row in rows)


def _syntax(node: Node, index: int, ids: dict[int, str]) -> tuple[str, str, str]:
    def head_id(head: int) -> str:
        return "0" if head == index else ids.get(head, "0")

    if node.empty:
        return "", "", "|".join(f"{head_id(head)}:{relation}" for head, relation in node.parents)
    if node.head is None:
        return "0", "", ""
    return head_id(node.head), "root" if node.dep == "ROOT" else node.dep, ""
