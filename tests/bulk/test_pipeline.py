import pytest
import spacy

from spacy_mln import MlnError, get_clusters
from spacy_mln.bulk import pipeline
from spacy_mln.bulk.pipeline import PackedPipeline, PipelineOptions

RULE = 'Text(m, "Ann") ^ Text(n, "Rome") => Coref(m, n).'


def test_a_saved_pipeline_runs_as_it_is_and_takes_rules(tmp_path):
    saved = spacy.blank("en")
    saved.add_pipe("mln_coref", name="resolver")
    saved.to_disk(tmp_path / "plain")
    nlp = pipeline.load_pipeline(PipelineOptions(model=str(tmp_path / "plain"), rules=RULE))
    assert nlp.pipe_names == ["resolver"]
    assert [mention.text for mention in get_clusters(nlp("Ann saw Rome."))[0]] == ["Ann", "Rome"]
    nlp.to_disk(tmp_path / "ruled")
    with pytest.raises(MlnError, match="was saved with rules"):
        pipeline.load_pipeline(PipelineOptions(model=str(tmp_path / "ruled"), rules=RULE))


def test_a_pipeline_with_an_entity_tagger_keeps_it_and_travels(load_pipeline):
    load_pipeline("en_core_web_sm")
    nlp = pipeline.load_pipeline(PipelineOptions(model="en_core_web_sm"))
    assert nlp.pipe_names[-2:] == ["ner", "mln_coref"]
    text = "Ann Lee left Paris because she disliked it."
    assert PackedPipeline.of(nlp).unpack()(text).to_json() == nlp(text).to_json()


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"model": "no_such_pipeline"}, "--model no_such_pipeline"),
        ({"language": "qq"}, "--lang qq"),
        ({"only": "ner", "rules": RULE}, "leaves out mln_coref"),
        ({"only": "coref", "rules": "Label(t, O)."}, "--ner-rules"),
    ],
)
def test_bad_options_are_named(options, complaint):
    with pytest.raises(MlnError, match=complaint):
        pipeline.load_pipeline(PipelineOptions(**options))
