import pytest

from spacy_mln import get_clusters, resolve_text


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("Nora sold her car. The buyer thanked her.", "Nora sold Nora's car. The buyer thanked Nora."),
        ("We hired a plumber. He came on time.", "We hired a plumber. A plumber came on time."),
        (
            "The workers lost their jobs. They're angry.",
            "The workers lost the workers' jobs. The workers are angry.",
        ),
        ("Oliver hurt himself.  He\tcried.\n", "Oliver hurt himself.  Oliver\tcried.\n"),
        ("She said that she was tired.", "She said that she was tired."),
        ("Paul visited his mother. She was glad.", "Paul visited Paul's mother. Paul's mother was glad."),
        ("His mother phoned. She was worried.", "His mother phoned. His mother was worried."),
        (
            "The woman who runs the shop smiled. She waved.",
            "The woman who runs the shop smiled. The woman waved.",
        ),
        (
            "Ivo Lenz (Ivo Karl Lenz, born 1950) paints. He lives abroad.",
            "Ivo Lenz (Ivo Karl Lenz, born 1950) paints. Ivo Lenz lives abroad.",
        ),
        ("Emma's phone rang. She answered.", "Emma's phone rang. Emma answered."),
        ("", ""),
    ],
)
def test_resolved_text(nlp, text, resolved):
    assert nlp(text)._.coref_resolved == resolved


def test_the_fullest_short_name_is_the_main_mention(nlp):
    [cluster] = nlp(
        "Brandt resigned. Helena Brandt had served for years, and she was tired."
    )._.coref_clusters
    assert cluster.main.text == "Helena Brandt"


def test_choosing_what_to_replace(nlp, story):
    doc = nlp(story)
    assert resolve_text(doc, min_probability=1.01).text == story
    text = resolve_text(doc, replace=lambda mention, cluster: mention.text == "Reyes").text
    assert text == story.replace('" Reyes', '" Tomas Reyes')


def test_offsets_map_back(nlp, story):
    resolved = resolve_text(nlp(story))
    assert len(resolved.replacements) >= 4
    for start, end, new_start, new_end in resolved.replacements:
        assert resolved.to_original(new_start + 1, new_end - 1) == (start, end)
    for word in ("Helena", "Lisbon", "went home."):
        assert story[slice(*resolved.to_original(at := resolved.text.index(word), at + len(word)))] == word


def test_familiar_names(nlp):
    doc = nlp("Paul visited his mother. She was glad.")
    paul, mother = doc._.coref_clusters
    assert doc._.has_coref
    assert (paul.i, paul.main, paul.mentions) == (0, doc[0:1], [doc[0:1], doc[2:3]])
    assert (repr(mother), len(mother), mother[1]) == ("his mother: [his mother, She]", 2, doc[5:6])
    assert doc[5:6]._.coref_cluster == mother
    assert doc[2]._.coref_clusters == [paul, mother]
    assert (doc[1:2]._.coref_cluster, doc[1:2]._.is_coref, doc[1]._.in_coref) == (None, False, False)
    assert not nlp("Thanks")._.has_coref
    assert get_clusters(doc, "other") == []
