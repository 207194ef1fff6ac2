import pytest


@pytest.fixture
def linked(nlp):
    def observe(text, predicate, sort="mention"):
        """Each item that the predicate leads from, with the one that it leads to."""
        with nlp.get_pipe("mln_coref")._reading([nlp.make_doc(text)]) as (_, batch):
            mentions = [batch.mention_span(each).text for each in batch.mentions.numbers]
            names = mentions if sort == "mention" else batch.spellings
            return {names[one]: names[other] for one, other in enumerate(batch[predicate]) if other >= 0}

    return observe


def test_the_landmarks_after_a_pronoun(linked):
    text = "Sadly it is not very clear whether Ana, our cook, agrees."
    assert linked(text, "NextContent", "token")["it"] == "clear"
    assert linked(text, "NextClause", "token")["it"] == "whether"
    assert linked(text, "Resumption", "token")["Ana"] == "agrees"


def test_a_coordination_has_the_role_of_its_first_part(linked):
    assert linked("Anna and Tom said that they had won.", "LastSubject")["they"] == "Anna and Tom"


def test_a_short_name_leads_to_the_last_longer_one(linked):
    text = "Tom Berg met Anna Berg at Tarn University. Tom liked Tarn, but Berg left."
    assert linked(text, "FullName") == {"Tom": "Tom Berg", "Tarn": "Tarn University", "Berg": "Anna Berg"}


@pytest.mark.parametrize(
    ("full", "short"), [("Rebecca", "Becky"), ("William", "Bill"), ("Margaret", "Peggy")]
)
def test_no_hard_rule_parts_a_nickname_from_its_name(linked, full, short):
    groups = linked(f"{full} Okoro met Anna Lind. Later {short} smiled.", "NameGroup")
    assert groups[short] == groups[f"{full} Okoro"] != groups["Anna Lind"]


def test_a_list_is_a_mention_however_doubtful(nlp):
    doc = nlp("Mira bought rice, lentils and onions. She carried them home.")
    assert [span.text for span in doc._.coref_clusters[1]] == ["rice, lentils and onions", "them"]
