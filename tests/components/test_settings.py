import pytest
import spacy

from spacy_mln import MlnError

TEXT = "Helena Brandt founded a firm. The plan was bold. She sold it."


def candidates(nlp, start):
    return [
        span.text for span, _ in nlp.get_pipe("mln_coref").antecedents(nlp(TEXT)[start : start + 1]) if span
    ]


def test_settings_beside_the_formulas_change_the_model_and_are_saved_with_it(nlp, pipeline, tmp_path):
    (folder := tmp_path / "own").mkdir()
    (folder / "settings.toml").write_text(
        "\ufeff[likenesses]\r\nsingle_person = 0\r\n[definitions.reach]\r\n1 = true\r\n", "utf-8"
    )
    pipeline("mln_coref", rule_files=str(folder)).to_disk(tmp_path / "saved")
    (folder / "settings.toml").unlink()
    assert "Helena Brandt" in candidates(nlp, 11)
    assert candidates(spacy.load(tmp_path / "saved"), 11) == ["The plan"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("[limits]\nfarthest_ned = 3", "farthest_ned.*farthest_end"),
        ("[limits]\nfarthest_end = 2.5", "limits.farthest_end must be"),
        ("[limit]\nfarthest_end = 3", "expected the tables"),
        ("[limits\n", "settings.toml: .*line 1"),
        ("[definitions]\nmay_ned = true", "may_ned.*may_end"),
        ('[definitions]\nmay_end.Tga = "Noun"', "definition of may_end.*Tga"),
        ('[definitions]\nmay_end.Kind = "Name"', "Kind is not about one token"),
        ("[definitions]\nmay_end.may_end = true", "may_end depends on itself"),
        ("[likenesses]\nsentence = 2", "lists sentence under likenesses"),
    ],
)
def test_a_mistake_in_the_settings_is_named(pipeline, tmp_path, settings, message):
    (tmp_path / "settings.toml").write_text(settings)
    with pytest.raises(MlnError, match=message):
        pipeline("mln_coref", rule_files=str(tmp_path))(TEXT)


def test_an_unknown_name_is_an_error_for_plugins_too(nlp):
    batch = nlp.get_pipe("mln_coref")._ready().batch([nlp.make_doc(TEXT)])
    with pytest.raises(MlnError, match="Capitalized.*Capitalised"):
        batch["Capitalized"]


def test_a_factor_on_the_needed_certainty_acts_as_a_higher_threshold(nlp, pipeline, story, results, tmp_path):
    (tmp_path / "settings.toml").write_text("[limits]\nneeded_certainty_factor = 231\n")
    demanding = results(pipeline("mln_coref", rule_files=str(tmp_path))(story))
    assert (
        demanding
        == results(pipeline("mln_coref", threshold=0.99)(story))
        != results(pipeline("mln_coref")(story))
    )
