import re

import pytest

from spacy_mln.corpora.formats import read_documents
from spacy_mln.errors import MlnError

SGM = """\
<DOC>
<DOCID> N1 </DOCID>
<BODY>
<HEADLINE>
Strike
</HEADLINE>
<TEXT>
The chief of P&amp;Q quit. She left
the Oslo-based firm.
</TEXT>
</BODY>
</DOC>
"""
WEBANNO = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=de.tudarmstadt.ukp.dkpro.core.api.ner.type.NamedEntity|identifier|value
#T_CH=de.tudarmstadt.ukp.dkpro.core.api.coref.type.CoreferenceLink|referenceRelation|referenceType

#Text=😀 Ada Lee hid her_cat
1-1 0-2 😀 _ _ _ _
1-2 3-6 Ada *[1] PER[1] *->1-1 nam[1]
1-3 7-10 Lee *[1] PER[1] *->1-1 nam[1]
1-4 11-14 hid _ _ _ _
1-5 15-22 her\\_cat _ _ *->2-1 nom[2]
1-5.1 15-18 her _ _ *->1-2|*->2-1 pro[1]|nom[2]
"""
CHARACTERS = """\
#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.CharacterMention|CharacterName

#Text=小王来了，笑了
1-1 0-4 小王来了 _
1-1.1 0-2 小王 王
1-2 4-5 ， _
1-3 5-7 笑了 _
1-3.1 6-6  王
"""


def ace_mention(kind, extent, head):
    def charseq(text):
        start = re.sub("<[^>]*>", "", SGM).index(text)
        return f'<charseq START="{start}" END="{start + len(text) - 1}">{text}</charseq>'

    parts = f"<extent>{charseq(extent)}</extent><head>{charseq(head)}</head>"
    return f'<entity_mention TYPE="{kind}">{parts}</entity_mention>'


@pytest.fixture
def ace_file(save):
    save("N1.sgm", SGM, tabs=False)
    annotation = f"""<?xml version="1.0"?>
<!DOCTYPE source_file SYSTEM "apf.v5.1.1.dtd">
<source_file URI="N1.sgm" TYPE="text"><document DOCID="N1">
<entity TYPE="PER">{ace_mention("NOM", "The chief of P&amp;Q", "chief")}
{ace_mention("PRO", "She", "She")}</entity>
<entity TYPE="ORG">{ace_mention("NAM", "P&amp;Q", "P&amp;Q")}
{ace_mention("NOM", "the Oslo-based firm", "firm")}</entity>
<relation TYPE="ORG-AFF"/>
</document></source_file>"""
    return save("N1.apf.xml", annotation, tabs=False)


@pytest.fixture
def mmax_file(save):
    levels = "".join(
        f'<level name="{name}">$_{name}.xml</level>' for name in ("primmark", "secmark", "groups")
    )
    words = "".join(
        f'<word id="w{i}">{word}</word>' for i, word in enumerate(["Bär", "und", "er", "sie", "ihn"])
    )
    files = {
        "common_paths.xml": f"<common_paths><annotations>{levels}</annotations></common_paths>",
        "a.mmax": "<mmax_project><words>words.xml</words></mmax_project>",
        "a_secmark.xml": '<markables><markable id="m1" span="w0"/></markables>',
        "a_primmark.xml": """<markables xmlns="www.eml.org/NameSpaces/primmark">
<markable id="m1" span="w2" anaphor_antecedent="secmark:m1"/>
<markable id="m2" span="w3" anaphor_antecedent="m1;secmark:m1"/>
<markable id="m3" span="w4" anaphor_antecedent="m1"/>
<markable id="m4" span="w0..w1,w3" anaphor_antecedent="m9"/>
</markables>""",
    }
    paths = {name: save(name, text, tabs=False) for name, text in files.items()}
    words = f'<?xml version="1.0" encoding="windows-1250"?><words>{words}</words>'
    paths["a.mmax"].with_name("words.xml").write_bytes(words.encode("cp1250"))
    return paths["a.mmax"]


@pytest.fixture
def litbank_file(save):
    save("tale.txt", "Ann is a cook .\nShe sang .\n", tabs=False)
    rows = [
        "MENTION T1 0 0 0 0 Ann PER PROP",
        "MENTION T2 0 2 0 3 a cook PER NOM",
        "MENTION T3 1 0 1 0 She PER PRON",
    ]
    return save("tale.ann", "\n".join([*rows, "COREF T1 Ann-0", "COREF T3 Ann-0", "COP T2 T1"]), tabs=False)


def test_ace(ace_file, read_one, spell):
    document = read_one(ace_file)
    chains = [spell(document, chain) for chain in document.chains]
    assert chains == [["The chief of P&Q", "She"], ["P&Q", "the Oslo - based firm"]]
    assert [(chain[0].label, document.nodes[chain[0].head].text) for chain in document.chains] == [
        ("PER", "chief"),
        ("ORG", "P&Q"),
    ]
    assert [document.nodes[start].text for start in document.sentence_starts] == ["Strike", "The", "She"]
    assert [each.label for each in document.spans["mention_types"]] == [
        "nominal",
        "name",
        "pronoun",
        "nominal",
    ]
    assert document.losses == {"ACE relation annotations not read": 1}


def test_mmax_follows_pointers_across_levels(mmax_file, read_one, spell):
    document = read_one(mmax_file)
    assert [spell(document, chain) for chain in document.chains] == [
        ["Bär und sie"],
        ["Bär", "er", "ihn"],
        ["sie"],
    ]
    assert document.losses == {"split antecedents dropped": 1, "pointers to missing antecedents dropped": 1}


def test_litbank(litbank_file, read_one, spell):
    document = read_one(litbank_file)
    assert [spell(document, chain) for chain in document.chains] == [["Ann", "She"], ["a cook"]]
    assert {mention.label for mention in document.mentions()} == {"PER"}


def test_webanno_chains_entities_escapes_and_utf16_offsets(save, read_one, spell):
    document = read_one(save("a.tsv", WEBANNO))
    assert [spell(document, chain) for chain in document.chains] == [["Ada Lee", "her"], ["her _cat"]]
    assert (spell(document, document.entities), document.entities[0].label) == (["Ada Lee"], "PER")


def test_webanno_reads_chinese_by_character_and_zeros_after_their_verb(save, read_one, spell):
    document = read_one(save("a.tsv", CHARACTERS))
    assert "".join(node.text for node in document.nodes) == "小王来了，笑_了"
    assert [spell(document, chain) for chain in document.chains] == [["小 王", "_"]]


def test_crlf_and_bom(ace_file, litbank_file, save, read_one):
    paths = [ace_file, litbank_file, save("a.tsv", WEBANNO)]
    clean = [read_one(path) for path in paths]
    for path in ace_file.parent.iterdir():
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert [read_one(path) for path in paths] == clean


@pytest.mark.parametrize(
    ("fixture", "name", "old", "new", "message"),
    [
        ("ace_file", "N1.sgm", "Strike", "Strikes", "N1.apf.xml:4: N1.sgm has"),
        ("ace_file", "N1.apf.xml", "</document>", "", "N1.apf.xml:9: not well-formed XML"),
        ("mmax_file", "a_primmark.xml", '"w4"', '"w7"', "a_primmark.xml:4: the span 'w7' names 'w7'"),
        (
            "mmax_file",
            "a_primmark.xml",
            '<markable id="m3"',
            "<<<<<<< HEAD\n",
            ":4: unresolved merge conflict",
        ),
        ("mmax_file", "a.mmax", "words.xml", "gone.xml", "gone.xml, which is missing"),
        ("litbank_file", "tale.ann", "1 0 1 0", "1 0 1 9", "tale.ann:3: T3 lies outside the text"),
        ("litbank_file", "tale.ann", "COREF T3", "COREF T4", "tale.ann:5: there is no MENTION T4"),
    ],
)
def test_a_broken_file_gets_its_name_and_line(request, read_one, fixture, name, old, new, message):
    path = request.getfixturevalue(fixture)
    broken = path.with_name(name)
    broken.write_text(broken.read_text(encoding="utf-8").replace(old, new), encoding="utf-8")
    with pytest.raises(MlnError, match=re.escape(message)):
        read_one(path)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"sentences": [["a"]], "clusters": [[[0, 1]]]}', "the span [0, 1] is not within words 0 to 0"),
        ('{"sentences": [["a"]], "clusters": [[0, 0]]}', "expected a list of [first, last] spans"),
        ('{"sentences": ["a"], "clusters": []}', 'expected "sentences"'),
        ('{"sentences": [["a"]], "clusters": [], "speakers": [[]]}', 'expected "speakers"'),
        ('{"sentences": [["a"]]}', 'expected "clusters"'),
        ('{"sentences": [["a"]], ', "expected one JSON object a line"),
    ],
)
def test_broken_jsonlines(save, line, message):
    with pytest.raises(MlnError, match=re.escape(f"a.jsonl:2: {message}")):
        list(read_documents(save("a.jsonl", f"\n{line}", tabs=False)))
