"""Mentions of the terms that a text defines, as in `Norvane Ltd (the "Borrower")`, and of their meanings."""

import re
from typing import NamedTuple

import numpy as np

from spacy_mln.engine.lifted.observations import Agreement, Coded
from spacy_mln.evidence.batch import Batch
from spacy_mln.evidence.columns import at, cover, each_one, first_true, follow_links, no_values, previous_with
from spacy_mln.evidence.declarations import Observers
from spacy_mln.lang.base import matching, mentions, tokens
from spacy_mln.lang.base.candidates import Likeness
from spacy_mln.lang.base.decisions import tag
from spacy_mln.lang.en import lexical, term_definitions
from spacy_mln.lang.en.term_definitions import Definition, definitions, signs, texts, uses

observers = Observers(term_definitions.observers.title)
let = observers.let
FARTHEST_MEANING = 60  # tokens before a definition
_DESCRIPTION = re.compile(
    r"(?:(?:, )?\S+ ){0,2}(?:, (?:an?|of|whose|with|having|\w+ed|residing)|\( company) "
)


class Meanings(NamedTuple):
    """For each definition, the mention that its terms stand for, or -1, and what points to that one."""

    mention: np.ndarray
    grounds: list[str | None]


@observers.add("term_use(mention)")
def term_use(batch: Batch) -> np.ndarray:
    """The use that the mention consists of: not "a Party", "the former Tenant" or "the Bank of Italy"."""
    if not definitions(batch):
        return no_values(len(batch.mentions))
    found, marks, own = uses(batch), signs(batch), batch.mentions
    use = cover(len(batch.tokens), found.first, found.last, np.arange(len(found.first)))[own.head]
    for mention in np.flatnonzero(use >= 0).tolist():
        first, last = found.first[use[mention]], found.last[use[mention]]
        before = marks[min(own.first[mention], first) : first]
        longer = mentions.core_last(batch)[mention] > last and re.match(
            "w?t?[CA]", marks[last + 1 : last + 4]
        )
        if before.strip('t"-(hrfgc,') or longer or own.last[mention] < last or own.first[mention] > first:
            use[mention] = -1
    return use


plural = let("plural_mention(mention)", lambda batch: mentions.number.among(batch, "Plural"))
coordination = let("coordination(mention)", lambda batch: mentions.kind.among(batch, "Coordination"))
is_name = let("named_mention(mention)", lambda batch: mentions.kind.among(batch, "Name"))
finite = let("finite_tag(token)", lambda batch: tag.among(batch, "Finite"))
relative = let("relative_word(token)", lambda batch: tag.among(batch, "Wh"))


@observers.add("party_word(token)")
def party_word(batch: Batch) -> np.ndarray:
    """As a term, it would be a person or a body."""
    agent = batch.among("ShortSuffix", "er or ee") & ~batch.among("NounClass", "Artifact Communication Act")
    return agent | batch.among("NounClass", "Person Group") | (lexical.pronoun_family.ids(batch) >= 0)


def _is_described(batch: Batch, head: int, end: int) -> bool:
    """Whether all from a name to `end` describes it: "Norvane Ltd, a company whose office is in Leeds"."""
    verbs = np.flatnonzero(finite(batch)[head:end])
    if len(verbs) and not relative(batch)[head : head + verbs[0]].any():
        return False
    return bool(_DESCRIPTION.match(" ".join(texts(batch, head + 1, end)).lower()))


def _meaning_before(
    batch: Batch, definition: Definition, near: list[int], end: int
) -> tuple[int, str | None]:
    """`near` are the mentions since the last definition, the widest first. Their text ends at `end`."""
    own, content, suffix = batch.mentions, matching.content(batch), lexical.name_suffix(batch)
    near = [each for each in near if not (mentions.is_pronoun(batch)[each] or suffix[own.first[each]])]
    stem_end = end - suffix[end] - (suffix[end] and signs(batch)[end - 1] == ",")
    reaching = [each for each in near if own.last[each] >= stem_end]
    if definition.manner == "Acronym":
        cases = {"Initials": [each for each in near if own.head[each] >= definition.spelled_from]}
    elif definition.manner == "Together":
        cases = {"Widest": [each for each in reaching if plural(batch)[each]]}
    else:
        reaching = [each for each in reaching if not coordination(batch)[each]] or reaching
        names = [each for each in reaching if is_name(batch)[each]]
        described = [
            each for each in near if is_name(batch)[each] and _is_described(batch, own.head[each], end)
        ]
        heads = [last for _, last in definition.terms]
        of_party = party_word(batch)[heads].any()
        cases = {
            "SharedWord": [
                each
                for each in (*described, *reaching)
                if content[own.head[each]] in content[heads]
                or (is_name(batch)[each] and content[heads[0]] in content[own.first[each] : own.head[each]])
            ],
            "Described": described if of_party else [],
            "Party": names if of_party else [],
            "Widest": reaching,
        }
    return next(((found[0], grounds) for grounds, found in cases.items() if found), (-1, None))


@observers.add("term_meanings")
def meanings(batch: Batch) -> Meanings:
    if not definitions(batch):
        return Meanings(no_values(0), [])
    own, marks, found = batch.mentions, signs(batch), list[tuple[int, str | None]]()
    order = np.lexsort((-own.last, own.first))
    firsts, before, earlier = own.first[order], None, None
    for each in definitions(batch):
        if before and before.start < each.start:
            earlier = before
        before = each
        if each.manner == "Means":
            near = order[slice(*np.searchsorted(firsts, [each.stop, each.stop + 1]))]
            definite = len(near) and own.documents[near[0]] == batch.tokens.documents[each.start]
            found.append((near[0], "Follows") if definite and marks[each.stop] != "e" else (-1, None))
        elif each.manner == "Each":
            found.append((-1, None))
        else:
            start = max(each.start - FARTHEST_MEANING, tokens.sentence_first(batch)[each.start])
            if earlier and each.manner != "Together" and earlier.stop > start:
                if each.start - earlier.stop < 2 and earlier.manner != "Means":
                    found.append(found[-1])
                    continue
                start = earlier.stop
            near = order[slice(*np.searchsorted(firsts, [start, each.start]))]
            end = start + len(marks[start : each.start].rstrip(',-"')) - 1
            found.append(_meaning_before(batch, each, near[own.head[near] <= end].tolist(), end))
    return Meanings(np.array([each[0] for each in found], np.int32), [each[1] for each in found])


@observers.add("term_definition(mention)")
def term_definition(batch: Batch) -> np.ndarray:
    return at(uses(batch).definition, term_use(batch))


@observers.add("DefinedTerm(mention, term)")
def defined_term(batch: Batch) -> np.ndarray:
    """It is a term that the Doc defines, spelled as there: "Borrower" for "the Borrower's"."""
    return at(batch.symbols(defined_term.name).ids(uses(batch).term), term_use(batch))


stands_for = let(
    "StandsFor(mention, mention) // of such a term, the phrase that its definition gives it",
    lambda batch: at(meanings(batch).mention, term_definition(batch)),
)


@observers.add("TermGroup(mention, mention)")
def term_group(batch: Batch) -> np.ndarray:
    """One value for a phrase and for all uses of the terms that stand for it."""
    if not definitions(batch):
        return no_values(len(batch.mentions))
    own, definition = batch.mentions, term_definition(batch)
    groups = np.where(definition < 0, -1, follow_links(previous_with(definition, own.documents)))
    groups = np.where(stands_for(batch) < 0, groups, stands_for(batch)).astype(np.int32)
    meant = meanings(batch).mention[meanings(batch).mention >= 0]
    groups[meant] = meant
    return groups


let(
    "Terms(mention, mention, match) // their TermGroups",
    lambda batch: Agreement(term_group(batch), term_group(batch)),
)


@observers.add("TermRole(mention, part)")
def term_role(batch: Batch) -> Coded:
    """Naming for the term in its definition, Use for it elsewhere, Meaning for what it stands for."""
    if not definitions(batch):
        return Coded(no_values(len(batch.mentions)), (None,))
    naming = [first for each in definitions(batch) for first, _ in each.terms]
    use = term_use(batch)
    return first_true(
        {
            "Naming": np.isin(at(uses(batch).first, use), naming),
            "Use": use >= 0,
            "Meaning": term_group(batch) >= 0,
        }
    )


@observers.add("TermManner(mention, manner)")
def term_manner(batch: Batch) -> np.ndarray:
    """How a term is defined: Bracket, Hereinafter, Means, Acronym, Together, or Each (each a "Party")."""
    manners = batch.symbols(term_manner.name).ids(each.manner for each in definitions(batch))
    return at(manners, term_definition(batch))


@observers.add("TermGrounds(mention, grounds)")
def term_grounds(batch: Batch) -> np.ndarray:
    """What points to a term's meaning: Initials, SharedWord, Described (a name, then ", a company ..."),
    Party (the name just before a term for a person or body), Widest (the widest phrase before it),
    Follows (the phrase after "means").
    """
    return at(batch.symbols(term_grounds.name).ids(meanings(batch).grounds), term_definition(batch))


def _alike(batch: Batch, meanings_only: bool) -> Likeness:
    """Earlier models were trained without these candidates."""
    own = batch.mentions.numbers
    groups = term_group(batch) if batch.settings.version >= 2 else np.full_like(own, -1)
    return Likeness(each_one(groups), each_one(np.where(groups == own, own, -1) if meanings_only else groups))


let("same_term", lambda batch: _alike(batch, False))
let("term_meaning", lambda batch: _alike(batch, True))
