import itertools
import shutil
from pathlib import Path

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

from spacy_mln import MlnError

ROOT = Path(__file__).parents[2]
FRUITS, TOOLS = ["mango", "green apple", "plum", "ripe blood orange"], ["hammer", "pipe wrench", "saw"]


def shopping(nlp):
    for fruit, tool in itertools.product(FRUITS, TOOLS):
        text = f"I ate one {fruit} today. We used the {tool} again."
        spans = [
            (text.index(name), text.index(name) + len(name), label)
            for name, label in ((fruit, "FRUIT"), (tool, "hand tool"))
        ]
        yield Example.from_dict(nlp.make_doc(text), {"entities": spans})


def contracts(nlp):
    """In this corpus "the other side" is always the company just named."""
    for name, verb in itertools.product(
        ["Arvo", "Belmar", "Corvex", "Dalton", "Elmira", "Fenwick"], ["paid", "sued", "wrote"]
    ):
        gold = nlp.make_doc(f"{name} signed. We {verb} the other side.")
        gold.spans["coref_clusters_1"] = [gold[0:1], gold[5:8]]
        yield Example(nlp.make_doc(gold.text), gold)


def trained(nlp, corpus, epochs=8, **options):
    examples, component = list(corpus(nlp)), nlp.pipeline[0][1]
    component.initialize(lambda: examples, nlp=nlp, **options)
    losses = [nlp.update(examples)[component.name] for _ in range(epochs)]
    assert losses[-1] < losses[0]
    return nlp


def entities(doc):
    return [(span.text, span.label_) for span in doc.ents]


def test_any_label_set_can_be_trained_and_a_seed_fixes_the_result(pipeline):
    first, again, other = (trained(pipeline("mln_ner"), shopping, seed=seed) for seed in (1, 1, 2))
    assert first.get_pipe("mln_ner").labels == ("FRUIT", "hand tool")
    assert entities(first("I ate one pear today. We used the chisel again.")) == [
        ("pear", "FRUIT"),
        ("chisel", "hand tool"),
    ]
    weights = [list(nlp.get_pipe("mln_ner").dump_weights()) for nlp in (first, again, other)]
    assert weights[0] == weights[1] != weights[2]


def test_removing_a_formula_changes_the_model(pipeline, tmp_path):
    context = "Previous(t, p) ^ Word(p, +w) => Label(t, +l)\n"
    found = []
    for formulas in (context, ""):
        (tmp_path / "ner.mln").write_text(
            '#include "entity_spans.mln"\nWord(t, +w) => Label(t, +l)\n'
            f"Position(l, +p) => Label(t, l)\n{formulas}"
        )
        nlp = trained(pipeline("mln_ner", rule_files=str(tmp_path)), shopping, epochs=30)
        assert any("Previous" in line for line in nlp.get_pipe("mln_ner").dump_weights()) == bool(formulas)
        found.append(entities(nlp("I ate one pear today.")))
    assert found == [[("pear", "FRUIT")], []]


def test_initialising_without_annotation_keeps_the_shipped_weights(nlp, pipeline, story, results):
    fresh = pipeline("mln_ner", "mln_coref")
    fresh.initialize()
    assert results(fresh(story)) == results(nlp(story))


def test_an_unknown_label_is_refused(pipeline):
    nlp = pipeline("mln_ner")
    with pytest.raises(MlnError, match="label (FRUIT|hand tool) is not among LOC, ORG, PER"):
        nlp.update(list(shopping(nlp)))


def test_stages_that_the_corpus_does_not_annotate_keep_their_weights(pipeline, together):
    nlp, text = pipeline("mln_coref"), "Gantry signed. We called the other side."
    before = nlp.get_pipe("mln_coref")._store().files
    assert not together(nlp(text), "Gantry", "the other side")
    after = trained(nlp, contracts).get_pipe("mln_coref")._store().files
    assert together(nlp(text), "Gantry", "the other side")
    assert {name for name in before if before[name] != after[name]} <= {
        "antecedents.npz",
        "starts.npz",
        "ends.npz",
    }


@pytest.mark.parametrize("query", ["Antecedent", "Coref"])
def test_open_weights_are_learned(pipeline, tmp_path, query):
    rule = f'Text(m, "the other side") ^ Kind(n, Name) => {query}(m, n)'
    trained(
        pipeline("mln_coref", rules=rule), contracts, epochs=2, settings={"antecedents": {"rate": 0.02}}
    ).to_disk(tmp_path)
    [line] = [
        line
        for line in spacy.load(tmp_path).get_pipe("mln_coref").dump_weights()
        if "Text(" in line and line[0] != "/"
    ]
    assert float(line.split()[0]) > 0.02


@pytest.mark.parametrize(
    ("name", "corpus", "score"), [("ner", shopping, "ents_f"), ("coref", contracts, "coref_conll_f")]
)
def test_spacy_train_and_evaluate(tmp_path, name, corpus, score):
    DocBin(docs=(example.reference for example in corpus(spacy.blank("en")))).to_disk(
        path := tmp_path / "data.spacy"
    )
    shutil.copy(ROOT / f"configs/{name}.cfg", tmp_path)
    train(
        tmp_path / f"{name}.cfg",
        tmp_path / "out",
        overrides={"paths.train": str(path), "paths.dev": str(path)},
    )
    assert evaluate(str(tmp_path / "out/model-best"), path)[score] > 0.9


def test_word_labels_teach_the_taggers_without_trees(pipeline):
    nlp = pipeline("mln_coref")
    gold, resolver = nlp.make_doc("We  saw zorbs"), nlp.get_pipe("mln_coref")
    gold.user_data["word_labels"] = {"Tag": ["Pronoun", "-", "Finite", "Hyphen"]}
    examples = [Example(nlp.make_doc(gold.text), gold)]
    resolver.initialize(lambda: examples, from_scratch=True)
    with resolver._reading([examples[0].predicted]) as (_, batch):
        assert [batch["Tag"].names[code] for code in batch["Tag"].codes] == ["Pronoun", "Finite", "Hyphen"]
    gold.user_data["word_labels"]["Tag"].pop()
    with pytest.raises(MlnError, match="word_labels.* must map Tag to a label for each token"):
        resolver.initialize(lambda: examples)
