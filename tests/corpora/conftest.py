import pytest

from spacy_mln.corpora.formats import read_documents

COREFUD = """\
# newdoc id = note
# global.Entity = eid-etype-head-other
# meta::summary = the answer
# speaker = Ada
1 Ada Ada PROPN SP _ 2 nsubj _ Entity=(e1-person-1)
2 parla parlare VERB V Number=Sing 0 root _ _
3-4 del _ _ _ _ _ _ _ _
3 di di ADP E _ 5 case _ _
4 il il DET RD _ 5 det _ Entity=(e2[1/2]-object-2
5 libro libro NOUN S _ 2 obl _ Entity=e2[1/2])
6 oggi oggi ADV B _ 2 advmod _ _
7 nuovo nuovo ADJ A _ 5 amod _ Entity=(e2[2/2]-object-2)|SpaceAfter=No
8 . . PUNCT FS _ 2 punct _ _

# speaker = Bea
0.1 _ _ _ _ _ _ _ 2:nsubj Entity=(e1-person-1)
1 Lo lo PRON PC _ 2 obj _ Entity=(e2-object-1)
2 legge leggere VERB V _ 0 root _ _
"""


@pytest.fixture
def save(tmp_path):
    """Write a sample, with tabs for the spaces of its rows unless `tabs` is false."""

    def write(name, text, tabs=True):
        lines = [line.replace(" ", "\t") if tabs and line[:1] != "#" else line for line in text.split("\n")]
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines), encoding="utf-8")
        return path

    return write


@pytest.fixture
def corefud_file(save):
    return save("note.conllu", COREFUD)


@pytest.fixture
def read_one():
    def read(path):
        (document,) = read_documents(path)
        return document

    return read


@pytest.fixture
def spell():
    return lambda document, mentions: [
        " ".join(document.nodes[i].text for i in each.nodes) for each in mentions
    ]
