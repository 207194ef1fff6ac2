"""Italian pronouns, clitics and dropped subjects."""

import re

import numpy as np
from spacy.tokens import Span

from spacy_mln.engine.lifted.evidence import Coded
from spacy_mln.lang.batch import Batch
from spacy_mln.lang.columns import at, first_true, last_before
from spacy_mln.lang.common.tokens import shifted
from spacy_mln.lang.plugin import Observers
from spacy_mln.lang.ud.agreement import having
from spacy_mln.lang.ud.grammar import SPEECH

words, observers = Observers(), Observers()
_REFERENTS = {
    word: referent
    for referent, group in {
        "FirstSingular": "io me mi m' mio mia miei mie",
        "FirstPlural": "noi ci ce nostro nostra nostri nostre",
        "SecondSingular": "tu te ti t' tuo tua tuoi tue",
        "SecondPlural": "voi vi ve vostro vostra vostri vostre",
        "MasculineSingular": "lui egli esso lo gli",
        "FeminineSingular": "lei ella essa la le",
        "Plural": "loro essi esse li",
        "Singular": "suo sua suoi sue l' glie glielo gliela glieli gliele gliene",
        "Uninflected": "si se sé s' ne",
    }.items()
    for word in group.split()
}
_UNSTRESSED = "mi m' ti t' ci vi lo la li le l' gli si s' ne glielo gliela glieli gliele gliene"
_CLITICS = frozenset(_UNSTRESSED.split())
# An infinitive or a gerund, then one clitic or two: "vederlo", "dandoglielo".
_ENCLITIC = re.compile(
    r".*?(?:[aeiou]r|[ae]ndo)(?:(mi|ti|ci|vi|si|gli|l[oaie]|ne)|(me|te|ce|ve|se|glie)(?:l[oaie]|ne))"
)


def _enclitic(word: str) -> str | None:
    match = _ENCLITIC.fullmatch(word) if len(word) > 4 else None
    return match and (match[1] or match[2])


words["PronounReferent"] = lambda new: list(map(_REFERENTS.get, new.lowers))
words["clitic_form"] = lambda new: new.among(_CLITICS)
words["enclitic_form"] = lambda new: list(map(_enclitic, new.lowers))
words["EncliticReferent"] = lambda new: [_REFERENTS.get(_enclitic(word) or "") for word in new.lowers]


@observers.add("verb")
def verb(batch: Batch) -> np.ndarray:
    """Treebanks have little narrative, so the tagger misses past forms that can be nothing but verbs."""
    tagged = batch.among("Tag", "Finite Nonfinite Auxiliary")
    after_clitic = shifted(batch.among("Word", "si mi ti"), -1) & (batch.column("Ending") >= 0)
    return tagged | after_clitic | (batch.among("WordClasses", "Verb") & ~batch["name_part"])


@observers.add("pronoun")
def pronoun(batch: Batch) -> np.ndarray:
    """What looks like an article is a clitic before a verb or another clitic."""
    before_verb = shifted(batch["verb"] | batch.among("Word", "si mi ti"), 1)
    return batch.among("Tag", "Personal Possessive Reflexive") | (batch["clitic_form"] & before_verb)


observers["Clitic"] = lambda batch: batch["clitic_form"] & batch["pronoun"]
observers["Enclitic"] = lambda batch: np.where(
    batch["verb"] & ~batch.among("Tag", "Finite"), batch.column("enclitic_form"), -1
)
observers["speech_pronoun"] = lambda batch: (
    (batch["pronoun"] | batch["verb"]) & batch.among("Referent", SPEECH)
)


@observers.add("GroupStart")
def group_start(batch: Batch) -> np.ndarray:
    """For a verb, the first of its group: "aveva" for "aveva già visto"."""
    verb, inside = batch["verb"], batch["verb"] | batch.among("Tag", "Adverb")
    stretch = np.cumsum(~inside | batch["SentenceStart"]).astype(np.int32)
    opens = verb & ((last_before(verb, stretch) < 0) | batch.among("Tag", "Finite"))
    return np.where(opens, batch.tokens, np.where(verb, last_before(opens, stretch), -1))


@observers.add("BeforeGroup")
def before_group(batch: Batch) -> np.ndarray:
    """For a verb, the word before its group, its clitics and its "non": where a subject would stand."""
    other = ~(batch["Clitic"] | batch.among("Word", "non") | batch.among("Tag", "Adverb"))
    return at(last_before(other, batch["sentence"]), batch["GroupStart"])


@observers.add("Referent")
def referent(batch: Batch) -> np.ndarray:
    """A verb refers to its enclitic, or else to the subject of its group."""
    own = batch.column("Inflection")
    subject = np.where(batch["verb"], at(own, batch["GroupStart"]), own)
    # After "essere" a participle shows the subject's gender.
    agrees = shifted(batch.among("Stem", "essere"), -1) & ~at(
        batch.among("Inflection", SPEECH), batch["GroupStart"]
    )
    agrees &= having(batch, "Inflection", "Masculine") | having(batch, "Inflection", "Feminine")
    joined = (batch["Enclitic"] >= 0) & ~batch.among("EncliticReferent", "Uninflected")
    listed = batch["pronoun"] & (batch.column("PronounReferent") >= 0)
    choices = [batch.column("PronounReferent"), batch.column("EncliticReferent"), own]
    return np.select([listed, joined, agrees], choices, subject)


@observers.add("Usage")
def pronoun_usage(batch: Batch) -> Coded:
    heads, zero = batch["Head"], batch["Zero"]
    cases = {
        "Enclitic": zero & (batch["Enclitic"][heads] >= 0),
        "Subject": zero & ~at(batch.among("Tag", "Nonfinite"), batch["GroupStart"])[heads],
        "Controlled": zero,
        "Clitic": batch["Clitic"][heads],
        "Possessive": batch.among("MentionTag", "Possessive"),
        "Stressed": batch["Pronoun"],
    }
    return first_true(cases, "Full")


def inflect(name: str, pronoun: Span, usage: str) -> tuple[str, int] | None:
    """A name cannot stand where a clitic, a possessive or a verb does."""
    return (
        None
        if usage in ("Possessive", "Zero") or pronoun.text.lower().replace("’", "'") in _CLITICS
        else (name, 0)
    )
