import re

import pytest
import spacy

from spacy_mln.evidence.declarations import by_name
from spacy_mln.lang.en import english


def blank_with(*names, **config):
    nlp = spacy.blank("en")
    for name in names:
        nlp.add_pipe(name, config=config)
    return nlp


@pytest.fixture(scope="session")
def pipeline():
    return blank_with


@pytest.fixture(scope="session")
def story():
    return (
        "Helena Brandt founded Norvane Systems in Oslo. She sold the company to Tomas Reyes, and he "
        "moved it to "
        'Lisbon.\n\n"I never liked Oslo," Reyes said. Brandt thanked him, and she went home.'
    )


@pytest.fixture(scope="session")
def chains():
    return lambda doc: [[span.text for span in cluster] for cluster in doc._.coref_clusters]


@pytest.fixture(scope="session")
def results():
    def of(doc):
        groups = {
            key: ([(span.start, span.end) for span in group], list(group.attrs["scores"]))
            for key, group in doc.spans.items()
        }
        return [(span.start, span.end, span.label_) for span in doc.ents], groups

    return of


@pytest.fixture(scope="session")
def together():
    def check(doc, one, other):
        """Whether two mentions share a chain. "it#2" is the second "it"."""
        places = []
        for text, _, number in (each.partition("#") for each in (one, other)):
            found = [at for at in range(len(doc)) if doc[at : at + len(text.split())].text == text]
            start = found[int(number or 1) - 1]
            places.append((start, start + len(text.split())))
        return any(
            {(span.start, span.end) for span in cluster} >= set(places) for cluster in doc._.coref_clusters
        )

    return check


@pytest.fixture
def older_formulas(tmp_path):
    """A `rule_files` folder whose formulas name only what the first version of the observers has."""
    plugin = english()
    older = by_name(group for group in plugin.groups if group.version == 1)
    named = re.compile(rf"\b({'|'.join(by_name(plugin.groups).keys() - older.keys())})\(")
    for stage in ("tags", "roles", "heads", "starts", "ends"):
        lines = (plugin.folders[0] / f"{stage}.mln").read_text().splitlines()
        (tmp_path / f"{stage}.mln").write_text("\n".join(line for line in lines if not named.search(line)))
    (tmp_path / "antecedents.mln").write_text("Antecedent(m, a) => Candidate(m, a).")
    (tmp_path / "clusters.mln").write_text("")
    return tmp_path
