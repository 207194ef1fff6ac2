import json

import pytest
import spacy
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_notebook

import spacy_mln
from scripts.draw_viewer import draw
from tests.viewer.acting import click, lit, mention, word_box

TEXT = "Ann met her brother . She liked him and he liked her ."
CHAINS = [[(0, 1), (2, 3), (5, 6), (11, 12)], [(2, 4), (7, 8), (9, 10)]]
RULED_TEXT = "Zembla is cold. " + "A dog bit a cat. " * 14 + "Anna met Marta in Oslo. She smiled."
RULE = 'Text(m, "Ann Lee") ^ Text(n, "She") => Coref(m, n).'


def test_hovering_lights_the_innermost_chain(show, make_doc):
    tab = show(spacy_mln.render(make_doc(TEXT, CHAINS)))

    def background():
        return mention(tab, "Ann").evaluate("node => getComputedStyle(node).backgroundColor")

    unlit = background()
    mention(tab, "her").hover()
    assert lit(tab) == ["Ann", "her", "She", "her"]
    assert background() != unlit
    mention(tab, "him").hover()
    assert lit(tab) == ["her brother", "him", "he"]
    tab.locator("h2").hover()
    assert lit(tab) == []


def test_a_crossing_mention_is_lit_in_all_its_pieces(show, make_doc):
    tab = show(spacy_mln.render(make_doc("one two three four", [[(0, 2)], [(1, 3), (3, 4)]])))
    mention(tab, "four").hover()
    assert lit(tab) == ["two", " three", "four"]


def test_the_keyboard_selects_and_clears(show, make_doc):
    tab = show(spacy_mln.render(make_doc(TEXT, CHAINS)))
    for key in ("Tab", "Tab", "Enter"):
        tab.keyboard.press(key)
    assert tab.text_content(".panel h3") == "her brother"
    tab.keyboard.press("Escape")
    assert tab.locator(".panel .chain").count() == 2


def test_a_click_shows_probabilities_and_formulas_that_add_up(show):
    nlp = spacy.blank("en")
    nlp.add_pipe("mln_ner", config={"rules": 'Word(t, "zembla") => Label(t, U-LOC).'})
    resolver = nlp.add_pipe("mln_coref", config={"rules": RULE})
    doc = nlp("Ann Lee went to Zembla. She liked the snow.")
    best = resolver.explain(doc[6:7]).options[0]
    tab = show(spacy_mln.render(doc, nlp))
    mention(tab, "She").click()
    assert not tab.is_visible(".formula")
    tab.click(".deeper > summary")
    assert f"+∞{RULE}" in tab.locator(".rules tr").all_text_contents()
    shown = float(tab.text_content(".option[open] .percent").removesuffix("%"))
    assert shown == pytest.approx(100 * best.probability, abs=0.056)  # the page's data has four decimals
    assert best.reasons[0].formula in tab.text_content(".option[open] .formula")
    *weights, score = map(float, tab.locator(".option[open] td:first-child").all_text_contents())
    assert score == pytest.approx(best.score, abs=0.006)
    assert sum(weights) == pytest.approx(score, abs=0.04)
    mention(tab, "Zembla").click()
    assert "100.0% that it is LOC" in tab.text_content(".panel")
    assert "Label(T4, U-LOC)" in tab.text_content(".panel")


def test_plain_words_come_first_and_any_two_mentions_compare(show, ruled):
    doc = ruled(RULED_TEXT)
    resolver, she = ruled.get_pipe("mln_coref"), doc[-3:-2]
    tab = show(spacy_mln.render(doc, ruled))
    click(tab, "She")
    explanation = resolver.explain(she)
    assert tab.locator(".certainty").all_text_contents() == ["100.0% that it belongs to this chain"]
    assert tab.text_content(".account") == " ".join(explanation.account)
    assert tab.text_content(".differences tr") == "+40.00“Anna” is <b>my</b> choice"
    for word, token, answer in [
        ("Marta", -7, "Does “She” refer back to “Anna” (100.0%) or to “Marta” (0.0%)?"),
        ("Oslo", -5, "A hard rule forbids the second choice."),
        ("Zembla", 0, "A hard rule keeps the two chains apart: no person is a land."),
        ("smiled", -2, "“smiled” was not found as a mention, so it was no candidate."),
    ]:
        tab.click(".pick")
        click(tab, word)
        tab.wait_for_selector(".why-not p")
        assert answer in tab.text_content(".why-not")
        comparison = resolver.explain(she, instead=doc[token : token + 1]).comparison
        assert tab.locator(".why-not td:last-child").all_text_contents() == [
            phrase for _, phrase in comparison.differences
        ]
        assert ("no candidate" in tab.text_content(".why-not")) == (word in ("Zembla", "smiled"))
        tab.click(".back")


def test_the_picture_is_drawn_from_the_demo(browser, nlp, tmp_path):
    draw(browser, nlp, tmp_path / "viewer.png")
    assert (tmp_path / "viewer.png").read_bytes().startswith(b"\x89PNG")


def test_users_text_stays_text_even_without_the_content_policy(show, make_doc):
    markup = "</script><!--<script><img src=x onerror='document.title=1'>\"&lt;{{ 1 }}<!-- documents -->"
    size = len(make_doc(markup))
    doc = make_doc(markup, [[(0, size)]], [(0, size, markup)])
    doc.user_data["name"] = markup
    tab = show(spacy_mln.render(doc, title=f"</title>{markup}"), bypass_csp=True)
    tab.click(".panel .chain")
    assert [tab.text_content(each) for each in ("h2", ".row p", ".panel h3")] == [markup] * 3
    assert tab.get_attribute(".entity", "data-tag") == markup
    assert tab.title() == f"</title>{markup}"
    assert (tab.locator("img").count(), tab.locator("script").count()) == (0, 2)


def test_errors_are_named(show, make_doc):
    predicted = make_doc(
        TEXT, [[(0, 1), (2, 3), (5, 6), (9, 10)], [(3, 4), (7, 8)], [(1, 2), (6, 7)], [(11, 12)]]
    )
    tab = show(spacy_mln.render(predicted, gold=make_doc(TEXT, [*CHAINS, [(1, 2)]])))
    assert tab.locator(".errors > button").all_text_contents() == [
        "6 in all",
        "2 missed",
        "3 spurious",
        "1 wrong chain",
    ]
    singleton = "has it as a singleton: a mention that is linked to no other."
    for kind, verdict in [
        ("missed", "Missed. The prediction has other bounds: “brother”."),
        ("missed", f"Missed. The prediction {singleton}"),
        ("spurious", f"Spurious. Gold {singleton}"),
        ("spurious", "Spurious. Gold has other bounds: “her brother”."),
        ("spurious", "Spurious. Gold has no such mention."),
        ("wrong-chain", "Wrong chain. Gold has it in chain 2, “her brother”."),
    ]:
        tab.click(f"button.{kind}")
        assert tab.text_content(".verdict") == verdict
    assert lit(tab) == ["her brother", "him", "he", "Ann", "her", "She", "he"]


@pytest.fixture(scope="module")
def many_errors(make_doc):
    """Two long documents with 12 errors in each, spread over both columns."""
    text = "Ann met Bob and then they walked along the river for a while .\n\n" * 30
    gold, predicted = ([[(start, start + 1) for start in range(first, 420, 70)]] for first in (0, 30))
    return spacy_mln.render([make_doc(text, predicted)] * 2, gold=[make_doc(text, gold)] * 2)


def uncovered(tab, selector, height="middle"):
    """Whether the element is on the screen, with nothing over it."""
    return tab.locator(selector).first.evaluate(
        """(node, height) => {
            const { left, top, bottom, width } = node.getClientRects()[0];
            const y = { top: top + 1, middle: (top + bottom) / 2, bottom: bottom - 2 }[height];
            return node.contains(document.elementFromPoint(left + width / 2, y));
        }""",
        height,
    )


@pytest.mark.parametrize("size", [(1280, 720), (390, 720)], ids=["desktop", "phone"])
def test_enter_steps_through_errors_in_view_while_the_button_stays_put(show, many_errors, size):
    tab = show(many_errors, viewport=dict(zip(("width", "height"), size, strict=True)))
    button = tab.locator(".errors .next")
    place = button.bounding_box()
    button.focus()
    for number in range(1, 25):
        tab.keyboard.press("Enter")
        assert tab.text_content(".errors .position") == f"{number} of 24"
        assert uncovered(tab, f".document:nth-child({1 if number <= 12 else 2}) .selected")
    assert button.bounding_box() == place
    tab.click(".errors .previous")
    assert tab.text_content(".errors .position") == "23 of 24"
    tab.focus("button.missed")
    for _ in range(3):
        tab.keyboard.press("Enter")
    assert tab.text_content(".errors .position") == "3 of 12"


def test_the_panel_is_whole_far_down_a_document(show, many_errors):
    tab = show(many_errors, viewport={"width": 700, "height": 300})
    for _ in range(6):
        tab.click(".errors .next")
    assert tab.evaluate("scrollY") > 500
    assert uncovered(tab, ".panel", "top") and uncovered(tab, ".panel", "bottom")


def test_a_list_moves_between_documents_and_follows_scrolling(show, make_doc):
    docs = [make_doc(f"{TEXT}\n\n" * 20) for _ in range(3)]
    docs[2].user_data["name"] = "last"
    tab = show(spacy_mln.render(docs))
    tab.select_option(".documents", label="3. last")
    assert uncovered(tab, ".document:last-child h2")
    tab.evaluate("scrollTo(0, 0)")
    tab.locator(".documents option:first-child:checked").wait_for(state="attached")


@pytest.mark.parametrize("text", ["רינה דוד נסעה לחיפה והיא שמחה", "زارت ليلى حسن بيروت وهي سعيدة"])
@pytest.mark.parametrize("opening", ["", "Quote "], ids=["alone", "in English"])
def test_tags_leave_right_to_left_words_in_order(show, make_doc, text, opening):
    shift = len(opening.split())
    chain, entities = (
        [(shift, shift + 2), (shift + 4, shift + 5)],
        [(shift, shift + 2, "PER"), (shift + 3, shift + 4, "LOC")],
    )
    tab = show(spacy_mln.render(make_doc(opening + text, [chain], entities)))
    lefts = [word_box(tab, word)["x"] for word in text.split()]
    assert lefts == sorted(lefts, reverse=True)


def test_the_list_of_entities_lights_a_chain_and_steps_through_it(show, make_doc):
    tab = show(spacy_mln.render(make_doc(TEXT, CHAINS)))
    entry = tab.locator(".panel .chain").nth(1)
    entry.hover()
    assert lit(tab) == ["her brother", "him", "he"]
    entry.focus()
    for position, text in [(1, "her brother"), (2, "him"), (3, "he"), (1, "her brother")]:
        tab.keyboard.press("Enter")
        assert (tab.text_content(".panel .position"), tab.text_content(".selected")) == (
            f"{position} of 3",
            text,
        )


def test_the_list_names_entities_as_the_results_do_and_has_those_in_no_chain(show, make_doc):
    text = "Lee saw Oslo . Ann Lee liked Oslo ."
    doc = make_doc(text, [[(0, 1), (4, 6)]], [(0, 1, "PER"), (2, 3, "LOC"), (4, 6, "PER"), (7, 8, "LOC")])
    tab = show(spacy_mln.render(doc))
    assert tab.locator(".panel bdi").all_text_contents() == [each.name for each in spacy_mln.entities(doc)]
    assert tab.locator(".panel button").all_text_contents() == ["1Ann LeePER2", "OsloLOC2"]
    tab.focus(".panel .name")
    assert lit(tab) == ["Oslo", "Oslo"]
    for position in ("1 of 2", "2 of 2"):
        tab.keyboard.press("Enter")
        assert tab.text_content(".panel .position") == position


def test_a_document_far_down_the_page_works_alone(show, make_doc):
    tab = show(spacy_mln.render([make_doc(TEXT, CHAINS)] * 30))
    last = tab.locator(".document").last
    last.scroll_into_view_if_needed()
    last.locator(".panel h4").wait_for()
    mention(last, "him").hover()
    assert lit(tab) == lit(last) == ["her brother", "him", "he"]


def shown_by_jupyter(code):
    cell = new_code_cell(code)
    NotebookClient(new_notebook(cells=[cell]), kernel_name="python3").execute()
    return cell.outputs[-1].data["text/html"]


def test_pages_in_one_notebook_leave_it_and_each_other_alone(show):
    cell = shown_by_jupyter(f"""
import spacy, spacy_mln
doc = spacy.blank("en")({TEXT!r})
for number, chain in enumerate({CHAINS}, 1):
    doc.spans[f"coref_clusters_{{number}}"] = [doc[start:end] for start, end in chain]
spacy_mln.render(doc)""")
    tab = show(f'<meta charset="utf-8"><b class="mention">outside</b>{cell}{cell}')
    first, second = tab.frames[1:]
    mention(second, "him").click()
    assert (lit(first), lit(second)) == ([], ["her brother", "him", "he"])
    assert tab.locator("b").evaluate("node => getComputedStyle(node).cursor") == "auto"
    second.click(".split")
    second.click(".copy")
    assert second.text_content(".copy") == "Copied"
    with tab.expect_download() as saving:
        second.click(".save")
    assert json.loads(saving.value.path().read_text())["clusters"][1] == [[2, 3], [9, 9]]
