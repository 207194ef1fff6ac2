"""Text with marks on it as HTML elements. A mark that crosses another is drawn in pieces."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from markupsafe import Markup, escape

from spacy_mln.viewer.marks import Mark

COLOURS = 12  # as many as viewer.css defines
_SHORTEST_ROW = 240
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n")


def row_bounds(text: str, marks: Sequence[Mark], sentence_starts: Iterable[int]) -> list[tuple[int, int]]:
    """Paragraphs, with long ones cut between sentences, so that two columns stay level. No mark is cut."""
    paragraphs = {found.end() for found in _PARAGRAPH_BREAK.finditer(text)}
    waiting = sorted((mark.place for mark in marks), reverse=True)
    cuts, reach = [0], 0
    for cut in sorted(paragraphs.union(sentence_starts)):
        while waiting and waiting[-1][0] < cut:
            reach = max(reach, waiting.pop()[1])
        if reach <= cut < len(text) and (cut in paragraphs or cut - cuts[-1] >= _SHORTEST_ROW):
            cuts.append(cut)
    return list(pairwise([*cuts, len(text)]))


def draw_row(text: str, start: int, end: int, marks: Sequence[Mark], numbers: Mapping[Mark, int]) -> Markup:
    """`marks` are in text order, and outer before inner."""
    first, stop = (bisect_left(marks, offset, key=lambda mark: mark.start) for offset in (start, end))
    waiting = [mark for mark in reversed(marks[first:stop]) if mark.end > mark.start]
    end = max([start + len(text[start:end].rstrip()), *(mark.end for mark in waiting)])
    offsets = sorted({start, end, *(offset for mark in waiting for offset in mark.place)})
    pieces: list[str] = []
    stack: list[tuple[Mark, int, int]] = []  # each open mark, where its piece starts, and its tag's place
    for offset, following in zip(offsets, [*offsets[1:], end], strict=True):
        staying = next((depth for depth, (mark, _, _) in enumerate(stack) if mark.end == offset), len(stack))
        opening = [mark for mark, _, _ in stack[staying:] if mark.end > offset]
        for mark, piece_start, place in stack[staying:]:
            pieces[place] = _opening_tag(mark, numbers[mark], piece_start, offset)
            pieces.append("</span>")
        del stack[staying:]
        while waiting and waiting[-1].start == offset:
            opening.append(waiting.pop())
        for mark in opening:
            stack.append((mark, offset, len(pieces)))
            pieces.append("")
        pieces.append(escape(text[offset:following]))
    return Markup("".join(pieces))


def _opening_tag(mark: Mark, number: int, start: int, end: int) -> Markup:
    classes = ["mention", f"colour-{mark.chain.colour % COLOURS}"] if mark.chain else ["entity"]
    classes += [mark.verdict] if mark.verdict else []
    classes += ["cut-start"] * (start > mark.start) + ["cut-end"] * (end < mark.end)
    tag = mark.chain.number if mark.chain else mark.label
    focus = Markup(' tabindex="0" role="button"' if start == mark.start else "")
    return Markup('<span class="{}" data-mark="{}" data-tag="{}"{}>').format(
        " ".join(classes), number, tag, focus
    )
