"""Who speaks or writes each token, where the layout says so: in a transcript, a chat or a thread of mail."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import compress, groupby
from typing import NamedTuple

import numpy as np

from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import running_count
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import grammar, quotations, spelling, tokens
from spacy_mln.lang.en.structure.layout import LONGEST_FRAME, Mark, forename, marks
from spacy_mln.lang.en.structure.lines import WORDS, Wording, lines
from spacy_mln.lang.en.structure.mail import Name, Thread, parties

observers = Observers(version=2)
_FIELDS, _NO_NAMES = set(WORDS["fields"]), {*WORDS["says"], "wrote", "writes"}
_DESCRIBES = ("a", "an", "the", "that")
_NAME_WORDS = re.compile(r"[A-Z][a-z]+(?=[A-Z])|[^\W_]+")


def name_words(name: str) -> frozenset[str]:
    return frozenset(map(str.lower, _NAME_WORDS.findall(name.partition("@")[0])))


class Turns:
    """Speakers are numbers in the vocabulary `speaker`."""

    def __init__(self, batch: Batch) -> None:
        self.speaker, self.addressee = np.full((2, len(batch.tokens)), -1, np.int32)
        self.labels: list[tuple[int, int, int]] = []  # the first and last token of a name, and its speaker
        self.two_parties = np.zeros(len(batch.docs), bool)


class _Label(NamedTuple):
    name: Name
    start: int  # of its turn


class Cast:
    """The speakers of one Doc. "Ana" is "Ana Ruiz", unless there is an "Ana Li" too."""

    def __init__(self, batch: Batch, names: Iterable[str]) -> None:
        self._spelling = {name_words(name): name for name in reversed(list(names))}
        holders = defaultdict(list)
        for words in self._spelling:
            for word in words:
                holders[word].append(words)
        self._numbers = {}
        for words in self._spelling:
            rarest = min((holders[word] for word in words), key=len, default=[])
            fuller = [each for each in rarest if each > words]
            name = self._spelling[fuller[0] if len(fuller) == 1 else words]
            self._numbers[words] = int(batch.vocabulary["speaker"].ids([name.title()])[0])

    def __getitem__(self, name: str) -> int:
        return self._numbers[name_words(name)]


@observers.add("talk_before")
def _talk_before(batch: Batch) -> np.ndarray:
    """How many of "I", "we", "you" and question marks come before each token, quotations aside."""
    signs = grammar.speech_pronoun(batch) | spelling.word.among(batch, "?")
    return np.append(0, running_count(signs & ~quotations.quoted(batch)))


@observers.add("paragraph_end")
def _paragraph_end(batch: Batch) -> np.ndarray:
    starts = tokens.breaks_before(batch) > 1
    return np.append(np.flatnonzero(starts), len(starts))[running_count(starts)]


def _may_be_label(mark: Mark) -> bool:
    words = mark.match["name"].split()
    small = [word for word in words if word.islower() and word not in WORDS["particles"]]
    if small and (len(small) < len(words) or len(words) > 2):
        return False
    return words[0].lower() not in _FIELDS and words[-1].lower() not in _NO_NAMES


def _fills_a_form(batch: Batch, mark: Mark) -> bool:
    """As in "Patient: Ana Ruiz", or "Norvane: a bank"."""
    rest = slice(mark.last + 1, lines(batch).last[mark.line] + 1)
    if rest.stop == rest.start:
        return False
    wordy = (spelling.stop(batch)[rest] | spelling.ends_sentence(batch)[rest]).any()
    short = rest.stop - rest.start <= LONGEST_FRAME
    return (short and not wordy) or batch.table.texts[batch.tokens.words[rest.start]] in _DESCRIBES


def _labels(batch: Batch, found: list[Mark], stop: int) -> list[_Label]:
    """In a conversation, a person's name or role is a label. So is another word that takes turns."""
    found = [mark for mark in found if mark.kind == "Label" and _may_be_label(mark)]
    if not found:
        return []
    counts = Counter(mark.match["name"].lower() for mark in found)
    recurs = np.array([counts[mark.match["name"].lower()] > 1 for mark in found])
    first, last = np.array([(mark.wording.first, mark.last) for mark in found]).T
    # A section under a heading may say "I" far down, so only a turn's first paragraph counts.
    ends = np.minimum(np.append(first[1:], stop), _paragraph_end(batch)[np.minimum(last + 1, stop - 1)])
    talks = _talk_before(batch)[ends] > _talk_before(batch)[last + 1]
    named = np.array(
        [
            mark.names_a_person(batch) and (again or not _fills_a_form(batch, mark))
            for mark, again in zip(found, recurs, strict=True)
        ]
    )
    set_off = np.array([mark.set_off for mark in found])
    sure = set_off & (recurs | talks) | recurs & (len(counts) > 1) & (named | talks.any())
    # A lone "Mr. Li:" on its line may as well greet him.
    greets = len(found) == 1 and lines(batch).last[found[0].line] == last[0]
    if not (
        sure.any() or ((named & talks).any() and not greets) or (named & forename(batch)[first]).sum() > 1
    ):
        return []
    return [
        _Label(Name(mark.match["name"], mark.name), mark.wording.first)
        for mark in compress(found, sure | named | talks)
    ]


def _labels_within_lines(batch: Batch) -> dict[int, list[_Label]]:
    """For each Doc, the labels that open a sentence but not a line."""
    if not spelling.colon(batch).any():
        return {}
    first, colons, _ = quotations.lines_with_colons(batch)
    opening = np.zeros(len(batch.tokens) + 1, bool)
    for mark in marks(batch):
        opening[lines(batch).first[mark.line] : mark.last + 2] = True
    found = defaultdict(list)
    for start, colon in zip(first[~opening[first]].tolist(), colons[~opening[first]].tolist(), strict=True):
        name = Name(Wording.of(batch, start, colon - 1).text, (start, colon - 1))
        if name.text.split()[0].lower() not in _FIELDS:
            found[int(batch.tokens.documents[start])].append(_Label(name, start))
    return found


def _add_transcript(batch: Batch, turns: Turns, document: int, labels: list[_Label]) -> None:
    cast = Cast(batch, (label.name.text for label in labels))
    ends = [*(label.start for label in labels[1:]), batch.tokens.bounds[document + 1]]
    for (name, _), end in zip(labels, ends, strict=True):
        assert name.place
        turns.speaker[name.place[1] + 1 : end] = cast[name.text]
        turns.labels.append((*name.place, cast[name.text]))
    turns.two_parties[document] = len({cast[label.name.text] for label in labels}) == 2


def _alike(name: Name, other: Name) -> bool:
    """Whether "Chris" in a greeting may be the "Christopher Li" of the header."""
    return bool({word[:3] for word in name_words(name.text)} & {word[:3] for word in name_words(other.text)})


def _add_thread(batch: Batch, turns: Turns, thread: Thread) -> None:
    table, pairs = lines(batch), parties(thread.messages)
    cast = Cast(batch, (name.text for pair in pairs for name in pair if name))
    for message, (writer, reader) in zip(thread.messages, pairs, strict=True):
        speaker = cast[writer.text]
        hearer = cast[reader.text] if reader and cast[reader.text] != speaker else -1
        for line in message.lines:
            turns.speaker[table.first[line] : table.last[line] + 1] = speaker
            turns.addressee[table.first[line] : table.last[line] + 1] = hearer
        for names in (message.writers, message.readers):
            turns.labels += [
                (*name.place, cast[names[0].text]) for name in names if name.place and _alike(name, names[0])
            ]


def _is_mail(found: list[Mark]) -> bool:
    fields = {mark.match["field"].lower() for mark in found if mark.kind == "Header"}
    return "from" in fields and bool(fields & {"subject", "sent", "re"})


_addresses = observers.let(
    "addresses", lambda batch: lines(batch).count(spelling.word.among(batch, "? you your")) > 0
)


def _has_frame(batch: Batch, thread: Thread, found: list[Mark]) -> bool:
    """It has a writer or a reader, or it replies at once to quoted words that address somebody."""
    if any(message.writers or message.readers for message in thread.messages):
        return True
    depths = lines(batch).depth[thread.numbers]
    if any(mark.kind == "Attribution" for mark in found) and depths.any():
        return True
    return bool(_addresses(batch)[thread.numbers][: depths.argmin()].any())


def _add_excerpts(batch: Batch, turns: Turns, numbers: range) -> None:
    """Outside mail, each quoted passage that says "I" has a writer and a reader of its own."""
    table, speakers = lines(batch), batch.vocabulary["speaker"]
    least = table.depth[numbers].min()
    runs = (list(own) for quoted, own in groupby(numbers, lambda line: table.depth[line] > least) if quoted)
    passages = [slice(table.first[own[0]], table.last[own[-1]] + 1) for own in runs]
    if passages := [each for each in passages if grammar.self_pronoun(batch)[each].any()]:
        whole = slice(table.first[numbers[0]], table.last[numbers[-1]] + 1)
        for number, each in enumerate([whole, *passages], 1):
            turns.speaker[each], turns.addressee[each] = speakers.ids(
                [f"Writer {number}", f"Reader {number}"]
            )


@observers.add("turns")
def turns(batch: Batch) -> Turns:
    table, result, within = lines(batch), Turns(batch), _labels_within_lines(batch)
    marked = {int(key): list(own) for key, own in groupby(marks(batch), lambda m: table.document[m.line])}
    for document in sorted({*marked, *within, *table.document[table.depth > 0].tolist()}):
        found = marked.get(document, [])
        labels = _labels(batch, found, int(batch.tokens.bounds[document + 1])) + within.get(document, [])
        if _is_mail(found) or len(labels) < 2:
            numbers = range(*np.searchsorted(table.document, [document, document + 1]).tolist())
            thread = Thread(batch, numbers, {mark.line: mark for mark in found})
            if _has_frame(batch, thread, found):
                _add_thread(batch, result, thread)
                continue
            _add_excerpts(batch, result, numbers)
        if labels:
            _add_transcript(batch, result, document, sorted(labels, key=lambda label: label.start))
    return result
