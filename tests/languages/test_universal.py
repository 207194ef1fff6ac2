import pytest
import spacy
from spacy.tokens import Doc

import spacy_mln
from spacy_mln import MlnError
from spacy_mln.lang.registry import find_plugin
from spacy_mln.lang.ud import categories

ODD_TEXTS = [
    "",
    " \n",
    ".",
    "Marie",
    "« »",
    "A: B:",
    "JEAN. MARIE.",
    '"Je',
    "Marie : « Je dors. »\n\nPaul : Toi ?",
]


def chains(doc):
    return sorted([span.start for span in group] for key, group in doc.spans.items() if "clusters" in key)


def trained(nlp, examples, **config):
    component = nlp.add_pipe("mln_coref", config=config)
    component.initialize(lambda: examples)
    for _ in range(10):
        component.update(examples)
    return component


@pytest.mark.parametrize("factory", ["mln_coref", "mln_ner"])
@pytest.mark.parametrize("language", ["fr", "xx", "it"])
def test_an_untrained_component_says_how_to_train(language, factory):
    nlp = spacy.blank(language)
    nlp.add_pipe(factory)
    with pytest.raises(MlnError, match=f"no weights .* '{language}'.*spacy train"):
        nlp("Marie dort.")


@pytest.mark.parametrize("plugin", ["ud", "ud_tagged", "ud_parsed"])
def test_agreement_is_learned_and_survives_saving(stories, plugin, tmp_path):
    nlp, analysed = spacy.blank("fr"), plugin != "ud"
    trained(nlp, stories(nlp, 60, analysed), language=plugin)
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    examples = stories(loaded, 8, analysed, seed=1)
    found = loaded.pipe(example.predicted for example in examples)
    assert list(map(chains, found)) == [chains(example.reference) for example in examples]


@pytest.mark.parametrize(("language", "plugin"), [("fr", "ud"), ("fr", "ud_untagged"), ("it", "it")])
def test_a_batch_gives_what_each_doc_gives_alone(stories, language, plugin):
    nlp = spacy.blank(language)
    trained(nlp, stories(nlp, 30), language=plugin)
    texts = [*ODD_TEXTS, "Marie voit Paul. Elle dort. Il rit."] * 2
    together = nlp.get_pipe("mln_coref").predict([nlp.make_doc(text) for text in texts])
    assert together == [nlp.get_pipe("mln_coref").predict([nlp.make_doc(text)])[0] for text in texts]
    assert together[-1]


def test_a_missing_upstream_component_is_named():
    nlp = spacy.blank("fr")
    nlp.add_pipe("mln_coref", config={"language": "ud_parsed"})
    with pytest.raises(MlnError, match="dependency parser"):
        nlp(Doc(nlp.vocab, ["Marie"], pos=["PROPN"]))


@pytest.mark.parametrize("language", ["fr", "de", "it", "zh"])
def test_entities_train_without_upstream_components(stories, language):
    nlp = spacy.blank(language)
    tagger, examples = nlp.add_pipe("mln_ner"), stories(nlp, 30)
    tagger.initialize(lambda: examples)
    for _ in range(5):
        tagger.update(examples)
    assert [span.text for span in nlp(Doc(nlp.vocab, ["Odile", "voit", "Luc", "."])).ents] == ["Odile", "Luc"]


@pytest.mark.parametrize(
    ("pos", "morph", "tag", "inflection"),
    [
        ("PRON", "Number=Plur|Person=1|PronType=Prs", "Personal", "FirstPlural"),
        ("PRON", "Gender=Fem|Number=Sing|Person=3|Poss=Yes", "Possessive", "FeminineSingular"),
        (
            "DET",
            "Gender=Fem|Number=Plur|Number[psor]=Sing|Person[psor]=2|Poss=Yes",
            "Possessive",
            "SecondSingular",
        ),
        ("DET", "Gender=Fem|Number=Plur|Poss=Yes", "Possessive", "Uninflected"),
        ("DET", "Definite=Def|Gender=Masc|PronType=Art", "Definite", "Masculine"),
        ("PRON", "PronType=Int,Rel", "Relative", "Uninflected"),
        ("VERB", "Number=Sing|Person=3|VerbForm=Fin", "Finite", "Singular"),
    ],
)
def test_categories(pos, morph, tag, inflection):
    (token,) = Doc(spacy.blank("xx").vocab, ["word"], pos=[pos], morphs=[morph])
    assert (categories.tag(token), categories.inflection(token)) == (tag, inflection)


def test_a_registered_plugin_brings_its_own_predicates_and_formulas(stories, tmp_path):
    (tmp_path / "evidence.mln").write_text('#include "any_evidence.mln"\nShunned(token)\n')
    (tmp_path / "antecedents.mln").write_text(
        '#include "any_antecedents.mln"\nHead(m, h) ^ Shunned(h) ^ a != m => !Antecedent(m, a).\n'
    )
    words = {"Shunned": lambda new: new.among({"il"})}
    spacy_mln.languages.register(
        "shunning", func=lambda: find_plugin("ud", "fr").extended("shunning", tmp_path, words=words)
    )
    nlp = spacy.blank("fr")
    trained(nlp, stories(nlp, 40), language="shunning")
    assert chains(nlp("Marie voit Paul . Elle dort . Il rit .")) == [[0, 4]]


def test_a_lone_verb_is_put_out_as_a_zero(stories):
    nlp = spacy.blank("fr")
    examples = stories(nlp, 30, analysed=True)
    trained(nlp, examples, language="ud_tagged", mentions="given", singletons=True)
    doc = examples[0].predicted
    doc.spans["given"] = [doc[0:1], doc[5:6]]
    found = [span for key, group in nlp(doc).spans.items() if "clusters" in key for span in group]
    assert [(span.start, span.label_) for span in found] == [(0, ""), (5, "zero")]


@pytest.mark.parametrize(
    ("plugin", "words", "usage", "name", "expected"),
    [
        ("ud", "l' avait", "Pronoun", "la maison", None),
        ("ud", "elle avait", "Pronoun", "la maison", ("la maison", 0)),
        ("de", "er kam", "Pronoun", "der Chef", ("der Chef", 0)),
        ("de", "ihn sah", "Pronoun", "der Chef", None),
        ("de", "ihren Plan", "Possessive", "Jana", ("Janas", 0)),
        ("de", "ihrer war", "Possessive", "Jana", None),
    ],
)
def test_replacing_a_pronoun_without_a_parse(plugin, words, usage, name, expected):
    pronoun = Doc(spacy.blank("xx").vocab, words.split())[:1]
    assert find_plugin(plugin, "xx").inflect(name, pronoun, usage) == expected
