"""What the observers see in a document's layout. Learned weights play no part in what is asserted."""

import random

import pytest
import spacy

from spacy_mln.lang.base import dialogue, quotations, tokens
from spacy_mln.markup.spans import shown_text

THANKS_TO_BEN = ["Writer 1", "Ben Li", "Ben Li", "Writer 1"]


def reader(folder, version, *first, **config):
    folder.joinpath("settings.toml").write_text(f"[limits]\nobservers = {version}\n")
    nlp = spacy.blank("en")
    for name in first:
        nlp.add_pipe(name)
    nlp.add_pipe("mln_coref", config={"rule_files": str(folder), **config})
    return nlp


@pytest.fixture(scope="module")
def resolver(tmp_path_factory):
    return reader(tmp_path_factory.mktemp("rules"), 2, "mln_markup")


@pytest.fixture(scope="module", params=["plain", "markdown"])
def observed(request, resolver):
    prepare = resolver.get_pipe("mln_markup") if request.param == "markdown" else lambda doc: doc
    return lambda text: resolver.get_pipe("mln_coref")._ready().batch([prepare(resolver.make_doc(text))])


def values(batch, predicate, kind):
    names = batch.vocabulary[kind].names
    found = zip(batch.mentions.first, batch.mentions.last, batch.column(predicate), strict=True)
    return [(batch.text(first, last), names[value]) for first, last, value in found if value >= 0]


def selves(batch):
    """Whom each "I" and "you" is known to mean."""
    return [name for text, name in values(batch, "Self", "speaker") if text.lower() in ("i", "you")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
@pytest.mark.parametrize(
    "label",
    [
        "{}: ",
        "[00:12:07] {}: ",
        "12:07 - {}: ",
        "{} (9:07 PM): ",
        "{} (Sales): ",
        "[3/4/24, 12:07] {}: ",
        "[12:07] <{}> ",
        "{}  0:07\n",
        "{} — Today at 12:07\n",
        "[{}]: ",
        "2024-03-05T09:14:02Z {}: ",
        "09:14:02 From {} to Everyone: ",
        "{}, Head of Sales: ",
        "00:01.000 --> 00:04.000\n<v {}>",
        "0:0:1.0 --> 0:0:4.0\n{}\n",
    ],
)
def test_labels(observed, label, newline):
    turns = [("Ana Ruiz", "I rang you."), ("Speaker 2", "I missed you."), ("Ana", "I know.")]
    batch = observed(newline.join(label.format(name) + words for name, words in turns))
    assert selves(batch) == ["Ana Ruiz", "Speaker 2", "Speaker 2", "Ana Ruiz", "Ana Ruiz"]


@pytest.mark.parametrize("label", ["{}\n", "{}. ", "{} - ", "{} (sadly)\n", "{} -- Head of Sales\n\n"])
def test_names_that_take_turns_need_no_colon(observed, label):
    turns = [("ANA", "I rang you."), ("BEN", "I missed you."), ("ANA", "I know.")]
    batch = observed("\n\n".join(label.format(name) + words for name, words in turns))
    assert selves(batch) == ["Ana", "Ben", "Ben", "Ana", "Ana"]


def test_a_deposition(observed):
    assert selves(observed("Q. Did you run?\nA. I did.\nQ. I see.")) == ["A", "A", "Q"]


def test_any_word_that_takes_turns_is_a_label(observed):
    batch = observed("desk: can I help?\nlobby: I hope so\ndesk: I will try\nlobby: good")
    assert selves(batch) == ["Desk", "Lobby", "Desk"]


@pytest.mark.parametrize(
    "text",
    [
        "Battery: I love it.\nScreen: I hate it.",
        "Patient: Ana Ruiz\n\nI saw her today.",
        "Summary: I agree.\nNote: I do not.",
        "09:00 Registration\n10:00 Coffee Break\n11:00 Talks",
        "Norvane: a bank. I use it.\nTessel: the shop. I like it.",
        "Maria\n\nI met her in Leeds.\n\nTom\n\nI met him later.",
        "Maria\n\nShe met us.\n\nTom\n\nHe met us.\n\nMaria\n\nShe left.",
        'KOCHI: The port shut. "I am glad," a trader said.',
        "MSK: No swelling.\nNeuro: Alert.\n\nPlan\n\nI will see her again.",
        "Mr. President:\n\nI come to report.",
        "> I am all quoted.\n> So am I.",
    ],
)
def test_what_only_looks_like_a_label(observed, text):
    assert (dialogue.known_speaker(observed(text)) < 0).all()


def test_a_question_goes_to_whoever_answers(observed):
    batch = observed("Ana: Good.\nBen: Are you ready?\nCleo: I am.")
    heard = {
        batch.text(head, head): each
        for head, each in zip(batch.mentions.head, batch["participant"], strict=True)
    }
    assert heard["you"] == heard["I"] != heard["Ana"]


@pytest.mark.parametrize(
    "text, expected",
    [
        (
            "From: Ana Ruiz <ana@example.org>\nTo: Li, Ben\nSubject: keys\n\nI have told you.\n\n"
            "On 4 May 2020, Ben Li wrote:\n> I asked you.\n>\n"
            "> On 3 May 2020, Ana wrote:\n>> I owe you.\n\nI do.",
            ["Ana Ruiz", "Li, Ben", "Li, Ben", "Ana Ruiz", "Ana Ruiz", "Li, Ben", "Ana Ruiz"],
        ),
        (
            "I thank you.\n\n-----Original Message-----\nFrom: Ben Li\nSent: Monday\n"
            "To: Ana; Cleo\n\nI thank you.",
            ["Writer 1", "Ben Li", "Ben Li"],
        ),
        ("Dear Ben,\n\nI thank you.\n\nKind regards,\nAna Ruiz", ["Ana Ruiz", "Ben"]),
        ("I thank you.\n\n> On 4 May, Ben Li wrote:\n>\n> I asked you.", THANKS_TO_BEN),
        ("I thank you.\n\nOn 4 May, Ben Li <\nben@example.org> wrote:\n\n> I asked you.", THANKS_TO_BEN),
        ("I thank you.\n\nOn 4 May, Ben Li <ben@example.org>\nwrote:\n\n> I asked you.", THANKS_TO_BEN),
        (
            "I asked two.\n\n> I love it.\n\nAnd:\n\n> I hate it.\n\nNow you know.",
            ["Writer 1", "Writer 2", "Writer 3", "Reader 1"],
        ),
        ("> Can I see you?\n\nI doubt that you can.", ["Writer 2", "Writer 1", "Writer 1", "Writer 2"]),
    ],
)
def test_mail(observed, text, expected):
    assert selves(observed(text)) == expected


def test_quoting_in_html(resolver):
    html = "<p>I told you.</p><div>On 4 May, Ben Li wrote:</div><blockquote>I asked you.</blockquote>"
    doc = spacy.blank("en").add_pipe("mln_markup", config={"format": "html"})(resolver.make_doc(html))
    batch = resolver.get_pipe("mln_coref")._ready().batch([doc])
    assert selves(batch) == THANKS_TO_BEN


@pytest.mark.parametrize("dash", ["— ", "–", "- "])
def test_dashes_open_speech(observed, dash):
    lines = ["Are you ill? asked Clara. I can wait.", "I am, Martin said.", "Then I will go.", "I thank you."]
    batch = observed("\n".join(dash + line for line in lines))
    spoken = [batch.text(*each) for each in zip(*quotations.quotations(batch), strict=True)]
    assert [each.strip("—–-. ") for each in spoken[:3]] == ["Are you ill?", "I can wait", "I am,"]
    voices = [
        (batch.text(head, head), each)
        for head, each in zip(batch.mentions.head, batch["participant"], strict=True)
    ]
    clara, martin = dict(voices)["Clara"], dict(voices)["Martin"]
    assert [each for word, each in voices if word == "I"] == [clara, martin, clara, martin]
    assert [each for word, each in voices if word == "you"] == [martin, clara]


def test_whoever_answers_to_a_name_has_it(observed):
    batch = observed("— Where have you been, Martin?\n— I was at home.")
    voices = {
        batch.spellings[head]: each
        for head, each in zip(batch.mentions.head, batch["participant"], strict=True)
    }
    assert voices["I"] == voices["Martin"] == voices["you"]


def test_a_list_is_no_dialogue(observed):
    assert not observed("- I bought milk.\n- Ana said that you had bread.").size("quotation")


def test_zones(observed):
    batch = observed(
        "Harbour plan is dropped\nBy Ana Ruiz\n\nLEEDS, May 4 (Newswire) - The mayor wept. She left."
    )
    zones = dict(values(batch, "Zone", "zone"))
    assert (zones["Harbour plan"], zones["Ana Ruiz"]) == ("Headline", "Byline")
    assert [zone for text, zone in zones.items() if "LEEDS" in text] == ["Dateline"]
    assert not {"The mayor", "She"} & zones.keys()
    starts = batch.tokens.numbers[tokens.sentence_start(batch)]
    assert [batch.text(each, each) for each in starts] == ["Harbour", "By", "LEEDS", "The", "She"]


@pytest.mark.parametrize(
    "opening, zone",
    [
        ("LEEDS/YORK, May 4 (Newswire) - ", "Dateline"),
        ("LEEDS, May 4, 2020 /Newswire/ -- ", "Dateline"),
        ("Leeds, England (Newswire) — ", "Dateline"),
        ("Posted by Ana Ruiz in Baking\n", "Byline"),
        ("NASA - the agency - wept. ", None),
        ("By January, the mill had\nshut. ", None),
    ],
)
def test_what_opens_a_report(observed, opening, zone):
    found = values(observed(opening + "The mayor wept."), "Zone", "zone")
    assert {each for _, each in found} == {zone} - {None}


@pytest.mark.parametrize("text", ["I met Helena\nBrandt today.", "> I met Helena\r\n> Brandt today."])
def test_a_line_break_parts_no_name(observed, text):
    batch = observed(text)
    assert batch.spellings == ["I", "met", "Helena", "Brandt", "today", "."]
    assert tokens.sentence_start(batch).sum() == 1


def test_a_name_across_quoted_lines_is_copied_without_their_marks(tmp_path):
    nlp = reader(tmp_path, 2, rules='Text(m, "Helena Brandt") ^ Text(n, "She") => Coref(m, n).')
    doc = nlp("> I met Helena\n> Brandt. She left.")
    assert shown_text(doc._.coref_clusters[0].main) == "Helena Brandt"
    assert doc._.coref_resolved.endswith("Brandt. Helena Brandt left.")


def test_a_writers_name_stands_apart_from_the_time_and_the_address(observed):
    batch = observed("On 4 May at 9:14 AM Ben Li <ben@example.org> wrote:\n> Fine.")
    assert values(batch, "Self", "speaker")[0] == ("Ben Li", "Ben Li")


@pytest.mark.parametrize("spell", [str.lower, str.upper])
def test_capitals_are_restored(observed, spell):
    text = "Yesterday I met Mr. Smith in London. He works for IBM."
    assert observed(spell(text)).spellings == observed(text).spellings


def test_only_paragraphs_of_one_case_are_recased(observed):
    batch = observed("We met in london.\n\nTHE SELLER GIVES NO WARRANTY OF ANY KIND.\n\nNO REFUNDS")
    assert [batch.spellings[each] for each in (3, 7, -1)] == ["london", "gives", "REFUNDS"]


def test_a_rule_finds_its_text_in_any_case_if_the_text_has_none(tmp_path):
    nlp = reader(tmp_path, 2, rules='Text(m, "Blue McGull") ^ Text(n, "the Tub") => Coref(m, n).')
    chains = nlp("we sold blue mcgull. the tub leaked.")._.coref_clusters
    assert [[each.text for each in chain] for chain in chains] == [["blue mcgull", "the tub"]]


def test_older_weights_keep_their_observers(older_formulas):
    nlp = reader(older_formulas, 1)
    batch = nlp.get_pipe("mln_coref")._ready().batch([nlp.make_doc("> [12:07] ana: i rang.")])
    assert not selves(batch)
    assert batch.spellings == [token.text for token in batch.docs[0]]


def test_any_mixture_of_lines_resolves_alike_alone_and_in_a_batch(resolver):
    rng = random.Random(0)
    lines = [
        *(
            "From: Ana Ruiz",
            "To: Ben",
            "To:",
            "Subject: it",
            "On 4 May, Ben wrote:",
            "Hi Ana,",
            "Best,",
            "Ben",
        ),
        *(
            "Ana: I see you.",
            "Ben:",
            "[10:02] Cleo: do you?",
            "Ana 10:02",
            "— I do, he said.",
            "— Do you?",
            "—",
        ),
        *("By Ana Ruiz", "LEEDS —", "A headline", '"I know," Ana told him.', "I am. Ben: You are.", "", ""),
        *("On 4 May, Ana", "wrote:", "Q. Do you?", "A. I do.", "10:02", "ana met mr. li", ">"),
    ]
    texts = [
        "\n".join(
            rng.choice(["", "", "", "> ", ">> "]) + line for line in rng.choices(lines, k=rng.randint(1, 9))
        )
        for _ in range(80)
    ]

    def chains(doc):
        return [[(span.start, span.end) for span in cluster] for cluster in doc._.coref_clusters]

    assert list(map(chains, resolver.pipe(texts))) == [chains(resolver(text)) for text in texts]
