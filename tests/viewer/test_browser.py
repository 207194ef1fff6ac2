import pytest
import spacy

import spacy_mln

TEXT = "Ann met her brother . She liked him and he liked her ."
CHAINS = [[(0, 1), (2, 3), (5, 6), (11, 12)], [(2, 4), (7, 8), (9, 10)]]
RULE = 'Text(m, "Ann Lee") ^ Text(n, "She") => Coref(m, n).'


def mention(tab, text):
    return tab.locator(".text").get_by_text(text, exact=True).first


def lit(tab):
    return tab.locator(".lit").all_text_contents()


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
    assert f"+∞{RULE}" in tab.locator(".rules tr").all_text_contents()
    assert tab.text_content("details[open] .percent") == f"{best.probability:.1%}"
    assert best.reasons[0].formula in tab.text_content("details[open] .formula")
    *weights, score = map(float, tab.locator("details[open] td:first-child").all_text_contents())
    assert score == pytest.approx(best.score, abs=0.006)
    assert sum(weights) == pytest.approx(score, abs=0.04)
    mention(tab, "Zembla").click()
    assert "LOC · probability 100.0%" in tab.text_content(".panel")
    assert "Label(T4, U-LOC)" in tab.text_content(".panel")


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


def test_errors_can_be_stepped_through(show, make_doc):
    predicted = make_doc(TEXT, [[(0, 1), (2, 3), (5, 6), (9, 10)], [(3, 4), (7, 8)], [(1, 2), (6, 7)]])
    tab = show(spacy_mln.render(predicted, gold=make_doc(TEXT, CHAINS)))
    assert tab.locator(".errors button").all_text_contents() == ["2 missed", "3 spurious", "1 wrong chain"]
    tab.click("button.missed")
    assert tab.text_content(".verdict") == "Missed. The prediction has other bounds: “brother”."
    tab.click("button.missed")
    assert tab.text_content(".verdict") == "Missed. The prediction has no such mention."
    tab.click("button.wrong-chain")
    assert tab.text_content(".verdict") == "Wrong chain. Gold has it in chain 2, “her brother”."
    assert lit(tab) == ["her brother", "him", "he", "Ann", "her", "She", "he"]


def test_a_document_far_down_the_page_works_alone(show, make_doc):
    tab = show(spacy_mln.render([make_doc(TEXT, CHAINS)] * 30))
    last = tab.locator(".document").last
    last.scroll_into_view_if_needed()
    last.locator(".panel h4").wait_for()
    mention(last, "him").hover()
    assert lit(tab) == lit(last) == ["her brother", "him", "he"]


def test_pages_in_one_notebook_leave_it_and_each_other_alone(show, make_doc):
    cell = spacy_mln.render(make_doc(TEXT, CHAINS))._repr_html_()
    tab = show(f'<meta charset="utf-8"><b class="mention">outside</b>{cell}{cell}')
    first, second = tab.frames[1:]
    mention(second, "him").click()
    assert (lit(first), lit(second)) == ([], ["her brother", "him", "he"])
    assert tab.locator("b").evaluate("node => getComputedStyle(node).cursor") == "auto"
