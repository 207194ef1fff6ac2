"""Model-labelled sentences for kinds of fault. Each runs with the genders both ways round."""

import pytest

WOMEN = [
    "Aisha",
    "Priya",
    "Yuki",
    "Ngozi",
    "Svetlana",
    "Ingrid",
    "Fatima",
    "Xiuying",
    "Guadalupe",
    "Zeynep",
    "Siobhan",
    "Agnieszka",
    "Chiara",
]
MEN = [
    "Mohammed",
    "Rajesh",
    "Hiroshi",
    "Chinedu",
    "Dmitri",
    "Lars",
    "Mustafa",
    "Giuseppe",
    "Santiago",
    "Mehmet",
    "Krzysztof",
    "Kwame",
    "Omar",
]
ROLES = [
    ("aunt", "uncle"),
    ("queen", "king"),
    ("waitress", "waiter"),
    ("widow", "widower"),
    ("niece", "nephew"),
    ("nun", "monk"),
]


def gender_decides(nlp, together, woman, man):
    for first, second in ((woman, man), (man, woman)):
        for pronoun, right, wrong in (("She", woman, man), ("He", man, woman)):
            doc = nlp(f"Yesterday {first} visited {second}. {pronoun} was carrying a suitcase.")
            yield together(doc, right, pronoun) and not together(doc, wrong, pronoun)


def test_gender_from_first_names_of_many_cultures(nlp, together):
    outcomes = [
        right for pair in zip(WOMEN, MEN, strict=True) for right in gender_decides(nlp, together, *pair)
    ]
    assert sum(outcomes) >= 0.9 * len(outcomes)


@pytest.mark.parametrize(("woman", "man"), ROLES)
def test_gender_from_role_nouns(nlp, together, woman, man):
    assert all(gender_decides(nlp, together, f"the {woman}", f"the {man}"))


@pytest.mark.parametrize("pronoun", ["she", "he"])
@pytest.mark.parametrize("job", ["surgeon", "nurse", "engineer", "secretary", "mechanic", "dancer"])
def test_an_occupation_fixes_no_gender(nlp, together, job, pronoun):
    assert together(nlp(f"The {job} said that {pronoun} would be late."), f"The {job}", pronoun)


@pytest.mark.parametrize(("one", "other"), [("Maria", "Henrik"), ("Henrik", "Maria")])
def test_people_inside_a_coordination(nlp, together, one, other):
    doc = nlp(f"{one} and {other} opened a bakery. They worked hard. She baked, and he sold the bread.")
    assert together(doc, f"{one} and {other}", "They")
    assert together(doc, "Maria", "She")
    assert together(doc, "Henrik", "he")
    doc = nlp(f"{one} and {other} left early. We met {other} outside and drove {one} to the airport.")
    assert together(doc, one, f"{one}#2")
    assert together(doc, other, f"{other}#2")
    assert not together(doc, one, other)


@pytest.mark.parametrize(("one", "other"), [("Lucy", "Peter"), ("Peter", "Lucy"), ("Amara", "Sofia")])
@pytest.mark.parametrize(
    "ending", ["Then they walked to the harbour.", "Their train was late.", "A waiter served them."]
)
def test_a_plural_pronoun_takes_no_single_person(nlp, together, one, other, ending):
    doc = nlp(f"{one} greeted {other}. {ending}")
    pronoun = next(token.text for token in doc if token.lower_ in ("they", "their", "them"))
    assert not any(together(doc, name, pronoun) for name in (one, other))


def test_different_names_stay_apart(pipeline):
    nlp, merged = pipeline("mln_coref", singletons=True), set()
    for one, other in [
        ("Dr. Okafor", "Dr. Lindqvist"),
        ("officer Tanaka", "officer Moreau"),
        ("Mrs. Hale", "Mr. Hale"),
        ("Anna Berg", "Julia Berg"),
        ("Room 12", "Room 14"),
    ]:
        doc = nlp(f"Please visit {one} on Monday. Please visit {other} on Friday.")
        # By overlap, since a mention's bounds may differ from the name's.
        first, second = (
            {cluster.i for token in doc[start : start + 2] for cluster in token._.coref_clusters}
            for start in (2, 9)
        )
        assert first and second
        if first & second:
            merged.add(one)
    assert merged <= {"Anna Berg", "Room 12"}  # known faults of the shipped weights


@pytest.mark.parametrize(
    ("text", "one", "other"),
    [
        ("Builders repaired a bridge. Most of the residents like it.", "a bridge", "it"),
        ("Doctors study malaria. Some of the trials show that it can be prevented.", "malaria", "it"),
        ("I called my brother because he had missed me.", "my brother", "he"),
        (
            "The European Space Agency met in Paris. The ESA issued a warning.",
            "The European Space Agency",
            "The ESA",
        ),
    ],
)
def test_links(nlp, together, text, one, other):
    assert together(nlp(text), one, other)


def test_a_known_miss_is_no_wrong_link(nlp, chains):
    """The shipped weights take this "it" to refer to nothing."""
    doc = nlp("Farmers complain about erosion. Many of the reports say that it is getting worse.")
    assert chains(doc) in ([], [["erosion", "it"]])


def test_a_noun_object_is_not_its_own_subject(nlp):
    doc = nlp("The firm lost money. The firm sued the firm that had advised it.")
    assert not any({5, 8} <= {span.start for span in chain} for chain in doc._.coref_clusters)
    assert any({0, 5} <= {span.start for span in chain} for chain in doc._.coref_clusters)


@pytest.mark.parametrize(
    ("one", "other", "reflexive"), [("Clara", "Ingrid", "herself"), ("Lars", "Omar", "himself")]
)
def test_a_reflexive_takes_the_subject_of_its_own_verb(nlp, together, one, other, reflexive):
    doc = nlp(f"{one} believes that {other} taught {reflexive} to weld.")
    assert together(doc, other, reflexive) and not together(doc, one, reflexive)
