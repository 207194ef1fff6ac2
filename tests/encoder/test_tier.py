"""The accurate tier as users meet it, over a tiny encoder that has learned a toy language."""

import pickle
import random
import subprocess
import sys
from pathlib import Path

import pytest
import spacy
from spacy.tokens import DocBin, Span
from spacy.training import Example
from typer.testing import CliRunner

import spacy_mln
from spacy_mln import MlnError
from spacy_mln.cli import app
from spacy_mln.encoder import learning
from spacy_mln.encoder.pretrained import Encoder

CONFIGS = Path(__file__).parents[2] / "configs"
TEXT = "Ada met Ben in Oslo. Ben saw her and he left."
CHAINS = [["Ada", "her"], ["Ben", "Ben", "he"]]
QUICK = {"epochs": 12, "rate": 0.004}
KEPT = {stage: {"epochs": 0} for stage in ("tags", "roles", "speakers")}


def story(nlp, seed):
    rng = random.Random(seed)
    people = [(rng.choice(["Ada", "Cleo"]), "she", "her"), (rng.choice(["Ben", "Dan"]), "he", "him")]
    (one, other), town = rng.sample(people, 2), rng.choice(["Oslo", "Lima"])
    doc = nlp.make_doc(f"{one[0]} met {other[0]} in {town}. {other[0]} saw {one[2]} and {other[1]} left.")
    chains = [[0, 8], [2, 6, 10]]
    for number, chain in enumerate(chains, 1):
        doc.spans[f"coref_clusters_{number}"] = [doc[at : at + 1] for at in chain]
    doc.spans["mentions"] = [
        Span(doc, at, at + 1, "place" if at == 4 else "person") for at in (0, 2, 4, 6, 8, 10)
    ]
    doc.set_ents([Span(doc, at, at + 1, "LOC" if at == 4 else "PER") for at in (0, 2, 4, 6)])
    doc.user_data["name"] = f"story {seed}"
    return doc


def train(encoder, language="en", **network):
    nlp = spacy.blank(language)
    examples = [Example(nlp.make_doc(doc.text), doc) for doc in (story(nlp, seed) for seed in range(48))]
    config, schedule = {"tier": "accurate", "encoder": encoder}, QUICK | network
    tagger, resolver = nlp.add_pipe("mln_ner", config=config), nlp.add_pipe("mln_coref", config=config)
    tagger.initialize(lambda: examples, network=schedule)
    resolver.initialize(lambda: examples, from_scratch=True, network=schedule, settings=KEPT)
    for _ in range(8):
        nlp.update(examples)
    return nlp


def chains(doc):
    return [[mention.text for mention in cluster.mentions] for cluster in doc._.coref_clusters]


def results(doc):
    groups = {
        key: ([(span.start, span.end) for span in group], group.attrs.get("scores"))
        for key, group in doc.spans.items()
    }
    return groups, [(span.text, span.label_) for span in doc.ents]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="module")
def folder(tiny, cache, tmp_path_factory):
    train(tiny, cache=cache).to_disk(folder := tmp_path_factory.mktemp("pipeline"))
    return folder


@pytest.fixture(scope="module")
def nlp(folder):
    return spacy.load(folder)


def with_rules(folder, rules):
    return spacy.load(folder, config={"components.mln_coref.rules": rules})


def test_it_learns_entities_and_links(nlp):
    doc = nlp(TEXT)
    assert chains(doc) == CHAINS
    assert [span.label_ for span in doc.ents] == ["PER", "PER", "LOC", "PER"]


def test_another_language_needs_no_other_component(tiny):
    assert chains(train(tiny, "nl")(TEXT)) == CHAINS


def test_a_second_run_takes_its_readings_and_networks_from_the_cache(tiny, cache, nlp, monkeypatch):
    monkeypatch.setattr(learning, "fit", None)
    with monkeypatch.context() as patch:
        patch.setattr(Encoder, "read", None)
        again = train(tiny, cache=cache)
    assert results(again(TEXT))[0]["coref_clusters_1"] == results(nlp(TEXT))[0]["coref_clusters_1"]


def test_hard_rules_overrule_the_network(folder):
    doc = with_rules(folder, 'Text(m, "Ada") ^ Text(n, "Oslo") => Coref(m, n).')(TEXT)
    assert chains(doc)[0] == ["Ada", "Oslo", "her"]


def test_the_encoder_has_its_own_line_in_an_explanation(nlp):
    assert "the encoder's reading" in str(nlp.get_pipe("mln_coref").explain(nlp(TEXT)[8:9]))
    assert "the encoder's reading" in str(nlp.get_pipe("mln_ner").explain(nlp(TEXT)[0])[0])


def test_the_export_has_the_networks_scores(nlp, tmp_path):
    nlp.get_pipe("mln_coref").export(nlp(TEXT), tmp_path)
    assert "EncodedLink(" in (tmp_path / "antecedents.db").read_text()


def test_both_components_read_a_doc_once(nlp, monkeypatch):
    calls, read = [], Encoder.read
    monkeypatch.setattr(Encoder, "read", lambda *arguments: calls.append(1) or read(*arguments))
    list(nlp.pipe(f"Dan saw the dog {number}." for number in range(5)))
    assert len(calls) == 5


def test_no_doc_changes_anothers_result(nlp):
    texts = [TEXT, "", "Cleo", " \n", "Dan saw Cleo and she left. " * 30, "..."]
    assert list(map(results, nlp.pipe(texts))) == [results(nlp(text)) for text in texts]


def test_a_name_is_a_candidate_at_any_distance(nlp):
    doc = nlp("Cleo met Dan in Lima. " + "Ben saw the dog and he left. " * 200 + "Cleo left.")
    assert doc[:1] in dict(nlp.get_pipe("mln_coref").antecedents(doc[-3:-2]))


def test_it_survives_bytes_pickling_and_processes(nlp):
    expected, copy = results(nlp(TEXT)), spacy.util.load_model_from_config(nlp.config)
    assert results(copy.from_bytes(nlp.to_bytes())(TEXT)) == expected
    assert results(pickle.loads(pickle.dumps(nlp))(TEXT)) == expected
    assert [chains(doc) for doc in nlp.pipe([TEXT] * 4, n_process=2, batch_size=1)] == [CHAINS] * 4


def test_another_encoder_than_the_weights_is_refused(folder, other_tiny):
    with pytest.raises(MlnError, match="is not the one that .*coref.safetensors was trained over"):
        spacy.load(folder, config={"components.mln_coref.encoder": other_tiny})(TEXT)


@pytest.mark.parametrize(
    ("factory", "config", "message"),
    [
        ("mln_coref", {"tier": "best"}, 'tier must be "fast" or "accurate"'),
        ("mln_coref", {"encoder": "models/roberta-base"}, "option of the accurate tier"),
        ("mln_ner", {"tier": "accurate", "spans_key": "nested"}, "have no accurate tier"),
        ("mln_coref", {"tier": "accurate", "encoder": "no/such/folder"}, "set `encoder` to its folder"),
    ],
)
def test_bad_options_are_named(factory, config, message):
    with pytest.raises(MlnError, match=message):
        spacy.blank("en").add_pipe(factory, config=config)


@pytest.mark.parametrize("network", [{"epoch": 3}, {"epochs": 1.5}, {"rate": 2.0}])
def test_a_bad_schedule_is_named(folder, network):
    with pytest.raises(MlnError, match="network: "):
        spacy.load(folder).get_pipe("mln_coref").initialize(list, network=network)


def test_the_fast_tier_needs_no_torch_and_the_accurate_one_names_its_extra():
    program = """
import sys
sys.modules["torch"] = None
import spacy
nlp = spacy.blank("en")
nlp.add_pipe("mln_coref")
print(len(nlp("Ada left. She was tired.")._.coref_clusters), "transformers" in sys.modules)
nlp.add_pipe("mln_ner", config={"tier": "accurate"})
"""
    run = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert run.stdout == "1 False\n"
    assert "pip install '.[accurate]'" in run.stderr


@pytest.mark.parametrize("component", ["coref", "ner"])
def test_spacy_train_runs_the_manuals_config(tiny, tmp_path, component):
    from spacy.cli.train import train as spacy_train

    docs = (story(spacy.blank("en"), seed) for seed in range(48))
    DocBin(docs=docs, store_user_data=True).to_disk(corpus := tmp_path / "corpus.spacy")
    overrides = {
        "paths.train": str(corpus),
        "paths.dev": str(corpus),
        f"components.mln_{component}.encoder": tiny,
    }
    overrides |= {
        f"initialize.components.mln_{component}.network.{name}": each for name, each in QUICK.items()
    }
    spacy_train(CONFIGS / f"accurate_{component}.cfg", tmp_path, overrides=overrides)
    doc = spacy.load(tmp_path / "model-last")(TEXT)
    assert chains(doc) == CHAINS if component == "coref" else len(doc.ents) == 4


def test_the_shipped_weights_over_the_real_encoder():
    nlp = spacy.blank("en")
    for factory in ("mln_ner", "mln_coref"):
        nlp.add_pipe(factory, config={"tier": "accurate"})
    doc = nlp("Nadia Okafor sold the farm to Hugo Brandt. He paid her for it in Lisbon.")
    assert chains(doc) == [["Nadia Okafor", "her"], ["the farm", "it"], ["Hugo Brandt", "He"]]
    assert [span.label_ for span in doc.ents] == ["PER", "PER", "LOC"]


def test_the_shipped_weights_in_other_languages():
    texts = {
        "de": "Jana Petri arbeitet in Kassel. Der Chef lobte ihren Plan, und er dankte ihr.",
        "it": "Giulia Ferri vive a Roma. Marco parla spesso con lei.",
        "zh": "王小明住在北京。他每天骑车上班。",
    }
    pipelines, found = {language: spacy.blank(language) for language in texts}, {}
    for language, nlp in pipelines.items():
        for factory in ("mln_ner", "mln_coref"):
            nlp.add_pipe(factory, config={"tier": "accurate"})
        doc = nlp(texts[language])
        found[language] = [span.text for span in doc.ents], doc._.coref_resolved
    assert found == {
        "de": (
            ["Jana Petri", "Kassel"],
            "Jana Petri arbeitet in Kassel. Der Chef lobte Jana Petris Plan, und der Chef dankte Jana Petri.",
        ),
        "it": (
            ["Giulia Ferri", "Roma", "Marco"],
            "Giulia Ferri vive a Roma. Marco parla spesso con Giulia Ferri.",
        ),
        "zh": (["王小明", "北京"], "王小明住在北京。王小明每天骑车上班。"),
    }


def test_train_adds_a_label_and_keeps_the_old_ones(folder, nlp, tmp_path):
    widened = spacy.load(folder, exclude=["mln_coref"])
    widened.get_pipe("mln_ner").add_label("PET")
    assert results(widened(TEXT))[1] == results(nlp(TEXT))[1]
    docs = [nlp.make_doc(story(nlp, seed).text.replace("left", "dog")) for seed in range(24)]
    for doc in docs:
        doc.set_ents([Span(doc, 11, 12, "PET")])
    DocBin(docs=docs).to_disk(tmp_path / "pets.spacy")
    arguments = [tmp_path / "pets.spacy", "-o", tmp_path / "out", "--model", folder, "--only", "ner"]
    result = CliRunner().invoke(app, ["train", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    doc = spacy.load(tmp_path / "out")(TEXT.replace("left", "dog"))
    assert [span.label_ for span in doc.ents] == ["PER", "PER", "LOC", "PER", "PET"]


def test_aliases_records_and_chunks_work_in_this_tier(folder, tmp_path):
    (table := tmp_path / "names.csv").write_text("id,name,alias\n7,Benedict Roe,Ben\n")
    doc = spacy.load(folder, config={"components.mln_coref.aliases": str(table)})(TEXT)
    assert [(each.id, len(each.mentions)) for each in spacy_mln.entities(doc)] == [
        (None, 2),
        ("7", 3),
        (None, 1),
    ]
    assert "Ada" in spacy_mln.chunks(doc, max_chars=25)[1].text


def test_the_command_line_runs_it_in_two_processes(folder, tmp_path):
    (source := tmp_path / "texts.txt").write_text(f"{TEXT}\n" * 3)
    options = [
        "--model",
        folder,
        "--from",
        "lines",
        "--to",
        "resolved",
        "--processes",
        "2",
        "-o",
        tmp_path / "out",
    ]
    result = CliRunner().invoke(app, ["annotate", *map(str, [source, *options])])
    assert result.exit_code == 0, result.output
    assert (tmp_path / "out").read_text().count("Ben saw Ada and Ben left.") == 3
