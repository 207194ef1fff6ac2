from types import SimpleNamespace

import numpy as np
import pytest

from spacy_mln.engine.lifted.observations import Symbols
from spacy_mln.engine.lifted.store import ColumnStore
from spacy_mln.evidence import words
from spacy_mln.evidence.columns import (
    first_after,
    flagged,
    follow_links,
    last_before,
    previous_with,
    sets_within,
)
from spacy_mln.evidence.declarations import by_name
from spacy_mln.evidence.lexicon import Lexicon
from spacy_mln.lang.base.candidates import recent_sharers
from spacy_mln.lang.en import english

pytestmark = pytest.mark.parametrize("seed", range(5))


def listed(sets):
    return [
        sets.members[start:stop].tolist() for start, stop in zip(sets.bounds, sets.bounds[1:], strict=False)
    ]


def random_spans(chance, count):
    first = chance.integers(0, 50, count)
    return chance.integers(-1, 9, 60), first, first + chance.integers(-2, 9, count)


def test_sets_within_spans(seed):
    values, first, last = random_spans(np.random.default_rng(seed), 40)
    expected = [
        sorted({*values[start : max(end + 1, 0)]} - {-1}) for start, end in zip(first, last, strict=True)
    ]
    assert listed(sets_within(values, first, last)) == expected


def test_recent_sharers_stay_within_their_doc(seed):
    chance = np.random.default_rng(seed)
    asked, offered = (sets_within(*random_spans(chance, 40)) for _ in range(2))
    openers, offers = np.repeat([0, 15, 16], [15, 1, 24]), listed(offered)
    expected = [
        mention << 32 | earlier
        for mention, keys in enumerate(listed(asked))
        for key in keys
        for earlier in [each for each in range(openers[mention], mention) if key in offers[each]][-3:]
    ]
    assert sorted(
        recent_sharers(SimpleNamespace(mentions=SimpleNamespace(openers=openers)), asked, offered, 3).tolist()
    ) == sorted(expected)


def test_flags_ignore_missing_values_and_later_symbols(seed):
    symbols = Symbols()
    symbols.ids("abc")
    wanted = symbols.wanted("c a")
    names = np.random.default_rng(seed).choice([None, *"abcdefg"], 50).tolist()
    assert flagged(symbols.ids(names), wanted).tolist() == [name in ("a", "c") for name in names]


def test_links_lead_to_the_first_item_with_a_key(seed):
    keys = np.random.default_rng(seed).integers(0, 8, 50).astype(np.int32)
    firsts = follow_links(previous_with(keys, np.zeros_like(keys)))
    assert firsts.tolist() == list(map(keys.tolist().index, keys))


def test_the_nearest_flag_on_either_side(seed):
    chance = np.random.default_rng(seed)
    flags, groups = chance.random(60) < 0.2, np.sort(chance.integers(0, 6, 60))
    fellows = [[other for other in range(60) if flags[other] and groups[other] == group] for group in groups]
    earlier = [max((other for other in own if other < item), default=-1) for item, own in enumerate(fellows)]
    later = [min((other for other in own if other > item), default=-1) for item, own in enumerate(fellows)]
    assert (last_before(flags, groups).tolist(), first_after(flags, groups).tolist()) == (earlier, later)


def test_words_read_by_their_shapes_are_read_as_one_by_one(seed, monkeypatch):
    chance, letters = np.random.default_rng(seed), list("abzsABIZS07.:>'’-&\n ßÉéΣ中\0")
    texts = [
        "I",
        "US",
        "us",
        *("".join(chance.choice(np.array(letters, object), size)) for size in chance.integers(1, 6, 400)),
    ]
    functions = [each.function for each in by_name(english().groups).values() if each.of_words]

    def columns(fewest):
        monkeypatch.setattr(words, "_FEWEST_BY_SHAPE", fewest)
        found = [function(words.Words(texts, Lexicon(None, ""), {"a"})) for function in functions]
        return [list(getattr(column, "codes", column)) for column in found]

    assert columns(0) == columns(10**6)


def test_the_lexicon_finds_the_rows_that_a_dictionary_does(seed):
    chance, letters = np.random.default_rng(seed), np.array(list("abAÿß中\0 "), object)
    asked = ["".join(chance.choice(letters, size)) for size in chance.integers(1, 5, 600)]
    rows = {word: row for row, word in enumerate(dict.fromkeys(asked[:300]))}
    lexicon = Lexicon(Lexicon.write(list(rows), {}), "")
    asked += ["a\nb", "\n"]
    assert lexicon.rows(asked).tolist() == [rows.get(word, -1) for word in asked]
    assert lexicon.words() == list(rows) and not len(lexicon.rows([]))


def test_a_store_keeps_its_columns_in_place_as_it_grows(seed):
    chance, store, placed = np.random.default_rng(seed), ColumnStore(), []
    for size in chance.integers(0, 50, 60):
        column = chance.integers(-1, 99, size)
        placed.append((store.place(column), column))
        if chance.random() < 0.3:
            assert all(store.data()[start:][: len(each)].tolist() == each.tolist() for start, each in placed)
    assert [store.place(column) for _, column in placed] == [start for start, _ in placed]
